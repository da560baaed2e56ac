import { isIdentifier, textBefore, wordsBefore } from "./context.js";
import { isAmongFigures } from "./figures.js";
import { endOf, matchAt, type Scan } from "./rule.js";

const GAP = String.raw`[ .\u00a0\u2010-\u2013\u202f-]`;
const GROUPS = new RegExp(
  String.raw`(?:\(\+?\d{1,5}(?:[ -]\d{1,3})?\)|\+?\d{1,17})(?:${GAP}?\(\d{1,5}\)|(?:${GAP}|(?<=\))|(?<=[ (+]0\d{2,4})\/|(?<=\+\d\d ?(?:\(0\) ?)?\d{2,4}) ?\/ ?)\d{1,12}){0,7}`,
  "y",
);
const LAST_GROUP = /[^\d)]*\(?\d+\)?$/;
const EXTENSION = / ?(?:x|ext\.? ?)\d{1,6}(?!\w)/iy;
/** More of a longer token, a time, an amount or a unit. */
const CONTINUES = /[A-Za-z\d_@]|[:,]\d\d?(?!\d)|[-.]\d| ?(?:[%€£]|USD|EUR)/y;
/** The end of a longer token or number, or a currency sign. */
const CONTINUED = /(?<=[\w$€£#]|\w[-/]|\d[.:])/y;
const AFTER_NUMBER = new RegExp(String.raw`(?<=\d${GAP})`, "y");

const NORTH_AMERICAN = new RegExp(
  String.raw`(?:(?:00)?1${GAP})?(?:\(\d{3}\)${GAP}?\d{3}${GAP}?|\d{3}[.\u2010-\u2013-]\d{3}[.\u2010-\u2013-]|[2-9]\d\d \d{3}[ -])\d{4}`,
  "y",
);
/** A trunk or exit prefix or an area code in brackets, then groups. */
const NATIONAL = /^(?:\(\d{2,5}\)|0[1-9]\d{0,3}\D|00[1-9]\d{0,2}\D)\D?\d{2}/;
const NOT_A_PHONE = new RegExp(
  [
    String.raw`^\+?(?:(?:19|20)\d\d([-./])[01]?\d\1[0-3]?\d|[0-3]?\d([-./])[0-3]?\d\2(?:19|20)\d\d)(?!\d)`, // dates
    String.raw`^\d\d([-.])\d\d\1\d\d \d\d$|^(?:19|20)\d\d ?[\u2013-] ?(?:19|20)\d\d$`, // a date and hour; years
    String.raw`^[1-9]\d{2,4}-(?:0\d|1[0-2])-[0-3]\d(?: |$)`, // dates in other years
    String.raw`^0{4}|^\+?\d(?: \d){6}|^(?:0\d\d ){3}`, // offsets in a dump, and counting
    String.raw`^\d{1,3}(?:\.\d{1,3}){3}$`, // IP addresses
    String.raw`^(?!\+\d{1,3}\.\d{9})\+?\d+\.\d+$|^\+\d{5,}\.`, // decimals
    String.raw`^\d{5}-\d{4}$|^\d{3}-\d\d-\d{4}$`, // US zip codes and social security numbers
    String.raw`^\+?\d{1,3}(?:\D000){2,}$`, // round amounts
  ].join("|"),
);
const TIMESTAMP = /^1[4-9]\d{8}(?:\d{3})?$/;

const NOUNS = String.raw`(?:tele|cell)?phones?|tel|t[eé]l[eé][fp]\S*|mobile?|m[oó]vil|cell|celular|fax|whats ?app|sms|msisdn|hotline|helpline|landline|desk|caller|\S*(?:電話|电话|手机|телефон|전화)\S*`;
const VERBS =
  "call(?:ed|ing|back)?|dial(?:l?ed)?|ring|text(?:ed)?|reach(?:ed|able)?|contact(?:ed)?|answer(?:ing)?|messages?";
const FILLER = String.raw`numbers?|no|nr|num|[1-9]|e 164|is|was|at|on|to|me|us|him|her|them|you|my|our|back|home|work|new|\S*[ck]onta[ck]t\S*`;
const PHONE_HINT =
  /phon|t[eé]l|mobil|m[oó]vil|cel|fax|whats|sms|msisdn|line|desk|call|dial|ring|text|reach|contact|answer|messag|number|office|[^\0-\u03ff]/i;
/** Enough for digits with no grouping: "phone: …", "call me at …", "my number is …". */
const NAMED = new RegExp(
  `(?:^| )(?:(?:${NOUNS}|(?:${VERBS}) (?:me|us|him|her|them|at|on|back|number)|(?:my|his|her) number)(?: (?:${FILLER})){0,4})$`,
);
/** Enough for grouped digits. */
const MENTIONED = new RegExp(String.raw`(?:^| )(?:${NOUNS}|${VERBS})(?: [^\d ]+){0,4}$|(?:^| )office$`);
/** "Call 4155550123", "ring Ada on …", "llama al …": enough for digits that can be dialled. */
const DIALLING =
  /(?<!\b(?:tool|function|api|rpc|system|method|model|llm|the|this) )(?<![\w-])(?:(?:call(?:ing|ed)?|dial(?:l?ed|l?ing)?|ring|text|phoned?|reach|contact)(?:(?: [a-z]{1,20}){1,3} (?:at|on))?|ll[aá]m[a-z]{1,5} al?|appele?[a-z-]{0,6} (?:le|au)|lig[aue]{1,3} para|chiama[a-z]{0,3} (?:il|al)|ruf(?:en sie|e)?(?: mich)?(?: unter)?|bel|telefonnummer):? $|(?:拨打|撥打|致电|致電|позвони\S{0,3}(?: мне)?(?: по| на)?) ?$/i;
const DIALLABLE = /^(?:1?[2-9]\d\d[2-9]\d{6}|0[1-9]\d{8,10}|[6-9]\d{8,9}|1[3-9]\d{9}|[78]9\d{9})$/;
/** Tax, company and licence numbers are grouped like phone numbers, and come after their acronym: "VAT: …". */
const ACRONYM = /\b[A-Z]{3,5}[ :|#]{1,3}$/;
const LABEL_AFTER = /(?: ?[(-] ?| )(?:phone|mobile|cell|fax|office|home|work)(?![\w:]| [a-z])/iy;

const digitCount = (written: string) => written.replace(/\(0\)|\D/g, "").length;

function internationalLength(written: string): number {
  const most = /^\(?\+1/.test(written) ? 11 : 15;
  let number = written;
  // Drop what follows the number in the same run, such as a year.
  while (digitCount(number) > most && /[\d)]\D/.test(number)) number = number.replace(LAST_GROUP, "");
  if (digitCount(number) < 7) number = written;
  // Only three-digit country codes have numbers of four digits.
  const least = /^\(?\+(?:29|68|69)/.test(number) ? 7 : 8;
  const digits = digitCount(number);
  return digits >= least && digits <= 15 && !/^\(?\+0/.test(number) ? number.length : 0;
}

const LIKE_A_PHONE = /\b(?:[2-9]\d\d [2-9]\d\d \d{4}|0[1-9]\d{0,3}(?: \d{2,8}){1,4})(?:$| (?=[2-9]\d\d \d{3} \d{4}))/;

const isFigures = (scan: Scan, start: number, end: number) =>
  isAmongFigures(scan, start, end, 1, (figures) => LIKE_A_PHONE.test(figures)) &&
  !/phon|tel\b|call|mobil|cell|fax|contact/i.test(textBefore(scan, start));

function isNational(scan: Scan, at: number, written: string): boolean {
  const digits = /\D/.test(written) ? digitCount(written) : written.length;
  if (digits < 7 || digits > 15) return false;
  const grouped = digits < written.length;
  const shaped = grouped && digits >= 10 && digits <= (written.startsWith("00") ? 15 : 12) && NATIONAL.test(written);
  const before = textBefore(scan, at);
  const labelled = digits <= 12 && matchAt(LABEL_AFTER, scan.text, at + written.length);
  if (
    ((shaped && !isFigures(scan, at, at + written.length)) || labelled) &&
    !ACRONYM.test(before) &&
    !isIdentifier(scan, at)
  )
    return true;
  const followsWord = !grouped && /[ \u4e00-\u9fff]/.test(scan.text[at - 1] ?? "");
  if (followsWord && DIALLABLE.test(written) && DIALLING.test(before)) return true;
  if (!PHONE_HINT.test(before)) return false;
  const words = wordsBefore(scan, at);
  if (grouped) return MENTIONED.test(words) && !isIdentifier(scan, at);
  return NAMED.test(words) && (!TIMESTAMP.test(written) || !/ (?:at|on)$/.test(words));
}

function finish(text: string, at: number, length: number): number {
  const end = endOf(EXTENSION, text, at + length);
  return length === 0 || matchAt(CONTINUES, text, end) ? at : end;
}

/** The end of the phone number that starts at `at`, or `at`. Digits alone count only where words say what they are. */
export function phoneEnd(scan: Scan, at: number): number {
  const { text } = scan;
  const international = text[at] === "+" || text[at + 1] === "+";
  if (!international && matchAt(CONTINUED, text, at)) return at;

  const northAmerican = endOf(NORTH_AMERICAN, text, at) - at;
  if (northAmerican > 0)
    return isIdentifier(scan, at) || isFigures(scan, at, at + northAmerican) ? at : finish(text, at, northAmerican);
  if (!international && matchAt(AFTER_NUMBER, text, at)) return at;

  let written = matchAt(GROUPS, text, at)?.[0] ?? "";
  // The last group may belong to what comes next: "… 0958 10:30".
  if (/ \d+$/.test(written) && finish(text, at, written.length) === at) written = written.replace(LAST_GROUP, "");
  if (NOT_A_PHONE.test(written)) return at;
  if (international) return finish(text, at, internationalLength(written));
  return isNational(scan, at, written) ? finish(text, at, written.length) : at;
}
