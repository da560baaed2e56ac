import type { Dialect } from "./database/dialect.js";
import type { Sql } from "./database/schema.js";
import { type GivesWay, withLock } from "./locks.js";

/** What each of the store's operations is given. */
export interface Context {
  db: Dialect;
  quietMs: number;
  purgeWaitMs: number;
  now(): number;
}

/**
 * A transaction that may change what is derived from a project's traces. One runs at a time among all servers, which
 * keeps its sums exact and its events in order. Neither ingest nor any other project waits for it.
 */
export function changeDerived<Result>(
  { db }: Context,
  project: string,
  change: (trx: Sql) => Promise<Result>,
  givesWay?: GivesWay,
): Promise<Result> {
  return withLock(db, "derived", project, change, { givesWay });
}
