import { MASK_PREFIX } from "../model/index.js";
import { readEscapes, type Unescaped } from "./escapes.js";
import type { Markers } from "./markers.js";
import { findMarkers, MASK_TYPES, marker, type Range } from "./markers.js";
import { replaceRanges } from "./patterns.js";
import type { Found } from "./rules/rule.js";
import type { Scanner } from "./scanner.js";

const SHORTEST_SECRET = 3;
const MOST_ROUNDS = 8;

/** Replaces what the scanner finds in a string with markers, and keeps every other character as it was. */
export class TextRedactor {
  readonly #scanner: Scanner;
  readonly #markers: Markers;
  readonly allows: (value: string) => boolean;

  constructor(scanner: Scanner, allows: (value: string) => boolean, markers: Markers) {
    this.#scanner = scanner;
    this.#markers = markers;
    this.allows = allows;
  }

  isPlain(text: string): boolean {
    return this.#scanner.isPlain(text);
  }

  redact(original: string, label: string): string {
    if (original.length < SHORTEST_SECRET) return original;
    // A marker can uncover the edge of a value that touched the one it replaced, so go on until nothing changes.
    let text = original;
    for (let round = 0; round < MOST_ROUNDS; round++) {
      const unescaped = readEscapes(text);
      const all = this.#scanner.scan(unescaped?.text ?? text, label);
      const next = all.length === 0 ? text : this.#masked(text, unescaped, all);
      if (next === text) return text;
      text = next;
    }
    return marker("secret");
  }

  #masked(original: string, unescaped: Unescaped | undefined, all: Found[]): string {
    const text = unescaped?.text ?? original;
    all.sort((a, b) => a.start - b.start);
    const wanted = this.#notAllowed(all, text);
    const originOf = unescaped?.originOf ?? ((index: number) => index);
    const edits = merged(text.includes(MASK_PREFIX) ? outsideMarkers(wanted, findMarkers(text)) : wanted).map(
      (found) => {
        const quote = found.quote ?? "";
        const replacement = quote + this.#markers(found.type, text.slice(found.start, found.end)) + quote;
        return { start: originOf(found.start), end: originOf(found.end), replacement };
      },
    );
    return replaceRanges(original, edits, (edit) => edit.replacement);
  }

  /** The national part of an allowed phone number is allowed with it. */
  #notAllowed(findings: Found[], text: string): Found[] {
    let allowed: Found | undefined;
    return findings.filter((found) => {
      if (found.type === allowed?.type && found.end <= allowed.end) return false;
      if (!this.allows(text.slice(found.start, found.end))) return true;
      allowed = found;
      return false;
    });
  }
}

/** Drops findings inside a marker, and widens those that would leave half of one. Both lists are in order. */
function outsideMarkers(findings: Found[], markers: Range[]): Found[] {
  let first = 0;
  return findings.filter((found) => {
    while ((markers[first]?.end ?? Infinity) <= found.start) first++;
    for (let index = first; index < markers.length; index++) {
      const { start, end } = markers[index] as Range;
      if (start >= found.end) break;
      if (start <= found.start && found.end <= end) return false;
      found.start = Math.min(found.start, start);
      found.end = Math.max(found.end, end);
    }
    return true;
  });
}

/** Overlapping findings become one, so that no part of either is left. */
function merged(findings: Found[]): Found[] {
  const result: Found[] = [];
  for (const found of findings) {
    const last = result.at(-1);
    if (!last || found.start >= last.end) {
      result.push(found);
      continue;
    }
    last.end = Math.max(last.end, found.end);
    if (found.start === last.start) last.quote ??= found.quote;
    if (MASK_TYPES.indexOf(found.type) < MASK_TYPES.indexOf(last.type)) last.type = found.type;
  }
  return result;
}
