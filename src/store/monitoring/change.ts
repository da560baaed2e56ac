import { type GivesWay, IN_BACKGROUND, withLock } from "../locks.js";
import { noSuchProject } from "../settings.js";
import type { EventReader } from "../types.js";
import type { MonitoringDatabase, MonitoringSql } from "./tables.js";
import type { EventRange } from "./types.js";

/** Runs under the lock that deletion takes, so no row outlives its trace or project. */
export function changeProject<Result>(
  db: MonitoringDatabase,
  project: string,
  work: (trx: MonitoringSql) => Promise<Result>,
  givesWay?: GivesWay,
): Promise<Result> {
  const whileLive = async (trx: MonitoringSql) => {
    const live = trx.selectFrom("projects").select("id").where("id", "=", project).where("deleting", "=", 0);
    if (!(await live.executeTakeFirst())) throw noSuchProject(project);
    return work(trx);
  };
  return withLock(db, "derived", project, whileLive, { givesWay });
}

/** Moves a reader past a range of events and does `work` with it, unless another server has moved it first. */
export function advance(
  db: MonitoringDatabase,
  reader: EventReader,
  { project, from, to }: EventRange,
  work: (trx: MonitoringSql) => Promise<void>,
): Promise<void> {
  const move = async (trx: MonitoringSql) => {
    const position = trx.updateTable("event_positions").where("project", "=", project).where(reader, "=", from);
    if ((await position.set(reader, to).executeTakeFirstOrThrow()).numUpdatedRows > 0) await work(trx);
  };
  return changeProject(db, project, move, IN_BACKGROUND);
}
