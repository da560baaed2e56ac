import { endOf } from "./rule.js";

// Where a value ends in text that may be JSON at any depth. At depth n a quote has 2^n - 1 backslashes before it.

function backslashesBefore(text: string, at: number, limit: number): number {
  let start = at;
  while (start > limit && text[start - 1] === "\\") start--;
  return at - start;
}

/** Where the content ends of a string that `quote` (with its backslashes) opened before `start`; -1 if it never does. */
export function quotedEnd(text: string, start: number, quote: string): number {
  const mark = quote.slice(-1);
  const unit = quote.length;
  for (let at = text.indexOf(mark, start); at >= 0; at = text.indexOf(mark, at + 1)) {
    const backslashes = backslashesBefore(text, at, start);
    const escaped = (backslashes + 1) % (2 * unit) === 0;
    if (!escaped) return at - (backslashes % unit);
  }
  return -1;
}

/** Without the backslashes that its string ends in, which come in multiples of twice the quote's own length. */
export const closingQuote = (written: string) => written.slice(-(written.length & -written.length));

const STRUCTURE = /[[\]{}"']/g;

/** The end of the object or list that opens at `start`, or of the text if it was cut short. */
export function structureEnd(text: string, start: number): number {
  let depth = 0;
  let at = start;
  do {
    const next = endOf(STRUCTURE, text, at);
    if (next === at) return text.length;
    const character = text[next - 1] as string;
    if ("[{".includes(character)) depth++;
    else if ("]}".includes(character)) depth--;
    else {
      const end = quotedEnd(text, next, text.slice(next - 1 - backslashesBefore(text, next - 1, at), next));
      if (end < 0) return text.length;
      at = text.indexOf(character, end) + 1;
      continue;
    }
    at = next;
  } while (depth > 0);
  return at;
}

const BARE_PART = /[^ \t\r\n"',;&]*/y;
/** A `,`, `;` or `&` that is part of a password, because neither a space nor another setting follows. */
const INNER_PUNCTUATION = /[,;&]+(?![\s"'\\,;&]|$|[\w.-]{1,40}(?: \w{1,20})?[=:])/y;

export function bareEnd(text: string, start: number): number {
  let end = endOf(BARE_PART, text, start);
  while (end > start) {
    const next = endOf(INNER_PUNCTUATION, text, end);
    if (next === end) break;
    end = endOf(BARE_PART, text, next);
  }
  return beforeEscapedQuote(text, start, end);
}

const PARAMETERS = /(?:[,;]? ?[\w.-]{1,100}=(?:\\*"[\w/+=.@%-][^"\\\r\n]*\\*"|[^\s"'\\,]*)){1,200}/y;

/** The end of a header's list of `name=value` and `name="value"`. */
export const parametersEnd = (text: string, start: number) => endOf(PARAMETERS, text, start);

const LINE = /[^\r\n]*/y;
const UNQUOTED_LINE = /[^\r\n"']*/y;

export const lineEnd = (text: string, start: number) => endOf(LINE, text, start);

/** The end of the line, or of the string that the line is in. */
export function phraseEnd(text: string, start: number): number {
  return beforeEscapedQuote(text, start, endOf(UNQUOTED_LINE, text, start));
}

function beforeEscapedQuote(text: string, start: number, end: number): number {
  return text[end] === '"' || text[end] === "'" ? end - backslashesBefore(text, end, start) : end;
}

const JSON_SCALARS = String.raw`(?:[\s\d.,:[\]{}+-]|true|false|null){0,400}`;
const JSON_BEFORE = new RegExp(String.raw`(?<=(?:^|(\\*"))(${JSON_SCALARS}))`, "y");
const JSON_AFTER = /(?=\s{0,200}[,\]}])/y;

/** The quote to put round a marker that replaces `start` to `end`, if that is a number in JSON text. */
export function quoteForNumber(text: string, start: number, end: number): string | undefined {
  JSON_AFTER.lastIndex = end;
  JSON_BEFORE.lastIndex = start;
  const [, quote = "", between = ""] = (JSON_AFTER.test(text) && JSON_BEFORE.exec(text)) || [];
  if (!/[:,[]\s*$/.test(between)) return undefined;
  // A list straight after a quote is JSON inside that string, one level deeper.
  if (/^\s*\[/.test(between)) return `${"\\".repeat(Math.max(2 * quote.length - 1, 0))}"`;
  return quote && /^\s*[:,\]}]/.test(between) ? closingQuote(quote) : undefined;
}
