// How rules read values: by a dotted name, as numbers, and within prose.
import { cutMarker, isJsonObject, type Json, structured } from "../model/index.js";
import { findMarkers } from "../redaction/index.js";
import { type Gap, gapAmong, gapIn } from "./gaps.js";

/** A gap stands for what it may hide. */
function valuesUnder(value: Json, key: string): Json[] {
  if (!isJsonObject(value)) return gapIn(value) ? [value] : [];
  if (!Object.hasOwn(value, key)) return gapAmong(value) ? [cutMarker("keys")] : [];
  const member = value[key] ?? null;
  return (Array.isArray(member) ? member : [member]).filter((item) => item !== null);
}

/** The values under a dotted name. A list on the way stands for each of its items. */
export function valuesAt(args: Json, name: string): Json[] {
  if (!name.includes(".")) return valuesUnder(args, name);
  return name.split(".").reduce((values, key) => values.flatMap((value) => valuesUnder(value, key)), [args]);
}

/** Every value within `root`, the shallowest first. JSON in a text part, as MCP sends it, is read too. */
export function within(root: Json): Json[] {
  const all = [root];
  for (const value of all) {
    if (typeof value !== "object" || value === null) continue;
    if (isJsonObject(value) && value.type === "text" && typeof value.text === "string")
      all.push(structured(value.text));
    else for (const member of Object.values(value)) all.push(member);
  }
  return all;
}

export const scalarsIn = (root: Json) =>
  within(root).filter((value) => typeof value === "string" || typeof value === "number");

/** Takes off what binary fractions add to decimal ones, so that 0.1 + 0.2 is 0.3. */
export function snapped(number: number): number {
  if (Number.isInteger(number)) return number;
  const near = Math.round(number * 1e6) / 1e6;
  return Math.abs(near - number) <= Math.max(1e-10, Math.abs(number) * 1e-14) ? near : number;
}

const DIGITS = String.raw`\d{1,3}(?:(?:,\d\d)*,\d{3}|[.'’\u00a0\u202f ]\d{3}){1,6}(?:[.,]\d+)?(?!\d)|\d+(?:[.,]\d+)?`;
const AMOUNT = new RegExp(String.raw`^\s*(?:[A-Z]{1,3}(?= |\p{Sc}))?([\s\p{Sc}+−-]{0,4})(${DIGITS}) ?(\p{L}+|€)?`, "u");
const SCALES: [RegExp, number][] = [
  [/^(?:k|thousand)$/i, 1e3],
  [/^[万萬]/, 1e4],
  [/^lakh$/i, 1e5],
  [/^(?:mn|mio|mill?[ih][oõ]\p{L}*|millones)$/iu, 1e6],
  [/^crore$/i, 1e7],
  [/^[亿億]/, 1e8],
  [/^(?:bn|mrd|billion|milliard\p{L}*)$/iu, 1e9],
  [/^trillion$/i, 1e12],
];
/** These count only after a currency's sign: `5m` may be a length. */
const MONEY_SCALES: Record<string, number> = { m: 1e6, M: 1e6, b: 1e9, B: 1e9 };

/** The last mark is the decimal one, unless it sets off a group of three. */
function readDigits(digits: string, dotGroups = false): number {
  const isGrouped = /^[1-9]\d{0,2}(?:(?:,\d{2,3})*,\d{3}|(?:\.\d{3}){2,})$/.test(digits);
  const isWhole = isGrouped || (dotGroups && /^[1-9]\d{0,2}\.\d{3}$/.test(digits));
  const point = isWhole ? -1 : Math.max(digits.lastIndexOf("."), digits.lastIndexOf(","));
  const bare = (part: string) => part.replace(/\D/g, "");
  return Number(point < 0 ? bare(digits) : `${bare(digits.slice(0, point))}.${digits.slice(point + 1)}`);
}

/** The number that a value is or opens with, also as an amount: `USD 900`, `-$5`, `1.200,00 €`. Otherwise NaN. */
export function numberOf(value: Json): number {
  if (typeof value !== "string") return typeof value === "number" ? value : Number.NaN;
  const text = value.slice(0, 100);
  const match = /^[\d.]+e[+-]?\d+$/i.test(text) ? null : AMOUNT.exec(text);
  if (!match) return Number.parseFloat(text);
  const [, lead = "", digits = "", unit = ""] = match;
  const scale = SCALES.find(([words]) => words.test(unit))?.[1];
  const moneyScale = /\p{Sc}/u.test(lead) && unit.length === 1 ? MONEY_SCALES[unit] : undefined;
  const sign = /[-−]/.test(lead) ? -1 : 1;
  return sign * readDigits(digits, /€|EUR/.test(text) && !scale) * (scale ?? moneyScale ?? 1);
}

/** Scripts that put no space between words set no bounds to a value. */
const LETTER = String.raw`[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\d]`;
const GOES_BACK = new RegExp(`${LETTER}[.@_+-]?$`, "u");
const GOES_ON = new RegExp(`^[.@_-]?${LETTER}`, "u");
const NUMBERS = new RegExp(String.raw`(?<![A-Za-z\d][_-]?)(?:${DIGITS})`, "gu");
/** A text that holds a value this often, and never whole, is not searched to its end. */
const MOST_NEAR_MISSES = 1000;

/** A text that is searched for values many times. */
export class Prose {
  #lower: string | undefined;
  #numbers: Set<number> | undefined;

  constructor(readonly text: string) {}

  /** The whole value is in it, in any case: `bob@shop.com` is not in `jim.bob@shop.com`, and 1200 is in `$1,200.00`. */
  mentions(value: string | number): boolean {
    if (typeof value === "number" || /^[1-9]\d{0,8}(?:\.\d+)?$/.test(value)) {
      this.#numbers ??= new Set(Array.from(this.text.matchAll(NUMBERS), ([digits]) => readDigits(digits)));
      if (this.#numbers.has(Number(value))) return true;
      // As text, it would be found in `1,200`.
      if (Number(value) >= 0 && Number(value) < 1000) return false;
    }
    const needle = `${value}`.trim().toLowerCase();
    this.#lower ??= this.text.toLowerCase();
    const text = this.#lower;
    let at = text.indexOf(needle);
    for (let tries = 0; at >= 0 && tries < MOST_NEAR_MISSES; tries++) {
      const before = text.slice(Math.max(0, at - 2), at);
      const after = text.slice(at + needle.length, at + needle.length + 2);
      if (!GOES_BACK.test(before) && !GOES_ON.test(after)) return true;
      at = text.indexOf(needle, at + 1);
    }
    return false;
  }

  /** The gap in which a value that is not mentioned could be. A masked address hides no order id. */
  mayHide(value: string | number): Gap | undefined {
    const gap = gapIn(this.text);
    if (gap !== "masked") return gap;
    const text = `${value}`;
    const fits = ({ type }: { type?: string }) => {
      if (type === "email") return text.includes("@");
      return !NUMERIC_MASKS.includes(type ?? "") || text.replace(/\D/g, "").length >= 7;
    };
    return findMarkers(this.text).some(fits) ? gap : undefined;
  }
}

const NUMERIC_MASKS = ["phone", "card_number", "iban", "ssn", "ip_address"];

/** A value as a sentence quotes it. */
export function shown(value: Json, length = 80): string {
  const text = JSON.stringify(value);
  return text.length <= length ? text : `${text.slice(0, length - 1).toWellFormed()}…`;
}
