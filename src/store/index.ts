import { markFalseAlarm } from "./analysing/false-alarms.js";
import { analyseAll, analysePending, pendingCount, reanalyse } from "./analysing/queue.js";
import type { Context } from "./context.js";
import { openDatabase } from "./database/open.js";
import type { Database } from "./database/types.js";
import { deleteProject, deleteTrace, deleteTraces, deleteUser } from "./deletion.js";
import { lastEventSeq, readEvents } from "./insights/events.js";
import { listConversations, listUsers } from "./insights/groups.js";
import { getIssue, listIssues, setIssueStatus } from "./insights/issues.js";
import { overview, window } from "./insights/overview.js";
import { MODULES, type StoreModule } from "./modules.js";
import { createProject, getProject, listProjects, renameProject } from "./projects.js";
import { applyRetention } from "./retention.js";
import { addScores, deleteScore, listScores } from "./scores.js";
import { completeSearch } from "./search/complete.js";
import { eachTrace, listTraces } from "./search/list.js";
import { changeSection, getSection, getSettings, redactor, updateSettings } from "./settings.js";
import { saveTrace } from "./sink.js";
import { ingest } from "./traces/ingest.js";
import { getTrace, traceRevision } from "./traces/read.js";
import type { StoredTrace } from "./types.js";

export { DEFAULT_PROJECT } from "./projects.js";
export type { Settings } from "./settings.js";

export interface StoreOptions {
  /** False makes a missing SQLite file, or a database without our tables, an error. */
  create?: boolean | undefined;
  /** How long a run that has not ended may send nothing before it counts as abandoned. Five minutes unless given. */
  quietMs?: number | undefined;
  /** 100,000 unless given. */
  maxSpansPerTrace?: number | undefined;
  /** How long a deletion waits for the word index to be rewritten before it leaves that to `applyRetention`. */
  purgeWaitMs?: number | undefined;
  now?: (() => number) | undefined;
}

async function ping({ db }: Context): Promise<void> {
  await db.sql.selectFrom("store_state").select("value").execute();
}

const OPERATIONS = {
  ...{ ingest, saveTrace, analysePending, analyseAll, pendingCount, reanalyse },
  ...{ getTrace, traceRevision, listTraces, completeSearch, listConversations, listUsers, overview, window },
  ...{ listIssues, getIssue, setIssueStatus, markFalseAlarm, readEvents, lastEventSeq },
  ...{ addScores, listScores, deleteScore },
  ...{ listProjects, getProject, createProject, renameProject },
  ...{ getSettings, updateSettings, getSection, changeSection, redactor },
  ...{ deleteTrace, deleteTraces, deleteUser, deleteProject, applyRetention, ping },
};

type Bound<Operation> = Operation extends (context: Context, ...rest: infer Rest) => infer Result
  ? (...rest: Rest) => Result
  : never;
type Operations = { [Name in keyof typeof OPERATIONS]: Bound<(typeof OPERATIONS)[Name]> };
type Repositories = { [Name in keyof typeof MODULES]: ReturnType<(typeof MODULES)[Name]["repository"]> };

/** Any number of calls, threads and processes may use one database at once. Methods need no `this`. */
export interface Store extends Operations, Repositories {
  eachTrace(project: string, q?: string): AsyncGenerator<StoredTrace>;
  /** Waits for the calls that are under way. */
  close(): Promise<void>;
}

/** Opens a SQLite file or a `postgres://` URL, and creates or upgrades its tables. */
export async function openStore(location: string, options: StoreOptions = {}): Promise<Store> {
  const { create = true, quietMs = 300_000, maxSpansPerTrace = 100_000, now = () => Date.now() } = options;
  const { purgeWaitMs = Number.POSITIVE_INFINITY } = options;
  const db = await openDatabase(location, create);
  const context: Context = {
    db,
    quietMs,
    maxSpansPerTrace,
    purgeWaitMs,
    now,
    projects: new Map(),
    commitGroups: new Map(),
  };

  const underWay = new Set<Promise<unknown>>();
  const bind =
    (operation: (context: Context, ...rest: never[]) => Promise<unknown>) =>
    (...rest: never[]) => {
      const call = operation(context, ...rest).finally(() => underWay.delete(call));
      underWay.add(call);
      return call;
    };
  const operations = Object.fromEntries(
    Object.entries(OPERATIONS).map(([name, operation]) => [name, bind(operation)]),
  ) as unknown as Operations;
  const repositories = Object.entries<StoreModule>(MODULES).map(([name, { repository }]) => [
    name,
    repository(db as unknown as Database<never>),
  ]);
  return {
    ...operations,
    ...(Object.fromEntries(repositories) as Repositories),
    eachTrace: (project, q) => eachTrace(context, project, q),
    async close() {
      await Promise.allSettled(underWay);
      await db.sql.destroy();
    },
  };
}
