import { groupBy, putRows, rowsWhere, slices } from "../database/rows.js";
import type { SpanRow, Sql } from "../database/schema.js";

/** Few enough that SQLite's driver keeps the statement prepared. */
const ROWS_AT_ONCE = 80;

const keyOf = (row: SpanRow) => `${row.trace_id.length} ${row.trace_id}${row.span_id}`;
const isSame = (a: SpanRow, b: SpanRow) => (Object.keys(a) as (keyof SpanRow)[]).every((key) => a[key] === b[key]);

/** Makes `rows` the span rows of their traces. Of the traces that were `analysedBefore`, only what changed is written. */
export async function putSpanRows(trx: Sql, project: string, rows: SpanRow[], analysedBefore: string[]) {
  const earlier = await rowsWhere(trx, "span_rows", project, "trace_id", analysedBefore);
  const stale = new Map(earlier.map((row) => [keyOf(row), row]));
  const isChanged = (row: SpanRow) => {
    const stored = stale.get(keyOf(row));
    stale.delete(keyOf(row));
    return !stored || !isSame(row, stored);
  };
  for (const slice of slices(stale.size > 0 ? rows.filter(isChanged) : rows, ROWS_AT_ONCE)) {
    await putRows(trx, "span_rows", slice);
  }
  for (const [traceId, gone] of groupBy(stale.values(), (row) => row.trace_id)) {
    const ofTrace = trx.deleteFrom("span_rows").where("project", "=", project).where("trace_id", "=", traceId);
    for (const ids of slices(gone.map((row) => row.span_id))) await ofTrace.where("span_id", "in", ids).execute();
  }
}
