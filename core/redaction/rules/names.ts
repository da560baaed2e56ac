import { CODE_PREFIXES, LAST_WORDS, TRAILING_WORDS } from "../keys.js";
import { PASSWORD_NAMES } from "../wording.js";
import { endOf, type Scan } from "./rule.js";

// Parts of expressions for the name of a secret in text.

export const QUOTE = String.raw`\\*["']`;
/** No such character follows a string in JSON, so the quote before it opens one. */
export const STRING_START = String.raw`[^\s"'\\,:\]}]`;
export const WORD_CHARACTER = String.raw`[^\s"'\x60\\]`;
export const NAME = String.raw`[\w.\u00c0-\u1fff\u3040-\ud7ff-]{1,64}`;
const NAME_ENDING = String.raw`(?:${LAST_WORDS.join("|")})(?:[_-]?(?:${TRAILING_WORDS.join("|")}|\d\d?))?`;
/** What may follow a name's last word, by its first character. */
const NEXT = [...new Set([..." -:0+", ...TRAILING_WORDS.map((word) => word[0])])];
/** Where a `NAME_ENDING` may start. The short words are spelled out, or every "passenger" and "typing" would be read. */
export const NAME_CUES = [
  ..."key token secret passw passp pw credential creds cookie jwt otp authoriz bearer cvv cvc code phrase".split(" "),
  ...["pass", "pin", "auth"].flatMap((word) => NEXT.map((next) => word + next)),
  ...PASSWORD_NAMES,
  "mot_de",
  "motdepasse",
];

const NAME_END = new RegExp(String.raw`${NAME_ENDING}(?![\w-])`, "iy");
/** Programs are full of other codes, but a user may have added one. */
const BUILT_IN_END = new RegExp(`(?:(?!code)|(?<=(?:${CODE_PREFIXES.join("|")})[ _.-]?))${NAME_END.source}`, "iy");

/** Where a name ends whose last word starts at `cue`, or `cue`. Several rules ask in turn, so the answer is kept. */
export function nameEnd(scan: Scan, cue: number): number {
  if (scan.lastName?.start !== cue)
    scan.lastName = { start: cue, end: endOf(scan.keys.hasAdded ? NAME_END : BUILT_IN_END, scan.text, cue) };
  return scan.lastName.end;
}
