import { MASK_PREFIX } from "../../../core/model/index.js";
import { findMarkers } from "../../../core/redaction/index.js";
import { matchAt, standsAt } from "../language/text.js";
import { dateAt } from "./dates.js";
import { endsInCurrency, type Quantity, quantityAt } from "./quantities.js";
import { urlsIn } from "./urls.js";

interface Extent {
  start: number;
  end: number;
}

/** A value in a text that can be checked. Two spellings of one value have a key in common. */
export type Figure = Extent &
  (
    | { kind: "id" | "url"; key: string }
    | { kind: "date"; keys: string[] }
    | { kind: "mask"; type: string | undefined; key: string | undefined }
    | Quantity
  );

/** The dots of a version belong to it: `api-2.14.1`. */
const TOKEN = /\w+(?:(?:-|(?<=\d)\.(?=\d))\w+)*/y;
const LETTER_CODE = /\b[A-Z]{5,12}\b/g;
const DIGIT = /\d/g;
const LONGEST_ID = 128;
const PLAIN_NUMBER = /^\d{1,15}(?:\.\d\d?)?$/;

/** Case and punctuation are spelling: `#W-123` is `w123`. */
export function idKey(text: string): string {
  const lower = text.toLowerCase();
  if (/^[a-z\d]*$/.test(lower)) return lower;
  return lower.replace(/[^ -~]/.test(lower) ? /[^\p{L}\p{N}]/gu : /[^a-z\d]+/g, "");
}

/** The figures in a text. Those inside a URL are listed after it, because a URL's parts are values too. */
export function figuresIn(text: string): Figure[] {
  // Most fields that hold a figure hold just a number.
  if (PLAIN_NUMBER.test(text)) {
    const point = text.indexOf(".");
    const precision = point < 0 ? 1 : 1 / 10 ** (text.length - point - 1);
    return [{ kind: "number", start: 0, end: text.length, value: Number(text), precision, percent: false }];
  }
  const figures: Figure[] = [];
  if (text.includes("://")) {
    for (const url of urlsIn(text)) figures.push({ kind: "url", ...url });
  }
  if (text.includes(MASK_PREFIX)) {
    for (const { start, end, type, fingerprint } of findMarkers(text)) {
      figures.push({ kind: "mask", start, end, type, key: fingerprint });
    }
  }
  const needsSorting = figures.length > 0;
  for (let floor = 0; standsAt(DIGIT, text, floor); ) {
    const figure = figureAround(text, DIGIT.lastIndex - 1, floor);
    if (figure.end - figure.start <= LONGEST_ID) figures.push(figure);
    floor = figure.end;
  }
  return needsSorting ? figures.sort((a, b) => a.start - b.start) : figures;
}

/** Words in capitals, any of which may be an id with no digit in it. */
export function letterCodesIn(text: string): { code: string; start: number }[] {
  const codes = [];
  for (let match = matchAt(LETTER_CODE, text, 0); match; match = LETTER_CODE.exec(text)) {
    codes.push({ code: match[0], start: match.index });
  }
  return codes;
}

const isWordCode = (code: number) => (code >= 97 && code <= 122) || (code >= 65 && code <= 90) || code === 95;

function figureAround(text: string, digit: number, floor: number): Figure {
  let start = digit;
  while (start > floor) {
    const joined = text[start - 1] === "-" && start - 1 > floor && isWordCode(text.charCodeAt(start - 2));
    if (!joined && !isWordCode(text.charCodeAt(start - 1))) break;
    start--;
  }
  // Text that was escaped once too often: the n of "\nA12" is not part of the id.
  if (start < digit && text[start - 1] === "\\" && "nrt".includes(text.charAt(start))) start++;
  if (start === digit || endsInCurrency(text, Math.max(start, digit - 4), digit)) {
    const figure = dateAt(text, digit, floor) ?? quantityAt(text, digit);
    if (figure) return figure;
  }
  const token = standsAt(TOKEN, text, start) ? text.slice(start, TOKEN.lastIndex) : text.charAt(digit);
  return { kind: "id", start, end: start + token.length, key: token.length > LONGEST_ID ? "" : idKey(token) };
}
