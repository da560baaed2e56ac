import type { MaskType } from "../markers.js";
import { cardEnd } from "./cards.js";
import { isIdentifier, textBefore, wordsBefore } from "./context.js";
import { marksAddedLine } from "./figures.js";
import { phoneEnd } from "./phones.js";
import { endOf, matchAt, type Rule, report, type Scan } from "./rule.js";
import { maskNumberColumns } from "./tables.js";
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

const ISO_DATE = String.raw`\d{4}-[01]\d-[0-3]\d(?!\d)`;
/** The commonest numbers: too short for a card, ungrouped, and itself a key, under an `_id` key or the end of a name. */
const PLAIN_ID = String.raw`(?<=[a-z]_)\d{7,11}["'\\,)]|\d{7,11}\\*["']:|(?<=_id\\*["']: ?\\*["']?)\d{7,11}["'\\,}]`;
const CANDIDATE = new RegExp(
  String.raw`(?!${ISO_DATE}|(?<!\+)(?:${PLAIN_ID}))\d(?:[\s()./\u2010-\u2013-]{0,3}\d){6}`,
  "y",
);

function mask(scan: Scan, type: MaskType, at: number, end: number): number {
  if (end === at) return 0;
  const bare = /^\d+$/.test(scan.text.slice(at, end));
  return report(scan, type, at, end, bare ? quoteForNumber(scan.text, at, end) : undefined);
}

/** The start of the `+`, `(` or `(+` that opens a phone number whose first digit is at `at`. */
function openingOf(text: string, at: number): number {
  const plus = text[at - 1] === "+" ? at - 1 : at;
  return text[plus - 1] === "(" && text.slice(at, at + 7).includes(")") ? plus - 1 : plus;
}

/** Runs of seven digits or more, in groups or not. Each group is tried, since a card may follow another number. */
export const numbers: Rule = {
  cues: [..." -+:"].flatMap((before) => [..."0- +"].map((after) => `${before}0${after}`)),
  isNumber: true,
  check(scan, cue) {
    const at = cue + 1;
    if (endOf(CANDIDATE, scan.text, at) === at) return cue;
    maskNumberColumns(scan, at);
    const opening = scan.text[cue] === "+" && marksAddedLine(scan, cue) ? at : openingOf(scan.text, at);
    if (opening < at && report(scan, "phone", opening, phoneEnd(scan, opening)) > at) return at;
    return (
      mask(scan, "card_number", at, cardEnd(scan, at)) ||
      mask(scan, "ssn", at, ssnEnd(scan, at)) ||
      mask(scan, "phone", at, phoneEnd(scan, at)) ||
      at
    );
  },
};
