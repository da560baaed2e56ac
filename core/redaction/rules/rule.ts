import type { KeyClassifier } from "../keys.js";
import type { MaskType, Range } from "../markers.js";

export interface Found extends Range {
  type: MaskType;
  /** Put round the marker where it replaces a number or object in JSON text, which then stays valid. */
  quote?: string | undefined;
}

export interface Scan {
  text: string;
  /** The key that the text is the value of, or "". */
  label: string;
  keys: KeyClassifier;
  found: Found[];
  lastName?: Range | undefined;
  hasReadHeadings?: boolean;
}

export interface Rule {
  /**
   * Text, of which the first nine characters count, that stands wherever `check` may find something. Case is
   * ignored. Any digit stands for all digits, `-` also for `_` and `.`, `+` for `(`, `:` for `=`, `?` for anything,
   * and a space for every character that is none of these, a letter or `@`.
   */
  cues: string[];
  /** It finds nothing unless seven digits stand close together from a cue's second character on. */
  isNumber?: boolean;
  /** It finds nothing where a letter or digit stands before the cue. */
  startsWord?: boolean;
  /** Adds to `scan.found` from the cue at `at`. Returns where it may next run: past what it read without a bound. */
  check(scan: Scan, at: number): number;
}

/** `expression` is sticky. */
export function matchAt(expression: RegExp, text: string, at: number): RegExpExecArray | null {
  expression.lastIndex = at;
  return expression.exec(text);
}

/** Where a match of the sticky `expression` ends, or `at` when there is none. */
export function endOf(expression: RegExp, text: string, at: number): number {
  expression.lastIndex = at;
  return expression.test(text) ? expression.lastIndex : at;
}

export function report(scan: Scan, type: MaskType, start: number, end: number, quote?: string): number {
  if (end > start) scan.found.push({ type, start, end, quote });
  return end;
}
