import type { Path } from "../../../core/conversation/index.js";
import { isJsonObject, type Json } from "../../../core/model/index.js";
import { pathText } from "../../formats/problems.js";
import { quote } from "./evaluator.js";
import { type Answer, fingerprintHint, hasMarker, wasText } from "./masked-text.js";
import { TypedScalar } from "./typed-scalar.js";
import { describeMatcher, isMatcher, matches } from "./value-matchers.js";

/** JSON in which any value may instead be a matcher. */
export type Expected = Json | RegExp | ((actual: Json) => boolean) | Expected[] | { [key: string]: Expected };

export type Difference = {
  path: string;
  kind: "different" | "missing" | "unexpected" | "cannot-verify";
  expected?: Json;
  actual?: Json;
};

export interface MatchOptions {
  /** Fields that were not expected are no difference. */
  partial?: boolean;
  /** Field names, or whole paths, to pass over. */
  ignore?: string[];
  /** `{ $regex }` and the like are matchers rather than data. */
  matchers?: boolean;
  fingerprintKey?: string | undefined;
  fold?: (text: string) => string;
}

function shown(expected: Expected): Json {
  if (expected instanceof TypedScalar) return expected.text;
  return JSON.parse(JSON.stringify(expected, (_key, value) => (isMatcher(value) ? describeMatcher(value) : value)));
}

function compareLeaf(expected: Expected, actual: Json, { matchers, fingerprintKey, fold }: MatchOptions): Answer {
  if (matchers && isMatcher(expected)) return matches(expected, actual, fingerprintKey);
  if (expected instanceof TypedScalar) return expected.matches(actual, fingerprintKey);
  if (typeof actual !== "string") return expected === actual;
  if (typeof expected === "string") {
    return wasText(actual.normalize("NFC"), expected.normalize("NFC"), fingerprintKey, fold);
  }
  // A marker also stands in for a number, or for all that a sensitive key held.
  return hasMarker(actual) && wasText(actual, JSON.stringify(expected), fingerprintKey);
}

/** Field by field, how `actual` differs from `expected`; and how many fields agree. */
export function differencesOf(expected: Expected, actual: Json, comparison: MatchOptions) {
  const differences: Difference[] = [];
  let agreeing = 0;

  function visit(wanted: Expected | undefined, found: Json | undefined, path: Path): void {
    const here = pathText(path);
    if (comparison.ignore?.some((ignored) => ignored === here || ignored === path.at(-1))) return;
    if (found === undefined) {
      if (wanted !== undefined) differences.push({ path: here, kind: "missing", expected: shown(wanted) });
    } else if (wanted === undefined) {
      const mayBeExtra = comparison.partial && typeof path.at(-1) === "string";
      if (!mayBeExtra) differences.push({ path: here, kind: "unexpected", actual: found });
    } else if (!visitMembers(wanted, found, path)) {
      visitLeaf(wanted, found, here);
    }
  }

  function visitLeaf(wanted: Expected, found: Json, path: string): void {
    const answer = compareLeaf(wanted, found, comparison);
    const kind = answer === false ? "different" : "cannot-verify";
    if (answer === true) agreeing++;
    else differences.push({ path, kind, expected: shown(wanted), actual: found });
  }

  function visitMembers(wanted: Expected, found: Json, path: Path): boolean {
    if (Array.isArray(wanted) && Array.isArray(found)) {
      for (let i = 0; i < Math.max(wanted.length, found.length); i++) visit(wanted[i], found[i], [...path, i]);
      return true;
    }
    const isLeaf = wanted instanceof TypedScalar || (comparison.matchers && isMatcher(wanted));
    if (isLeaf || !isJsonObject(wanted) || !isJsonObject(found)) return false;
    const [wantedFields, foundFields] = [new Map(Object.entries(wanted)), new Map(Object.entries(found))];
    for (const key of new Set([...wantedFields.keys(), ...foundFields.keys()])) {
      visit(wantedFields.get(key), foundFields.get(key), [...path, key]);
    }
    return true;
  }

  visit(expected, actual, []);
  return { differences, agreeing };
}

export function answerOf(differences: Difference[]): Answer {
  if (differences.length === 0) return true;
  return differences.every(({ kind }) => kind === "cannot-verify") && "unknown";
}

export function describeDifference({ path, kind, expected, actual }: Difference): string {
  const sentence = {
    different: `expected ${quote(expected)}, got ${quote(actual)}`,
    missing: `expected ${quote(expected)}, but it is missing`,
    unexpected: `${quote(actual)} was not expected`,
    "cannot-verify": `cannot verify ${quote(expected)}, because the trace holds ${quote(actual)}${fingerprintHint(quote(actual))}`,
  }[kind];
  return path ? `${path}: ${sentence}` : sentence;
}
