import { MASK_PREFIX } from "../../model/index.js";
import { looksLikePassword } from "../generated.js";
import { hides, type SensitiveKey } from "../keys.js";
import type { Range } from "../markers.js";
import { columnNamed } from "../records.js";
import { isPassphrase, mayEndSentence } from "../wording.js";
import { NAME, QUOTE } from "./names.js";
import { endOf, matchAt, report, type Scan } from "./rule.js";

// Columns that no delimiter marks: a list under its heading, columns lined up with spaces, and those of HTML.

export function maskCell(scan: Scan, { start, end }: Range, key: SensitiveKey | null | undefined): void {
  const value = key && scan.text.slice(start, end);
  if (value && !/^(?:null|none|n\/a|-+|true|false)$/i.test(value) && hides(key, value))
    report(scan, key.type, start, end);
}

const LINE_NUMBER = String.raw` {0,8}\d{1,6}[\t\u00a0→]`;
/** `\r\n` that was written with backslashes has become two line feeds. */
const BREAK = String.raw`\r?\n\n?`;
const BELOW_HEADING = new RegExp(
  String.raw`(?:${QUOTE})?[*:]{0,3} {0,60}(${BREAK})( ?[-=─]{3,200} ?${BREAK})?(?=[^\n])`,
  "y",
);
/** From its end. A quote before it opens the string that the list is in. */
const HEADING = new RegExp(
  String.raw`(?<=(?:^|\n|(?:^|[:,[] ?)${QUOTE})((?:${LINE_NUMBER}|[\ufeff+])?( {0,12})(?:#{1,6} )?\*{0,2}(?:${QUOTE})?((?:[A-Za-z-]{1,12} ){0,2}${NAME})))`,
  "y",
);
/** From the heading's line: nothing, an empty line, a fence, a command or a sentence that announces it. */
const OPENS_LIST = /(?<=^|["']|\n\r?\n|(?:```\w{0,8}|:|(?:^|[\n"])[$>] [^\n]{1,200})\r?\n)/y;
const ITEM = new RegExp(
  String.raw`(?:${LINE_NUMBER})?(?: {0,12}([-*•]|\d{1,4}[.)]) |\+| {1,12}|)` +
    String.raw`(?:(\\*["'\x60])([^\s"\\\x60,:\]}][^\r\n"\\]{0,199}?)\2|([^\s"\\](?:[^\r\n"\\]{0,198}[^\s"\\])?))` +
    String.raw`(?: {0,60}(${BREAK})|(?= {0,60}(?:$|\\*"(?:[,\]}]|$))))`,
  "dy",
);
/** What follows "password" in a list of fields or files, on a page or in a program. */
const NAME_OR_CODE =
  /^(?:user(?:name)?|e-?mail|name|role|salt|log ?in|sign ?in|submit|continue|show|forgot|confirm|type)$|^```|^@[a-z_]+[.(]|^[a-z\d]+(?:[_/-][a-z\d]+)+\/?$|^[\w./-]+\.[a-z]{1,4}$|^[\w.]+[([=]|^[$<@#]\/?[a-z_]+>?$|[:;,{]$|: |^\W+$/;
const isNameOrCode = (value: string) => NAME_OR_CODE.test(value[0]?.toLowerCase() + value.slice(1));
/** A sentence, a prompt, a fence or a count of rows. Other lines of several words are passphrases. */
const AFTER_LIST = /^[$(#>`]|[.:?]$|: | = |^\d+ rows?\b|(?: \S+){7}/;
const NUMBER_TYPES = new Set(["phone", "ssn", "card_number"]);

function looksLikeOne(key: SensitiveKey, value: string): boolean {
  if (NUMBER_TYPES.has(key.type)) return hides(key, value);
  return !value.includes(" ") && looksLikePassword(value) && !isNameOrCode(value);
}

interface Item extends Range {
  value: string;
  isBulleted: boolean;
  isQuoted: boolean;
  /** The length of the line break after it. */
  gap: number;
  next: number;
}

function readItem(text: string, at: number): Item | undefined {
  const match = matchAt(ITEM, text, at);
  if (!match) return undefined;
  const [whole, bullet, quote, , , lineBreak = ""] = match;
  const [start, end] = match.indices?.[3] ?? match.indices?.[4] ?? [at, at];
  const form = { isBulleted: Boolean(bullet), isQuoted: Boolean(quote), gap: lineBreak.length };
  return { start, end, value: text.slice(start, end), next: at + whole.length, ...form };
}

/** Only a password may be a plain word. */
function mayOpenList(key: SensitiveKey, { value, isQuoted }: Item): boolean {
  if ((key.type !== "password" && !key.isAdded) || isNameOrCode(value)) return false;
  return value.includes(" ") ? isQuoted && isPassphrase(value) : mayEndSentence(value);
}

function continuesList(previous: Item, { value, isQuoted, isBulleted }: Item): boolean {
  if (value.startsWith("```")) return false;
  return !value.includes(" ") || isQuoted || (isBulleted === previous.isBulleted && !AFTER_LIST.test(value));
}

/** One value a line, under a heading that ends at `at`. Returns where the list ends. */
export function maskList(scan: Scan, at: number): number {
  const { text } = scan;
  const [below, firstBreak = "", ruling] = matchAt(BELOW_HEADING, text, at) ?? [];
  const [, line = "", indent, heading = ""] = (below && matchAt(HEADING, text, at)) || [];
  const key = heading && columnNamed(heading, scan.keys);
  // Alone on a line, `pass` is Python's or a test's verdict.
  if (!below || !key || /^pass$/i.test(heading)) return at;
  // Elsewhere the word may be one of a list of names, so each value must look like a secret.
  const isTitle = !indent && heading.split(" ").length <= 2;
  const opens = Boolean(ruling) || (isTitle && matchAt(OPENS_LIST, text, at - line.length) !== null);
  const belongs = (item: Item, previous?: Item) => {
    // What stands under `password:` in a program is an assignment's to judge.
    if (!opens && !item.isBulleted && below.includes(":")) return false;
    if (looksLikeOne(key, item.value) || item.value.startsWith(MASK_PREFIX)) return true;
    return opens && (previous ? continuesList(previous, item) : mayOpenList(key, item));
  };
  let previous: Item | undefined;
  for (let end = at + below.length; ; end = previous.next) {
    const item = readItem(text, end);
    if (!item || !belongs(item, previous)) return end;
    maskCell(scan, item, key);
    if (item.gap === 0 || item.gap > (previous?.gap ?? firstBreak.length)) return item.next;
    previous = item;
  }
}

const LABEL = String.raw`[A-Za-z][\w-]{0,30}(?: [A-Za-z][\w-]{0,30})?`;
const ALIGNED_HEADER = new RegExp(
  String.raw`(?=(?: {2,60}${LABEL}){0,30} {0,60}\r?\n)(?<=(?:^|\n|")( {0,8}(?:${LABEL} {2,60}){0,30}${LABEL}))([^\r\n]*)${BREAK}(?:[-= ]{5,2000}${BREAK})?`,
  "y",
);
const ALIGNED_ROW = new RegExp(String.raw`([^\r\n"\\]{1,2000})(?:${BREAK})?`, "y");
const ALIGNED_CELL = /\S+(?: \S+)*/g;

/** What `kubectl` and `column -t` print, from the end of one heading. Each cell starts where its heading does. */
export function maskAligned(scan: Scan, at: number): number {
  const { text } = scan;
  const [whole, before = "", after = ""] = matchAt(ALIGNED_HEADER, text, at) ?? [];
  const headings = [...(before + after).matchAll(ALIGNED_CELL)];
  // Go lines up a struct's fields too, but indents them.
  if (!whole || headings.length < 2 || before.startsWith("  ") || !/^ ?[A-Z]/.test(before)) return at;
  if (headings.some(([heading]) => !/^[A-Z]/.test(heading))) return at;
  const columns = new Map(headings.map(({ 0: heading, index }) => [index, columnNamed(heading, scan.keys)]));
  for (let end = at + whole.length; ; ) {
    const [row, line = ""] = matchAt(ALIGNED_ROW, text, end) ?? [];
    const cells = [...line.matchAll(ALIGNED_CELL)];
    if (!row || cells.length < 2 || cells.some(({ index }) => !columns.has(index))) return end;
    for (const { 0: value, index } of cells) {
      // Such listings also count their secrets.
      if (!/^\d{1,3}$/.test(value))
        maskCell(scan, { start: end + index, end: end + index + value.length }, columns.get(index));
    }
    end += row.length;
  }
}

const ENDS_HTML_HEADING = /\s{0,40}<\/th>/iy;
const HTML_PART =
  /<t([hd])\b[^<>]{0,500}>\s{0,80}(?:<(?!\/?t[dhr]\b)\w[^<>]{0,500}>){0,3}([^<]{0,2000})|<(tr|\/table)\b/gi;
const HTML_REACH = 4000;

/** From the end of the text of a `<th>`. */
export function maskHtmlColumn(scan: Scan, at: number): number {
  const { text } = scan;
  if (endOf(ENDS_HTML_HEADING, text, at) === at) return at;
  const from = Math.max(at - HTML_REACH, 0);
  const row = text.slice(from, at).replaceAll("<TR", "<tr").lastIndexOf("<tr");
  if (row < 0) return at;
  const columns: (SensitiveKey | null)[] = [];
  let [column, isHeader] = [0, true];
  for (let end = from + row + "<tr".length; ; ) {
    const part = matchAt(HTML_PART, text, end);
    if (!part || part.index - end > HTML_REACH) return end;
    const [whole, kind, content = "", edge] = part;
    end = part.index + whole.length;
    const cell = { start: end - content.length, end: end - content.length + content.trimEnd().length };
    if (edge?.startsWith("/")) return end;
    if (edge) [column, isHeader] = [0, false];
    else if (!isHeader) maskCell(scan, cell, columns[column++]);
    else if (kind?.toLowerCase() === "h") columns.push(columnNamed(content.trim(), scan.keys));
    else {
      // The heading is its row's, with the value beside it.
      if (looksLikePassword(content.trim()) && !content.trim().includes(" ")) maskCell(scan, cell, columns.at(-1));
      return end;
    }
  }
}
