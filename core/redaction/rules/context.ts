import { wordsOf } from "../keys.js";
import { MARKERS } from "../markers.js";
import type { Scan } from "./rule.js";

const REACH = 56;

/** The text just before `at`, with the key that the whole text stands under. */
export function textBefore({ text, label }: Scan, at: number): string {
  return at > REACH ? text.slice(at - REACH, at) : `${label.slice(-REACH)}: ${text.slice(0, at)}`;
}

/** The words just before `at`, in lower case with single spaces. A marker's own words are no evidence. */
export function wordsBefore(scan: Scan, at: number): string {
  return wordsOf(textBefore(scan, at).replace(MARKERS, " 0 ")).join(" ");
}

const THINGS =
  "order|invoice|ticket|tracking|serial|sku|ean|upc|gtin|isbn|imei|part|item|product|ref|reference|reservation|booking|confirmation|transaction|case|version|build|timestamp";
const IDENTIFIER = new RegExp(`(?:^| )(?:[a-z]+ ids?(?: is)?|(?:${THINGS})(?: (?:number|no|nr|num|code)(?: is)?)?)$`);
/** Spares most numbers the splitting of words. */
const IDENTIFIER_HINT = new RegExp(`id|${THINGS}`, "i");
const PERSONAL_IDENTIFIER = /(?:^| )(?:caller|tax|taxpayer|national|card) ids?(?: is)?$/;
const CLAUSE_END = /(?:[,;!?\n]|\w{3}\.)\W*$/;

/** Whether the number at `at` is introduced as an identifier, which is kept even if shaped like something personal. */
export function isIdentifier(scan: Scan, at: number): boolean {
  if (!IDENTIFIER_HINT.test(textBefore(scan, at))) return false;
  const words = wordsBefore(scan, at);
  return IDENTIFIER.test(words) && !PERSONAL_IDENTIFIER.test(words) && !CLAUSE_END.test(textBefore(scan, at));
}
