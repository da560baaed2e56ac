import { cached } from "../../model/index.js";
import type { SensitiveKey } from "../keys.js";
import type { Range } from "../markers.js";
import { columnNamed } from "../records.js";
import { maskAligned, maskCell, maskHtmlColumn, maskList } from "./columns.js";
import { NAME_CUES, nameEnd, QUOTE } from "./names.js";
import { endOf, matchAt, type Rule, type Scan } from "./rule.js";

/** A tab that was written `\t` has become a no-break space. */
const DELIMITERS = ",;|\t\u00a0│";
const LABEL = String.raw`[\w .#/()%\u00c0-\u1fff\u3040-\ud7ff-]`;
/** Headings have a few words each and no full stop, and a row follows. Prose fails this quickly. */
const REST_OF_HEADER = String.raw`(?=(?:[${DELIMITERS}] {0,60}(?:[^\s${DELIMITERS}]{1,64}(?: [^\s${DELIMITERS}]{1,64}){0,5} {0,60})?){0,200}(?<![a-z]{4}[.?!])\r?\n\n?[^\n${DELIMITERS}+┼]{0,2000}[${DELIMITERS}+┼])`;
const HEADING_END = new RegExp(String.raw`(?: \([\w ]{1,30}\))?(?:${QUOTE})? {0,60}(?! )${REST_OF_HEADER}`, "y");
/** Passed over in a line that is no header, which would else be read again from each of them. */
const MANY_CELLS = new RegExp(String.raw` ?(?:[${DELIMITERS}][^\n"${DELIMITERS}]{0,40}){20}`, "y");
/** The delimiter after a heading or, for the last one, before it. */
const DELIMITER = new RegExp(
  `([${DELIMITERS}])|(?<=([${DELIMITERS}]) {0,60}(?:${QUOTE})?${LABEL}{1,64}(?:${QUOTE})?)`,
  "y",
);
const RULING = /[ \t]*[|+:─├┼┤-][ |+:=─├┼┤-]{2,2000}\r?\n/y;
const LINE_BREAK = /\r?\n\n?/y;

const grammarOf = cached((delimiter: string) => {
  const heading = String.raw`(?: ?(?:\\*"${LABEL}{0,64}\\*"|'${LABEL}{0,64}')|${LABEL}{0,80})`;
  const between = `[${delimiter}]`;
  return {
    header: new RegExp(
      String.raw`(?<=((?:${heading}${between}){0,200}(?: ?${QUOTE}(?=${LABEL}{0,64}["'\\]))?${LABEL}{0,80}))([^\n]{0,4000}?)\r?\n`,
      "y",
    ),
    isHeader: new RegExp(`^${heading}(?:${between}${heading})+$`),
    // A quote that no delimiter follows closes the string that the table is in.
    cell: new RegExp(
      String.raw` {0,200}(?:(\\*")((?:\1\1|(?!\1)[^]){0,2000})\1(?=${between}|\r?\n|$|\\*")|((?:[^${delimiter}\r\n"\\]|\\+(?![\\"])|\\*"(?=\w)){0,2000}))`,
      "dy",
    ),
  };
});

function readRow(text: string, start: number, delimiter: string): { cells: Range[]; end: number } {
  const cells: Range[] = [];
  for (let at = start; ; ) {
    const match = matchAt(grammarOf(delimiter).cell, text, at) as RegExpExecArray;
    const [from] = match.indices?.[2] ?? match.indices?.[3] ?? [at];
    cells.push({ start: from, end: from + (match[2] ?? match[3]?.trimEnd() ?? "").length });
    at += match[0].length;
    if (text[at] !== delimiter) return { cells, end: at };
    at++;
  }
}

function maskCells(scan: Scan, cells: Range[], columns: (SensitiveKey | null)[]): void {
  for (const [index, cell] of cells.entries()) maskCell(scan, cell, columns[index]);
}

/** Whether the line at `start` opens a table, and is not one of its rows or a list of names in a program. */
function opensTable(text: string, start: number, header: string, delimiter: string, isRuled: boolean): boolean {
  if (isRuled) return true;
  // One word beside a line's number or its indentation, such as Python's `pass`.
  if (header.split(delimiter).filter((heading) => /[^\s\d]/.test(heading)).length < 2) return false;
  if (header.trimEnd().endsWith(delimiter) || (/^\s|\(.*,[^)]*$/.test(header) && header.includes(", "))) return false;
  if (text[start - 1] !== "\n") return true;
  const above = text.slice(Math.max(start - 1000, 0), start - 1);
  return above.slice(above.lastIndexOf("\n") + 1).split(delimiter).length !== header.split(delimiter).length;
}

function maskTable(scan: Scan, at: number, delimiter: string): number {
  const { text } = scan;
  const grammar = grammarOf(delimiter);
  const match = matchAt(grammar.header, text, at);
  if (!match) return at;
  const [whole, before = "", after = ""] = match;
  const header = before + after;
  const below = at + whole.length;
  let end = endOf(RULING, text, text[below] === "\n" ? below + 1 : below);
  const isRuled = end > below + 1;
  if (!grammar.isHeader.test(header) || !opensTable(text, at - before.length, header, delimiter, isRuled)) return below;
  const columns = header.split(delimiter).map((heading) => columnNamed(heading.replace(/\\*["']/g, ""), scan.keys));
  if (!columns.some(Boolean)) return below;

  // A row after the first may be cut short, or have a delimiter too many.
  for (let isFirst = true; ; isFirst = false) {
    const row = readRow(text, end, delimiter);
    const count = row.cells.length;
    if (isFirst ? count !== columns.length : count < 2 || Math.abs(count - columns.length) > 2) return end;
    maskCells(scan, row.cells, columns);
    const next = endOf(LINE_BREAK, text, row.end);
    if (next === row.end) return next;
    end = endOf(RULING, text, next);
  }
}

/** `start` and `end` are those of a heading's last word. */
function maskUnder(scan: Scan, start: number, end: number): number {
  const undelimited = Math.max(maskList(scan, end), maskAligned(scan, end), maskHtmlColumn(scan, end));
  return Math.max(undelimited, maskDelimited(scan, start, end));
}

function maskDelimited(scan: Scan, start: number, end: number): number {
  const heading = matchAt(HEADING_END, scan.text, end);
  if (!heading) return endOf(MANY_CELLS, scan.text, end);
  const [, after, before] = matchAt(DELIMITER, scan.text, end + heading[0].length) ?? [];
  const delimiter = after ?? before;
  return delimiter ? maskTable(scan, start, delimiter) : start;
}

/** The cells under a heading such as `password`, in a list, CSV, TSV, Markdown, HTML and what a shell prints. */
const tables: Rule = {
  cues: NAME_CUES,
  check(scan, cue) {
    const end = nameEnd(scan, cue);
    return end > cue ? maskUnder(scan, cue, end) : cue;
  },
};

const NUMBER_HEADING = /(?:phone|mobile|tel|fax|ssn|social[ _]security|card)(?:[ _-]?(?:number|num|no\.?|\d))?\b/gi;
const OPENS_CELL = new RegExp(String.raw`(?<=[${DELIMITERS}\n] {0,60}(?:${QUOTE})?[+(]?)`, "y");

/** The same for headings such as `phone`. Prose is full of those words, so a number that opens a cell is the cue. */
export function maskNumberColumns(scan: Scan, at: number): void {
  if (scan.hasReadHeadings || !matchAt(OPENS_CELL, scan.text, at)) return;
  scan.hasReadHeadings = true;
  if (!scan.text.includes("\n")) return;
  let next = 0;
  for (const { 0: name, index } of scan.text.matchAll(NUMBER_HEADING)) {
    if (index >= next) next = maskUnder(scan, index, index + name.length);
  }
}

const INSERT = /insert into [^\s(]{1,100} ?\(([^()]{1,2000})\)\s{0,40}values\s{0,40}(?=\()/iy;
const SQL_VALUE =
  /\s{0,40}(?:(\\*)'((?:[^']|'\\*'){0,2000}?)\1'(?!\\*')|(?:[^,()']|\([^()]{0,200}\)){0,300})\s{0,40}([,)])/dy;
const NEXT_ROW = /\s{0,40},\s{0,40}(?=\()/y;

/** `INSERT INTO users (name, password) VALUES ('ada', '…')`. */
const insertedRows: Rule = {
  cues: ["insert in"],
  check(scan, cue) {
    const { text } = scan;
    const [whole = "", names = ""] = matchAt(INSERT, text, cue) ?? [];
    const columns = names.split(",").map((name) => columnNamed(name.replace(/[\\"`[\]]/g, ""), scan.keys));
    if (!columns.some(Boolean)) return cue;
    let cells: Range[] = [];
    for (let at = cue + whole.length + 1; ; ) {
      const value = matchAt(SQL_VALUE, text, at);
      if (!value) return at;
      const [start, end] = value.indices?.[2] ?? [at, at];
      cells.push({ start, end });
      at += value[0].length;
      if (value[3] === ",") continue;
      maskCells(scan, cells, columns);
      cells = [];
      const next = endOf(NEXT_ROW, text, at);
      if (next === at) return at;
      at = next + 1;
    }
  },
};

export const TABLES = [tables, insertedRows];
