import { createRequire } from "node:module";
import { LRUCache } from "lru-cache";
import type { RE2JS } from "re2js";
import { compilePattern, type Finder, type Pattern, type Range, rangesOf } from "../../core/redaction/index.js";
import { withinTime } from "./time-limit.js";

// One project's pattern must not hold up the others, and JavaScript's engine can backtrack for hours on one sentence.

const LIMIT_MS = 200;
/** For a pattern that has just overrun, or a batch of a thousand texts would still take minutes. */
const SHORT_LIMIT_MS = 5;
const PROBATION_MS = 10_000;
const CHARACTERS_PER_MS = 500;

const whole = (text: string): Range[] => [{ start: 0, end: text.length }];

/** Undefined for what RE2 lacks: lookarounds, backreferences, and more than 1,000 repeats. */
function compileLinear(pattern: RegExp): RE2JS | undefined {
  // Most projects have no patterns, and need not load it in each thread.
  const library: typeof import("re2js") = createRequire(import.meta.url)("re2js");
  try {
    return library.RE2JS.compile(library.RE2JS.translateRegExp(pattern));
  } catch {
    return undefined;
  }
}

const PART = /\\(?:[1-9]\d*|k<\w+>|u\{\w+\}|.)|\[(?:\\.|[^\]\\])*\]|\(\?<?[=!]|[$^]|\{(?:\d{4,},?\d*|\d+,\d{4,})\}/gs;

/** A pattern that matches wherever `pattern` does, and perhaps elsewhere, without what RE2 lacks or reads otherwise. */
function loosened(pattern: RegExp): RegExp {
  const source = pattern.source.replace(PART, (part) => {
    if (part[0] === "(") return "(?:|";
    if (part[0] === "{") return "*";
    if (/^\\(?:[1-9]|k<)/.test(part)) return "(?:[^]*)";
    // RE2 does not end a line at a carriage return.
    return pattern.multiline && part.length === 1 ? "(?:)" : part;
  });
  return source === pattern.source ? pattern : new RegExp(source, pattern.flags);
}

function linearFinder(pattern: RE2JS): Finder {
  const secret = pattern.namedGroups().secret ?? 0;
  return (text) => {
    if (!pattern.test(text)) return [];
    const ranges: Range[] = [];
    const deadline = performance.now() + LIMIT_MS + (10 * text.length) / CHARACTERS_PER_MS;
    for (const matcher = pattern.matcher(text); matcher.find(); ) {
      // Each search is linear, but with a pattern such as `a.*z|a` each reads to the end.
      if (ranges.length >= 100 && performance.now() > deadline) return whole(text);
      const group = matcher.start(secret) < 0 ? 0 : secret;
      ranges.push({ start: matcher.start(group), end: matcher.end(group) });
    }
    return ranges.filter(({ start, end }) => end > start);
  };
}

function timedFinder(pattern: RegExp, sieve: RE2JS | undefined): Finder {
  let overranAt = Number.NEGATIVE_INFINITY;
  return (text) => {
    if (sieve && !sieve.test(text)) return [];
    const limit = performance.now() - overranAt < PROBATION_MS ? SHORT_LIMIT_MS : LIMIT_MS;
    const ranges = withinTime(limit + Math.floor(text.length / CHARACTERS_PER_MS), () => {
      try {
        return rangesOf(pattern, text);
      } catch {
        // The engine's stack is full.
        return undefined;
      }
    });
    if (!ranges) overranAt = performance.now();
    return ranges ?? whole(text);
  };
}

const finders = new LRUCache<Pattern, Finder>({
  max: 1000,
  memoMethod(source) {
    const pattern = compilePattern(source);
    const loose = loosened(pattern);
    const linear = compileLinear(loose);
    return linear && loose === pattern ? linearFinder(linear) : timedFinder(pattern, linear);
  },
});

/** Finds a user's pattern with RE2, or else under a time limit, past which the whole text counts as a match. */
export const boundedFinder = (pattern: Pattern): Finder => finders.memo(pattern);
