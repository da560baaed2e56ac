import { withLock } from "../locks.js";
import { noSuchProject } from "../settings.js";
import type { MonitoringDatabase, MonitoringSql, MonitoringTables } from "./tables.js";
import type { EventRange } from "./types.js";

export type Reader = MonitoringTables["event_cursors"]["reader"];

/** Runs one at a time among all servers, under the lock that deletion takes, so no row outlives its trace or project. */
export function change<Result>(db: MonitoringDatabase, work: (trx: MonitoringSql) => Promise<Result>): Promise<Result> {
  return withLock(db, "derived", work);
}

export function changeProject<Result>(
  db: MonitoringDatabase,
  project: string,
  work: (trx: MonitoringSql) => Promise<Result>,
): Promise<Result> {
  return change(db, async (trx) => {
    const live = trx.selectFrom("projects").select("id").where("id", "=", project).where("deleting", "=", 0);
    if (!(await live.executeTakeFirst())) throw noSuchProject(project);
    return work(trx);
  });
}

/** Moves a reader past a range of events. False if another server has moved it first. */
export async function advance(sql: MonitoringSql, reader: Reader, { from, to }: EventRange): Promise<boolean> {
  const moved = await sql
    .insertInto("event_cursors")
    .values({ reader, seq: to })
    .onConflict((conflict) => conflict.column("reader").doUpdateSet({ seq: to }).where("event_cursors.seq", "=", from))
    .returning("seq")
    .executeTakeFirst();
  return moved !== undefined;
}
