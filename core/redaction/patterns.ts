import type { Range } from "./markers.js";

export type Pattern = string | RegExp;

/** Our own copy of a user's pattern. A string may use Python's `(?i)` and `(?P<secret>…)`. */
export function compilePattern(pattern: Pattern): RegExp {
  if (typeof pattern !== "string") return new RegExp(pattern, `${pattern.flags.replace(/[dgy]/g, "")}dg`);
  const [prefix = "", flags = ""] = /^\(\?([ims]+)\)/.exec(pattern) ?? [];
  const source = pattern.slice(prefix.length).replaceAll("(?P<", "(?<");
  return new RegExp(source, `${flags}${source.includes("\\p{") ? "u" : ""}dg`);
}

/** What a compiled pattern masks in `text`: the group named `secret` where there is one, or else the whole match. */
export function rangesOf(pattern: RegExp, text: string): Range[] {
  const ranges: Range[] = [];
  if (text.search(pattern) < 0) return ranges;
  for (const match of text.matchAll(pattern)) {
    const [start, end] = match.indices?.groups?.secret ?? [match.index, match.index + match[0].length];
    if (end > start) ranges.push({ start, end });
  }
  return ranges;
}

/** The parts of a text that one of the user's patterns masks. */
export type Finder = (text: string) => Range[];

export function nativeFinder(pattern: Pattern): Finder {
  const compiled = compilePattern(pattern);
  return (text) => rangesOf(compiled, text);
}

/** `ranges` are in order. */
export function replaceRanges<R extends Range>(text: string, ranges: R[], replacementOf: (range: R) => string): string {
  let result = "";
  let copied = 0;
  for (const range of ranges) {
    result += text.slice(copied, range.start) + replacementOf(range);
    copied = range.end;
  }
  return result + text.slice(copied);
}

/** A lone string is one item, where iterating it would give its letters. */
export function listOf<T extends Pattern>(items: Iterable<T> | T = []): T[] {
  return typeof items === "string" || items instanceof RegExp ? [items as T] : [...(items as Iterable<T>)];
}
