import { cachedByName } from "../../../core/model/index.js";

export interface Sentence {
  text: string;
  start: number;
}

/** Longer than any sentence; the rest is data. */
export const LONGEST_SENTENCE = 600;

/** A line break, a full stop that ends no abbreviation or list number, or an emoji before a new subject. */
const SENTENCE_BREAK =
  /\n+|([.!?](?<!(?:\b(?:e\.g|i\.e|z|z\. ?b|p|p\. ?e[jx]|ca|vs|no|mr|mrs|ms|dr)|^[ *]{0,6}\d\d?)\.)[*_"”)]{0,3})[ \t]+|([。！？][」』”）]?)[ \t]*|([\u2600-\u27bf\udc00-\udfff]\ufe0f?) (?=\*{0,2}(?:the|your?|i|it|we|that)\b)/gim;
const JSON_SYNTAX = /"[\w#-]{1,80}":|\\[n"]|"/g;
const CODE_BLOCK = /```[\s\S]*?(?:```|$)/g;

const blank = (text: string) => "\n".repeat(text.length);

/** A reply with fenced code, or the syntax of JSON, blanked out. Positions in it are still those in the reply. */
export function proseOf(reply: string): string {
  if (!reply.includes("```") && !reply.includes("{")) return reply;
  const isJson = /^\s*\{\s*"/.test(reply) && reply.trimEnd().endsWith("}");
  return isJson ? reply.replace(JSON_SYNTAX, blank) : reply.replace(CODE_BLOCK, blank);
}

/** The text inside one surrounding code fence, or the text itself. */
export function unfenced(text: string): string {
  return /^```[\w-]*[ \t]*\r?\n([\s\S]*)```$/.exec(text.trim())?.[1] ?? text;
}

/** The sentences and list items of a reply, leaving out fenced code. */
export const sentencesOf = (reply: string) => split(reply, SENTENCE_BREAK);
export const linesOf = (reply: string) => split(reply, /\n+/g);

const split = (reply: string, breaks: RegExp) =>
  partsOf({ text: proseOf(reply).replaceAll("’", "'"), start: 0 }, breaks);

/** The lower-case words of a name such as `getOrderID` or `get_order-id`. */
export const wordsOfName = cachedByName(
  (name): readonly string[] =>
    name
      .slice(-200)
      .replace(/([a-z\d])([A-Z])/g, "$1 $2")
      .toLowerCase()
      .match(/[a-z]+/g) ?? [],
);

export { isHidden } from "../../../core/redaction/index.js";

export const wordSet = (list: string) => new Set(list.split(" "));

/** The match of a sticky pattern at `index`, or of a global one from there on. */
export function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

/** Whether `matchAt` would match, without the cost of the match. The pattern's `lastIndex` is then its end. */
export function standsAt(pattern: RegExp, text: string, index: number): boolean {
  pattern.lastIndex = index;
  return pattern.test(text);
}

const OTHER_DIGITS = /[\u0660-\u0669\u06f0-\u06f9\u0966-\u096f\uff10-\uff19]/g;

/** With 0 to 9 for Arabic, Persian, Devanagari and full-width digits. Positions stay as they were. */
export function withPlainDigits(text: string): string {
  if (!/[\u0660-\uff19]/.test(text)) return text;
  return text.replace(OTHER_DIGITS, (digit) => {
    const code = digit.charCodeAt(0);
    return `${(code >= 0x966 && code <= 0x96f ? code - 0x966 : code) % 16}`;
  });
}

/** Matches any of these patterns as whole words, in any script. */
export const anyOf = (...phrases: string[]) => new RegExp(`(?<!\\p{L})(?:${phrases.join("|")})(?!\\p{L})`, "iu");

/** What lies between the matches of a global pattern. What a match captures stays with the part before it. */
export function partsOf({ text, start: offset }: Sentence, joints: RegExp): Sentence[] {
  const parts: Sentence[] = [];
  let start = 0;
  for (let gap = matchAt(joints, text, 0); gap; gap = joints.exec(text)) {
    const end = gap.index + ((gap[1] ?? gap[2] ?? gap[3])?.length ?? 0);
    if (end > start) parts.push({ text: text.slice(start, end), start: offset + start });
    start = gap.index + gap[0].length;
  }
  if (start < text.length) parts.push({ text: text.slice(start), start: offset + start });
  return parts;
}
