import { sql } from "kysely";
import { type Context, changeDerived } from "../context.js";
import { putRows, rowsWhere } from "../database/rows.js";
import type { Sql, TraceRow } from "../database/schema.js";
import { IN_BACKGROUND, lockTraces, passingOver, requireUnstuck, withLock } from "../locks.js";
import { requireProject } from "../settings.js";
import { WHEN_IDLE } from "./schedule.js";

// The queue is the `due_at` of each trace, set by the transaction that stores its spans. A claim moves that time a
// little ahead, so if the process dies the trace simply falls due again.

const BATCH_TRACES = 100;
const BATCH_BYTES = 8 * 2 ** 20;

/** Short, so that a restart catches up soon. If it lapses too early, work is repeated but counted once. */
const claimMs = (bytes: number, attempts: number) => (3000 + bytes / 1000) * attempts;

/** The next traces to analyse, in any project but these. */
export async function dueRows({ db, now }: Context, skipped: string[]): Promise<TraceRow[]> {
  const queue = db.sql
    .selectFrom("traces")
    .selectAll()
    .where("due_at", "is not", null)
    .where("project", "not in", skipped)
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

/** Stores the rows that `change` returns. */
function changeQueue({ db }: Context, project: string, ids: string[], change: (rows: TraceRow[]) => TraceRow[]) {
  const write = async (trx: Sql) => {
    const rows = change(await rowsWhere(trx, "traces", project, "trace_id", ids));
    await putRows(trx, "traces", rows);
    return rows;
  };
  return withLock(db, "traces", project, write, { traceIds: () => ids, givesWay: IN_BACKGROUND });
}

async function claim(context: Context, project: string, ids: string[]): Promise<TraceRow[]> {
  await requireUnstuck(context.db, project);
  return changeQueue(context, project, ids, (all) => {
    const time = context.now();
    const rows = all.filter((row) => row.due_at !== null && row.due_at <= time);
    const bytes = rows.reduce((sum, row) => sum + row.bytes, 0);
    return rows.map((row) => ({ ...row, attempts: row.attempts + 1, due_at: time + claimMs(bytes, row.attempts + 1) }));
  });
}

/** An outage is not the traces' fault, and must not use up their attempts. */
export async function unclaim(context: Context, project: string, ids: string[]): Promise<void> {
  await changeQueue(context, project, ids, (rows) =>
    rows
      .filter((row) => row.attempts > 0)
      .map((row) => ({ ...row, attempts: row.attempts - 1, due_at: context.now() })),
  );
}

export interface Claim {
  project: string;
  /** Empty if another server was quicker. */
  rows: TraceRow[];
  /** Others were waiting. */
  more: boolean;
}

/** Claims one batch of the traces that are due, if any are. Any number of servers may call it at once. */
export function claimDue(context: Context): Promise<Claim | undefined> {
  return passingOver(async (stuck) => {
    const due = await dueRows(context, stuck);
    const [first] = due;
    if (!first) return undefined;
    const rows = await claim(context, first.project, batchOf(first, due));
    return { project: first.project, rows, more: due.length > rows.length || due.length >= BATCH_TRACES };
  });
}

/** Whether traces of an earlier release still wait in the queue for their span rows. */
export async function lacksSpanRows({ db }: Context): Promise<boolean> {
  const queued = db.sql.selectFrom("traces").select("trace_id").where("due_at", "is not", null);
  return (await queued.where("lacks_span_rows", ">", 0).limit(1).execute()).length > 0;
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
  await lockTraces(db, trx, project, ids);
  const rows = await rowsWhere(trx, "traces", project, "trace_id", ids);
  for (const row of rows) {
    if (row.attempts === 0 && row.revision === row.analysed_revision) row.due_at = WHEN_IDLE;
    row.revision += 1;
  }
  await putRows(trx, "traces", rows);
}

/** Queues every trace of a project to be analysed with its present settings, and returns how many there are. */
export async function reanalyse(context: Context, project: string): Promise<number> {
  await requireProject(context, project);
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
    await changeDerived(context, project, (trx) => requeue(context, trx, project, ids));
    count += ids.length;
    after = ids.at(-1) as string;
  }
}
