import type { MaskType } from "../markers.js";
import { cardEnd } from "./cards.js";
import { isIdentifier, textBefore, wordsBefore } from "./context.js";
import { phoneEnd } from "./phones.js";
import { endOf, matchAt, type Rule, report, type Scan } from "./rule.js";
import { quoteForNumber } from "./values.js";

const SSN = /(?<![\w-]|\d\.)\d{3}([ .\u2010-\u2013-]?)\d\d\1\d{4}(?!\w|[.-]\d)/y;
/** The numbers that are issued, in their usual spelling. */
const ISSUED_SSN = /^(?!000|666|9)\d{3}([\u2010-\u2013-])(?!00)\d\d\1(?!0000)\d{4}$/;
const SSN_HINT = /ssn|social|itin/i;
const SSN_NAMED = /(?:^| )(?:ssn|itin|social security)(?: (?:number|no|num|is))*$/;

function ssnEnd(scan: Scan, at: number): number {
  const written = matchAt(SSN, scan.text, at)?.[0];
  if (!written) return at;
  const isSsn = ISSUED_SSN.test(written)
    ? !isIdentifier(scan, at)
    : SSN_HINT.test(textBefore(scan, at)) && SSN_NAMED.test(wordsBefore(scan, at));
  return isSsn ? at + written.length : at;
}

const KINDS: [MaskType, (scan: Scan, at: number) => number][] = [
  ["card_number", cardEnd],
  ["ssn", ssnEnd],
  ["phone", phoneEnd],
];

const ISO_DATE = String.raw`\d{4}-[01]\d-[0-3]\d(?!\d)`;
/** The commonest number in JSON: too short for a card, ungrouped, and under an `_id` key or itself a key. */
const PLAIN_ID = String.raw`\d{7,11}\\*["']:|(?<=_id\\*["']: ?\\*["']?)\d{7,11}["'\\,}]`;
const CANDIDATE = new RegExp(
  String.raw`(?!${ISO_DATE}|(?<!\+)(?:${PLAIN_ID}))\d(?:[\s()./\u2010-\u2013-]{0,3}\d){6}`,
  "y",
);

const isDigit = (code: number) => code >= 48 && code <= 57;

/** A cheap first test, which most prices, times and counts fail. */
function hasDigitsAhead(text: string, at: number): boolean {
  let digits = 0;
  for (let index = at, gap = 0; index < text.length && gap <= 3 && digits < 7; index++) {
    const digit = isDigit(text.charCodeAt(index));
    gap = digit ? 0 : gap + 1;
    if (digit) digits++;
  }
  return digits === 7;
}

function maskNumber(scan: Scan, at: number): number {
  for (const [type, endOfKind] of KINDS) {
    const end = endOfKind(scan, at);
    if (end === at) continue;
    const bare = /^\d+$/.test(scan.text.slice(at, end));
    return report(scan, type, at, end, bare ? quoteForNumber(scan.text, at, end) : undefined);
  }
  return at;
}

/** The start of the `+`, `(` or `(+` that opens a phone number whose first digit is at `at`. */
function openingOf(text: string, at: number): number {
  const plus = text[at - 1] === "+" ? at - 1 : at;
  return text[plus - 1] === "(" && text.slice(at, at + 7).includes(")") ? plus - 1 : plus;
}

/** Runs of seven digits or more, in groups or not. Each group is tried, since a card may follow another number. */
export const numbers: Rule = {
  cues: [..." -+:"].flatMap((before) => [..."0- +"].map((after) => `${before}0${after}`)),
  check(scan, cue) {
    const at = cue + 1;
    if (!hasDigitsAhead(scan.text, at) || endOf(CANDIDATE, scan.text, at) === at) return cue;
    const opening = openingOf(scan.text, at);
    if (opening < at && report(scan, "phone", opening, phoneEnd(scan, opening)) > at) return at;
    return maskNumber(scan, at);
  },
};
