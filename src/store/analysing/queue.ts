import { sql } from "kysely";
import type { Context } from "../context.js";
import { putRows, rowsWhere } from "../database/rows.js";
import type { Sql, TraceRow } from "../database/schema.js";
import { removeTraces } from "../deletion.js";
import { StoreUnavailableError } from "../errors.js";
import { findProject, loadProject } from "../settings.js";
import { WHEN_IDLE } from "../traces/schedule.js";
import type { AnalysisStep } from "../types.js";
import { commit } from "./commit.js";
import { examine, givenUp } from "./examine.js";

// The queue is the `due_at` of each trace, set by the transaction that stores its spans. A claim moves that time a
// little ahead, so if the process dies the trace simply falls due again.

const BATCH_TRACES = 100;
const BATCH_BYTES = 8 * 2 ** 20;
const MOST_ATTEMPTS = 4;

/** Short, so that a restart catches up soon. If it lapses too early, work is repeated but counted once. */
const claimMs = (bytes: number, attempts: number) => (3000 + bytes / 1000) * attempts;

async function dueRows({ db, now }: Context): Promise<TraceRow[]> {
  const queue = db.sql
    .selectFrom("traces")
    .selectAll()
    .where("due_at", "is not", null)
    .orderBy("due_at")
    .limit(BATCH_TRACES);
  const live = await queue.where("due_at", ">", WHEN_IDLE).where("due_at", "<=", now()).execute();
  return live.length < BATCH_TRACES ? live.concat(await queue.where("due_at", "=", WHEN_IDLE).execute()) : live;
}

const isIdleWork = (row: TraceRow) => row.due_at === WHEN_IDLE;

/** A trace whose claim once lapsed may be the reason that it did, so it goes alone. */
function batchOf(first: TraceRow, due: TraceRow[]): string[] {
  if (first.attempts > 0) return [first.trace_id];
  let bytes = 0;
  return due
    .filter((row) => row.project === first.project && row.attempts === 0 && isIdleWork(row) === isIdleWork(first))
    .filter((row) => {
      bytes += row.bytes;
      return row === first || bytes <= BATCH_BYTES;
    })
    .map((row) => row.trace_id);
}

function claim({ db, now }: Context, project: string, ids: string[]): Promise<TraceRow[]> {
  return db.sql.transaction().execute(async (trx) => {
    await db.lockTraces(trx, ids);
    const time = now();
    const rows = (await rowsWhere(trx, "traces", project, "trace_id", ids)).filter(
      (row) => row.due_at !== null && row.due_at <= time,
    );
    const bytes = rows.reduce((sum, row) => sum + row.bytes, 0);
    for (const row of rows) {
      row.attempts += 1;
      row.due_at = time + claimMs(bytes, row.attempts);
    }
    await putRows(trx, "traces", rows);
    return rows;
  });
}

/** An outage is not the traces' fault, and must not use up their attempts. */
function unclaim({ db, now }: Context, project: string, ids: string[]) {
  return db.sql.transaction().execute(async (trx) => {
    await db.lockTraces(trx, ids);
    const rows = (await rowsWhere(trx, "traces", project, "trace_id", ids)).filter((row) => row.attempts > 0);
    await putRows(
      trx,
      "traces",
      rows.map((row) => ({ ...row, attempts: row.attempts - 1, due_at: now() })),
    );
  });
}

/** Claims and analyses one batch of the traces that are due. Any number of servers may call it at once. */
export async function analysePending(context: Context): Promise<AnalysisStep> {
  const due = await dueRows(context);
  const [first] = due;
  if (!first) return { analysed: 0, failed: [], more: false };
  const { project } = first;
  const rows = await claim(context, project, batchOf(first, due));
  const ids = rows.map((row) => row.trace_id);
  try {
    const settings = (await findProject(context, project))?.settings;
    // These arrived while their project was being deleted.
    if (!settings) await removeTraces(context, project, ids);
    if (!settings || rows.length === 0) return { analysed: 0, failed: [], more: true };
    const isHopeless = rows.every((row) => row.attempts > MOST_ATTEMPTS);
    const outcomes = isHopeless ? rows.map(givenUp) : await examine(context, project, settings, rows);
    await commit(context, project, outcomes);
    const failed = outcomes.flatMap(({ row, verdict }) =>
      verdict.failure === undefined ? [] : { project, traceId: row.trace_id, error: verdict.failure },
    );
    return { analysed: outcomes.length, failed, more: due.length > rows.length || due.length >= BATCH_TRACES };
  } catch (error) {
    if (error instanceof StoreUnavailableError) await unclaim(context, project, ids).catch(() => {});
    throw error;
  }
}

/** Analyses until nothing is due, and returns how many traces that was. */
export async function analyseAll(context: Context): Promise<number> {
  let analysed = 0;
  for (let more = true; more; ) {
    const step = await analysePending(context);
    analysed += step.analysed;
    // An analysis can make its trace due again.
    more = step.more || step.analysed > 0;
  }
  return analysed;
}

/** Analyses one trace now, whether or not it is due or claimed. */
export async function analyseNow(context: Context, project: string, traceId: string) {
  const { settings } = await loadProject(context, project);
  const rows = await rowsWhere(context.db.sql, "traces", project, "trace_id", [traceId]);
  await commit(context, project, await examine(context, project, settings, rows));
}

/** Traces with changes that their summaries do not show yet. */
export async function pendingCount({ db }: Context): Promise<number> {
  const { count } = await db.sql
    .selectFrom("traces")
    .select(sql<number>`count(*)`.as("count"))
    .where("due_at", "is not", null)
    .whereRef("revision", ">", "analysed_revision")
    .executeTakeFirstOrThrow();
  return count;
}

/** Queues traces behind all live work. An analysis that is under way is followed by another. */
export async function requeue({ db }: Context, trx: Sql, project: string, ids: string[]) {
  await db.lockTraces(trx, ids);
  const rows = await rowsWhere(trx, "traces", project, "trace_id", ids);
  for (const row of rows) {
    if (row.attempts === 0 && row.revision === row.analysed_revision) row.due_at = WHEN_IDLE;
    row.revision += 1;
  }
  await putRows(trx, "traces", rows);
}

/** Queues every trace of a project to be analysed with its present settings, and returns how many there are. */
export async function reanalyse(context: Context, project: string): Promise<number> {
  await loadProject(context, project);
  let count = 0;
  for (let after = ""; ; ) {
    const rows = await context.db.sql
      .selectFrom("traces")
      .select("trace_id")
      .where("project", "=", project)
      .where("trace_id", ">", after)
      .orderBy("trace_id")
      .limit(500)
      .execute();
    const ids = rows.map((row) => row.trace_id);
    if (ids.length === 0) return count;
    await context.db.sql.transaction().execute((trx) => requeue(context, trx, project, ids));
    count += ids.length;
    after = ids.at(-1) as string;
  }
}
