import type { Trace } from "../../../core/model/index.js";
import { falseAlarmsOf } from "../analysing/examine.js";
import { Histories } from "../analysing/histories.js";
import { summarise } from "../analysing/summarise.js";
import type { Context } from "../context.js";
import type { TraceRow } from "../database/schema.js";
import { loadProject } from "../settings.js";
import type { StoredSummary, StoredTrace } from "../types.js";
import { loadStart, loadTrace } from "./load.js";
import { isQuiet, SMALL_BYTES } from "./schedule.js";

const traceRow = ({ db }: Context, project: string, id: string) =>
  db.sql.selectFrom("traces as t").selectAll("t").where("t.project", "=", project).where("t.trace_id", "=", id);

const revisionOf = (row: TraceRow) => `${row.created_at}-${row.revision}-${row.analysed_at}`;

async function freshSummary(context: Context, row: TraceRow, trace: Trace): Promise<StoredSummary> {
  return summarise(trace, {
    settings: (await loadProject(context, row.project)).settings,
    history: await new Histories(context.db.sql, row.project).before(trace, false),
    quiet: isQuiet(row, context.now(), context.quietMs),
    falseAlarms: (await falseAlarmsOf(context, row.project, [row.trace_id]))(row.trace_id),
  }).summary;
}

/**
 * A trace with all that has been stored of it, or with only its first spans. A summary that is missing or out of date
 * is worked out on the spot, except that a large trace keeps its last one until the queue reaches it.
 */
export async function getTrace(
  context: Context,
  project: string,
  id: string,
  { firstSpans }: { firstSpans?: number | undefined } = {},
): Promise<StoredTrace | undefined> {
  const row = await traceRow(context, project, id)
    .leftJoin("summaries as s", (join) =>
      join.onRef("s.project", "=", "t.project").onRef("s.trace_id", "=", "t.trace_id"),
    )
    .select("s.summary")
    .executeTakeFirst();
  if (!row) return undefined;
  const { sql } = context.db;
  const revision = revisionOf(row);
  if (row.summary !== null && (row.revision === row.analysed_revision || row.bytes > SMALL_BYTES)) {
    const trace = await (firstSpans === undefined
      ? loadTrace(sql, project, id)
      : loadStart(sql, project, id, firstSpans));
    return trace && { trace, summary: JSON.parse(row.summary), revision };
  }
  const trace = await loadTrace(sql, project, id);
  if (!trace) return undefined;
  const summary = await freshSummary(context, row, trace);
  return { trace: { ...trace, spans: trace.spans.slice(0, firstSpans) }, summary, revision };
}

export async function traceRevision(context: Context, project: string, id: string): Promise<string | undefined> {
  const row = await traceRow(context, project, id).executeTakeFirst();
  return row && revisionOf(row);
}
