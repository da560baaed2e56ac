import { type RawBuilder, sql } from "kysely";
import { groupBy } from "../database/rows.js";
import type { SpanRow } from "../database/schema.js";
import { SPAN_FACETS } from "./fields.js";
import type { ClauseOf, Operator, SpanClause } from "./parse.js";
import type { TermSet } from "./term-set.js";
import { addNumber, comparisonTerms, facetTerm } from "./terms.js";

// `span:(…)` is decided on the table of spans, among the traces that the word index offers. A common tool is seldom slow
// although most traces have some slow span, so the index knows more than single facts. For each scope in a trace (the
// spans of one name, of one model, of one kind, and all), it holds how they ended and their least and greatest figures.

const ALL_SPANS = 0;
/** Each scope asked for adds dozens of terms to a comparison. */
const MOST_SCOPES = 8;

export const nameKey = (name: string) => facetTerm("name", name);
export const modelKey = (model: string) => facetTerm("model", model);
const kindKey = (kind: string) => facetTerm("kind", kind);
const endTerm = (scope: number, end: string) => facetTerm(`${scope} end`, end);
const unknownTerm = (scope: number, column: string) => facetTerm(`${scope} unknown`, column);

const FIGURES: Record<string, (span: SpanRow) => number | null> = {
  latency_ms: (span) => span.latency_ms,
  cost_usd: (span) => span.cost_usd,
  tokens: ({ input_tokens: read, output_tokens: written }) =>
    (read ?? written) === null ? null : (read ?? 0) + (written ?? 0),
};
const TOKENS = sql`coalesce(p.input_tokens + p.output_tokens, p.input_tokens, p.output_tokens)`;

function addScope(terms: TermSet, scope: number, spans: SpanRow[]) {
  terms.add(scope);
  for (const status of new Set(spans.map((span) => span.status))) terms.add(endTerm(scope, status));
  if (spans.some((span) => span.failed)) terms.add(endTerm(scope, "failed"));
  for (const column in FIGURES) {
    let [least, most] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
    let isAlwaysKnown = true;
    for (const span of spans) {
      const value = FIGURES[column]?.(span) ?? null;
      if (value === null) isAlwaysKnown = false;
      else [least, most] = [Math.min(least, value), Math.max(most, value)];
    }
    if (!isAlwaysKnown) terms.add(unknownTerm(scope, column));
    if (least > most) continue;
    addNumber(terms, `${scope} ${column} <`, least);
    addNumber(terms, `${scope} ${column} >`, most);
  }
}

export function addSpanTerms(terms: TermSet, spans: SpanRow[]) {
  addScope(terms, ALL_SPANS, spans);
  for (const [kind, ofKind] of groupBy(spans, (span) => span.kind)) addScope(terms, kindKey(kind), ofKind);
  for (const key of ["name_key", "model_key"] as const) {
    for (const [scope, named] of groupBy(spans, (span) => span[key])) if (scope !== null) addScope(terms, scope, named);
  }
}

/** The values of which a span must have one. Undefined if the clause only excludes some of an open set. */
function wantedValues({ field, values, negated }: ClauseOf<"facet">) {
  const given = values.map((value) => value.toLowerCase());
  if (!negated) return values;
  const others = SPAN_FACETS.get(field)?.values?.filter((value) => !given.includes(value));
  return others?.length ? others : undefined;
}

/** The narrowest first. */
const SCOPES_OF = new Map<string, (value: string) => number[]>([
  ["tool", (tool) => [nameKey(tool)]],
  ["name", (name) => [nameKey(name)]],
  ["failed", (name) => [nameKey(name), modelKey(name)]],
  ["model", (model) => [modelKey(model)]],
  ["kind", (kind) => [kindKey(kind)]],
]);

const OPPOSITES = { "<": [">="], "<=": [">"], "=": ["<", ">"], ">=": ["<"], ">": ["<="] } as const;

function measureTerms({ column, comparison, value, negated }: ClauseOf<"measure">, scopes: number[]): number[][] {
  const reaching = (side: Operator) =>
    scopes.flatMap((scope) => comparisonTerms(`${scope} ${column} ${side[0]}`, side, value));
  if (!negated) return comparison === "=" ? [reaching("<="), reaching(">=")] : [reaching(comparison)];
  return [[...OPPOSITES[comparison].flatMap(reaching), ...scopes.map((scope) => unknownTerm(scope, column))]];
}

/** Whether a trace that has one of the terms of `spanTerms` surely has such a span. */
export const isDecidedByTerms = ([first, ...more]: SpanClause[]) =>
  more.length === 0 && first?.type === "facet" && !first.negated && !["tool", "failed"].includes(first.field);

/** A trace with such a span has a term of each of these lists. */
export function spanTerms(clauses: SpanClause[]): number[][] {
  const wanted = (field: string) =>
    clauses.flatMap((clause) => {
      const values = clause.type === "facet" && clause.field === field && wantedValues(clause);
      return values ? [values] : [];
    });
  const named = [...SCOPES_OF].flatMap(([field, scopesOf]) => wanted(field).map((values) => values.flatMap(scopesOf)));
  const scopes = named.find((list) => list.length <= MOST_SCOPES) ?? [ALL_SPANS];
  const ends = [...wanted("status"), ...wanted("is"), ...wanted("failed").map(() => ["failed"])];
  const comparisons = clauses.flatMap((clause) => (clause.type === "measure" ? measureTerms(clause, scopes) : []));
  const ended = ends.map((list) => scopes.flatMap((scope) => list.map((end) => endTerm(scope, end))));
  return [...named, ...ended, ...comparisons];
}

function testOf(clause: SpanClause): RawBuilder<unknown> {
  if (clause.type === "measure") {
    const figure = clause.column === "tokens" ? TOKENS : sql.ref(`p.${clause.column}`);
    return sql`${figure} ${sql.raw(clause.comparison)} ${clause.value}`;
  }
  const { field, values } = clause;
  const name = sql`p.name_key in (${sql.join(values.map(nameKey))})`;
  const model = sql`p.model_key in (${sql.join(values.map(modelKey))})`;
  const tool = sql`p.is_tool = 1 and ${name}`;
  const failed = sql`p.failed = 1 and (${tool} or ${model})`;
  const listed = sql`${sql.ref(`p.${field}`)} in (${sql.join(values.map((value) => value.toLowerCase()))})`;
  return { name, model, tool, failed, is: sql`p.failed = 1` }[field] ?? listed;
}

/** A test of `s`, a row of `summaries`: that one of its spans meets every clause. */
export function spanCondition(clauses: SpanClause[]): RawBuilder<unknown> {
  const tests = clauses.map((clause) => (clause.negated ? sql`(${testOf(clause)}) is not true` : testOf(clause)));
  // As a plain `exists`, PostgreSQL would make it a join and might begin by reading every span.
  return sql`(exists (select 1 from span_rows p
    where p.project = s.project and p.trace_id = s.trace_id and ${sql.join(tests, sql` and `)}) is true)`;
}
