import type { Trace } from "../../../core/model/index.js";
import { isJsonObject, type Json, type JsonObject } from "../../../core/model/index.js";
import type { SummaryRow } from "../database/schema.js";
import { hashOf, shortName } from "../hash.js";
import type { Facts } from "../insights/facts.js";
import type { StoredSummary } from "../types.js";
import { MEASURES, type MeasureField } from "./fields.js";
import type { Operator } from "./parse.js";
import { TermSet } from "./term-set.js";
import { addWords } from "./words.js";

// Filters are terms in the word index too, so one that matches little is as quick as a rare word.

const MOST_METADATA_VALUES = 500;
const METADATA_DEPTH = 5;
const CASE_MATTERS = new Set(["project", "id", "user", "session"]);

export function facetTerm(field: string, value: string): number {
  const name = shortName(value);
  return hashOf(`${field}\0${CASE_MATTERS.has(field) ? name : name.toLowerCase()}`);
}

/** A trial of `tellwatch eval`. The key `experiment` alone is not enough: apps label their own A/B tests so. */
export const isExperiment = ({ metadata }: Trace) =>
  metadata.experiment != null && metadata.case != null && metadata.repetition != null;

/** Plain values by their dotted paths. The items of a list share its path. */
export function metadataValues(metadata: JsonObject): [key: string, value: string][] {
  const values: [string, string][] = [];
  const add = (key: string, value: Json | undefined, depth: number) => {
    if (value === null || value === undefined || depth > METADATA_DEPTH || values.length >= MOST_METADATA_VALUES)
      return;
    if (Array.isArray(value)) for (const item of value) add(key, item, depth + 1);
    else if (isJsonObject(value)) for (const inner in value) add(`${key}.${inner}`, value[inner], depth + 1);
    else values.push([key, String(value)]);
  };
  for (const key in metadata) add(key, metadata[key], 1);
  return values;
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

export function comparisonTerms(column: MeasureField["column"], comparison: Operator, value: number): number[] {
  const part = partOf(value);
  if (comparison === "=") return [partTerm(column, part)];
  const power = Math.floor(part / PARTS);
  const [parts, powers] = comparison.startsWith(">")
    ? [between(part, (power + 1) * PARTS - 1), between(power + 1, MOST_POWER)]
    : [between(power * PARTS, part), between(LEAST_POWER, power - 1)];
  return [...parts.map((each) => partTerm(column, each)), ...powers.map((each) => powerTerm(column, each))];
}

/** Everything by which a trace can be found. */
export function termsOf(trace: Trace, summary: StoredSummary, row: SummaryRow, facts: Facts): number[] {
  const findings = summary.findings.filter((finding) => !finding.falseAlarm);
  const facets: Record<string, (string | false | undefined)[]> = {
    project: [row.project],
    id: [row.trace_id],
    agent: [summary.name],
    model: summary.models,
    tool: summary.toolCalls,
    failed: [...facts.tools, ...facts.models].map(([name, { errors }]) => errors !== undefined && name),
    status: [summary.abandoned ? "abandoned" : summary.status],
    finding: findings.map((finding) => finding.detector),
    severity: findings.map((finding) => finding.severity),
    issue: facts.issues.map((issue) => issue.id),
    user: [trace.userId],
    session: [trace.sessionId],
    is: [
      row.flagged === 1 && "flagged",
      summary.abandoned && "abandoned",
      trace.metadata.demo === true && "demo",
      isExperiment(trace) && "experiment",
    ],
  };
  const terms = new TermSet();
  for (const [field, values] of Object.entries(facets)) {
    for (const value of values) if (typeof value === "string") terms.add(facetTerm(field, value));
  }
  for (const [key, value] of metadataValues(trace.metadata)) terms.add(facetTerm(`meta.${key}`, value));
  for (const { column } of MEASURES.values()) {
    const value = row[column];
    if (value === null) continue;
    terms.add(partTerm(column, partOf(value)));
    terms.add(powerTerm(column, Math.floor(partOf(value) / PARTS)));
  }
  addWords(trace, terms);
  return terms.terms;
}
