import { addTo, CUT_PREFIX, cached } from "../../../core/model/index.js";
import { Calendar } from "./calendar.js";
import { keyAt, timeOfTimestamp, withoutYear } from "./dates.js";
import { type Figure, figuresIn, idKey, letterCodesIn } from "./figures.js";
import { isIdField, seriesOf, slipsBetween, slipsFrom } from "./likeness.js";
import { Numbers } from "./numbers.js";
import {
  type Document,
  eachPassage,
  fieldNameOf,
  type Mention,
  type Passage,
  spellingOf,
  type Visitor,
} from "./passages.js";
import type { Quantity } from "./quantities.js";
import { Units } from "./units.js";
import { type Filter, WordIndex } from "./word-index.js";

/** How many recent ids of each length a missing one is compared with. Older ones are found if one slip away. */
const NEAR_CANDIDATES = 1000;
const TIME_OF_DAY = /^\d\d:\d\d(?::\d\d)?$/;
const WORTH_SCANNING = /[\d[]|:\/\//;

type KeyKind = "id" | "url" | "date" | "yearless date" | "day" | "mask" | "hash" | "ending";

/** An agent opens every run with the same prompt, so the figures of the last few are kept. */
const promptFigures = new Map<string, Figure[]>();
const MOST_PROMPTS = 16;
const LONGEST_KEPT_PROMPT = 50_000;

function figuresInPrompt(text: string): Figure[] {
  const figures = promptFigures.get(text) ?? figuresIn(text);
  if (promptFigures.size >= MOST_PROMPTS) promptFigures.clear();
  if (text.length <= LONGEST_KEPT_PROMPT) promptFigures.set(text, figures);
  return figures;
}

/** Everything that the agent has been given so far. A document is read only once something is looked up. */
export class Sources {
  private readonly passages: Passage[] = [];
  readonly numbers = new Numbers();
  readonly calendar = new Calendar(this.passages);
  readonly units = new Units(this.numbers);
  /** The types of the masks seen; `undefined` for one that does not say. */
  readonly masks = new Set<string | undefined>();
  /** Those of them that stood without a fingerprint. */
  readonly unmatchable = new Set<string | undefined>();
  isCut = false;
  hasMedia = false;
  userGaveAnAddress = false;

  /** The keys of what the agent wrote and was not given in that spelling. An error that repeats one does not ground it. */
  private readonly own = new Set<string>();
  private readonly byKey = cached((_: KeyKind) => new Map<string, Mention>());
  /** Ids whose series, ending and hash are not yet noted. Only a value that is not found as it stands needs those. */
  private readonly unshaped: [string, Mention][] = [];
  /** Lists repeat most of their values. */
  private readonly figuresIn = cached(figuresIn);
  private readonly idsByLength = new Map<number, string[]>();
  private readonly series = new Set<string>();
  private readonly wordIndex = new WordIndex();
  /** Keys and texts of results that have been read. Lists repeat most of theirs. */
  private readonly known = new Set<string>();
  private unread: Document[] = [];
  private indexed = 0;
  private hasOlderIds = false;

  add(document: Document): void {
    this.unread.push(document);
  }

  /** Call before any look-up. */
  catchUp(): void {
    for (const document of this.unread) {
      this.units.add(document);
      this.hasMedia ||= document.hasMedia === true;
      eachPassage(document, this.visitorFor(document));
    }
    this.unread = [];
  }

  addOwn(key: string): void {
    this.own.add(key);
  }

  /** Where the words of `text` last stood in this order. */
  findWords(text: string, accepts: Filter = () => true): Mention | undefined {
    return this.outsideErrors(idKey(text), (isFit) => this.words.phrase(text, (it) => isFit(it) && accepts(it)));
  }

  /** Where words stand that spell `key` when run together. */
  findSpelled(key: string): Mention | undefined {
    return this.outsideErrors(key, (isFit) => this.words.spelled(key, isFit));
  }

  find(kind: KeyKind, key: string): Mention | undefined {
    if (kind === "hash" || kind === "ending") this.noteShapes();
    return this.byKey(kind).get(key);
  }

  /** The real id that is fewest slips away from `key`, if any is close enough to have been meant. */
  nearestId(key: string): Mention | undefined {
    let best: string | undefined;
    let most = Math.min(3, Math.max(1, Math.floor(key.length / 3)));
    for (const length of [key.length, key.length + 1, key.length - 1]) {
      const ids = this.idsByLength.get(length) ?? [];
      for (let at = ids.length - 1; at >= Math.max(0, ids.length - NEAR_CANDIDATES) && most > 0; at--) {
        const slips = slipsBetween(key, ids[at] ?? "", most);
        if (slips <= most) [best, most] = [ids[at], slips - 1];
      }
    }
    if (best === undefined && this.hasOlderIds) {
      for (const other of slipsFrom(key))
        if (other !== key && other.length >= 4 && this.find("id", other)) best = other;
    }
    return best === undefined ? undefined : this.find("id", best);
  }

  hasSeriesOf(text: string): boolean {
    return seriesOf(text).some((series) => {
      this.noteShapes();
      return this.series.has(series);
    });
  }

  /** The passage is the value of a field that holds ids. */
  isId(passage: Passage): boolean {
    return passage.form !== "key" && isIdField(fieldNameOf(passage));
  }

  /** Most runs never need this index, which costs more than all the rest. */
  private get words(): WordIndex {
    while (this.indexed < this.passages.length) this.wordIndex.add(this.passages[this.indexed++] as Passage);
    return this.wordIndex;
  }

  /** An error is the source only of what stands nowhere else, and that the agent did not write first. */
  private outsideErrors(key: string, search: (isFit: Filter) => Mention | undefined): Mention | undefined {
    return search(({ passage }) => !passage.document.failed) ?? (this.own.has(key) ? undefined : search(() => true));
  }

  private isEcho(key: string, { passage }: Mention): boolean {
    return passage.document.failed === true && this.own.has(idKey(key));
  }

  private visitorFor(document: Document): Visitor {
    const isResult = document.type === "tool";
    return {
      passage: (passage) => this.read(passage),
      list: (length) => isResult && this.numbers.addList(length),
      media: () => {
        this.hasMedia ||= document.type !== "agent" && document.type !== "schema";
      },
      wantsKey: (name) => !isResult || !this.known.has(name),
    };
  }

  private read(passage: Passage): void {
    const { text, form, document } = passage;
    const inIdField = this.isId(passage);
    const mayHoldFigures = form === "number" || WORTH_SCANNING.test(text);
    const addsNothingTwice = !mayHoldFigures || TIME_OF_DAY.test(text);
    if (addsNothingTwice && !inIdField && document.type === "tool" && !document.failed) {
      // A short word means one thing in one field, and another in the next.
      const key = text.length <= 3 && form !== "key" ? `${fieldNameOf(passage)} ${text}` : text;
      if (this.known.has(key)) return;
      this.known.add(key);
    }
    this.passages.push(passage);
    if (inIdField && text.length <= 80) this.addId(idKey(text), { passage, start: 0, end: text.length });
    if (form === "string" && text.length >= 5 && (document.type === "user" || text.length <= 12))
      this.addLetterCodes(passage);
    if (mayHoldFigures) this.addFigures(passage, inIdField);
  }

  private addFigures(passage: Passage, inIdField: boolean): void {
    const { text, document } = passage;
    this.isCut ||= text.includes(CUT_PREFIX);
    let maskEnd = 0;
    for (const figure of document.type === "system" ? figuresInPrompt(text) : this.figuresIn(text)) {
      if (figure.start >= maskEnd) this.addFigure(figure, { passage, start: figure.start, end: figure.end }, inIdField);
      if (figure.kind === "mask") maskEnd = figure.end;
    }
  }

  private addLetterCodes(passage: Passage): void {
    for (const { code, start } of letterCodesIn(passage.text)) {
      this.addId(code.toLowerCase(), { passage, start, end: start + code.length });
    }
  }

  private addFigure(figure: Figure, mention: Mention, inIdField: boolean): void {
    switch (figure.kind) {
      case "id":
        this.addId(figure.key, mention);
        break;
      case "url":
        if (!this.isEcho(figure.key, mention)) this.remember("url", figure.key, mention);
        break;
      case "mask":
        if (figure.key) this.remember("mask", figure.key, mention);
        else this.unmatchable.add(figure.type);
        this.masks.add(figure.type);
        this.userGaveAnAddress ||= figure.type === "email" && mention.passage.document.type === "user";
        break;
      case "date":
        for (const key of figure.keys) this.addDate(key, mention);
        break;
      default:
        this.addQuantity(figure, mention, inIdField);
    }
  }

  private addQuantity(quantity: Quantity, mention: Mention, inIdField: boolean): void {
    const { passage, start, end } = mention;
    const digits = end - start >= 4 ? passage.text.slice(start, end) : "";
    if (digits && /^\d+$/.test(digits)) {
      this.addId(digits, mention);
      const time = inIdField ? undefined : timeOfTimestamp(quantity.value);
      if (time) this.addDate(keyAt(time), mention);
    }
    const { value } = quantity;
    const isEcho = passage.document.failed && (this.own.has(`${value}`) || this.numbers.wasSaid(value));
    if (!isEcho) this.numbers.add(quantity, mention, inIdField);
  }

  private addDate(key: string, mention: Mention): void {
    if (this.isEcho(key, mention)) return;
    this.calendar.add(key, mention);
    const day = withoutYear(key);
    this.remember(day === key ? "yearless date" : "date", key, mention);
    this.remember("day", day, mention);
  }

  private addId(key: string, mention: Mention): void {
    if (key === "" || this.isEcho(key, mention)) return;
    if (!this.remember("id", key, mention) || key.length < 4) return;
    addTo(this.idsByLength, key.length, key);
    this.hasOlderIds ||= (this.idsByLength.get(key.length)?.length ?? 0) > NEAR_CANDIDATES;
    this.unshaped.push([key, mention]);
  }

  private noteShapes(): void {
    for (const [key, mention] of this.unshaped.splice(0)) {
      // Any word in capitals would pass for a code of letters alone.
      if (/\d/.test(key) || this.isId(mention.passage)) {
        for (const series of seriesOf(spellingOf(mention))) this.series.add(series);
      }
      if (/\d{6}$/.test(key)) this.remember("ending", key.slice(-4), mention);
      if (/^[\da-f]{12,}$/.test(key)) this.remember("hash", key.slice(0, 7), mention);
    }
  }

  /** The first mention stands, unless it was only a prompt's example, an error or the agent's own word. True if new. */
  private remember(kind: KeyKind, key: string, mention: Mention): boolean {
    const mentions = this.byKey(kind);
    const first = mentions.get(key);
    if (!first || (!mention.passage.document.failed && weightOf(mention) > weightOf(first))) mentions.set(key, mention);
    return !first;
  }
}

function weightOf({ passage }: Mention): number {
  const { type, failed } = passage.document;
  if (type === "agent") return 0;
  return type === "system" || type === "schema" || failed ? 1 : 2;
}
