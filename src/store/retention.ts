import { sql } from "kysely";
import { type Context, changeDerived } from "./context.js";
import { readState } from "./database/state.js";
import { DELETION_BATCH, finishDeleting, idsOf, purge, removeTraces } from "./deletion.js";
import { DAY_MS } from "./durations.js";

const EVENTS_KEPT_MS = 7 * DAY_MS;

/** A batch of the ids under which something is stored that is older than `time`. */
async function expired({ db, now }: Context, project: string, time: number): Promise<string[]> {
  const kinds = [
    sql`from summaries s where s.project = ${project} and s.start_time < ${time}`,
    // A sender with a wrong clock must not keep its traces for ever.
    sql`from summaries s join traces t on t.project = s.project and t.trace_id = s.trace_id
      where s.project = ${project} and s.start_time > ${now()} and t.created_at + 0 < ${time}`,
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

async function forgetOldEvents(context: Context): Promise<boolean> {
  const oldest = await context.db.sql.selectFrom("events").select(["seq", "time"]).orderBy("seq").limit(5000).execute();
  const last = oldest.findLast((event) => event.time < context.now() - EVENTS_KEPT_MS);
  if (last) await changeDerived(context, (trx) => trx.deleteFrom("events").where("seq", "<=", last.seq).execute());
  return last !== undefined;
}

/** Deletes one batch of what is past its time in each project. Call it again while `more` is true. */
export async function applyRetention(context: Context): Promise<{ deleted: number; more: boolean }> {
  const { db, now } = context;
  let deleted = 0;
  let more = await forgetOldEvents(context);
  for (const { id, deleting, settings } of await db.sql.selectFrom("projects").selectAll().execute()) {
    if (deleting) deleted += await finishDeleting(context, id);
    const days = deleting ? null : JSON.parse(settings).retentionDays;
    const ids = days ? await expired(context, id, Math.max(0, now() - days * DAY_MS)) : [];
    deleted += await removeTraces(context, id, ids);
    more ||= ids.length > 0;
  }
  if (deleted > 0) await db.emptyLog();
  const purgeAt = await readState(db.sql, "purge_at");
  if (!more && purgeAt !== undefined && purgeAt <= now()) await purge(context, Number.POSITIVE_INFINITY);
  return { deleted, more };
}
