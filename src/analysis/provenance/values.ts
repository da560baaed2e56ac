import type { Place } from "../../../core/conversation/index.js";
import type { Json } from "../../../core/model/index.js";
import { CUT_PREFIX } from "../../../core/model/index.js";
import { matchAt, proseOf, withPlainDigits } from "../language/text.js";
import { type Figure, figuresIn, idKey, letterCodesIn } from "./figures.js";
import { isIdField } from "./likeness.js";
import { eachPassage, fieldNameOf, type Mention, type Passage, spellingOf } from "./passages.js";

/** Something that the agent wrote and that may have a source. */
export interface Value extends Mention {
  figure: Figure | { kind: "quotation" | "text" };
  /** It is a whole argument, and not part of a longer text. */
  isWhole: boolean;
}

const QUOTATION = /"([^"\n]{12,})"|“([^“”\n]{12,})”|^> ?(.{12,})$/gm;
const ID_LABEL =
  /(?:#|(?:\b|_)(?:id|number|no|code|ref|reference|confirmation|tracking|ticket|order|invoice|booking|reservation|case|account|transaction|commit|ending(?: in| with)?)s?\b(?: is| was)?)[\s:*`'"(#.]{0,6}$/i;

const AMOUNT_LABEL = /\b(?:balance|price|cost|amount|fee)(?: is| was| of|:) $/i;

/** The words before it call it an id: "ticket number is ", "order #". */
export function isLabelledId({ passage, start }: Mention): boolean {
  return ID_LABEL.test(passage.text.slice(Math.max(0, start - 30), start));
}

const ATTRIBUTION =
  /\b(?:says?|said|states?|stated|reads?|writes?|wrote|notes|noted|according to|quot\w+|per the)\b[^.]{0,80}$/i;

/** Text and scare quotes are the agent's own to write. A quotation is not, once it is put in someone's mouth. */
export function needsSource(value: Value): boolean {
  const { figure, passage, start } = value;
  if (figure.kind !== "quotation") return figure.kind !== "text";
  return (
    spellingOf(value).split(" ").length >= 5 && ATTRIBUTION.test(passage.text.slice(Math.max(0, start - 100), start))
  );
}

export function argumentValues(args: Json, place: Place, tool: string): Value[] {
  const values: Value[] = [];
  const passage = (passage: Passage) => {
    const { text } = passage;
    if (text.trim() === "") return;
    const figure = wholeFigure(passage);
    values.push({ passage, start: 0, end: text.length, figure, isWhole: true });
    if (figure.kind === "text" && !text.includes("\n"))
      for (const value of figuresOfProse(passage, text)) values.push(value);
  };
  eachPassage({ type: "agent", place, value: args, tool }, { passage });
  return values;
}

/** The amounts and other numbers of three digits or more in what a sub-agent passed up. */
export function reportValues(report: Json, place: Place): Value[] {
  const values: Value[] = [];
  const passage = (passage: Passage) => {
    if (isIdField(fieldNameOf(passage))) return;
    const prose = proseOf(passage.text);
    let covered = 0;
    for (const figure of figuresIn(prose)) {
      const { start, end } = figure;
      const mention = { passage, start, end };
      const isFigure = "value" in figure && start >= covered && !isCode(figure, prose) && !isLabelledId(mention);
      covered = Math.max(covered, end);
      if (isFigure && (figure.kind === "amount" || !/^(?:\d\d?|(?:19|20)\d\d)$/.test(spellingOf(mention))))
        values.push({ ...mention, figure, isWhole: false });
    }
  };
  eachPassage({ type: "agent", place, value: report }, { passage });
  return values;
}

function wholeFigure(passage: Passage): Value["figure"] {
  const { text } = passage;
  if (text.length > 2000 || text.includes(CUT_PREFIX)) return { kind: "text" };
  const extent = { start: 0, end: text.length };
  const figures = figuresIn(text);
  const only = figures[0] && figures[0].start <= 1 && figures[0].end >= text.length - 1 ? figures[0] : undefined;
  if (only?.kind === "mask" || only?.kind === "url" || only?.kind === "date") return only;
  const isToken = /^#?[\w+-]{1,128}$/.test(text);
  const isDigits = passage.form === "string" && /^(?:#\d{3,}|\d{5,})$/.test(text);
  if ((isToken && isIdField(fieldNameOf(passage))) || isDigits) return { kind: "id", key: idKey(text), ...extent };
  return only ?? { kind: "text" };
}

export function replyValues(reply: string, place: Place): Value[] {
  const text = withPlainDigits(reply);
  const passage: Passage = {
    document: { type: "agent", place, value: text },
    parent: undefined,
    key: undefined,
    text,
    form: "string",
  };
  const prose = proseOf(text);
  const values = figuresOfProse(passage, prose);
  for (const { code, start } of letterCodesIn(prose)) {
    const end = start + code.length;
    const figure = { kind: "id", key: code.toLowerCase(), start, end } as const;
    if (!/[[\w-]/.test(prose.charAt(start - 1)) && prose[end] !== "-")
      values.push({ passage, start, end, figure, isWhole: false });
  }
  for (let match = matchAt(QUOTATION, prose, 0); match; match = QUOTATION.exec(prose)) {
    const quoted = match[1] ?? match[2] ?? match[3] ?? "";
    const start = match.index + match[0].indexOf(quoted);
    // Text between one quotation's end and the next one's start has a space at its edges.
    if (quoted.trim() === quoted && quoted.split(" ").length >= 3) {
      values.push({ passage, start, end: start + quoted.length, figure: { kind: "quotation" }, isWhole: false });
    }
  }
  return values.sort((a, b) => a.start - b.start);
}

function figuresOfProse(passage: Passage, prose: string): Value[] {
  const values: Value[] = [];
  let covered = 0;
  for (const found of figuresIn(prose)) {
    if (found.start < covered) continue;
    covered = found.end;
    const mention = { passage, start: found.start, end: found.end };
    if (isCode(found, prose)) continue;
    const figure = found.kind === "number" ? readNumber(found, mention) : found;
    if (figure && (figure.kind !== "id" || figure.key.length >= 4))
      values.push({ passage, start: found.start, end: found.end, figure, isWhole: false });
  }
  return values;
}

/** A part of a version such as 18.3.1, or a shell's `$1`. */
function isCode({ kind, start, end }: Figure, prose: string): boolean {
  if (kind === "amount") return /^[`"]\$\d[`"]$/.test(prose.slice(start - 1, end + 1));
  return kind === "number" && (/^\.\d/.test(prose.slice(end, end + 2)) || /^\d\.$/.test(prose.slice(start - 2, start)));
}

/** A bare number is an id when long or called one, and is passed over when it is a count, a year or a time. */
function readNumber(figure: Figure & { kind: "number" | "amount" }, mention: Mention): Figure | undefined {
  const { start, end } = figure;
  const digits = mention.passage.text.slice(start, end);
  if (!/^\d+$/.test(digits)) return figure;
  const { text } = mention.passage;
  if (
    AMOUNT_LABEL.test(text.slice(Math.max(0, start - 20), start)) &&
    /^(?:[.,!]?$|[.,!]\s)/.test(text.slice(end, end + 2))
  )
    return { ...figure, kind: "amount" };
  if (digits.length >= 5 || (digits.length === 4 && isLabelledId(mention)))
    return { kind: "id", key: digits, start, end };
  return figure.percent ? figure : undefined;
}
