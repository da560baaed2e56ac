import { sql } from "kysely";
import { type Context, changeDerived } from "./context.js";
import type { ProjectRow, Sql } from "./database/schema.js";
import { DELETION_BATCH, finishDeleting, idsOf, purge, purgeTime, removeTraces } from "./deletion.js";
import { DAY_MS } from "./durations.js";
import { IN_BACKGROUND, unlessStuck } from "./locks.js";

const EVENTS_KEPT_MS = 7 * DAY_MS;
/** In 2001. An earlier start is in another unit, or counted from something other than 1970. */
const EARLIEST_START = 1e12;

/** A batch of the ids under which something is stored that is older than `time`. */
async function expired({ db, now }: Context, project: string, time: number): Promise<string[]> {
  const byArrival = sql`from summaries s join traces t on t.project = s.project and t.trace_id = s.trace_id
    where s.project = ${project} and t.created_at + 0 < ${time}`;
  const kinds = [
    sql`from summaries s where s.project = ${project} and s.start_time >= ${EARLIEST_START} and s.start_time < ${time}`,
    // A sender with a wrong clock must neither lose its traces at once nor keep them for ever.
    sql`${byArrival} and s.start_time < ${EARLIEST_START}`,
    sql`${byArrival} and s.start_time > ${now()}`,
    // Scores whose trace never came.
    sql`from scores s where s.project = ${project} and s.created_at < ${time}
      and not exists (select 1 from traces t where t.project = s.project and t.trace_id = s.trace_id)`,
  ];
  for (const kind of kinds) {
    const { rows } = await sql<{ trace_id: string }>`select s.trace_id ${kind} limit ${DELETION_BATCH}`.execute(db.sql);
    if (rows.length > 0) return idsOf(rows);
  }
  return [];
}

async function forgetOldEvents(context: Context, project: string): Promise<boolean> {
  const log = context.db.sql.selectFrom("event_log").select(["seq", "time"]).where("project", "=", project);
  const isOld = (event: { time: number }) => event.time < context.now() - EVENTS_KEPT_MS;
  if (!(await log.orderBy("seq").limit(1).execute()).some(isOld)) return false;
  const last = (await log.orderBy("seq").limit(5000).execute()).findLast(isOld)?.seq ?? 0;
  const forget = (trx: Sql) =>
    trx.deleteFrom("event_log").where("project", "=", project).where("seq", "<=", last).execute();
  await changeDerived(context, project, forget, IN_BACKGROUND);
  return true;
}

async function applyIn(context: Context, { id, deleting, settings }: ProjectRow) {
  if (deleting) {
    await changeDerived(context, id, async () => {}, IN_BACKGROUND);
    return { deleted: await finishDeleting(context, id), more: false };
  }
  const hadOldEvents = await forgetOldEvents(context, id);
  const days = JSON.parse(settings).retentionDays;
  const ids = days ? await expired(context, id, Math.max(0, context.now() - days * DAY_MS)) : [];
  return { deleted: await removeTraces(context, id, ids), more: hadOldEvents || ids.length > 0 };
}

/** Deletes one batch of what is past its time in each project. Call it again while `more` is true. */
export async function applyRetention(context: Context): Promise<{ deleted: number; more: boolean }> {
  const { db, now } = context;
  let deleted = 0;
  let more = false;
  for (const project of await db.sql.selectFrom("projects").selectAll().execute()) {
    const step = await applyIn(context, project).catch(unlessStuck);
    deleted += step?.deleted ?? 0;
    more ||= step?.more === true;
  }
  if (deleted > 0) await db.emptyLog();
  const purgeAt = await purgeTime(db.sql);
  if (!more && purgeAt !== undefined && purgeAt <= now()) await purge(context, Number.POSITIVE_INFINITY);
  return { deleted, more };
}
