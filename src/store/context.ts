import type { Dialect } from "./database/dialect.js";
import type { Sql } from "./database/schema.js";
import { withLock } from "./locks.js";

/** What each of the store's operations is given. */
export interface Context {
  db: Dialect;
  quietMs: number;
  purgeWaitMs: number;
  now(): number;
}

/**
 * A transaction that may change what is derived from traces: summaries, rollups, issues, events and the word index.
 * One runs at a time among all servers, which keeps sums exact and events in order. Ingest does not wait for it.
 */
export function changeDerived<Result>({ db }: Context, change: (trx: Sql) => Promise<Result>): Promise<Result> {
  return withLock(db, "derived", change);
}
