import { isIdentifier, textBefore, wordsBefore } from "./context.js";
import { isAmongFigures } from "./figures.js";
import { endOf, matchAt, type Scan } from "./rule.js";

/** Issuers' prefixes, each with the lengths that it issues. */
const ISSUED = new RegExp(
  `^(?:${[
    String.raw`4(?:\d{12}|\d{15}|\d{18})`, // Visa
    String.raw`(?:5[1-5]\d\d|222[1-9]|22[3-9]\d|2[3-6]\d\d|27[01]\d|2720|220[0-4])\d{12}`, // Mastercard, Mir
    String.raw`3[47]\d{13}`, // American Express
    String.raw`3(?:0[0-59]|[689]\d)(?:\d{11}|\d{13})`, // Diners Club
    String.raw`35(?:2[89]|[3-8]\d)\d{12,15}|(?:2131|1800)\d{11}`, // JCB
    String.raw`(?:6011|64[4-9]\d|6[25]\d\d)\d{12,15}`, // Discover, UnionPay
    String.raw`(?:5018|5020|5038|5893|6304|6759|676[1-3])\d{8,15}`, // Maestro
    String.raw`(?:50|5[6-8]|6[0367]|8[12])\d{14}`, // Elo, RuPay, Verve and other debit cards
  ].join("|")})$`,
);

/** Unbroken, or in the groups that cards are printed with. The longest reading comes first. */
const LAYOUTS = [
  /\d{12,19}(?![A-Za-z\d]|\.(?!0\b)\d)/y,
  /\d{4}([ .\u00a0\u2013-]{1,3})\d{4}\1\d{4}\1\d{4}\1\d{3}(?!\d)/y,
  /\d{4}(?:[\s.\u2013-]{1,3}\d{4}){2}[\s.\u2013-]{1,3}\d{1,4}(?![A-Za-z\d])/y,
  /\d{4}[ \u00a0-]\d{6}[ \u00a0-]\d{4,5}(?!\d)/y,
];
const ANY_LAYOUT = /\d{12}|\d{4}\D{1,3}\d{4}/y;
/** Inside a UUID, a decimal fraction or a longer name. */
const EMBEDDED = /(?<=[\da-f]{4}-|\d\.|[A-Za-z\d]_)/iy;
const CARD_HINT = /card|cc|visa|amex|maestro|pan|kart|carte|tarjeta/i;
const CARD_NAMED =
  /(?:^| )(?:cards?|cc|visa|amex|mastercard|maestro|pan|kart[aey]|carte|tarjeta)(?: (?:number|num|no|nr|is))*$/;
const CARD_FIELD = /(?:^|["'\s]|credit.?|debit.?)(?:card|cc)_?num(?:ber)?\\*["']?: ?\\*["']?$/i;
/** "order_id: …" or "order number …". A bare "for my order …" may well be followed by a card. */
const FIELD_NAME = /(?:[:=#]|ids?|number|no\.?)\W*$/i;
const ID_FIELD = /(?:^|["'])_?id\\*["']?: ?\\*["']?$/;
/** Epoch times in milliseconds and finer, and `YYYYMMDDhhmmss`. */
const TIMESTAMP = /^(?:1[4-9](?:\d{11}|\d{14}|\d{17})|20\d{10,15})$/;

function passesLuhn(digits: string): boolean {
  let sum = 0;
  for (let index = 0; index < digits.length; index++) {
    const digit = digits.charCodeAt(digits.length - 1 - index) - 48;
    sum += index % 2 === 0 ? digit : (digit * 2) % 9 || digit;
  }
  return sum % 10 === 0;
}

const holdsCard = (figures: string) =>
  Array.from(figures.matchAll(/(?=\b(\d{4}(?: \d{4}){3}|\d{4} \d{6} \d{4,5})\b)/g), ([, groups = ""]) =>
    groups.replaceAll(" ", ""),
  ).some((digits) => ISSUED.test(digits) && passesLuhn(digits));

function isCard(scan: Scan, at: number, written: string): boolean {
  const digits = written.replace(/\D/g, "");
  if (TIMESTAMP.test(digits)) return false;
  const before = textBefore(scan, at);
  // A mistyped number in a field for cards is still nearly the card.
  if (!passesLuhn(digits)) return CARD_FIELD.test(before);
  if (CARD_HINT.test(before) && CARD_NAMED.test(wordsBefore(scan, at)) && scan.text[at - 1] !== "_") return true;
  if (!ISSUED.test(digits) || matchAt(EMBEDDED, scan.text, at)) return false;
  if (!CARD_HINT.test(before) && isAmongFigures(scan, at, at + written.length, 3, holdsCard)) return false;
  return written !== digits || !FIELD_NAME.test(before) || !(ID_FIELD.test(before) || isIdentifier(scan, at));
}

/** The end of the payment card number that starts at `at`, or `at`. */
export function cardEnd(scan: Scan, at: number): number {
  return endOf(ANY_LAYOUT, scan.text, at) === at ? at : endOfLayout(scan, at);
}

function endOfLayout(scan: Scan, at: number): number {
  for (const layout of LAYOUTS) {
    const written = matchAt(layout, scan.text, at)?.[0];
    if (written && isCard(scan, at, written)) return at + written.length;
  }
  return at;
}
