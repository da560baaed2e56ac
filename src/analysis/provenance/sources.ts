import { addTo, CUT_PREFIX } from "../../../core/model/index.js";
import { dayOfTimestamp, withoutYear } from "./dates.js";
import { type Figure, figuresIn, idKey, letterCodesIn } from "./figures.js";
import { isIdField, seriesOf, slipsBetween } from "./likeness.js";
import { Numbers } from "./numbers.js";
import { type Document, eachPassage, fieldNameOf, type Mention, type Passage, spellingOf } from "./passages.js";
import type { Quantity } from "./quantities.js";
import { WordIndex } from "./word-index.js";

/** How many recent ids of each length a missing one is compared with. */
const NEAR_CANDIDATES = 1000;
const WORTH_SCANNING = /[\d[]|:\/\//;

/** Everything that the agent has been given so far. A document is read only once something is looked up. */
export class Sources {
  readonly numbers = new Numbers();
  /** The types of the masks seen; `undefined` for one that does not say. */
  readonly masks = new Set<string | undefined>();
  /** Those of them that stood without a fingerprint. */
  readonly unmatchable = new Set<string | undefined>();
  /** Keys that the agent made up, which an error that repeats them does not ground. */
  readonly invented = new Set<string>();
  isCut = false;
  userGaveAnAddress = false;

  private readonly byKey = new Map<string, Mention>();
  private readonly idsByLength = new Map<number, string[]>();
  private readonly series = new Set<string>();
  private readonly wordIndex = new WordIndex();
  /** Keys and texts of results that have been read. Lists repeat most of theirs. */
  private readonly known = new Set<string>();
  private unread: Document[] = [];
  private unindexed: Passage[] = [];

  add(document: Document): void {
    this.unread.push(document);
  }

  /** Call before any look-up. */
  catchUp(): void {
    for (const document of this.unread) {
      const countList = (length: number) => document.type === "tool" && this.numbers.addList(length);
      eachPassage(document, (passage) => this.read(passage), countList);
    }
    this.unread = [];
  }

  /** Most runs never need this index, which costs more than all the rest. */
  get words(): WordIndex {
    for (const passage of this.unindexed)
      if (!passage.document.failed || !this.repeatsInvention(passage)) this.wordIndex.add(passage);
    this.unindexed = [];
    return this.wordIndex;
  }

  find(
    kind: "id" | "url" | "date" | "yearless date" | "day" | "mask" | "hash" | "ending",
    key: string,
  ): Mention | undefined {
    return this.byKey.get(`${kind} ${key}`);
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
    return best === undefined ? undefined : this.find("id", best);
  }

  hasSeriesOf(text: string): boolean {
    return seriesOf(text).some((series) => this.series.has(series));
  }

  /** The passage is the value of a field that holds ids. */
  isId(passage: Passage): boolean {
    return passage.form !== "key" && isIdField(fieldNameOf(passage));
  }

  private repeatsInvention({ text }: Passage): boolean {
    return this.invented.size > 0 && text.split(/[\s'",:]+/, 200).some((word) => this.invented.has(idKey(word)));
  }

  private read(passage: Passage): void {
    const { text, form } = passage;
    const inIdField = this.isId(passage);
    const mayHoldFigures = WORTH_SCANNING.test(text);
    if (!mayHoldFigures && !inIdField && passage.document.type === "tool") {
      if (this.known.has(text)) return;
      this.known.add(text);
    }
    this.unindexed.push(passage);
    if (inIdField && text.length <= 80) this.addId(idKey(text), { passage, start: 0, end: text.length });
    if (form === "string" && (passage.document.type === "user" || text.length <= 12)) this.addLetterCodes(passage);
    if (!mayHoldFigures) return;
    this.isCut ||= text.includes(CUT_PREFIX);
    let maskEnd = 0;
    for (const figure of figuresIn(text)) {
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
        this.remember(`url ${figure.key}`, mention);
        break;
      case "mask":
        if (figure.key) this.remember(`mask ${figure.key}`, mention);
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
    const digits = passage.text.slice(start, end);
    if (end - start >= 4 && /^\d+$/.test(digits)) {
      this.addId(digits, mention);
      const day = inIdField ? undefined : dayOfTimestamp(quantity.value);
      if (day) this.addDate(day, mention);
    }
    if (!passage.document.failed || !this.invented.has(digits)) this.numbers.add(quantity, mention, inIdField);
  }

  private addDate(key: string, mention: Mention): void {
    const day = withoutYear(key);
    this.remember(`${day === key ? "yearless date" : "date"} ${key}`, mention);
    this.remember(`day ${day}`, mention);
  }

  private addId(key: string, mention: Mention): void {
    if (key === "" || (mention.passage.document.failed && this.invented.has(key))) return;
    if (!this.remember(`id ${key}`, mention) || key.length < 4) return;
    addTo(this.idsByLength, key.length, key);
    // Any word in capitals would pass for a code of letters alone.
    if (/\d/.test(key) || this.isId(mention.passage)) {
      for (const series of seriesOf(spellingOf(mention))) this.series.add(series);
    }
    if (/\d{6}$/.test(key)) this.remember(`ending ${key.slice(-4)}`, mention);
    if (/^[\da-f]{12,}$/.test(key)) this.remember(`hash ${key.slice(0, 7)}`, mention);
  }

  /** The first mention stands, unless it was only a prompt's example, a key or the agent's own word. True if new. */
  private remember(key: string, mention: Mention): boolean {
    const first = this.byKey.get(key);
    if (!first || weightOf(mention) > weightOf(first)) this.byKey.set(key, mention);
    return !first;
  }
}

function weightOf({ passage }: Mention): number {
  const { type } = passage.document;
  if (type === "agent") return 0;
  return type === "system" || type === "schema" ? 1 : 2;
}
