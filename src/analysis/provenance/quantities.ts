import { CURRENCY_AFTER, CURRENCY_BEFORE, CURRENCY_SIGN } from "../language/money.js";
import { matchAt, standsAt } from "../language/text.js";

export interface Quantity {
  kind: "amount" | "number";
  value: number;
  /** What it is in another country's spelling, where that differs: `1.250` is 1.25 or 1250. */
  otherValue?: number | undefined;
  /** The size of its last digit: 0.01 for 4.50, 100,000 for 1.2 million. */
  precision: number;
  percent: boolean;
}

/** How a number is written: in `length` characters, which are `plain` in JavaScript's spelling. */
interface Reading {
  length: number;
  plain: string;
}

const UNGROUPED = /\d+(?:\.\d+(?:e[+-]?\d\d?\b)?|e[+-]\d\d?(?![\w-]))?/y;
/** `1,250.50` and `1.250,50`, which need nothing around them to be understood. */
const GROUPED = /\d{1,3}(?:(?:,\d{2,3})*,\d{3}(?:\.\d+)?|(?:[.\u00a0\u202f ]\d{3})*,\d\d)(?![\d,]?\d)/y;
/** `1.250`, `1 250`, `1'250.50` and `12,5`, which may as well be a fraction or two numbers. */
const LOCAL =
  /(?:[1-9]\d{0,2}(?:(?:[.\u00a0\u202f ]\d{3}){1,5}(?:,\d)?|(?:['’]\d{3}){1,5}(?:\.\d\d?)?)|\d{1,6},\d)(?![.,]?\d)/y;

/** The end of another field, the start of a list, or a date or a time whose last digits these are. */
const ROW_BEFORE = /(?:[\w"'],|\[|\d{4}-(?:\d\d-)?|\d:)$/;

const PERCENT = /[ \u00a0\u202f]?(?:%|percent\b)/y;
/** A number with its unit or as an ordinal, such as 15GB or 3rd, and not an id. */
const UNIT = /(?:[A-Za-z]{1,4}|-[a-z]+(?:-[a-z]+)*|-\d{1,3}(?:-[a-z]+)?)?(?![\w-]*\w)/y;

const scales = (table: Record<string, number>) =>
  new Map(Object.entries(table).flatMap(([words, factor]) => words.split(" ").map((word) => [word, factor] as const)));
const SCALE_WORDS = scales({
  thousand: 1e3,
  "万 萬": 1e4,
  lakh: 1e5,
  "million millions millionen millones milhões milioni mio": 1e6,
  crore: 1e7,
  "亿 億": 1e8,
  "billion milliards milliarden mrd": 1e9,
  trillion: 1e12,
});
/** These count only straight after an amount: `5M` is a model, and `$5M` is not. */
const SCALE_LETTERS = scales({ k: 1e3, "m mm mn": 1e6, "b bn": 1e9, "t tn": 1e12 });
const SCALE = / ?(?:(?:mio|mrd)\.(?= ?(?:€|eur))|[万萬亿億]|[a-zõ]{1,10}\b)/iy;

export const endsInCurrency = (text: string, start: number, end: number) =>
  end > start && CURRENCY_BEFORE.test(text.slice(start, end));

/** The number whose first digit is at `start`; undefined where those digits open an id. */
export function quantityAt(text: string, start: number): (Quantity & { start: number; end: number }) | undefined {
  const hasSign = endsInCurrency(text, Math.max(0, start - 5), start);
  const [{ length, plain }, other] = readingsAt(text, start, hasSign);
  const [factor, scaleLength] = scaleAt(text, start + length, hasSign);
  const end = start + length + scaleLength;
  const isAmount = hasSign || standsAt(CURRENCY_AFTER, text, end);
  const power = plain.indexOf("e");
  const mantissa = power < 0 ? plain : plain.slice(0, power);
  const point = mantissa.indexOf(".");
  const isWhole = point < 0 && length === mantissa.length && factor === 1;
  if (!isAmount && isWhole && goesOnAsId(text, end, length)) return undefined;
  return {
    kind: isAmount ? "amount" : "number",
    start: CURRENCY_SIGN.test(text.charAt(start - 1)) ? start - 1 : start,
    end,
    value: Number(plain) * factor,
    otherValue: other === undefined ? undefined : Number(other) * factor,
    precision:
      (power < 0 ? factor : factor * 10 ** Number(plain.slice(power + 1))) /
      (point < 0 ? 1 : 10 ** (mantissa.length - point - 1)),
    percent: standsAt(PERCENT, text, end),
  };
}

/** The likeliest reading, and the value of any other. */
function readingsAt(text: string, start: number, hasSign: boolean): [Reading, string?] {
  const ungrouped = standsAt(UNGROUPED, text, start) ? text.slice(start, UNGROUPED.lastIndex) : "";
  const simple = { length: ungrouped.length, plain: ungrouped };
  // Every other reading goes on with a separator and a digit.
  if (!ungrouped.includes(".") && !/\d/.test(text.charAt(start + ungrouped.length + 1))) return [simple];
  const grouped = matchAt(GROUPED, text, start)?.[0];
  if (grouped) {
    if (isInRow(text, start, start + grouped.length)) return [simple];
    return [
      {
        length: grouped.length,
        plain: /,\d\d$/.test(grouped) ? withDecimalComma(grouped) : grouped.replaceAll(",", ""),
      },
    ];
  }
  const digits = matchAt(LOCAL, text, start)?.[0];
  if (!digits) return [simple];
  const local = {
    length: digits.length,
    plain: /['’]/.test(digits) ? digits.replace(/['’]/g, "") : withDecimalComma(digits),
  };
  const end = start + digits.length + scaleAt(text, start + digits.length, hasSign)[1];
  const hasUnit = standsAt(CURRENCY_AFTER, text, end);
  // `$1.250` and `1.250 kg` are more often fractions, and `1.250 €` is not.
  if (digits === ungrouped) return hasUnit ? [local, simple.plain] : [simple, local.plain];
  // "2 450 €" may be two at that price, and "$20 100 times" is no larger amount.
  if (digits.includes(" "))
    return hasUnit ? [local, digits.slice(digits.lastIndexOf(" ") + 1).replace(",", ".")] : [simple];
  const isOneNumber = hasSign || hasUnit || end > start + digits.length || standsAt(PERCENT, text, end);
  return [isOneNumber ? local : simple];
}

const withDecimalComma = (digits: string) => digits.replace(/[^\d,]/g, "").replace(",", ".");

/** In a row of CSV or a tight list, such as `A,12,450`, commas part the numbers. */
function isInRow(text: string, start: number, end: number): boolean {
  return ROW_BEFORE.test(text.slice(Math.max(0, start - 8), start)) || /^,[\w"']/.test(text.slice(end, end + 2));
}

/** What a word or a letter at `index` multiplies the number before it by, and its length. */
function scaleAt(text: string, index: number, hasSign: boolean): [factor: number, length: number] {
  const written = matchAt(SCALE, text, index)?.[0];
  if (!written) return [1, 0];
  const word = written.toLowerCase();
  const factor = SCALE_WORDS.get(word.replace(/^ |\.$/g, "")) ?? (hasSign ? SCALE_LETTERS.get(word) : undefined);
  return factor ? [factor, written.length] : [1, 0];
}

/** Whole digits that end at `index` are the start of an id, and not a number with its unit. */
function goesOnAsId(text: string, index: number, digits: number): boolean {
  if (!standsAt(UNIT, text, index)) return true;
  const unit = text.slice(index, UNIT.lastIndex);
  return (unit !== "" && digits > 4) || (unit.length > 2 && /^[A-Z]+$/.test(unit));
}
