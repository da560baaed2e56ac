import { matchAt, type Scan } from "./rule.js";

// Columns of figures and the lines of a diff fall into the shapes of phone numbers and cards by chance.

const firstHunks = new WeakMap<Scan, number>();
const HUNK = /@@ -\d|\+\+\+ \S|\*\*\* (?:Update|Add) File/;
const AFTER_DIFF_LINE = /(?<=(?:^|[\n"])(?:[-+ ]|@@|\*\*\*)[^\n]{0,400}\n{1,3})/y;
const AFTER_REMOVED_NUMBER = /(?<=(?:^|[\n"])-\d[^\n]{0,400}\n{1,2})/y;

/** Whether the `+` at `at` marks an added line. */
export function marksAddedLine(scan: Scan, at: number): boolean {
  if (scan.text[at - 1] !== "\n") return false;
  if (!firstHunks.has(scan)) firstHunks.set(scan, scan.text.search(HUNK));
  const hunk = firstHunks.get(scan) as number;
  return matchAt(hunk >= 0 && hunk < at ? AFTER_DIFF_LINE : AFTER_REMOVED_NUMBER, scan.text, at) !== null;
}

const ROW = String.raw`[^\d\n]{0,4}((?:-?\d[\d.]{0,12}[ \t]{1,8}){2,40}-?\d[\d.]{0,12})[^\d\n]{0,4}`;
const ROW_ABOVE = new RegExp(String.raw`(?<=(?:^|[\n"])${ROW}\n{1,2}[^\n]{0,200})`, "y");
const ROW_BELOW = new RegExp(String.raw`[^\n]{0,200}\n{1,2}${ROW}(?:[\n"\\]|$)`, "y");
const REST_OF_ROW = /(?: {1,8}-?\d[\d.]{2,12}(?![\w/:-])){1,8}/y;

/**
 * Whether the groups from `start` to `end` are among other figures: `least` more follow, or the line above or below
 * has only figures. Those that `isAlike` make a list of the same thing instead.
 */
export function isAmongFigures(
  { text }: Scan,
  start: number,
  end: number,
  least: number,
  isAlike: (figures: string) => boolean,
): boolean {
  if (!/^\d+(?: \d+)+$/.test(text.slice(start, end))) return false;
  const rest = matchAt(REST_OF_ROW, text, end)?.[0].trim();
  if (rest && rest.split(/ +/).length >= least && !isAlike(rest)) return true;
  const rows = [matchAt(ROW_ABOVE, text, start)?.[1], matchAt(ROW_BELOW, text, end)?.[1]].filter(
    (row) => row !== undefined,
  );
  return rows.length > 0 && !rows.some(isAlike);
}
