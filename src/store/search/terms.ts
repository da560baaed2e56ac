import { hashOf, shortName } from "../hash.js";
import type { Operator } from "./parse.js";
import type { TermSet } from "./term-set.js";

const CASE_MATTERS = new Set(["project", "id", "user", "session"]);

export function facetTerm(field: string, value: string): number {
  const name = shortName(value);
  return hashOf(`${field}\0${CASE_MATTERS.has(field) ? name : name.toLowerCase()}`);
}

// A number has a term for its power of two and one for a sixteenth of that. A comparison asks for the few terms that
// cover its side, and the exact value is tested on what they find.
const PARTS = 16;
const [LEAST_POWER, MOST_POWER] = [-20, 28];

const partOf = (value: number) =>
  Math.floor(Math.min(Math.max(Math.log2(Math.max(value, 0)), LEAST_POWER), MOST_POWER) * PARTS);
const powerTerm = (column: string, power: number) => facetTerm(column, `^${power}`);
const partTerm = (column: string, part: number) => facetTerm(column, `/${part}`);
const between = (from: number, to: number) => Array.from({ length: to - from + 1 }, (_, at) => from + at);

export function addNumber(terms: TermSet, column: string, value: number | null) {
  if (value === null) return;
  const part = partOf(value);
  terms.add(partTerm(column, part));
  terms.add(powerTerm(column, Math.floor(part / PARTS)));
}

export function comparisonTerms(column: string, comparison: Operator, value: number): number[] {
  const part = partOf(value);
  if (comparison === "=") return [partTerm(column, part)];
  const power = Math.floor(part / PARTS);
  const [parts, powers] = comparison.startsWith(">")
    ? [between(part, (power + 1) * PARTS - 1), between(power + 1, MOST_POWER)]
    : [between(power * PARTS, part), between(LEAST_POWER, power - 1)];
  return [...parts.map((each) => partTerm(column, each)), ...powers.map((each) => powerTerm(column, each))];
}
