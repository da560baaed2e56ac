import { setTimeout as sleep } from "node:timers/promises";
import type { Kysely } from "kysely";
import { type Database, LOCK_WAIT_MS } from "./database/types.js";
import { StoreUnavailableError } from "./errors.js";
import { hashOf } from "./hash.js";

// Every lock here belongs to one project. A wait for one would still hold up the others, through the connection or the
// background job that does the waiting. So after a short wait a lock counts as stuck: it is then only tried, with the
// connection given back between tries, and background work passes over its project.

const STUCK_AFTER_MS = 1000;
const RETRY_MS = 100;
/** A project's traces share this many locks, since PostgreSQL's table of locks is of a fixed size. */
const TRACE_LOCKS = 256;

/** `derived` covers all that follows from traces: summaries, span rows, sums, issues, events, scores and alerts. */
type Lock = "access" | "baselines" | "derived" | "settings" | "traces";

/** Asked while a lock is stuck: whether to give up at once, and not after the usual wait. */
export type GivesWay = () => boolean | Promise<boolean>;
export const IN_BACKGROUND: GivesWay = () => true;

export class StuckLockError extends StoreUnavailableError {
  constructor(
    readonly project: string,
    lock: Lock,
  ) {
    super("busy", new Error(`another transaction holds the ${lock} lock of the project ${project}`));
  }
}

interface Options {
  givesWay?: GivesWay | undefined;
  /** For `traces`. It is asked once the transaction has begun. */
  traceIds?: () => string[];
}

const partsOf = (traceIds: string[]) => [...new Set(traceIds.map((id) => hashOf(id) % TRACE_LOCKS))];

/** A transaction that waits its turn among those of the project with the same lock, on every server. */
export async function withLock<Tables, Result>(
  db: Database<Tables>,
  lock: Lock,
  project: string,
  work: (trx: Kysely<Tables>) => Promise<Result>,
  { givesWay, traceIds }: Options = {},
): Promise<Result> {
  const name = `${lock} ${project}`;
  for (const deadline = Date.now() + LOCK_WAIT_MS; ; await sleep(RETRY_MS)) {
    try {
      return await db.sql.transaction().execute(async (trx) => {
        const waitMs = db.stuckLocks.has(name) ? 1 : STUCK_AFTER_MS;
        if (!(await db.lock(trx, name, waitMs, traceIds && partsOf(traceIds())))) {
          db.stuckLocks.add(name);
          throw new StuckLockError(project, lock);
        }
        db.stuckLocks.delete(name);
        return work(trx);
      });
    } catch (error) {
      if (!(error instanceof StuckLockError) || Date.now() > deadline || (await givesWay?.())) throw error;
    }
  }
}

/** Keeps other transactions from these traces, in one that has the `derived` lock. It may be called only once there. */
export async function lockTraces<Tables>(db: Database<Tables>, trx: Kysely<Tables>, project: string, ids: string[]) {
  if (!(await db.lock(trx, `traces ${project}`, STUCK_AFTER_MS, partsOf(ids)))) {
    throw new StuckLockError(project, "traces");
  }
}

/** Throws if the project's `derived` lock was stuck and still is, for background work that would need it later. */
export async function requireUnstuck<Tables>(db: Database<Tables>, project: string): Promise<void> {
  if (!db.stuckLocks.has(`derived ${project}`)) return;
  await withLock(db, "derived", project, async () => {}, { givesWay: IN_BACKGROUND });
}

/** For `catch`, in background work that comes round to the project again. */
export function unlessStuck(error: unknown): undefined {
  if (!(error instanceof StuckLockError)) throw error;
}

/** Repeats `attempt`, which is to leave out the projects that it is given, until it meets no stuck lock. */
export async function passingOver<Result>(attempt: (stuck: string[]) => Promise<Result>): Promise<Result> {
  // SQL has no empty list, and no project has an empty id.
  for (const stuck = [""]; ; ) {
    try {
      return await attempt(stuck);
    } catch (error) {
      if (!(error instanceof StuckLockError)) throw error;
      stuck.push(error.project);
    }
  }
}
