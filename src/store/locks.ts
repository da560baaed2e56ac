import type { Kysely } from "kysely";
import type { Database } from "./database/types.js";

type Lock = "access" | "baselines" | "derived" | "projects";

/** A transaction that waits its turn among all those with the same lock, on every server. */
export function withLock<Tables, Result>(
  db: Database<Tables>,
  lock: Lock,
  work: (trx: Kysely<Tables>) => Promise<Result>,
): Promise<Result> {
  return db.sql.transaction().execute(async (trx) => {
    await db.lock(trx, lock);
    return work(trx);
  });
}
