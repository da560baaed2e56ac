import { sql } from "kysely";
import { flag, slices } from "../database/rows.js";
import { IN_BACKGROUND, passingOver, withLock } from "../locks.js";
import { judgeKeyIn, LEFT_TO_OTHERS_MS } from "../secrets/stored-secrets.js";
import { advance, changeProject } from "./change.js";
import type { MonitoringDatabase, MonitoringSql } from "./tables.js";
import type { ClaimedEvaluation, Evaluation, EvaluationError, EventRange } from "./types.js";

const INSERTED_AT_ONCE = 500;
const LISTED_ERRORS = 50;

const keyOf = ({ project, traceId, evaluator }: Evaluation) => ({ project, trace_id: traceId, evaluator });

/** Matches nothing once the claim has lapsed and been taken by another. */
const claimOf = (claimed: ClaimedEvaluation) => ({ ...keyOf(claimed), attempts: claimed.attempts });

type NewEvaluation = Evaluation & { judged: boolean };

async function insertForStoredTraces(trx: MonitoringSql, project: string, evaluations: NewEvaluation[]) {
  const fresh = { due_at: Date.now(), attempts: 0, error: null, changed_at: Date.now() };
  for (const slice of slices(evaluations, INSERTED_AT_ONCE)) {
    const ids = slice.map(({ traceId }) => traceId);
    const traces = trx.selectFrom("summaries").select("trace_id").where("project", "=", project);
    const stored = new Set((await traces.where("trace_id", "in", ids).execute()).map((row) => row.trace_id));
    if (stored.size === 0) continue;
    const wanted = slice.filter(({ traceId }) => stored.has(traceId));
    await trx
      .insertInto("evaluations")
      .values(wanted.map((one) => ({ ...keyOf(one), judged: flag(one.judged), ...fresh })))
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }
}

export function evaluationRepository(db: MonitoringDatabase) {
  async function lacksJudgeKey(project: string): Promise<boolean> {
    const row = await db.sql.selectFrom("projects").select("settings").where("id", "=", project).executeTakeFirst();
    const sealed = row && judgeKeyIn(row.settings);
    return sealed !== undefined && db.keyring.open(sealed) === undefined;
  }

  return {
    /** Queues what a range of events calls for. Of several servers that read the same range, one does. */
    queueEvaluations: (range: EventRange, evaluations: NewEvaluation[]): Promise<void> =>
      advance(db, "scoring", range, (trx) => insertForStoredTraces(trx, range.project, evaluations)),

    /** Takes the oldest that are due, of one project. If the process dies, they fall due again after `claimMs`. */
    claimEvaluations(judged: boolean, limit: number, claimMs: number): Promise<ClaimedEvaluation[]> {
      const due = (from: MonitoringSql) =>
        from
          .selectFrom("evaluations")
          .select(["project", "trace_id as traceId", "evaluator", "attempts"])
          .where("judged", "=", flag(judged))
          .where("due_at", "is not", null)
          .where("due_at", "<=", Date.now())
          .orderBy("due_at");
      const locked: string[] = [];
      const ours = (from: MonitoringSql) =>
        due(from).where((eb) =>
          eb("project", "not in", ["", ...locked]).or("due_at", "<=", Date.now() - LEFT_TO_OTHERS_MS),
        );
      const claim = async (trx: MonitoringSql, project: string) => {
        const rows = await ours(trx).where("project", "=", project).limit(limit).execute();
        const claimed = rows.map((row) => ({ ...row, attempts: row.attempts + 1 }));
        for (const one of claimed) {
          await trx
            .updateTable("evaluations")
            .set({ attempts: one.attempts, due_at: Date.now() + claimMs })
            .where((eb) => eb.and(keyOf(one)))
            .execute();
        }
        return claimed;
      };
      return passingOver(async (stuck) => {
        for (;;) {
          const project = (await ours(db.sql).where("project", "not in", stuck).limit(1).executeTakeFirst())?.project;
          if (project === undefined) return [];
          if (judged && !locked.includes(project) && (await lacksJudgeKey(project))) locked.push(project);
          else return withLock(db, "derived", project, (trx) => claim(trx, project), { givesWay: IN_BACKGROUND });
        }
      });
    },

    finishEvaluations(project: string, done: Evaluation[]): Promise<void> {
      return withLock(db, "derived", project, async (trx) => {
        for (const one of done) {
          await trx
            .deleteFrom("evaluations")
            .where((eb) => eb.and(keyOf(one)))
            .execute();
        }
      });
    },

    /** With `retryInMs` it is tried again then; without, it has failed for good. */
    async failEvaluation(claimed: ClaimedEvaluation, error: string, retryInMs?: number): Promise<void> {
      const now = Date.now();
      await db.sql
        .updateTable("evaluations")
        .set({ error, changed_at: now, due_at: retryInMs === undefined ? null : now + retryInMs })
        .where((eb) => eb.and(claimOf(claimed)))
        .execute();
    },

    /** Gives back a claim as though it had not been made. */
    async releaseEvaluation(claimed: ClaimedEvaluation): Promise<void> {
      await db.sql
        .updateTable("evaluations")
        .set({ attempts: claimed.attempts - 1, due_at: Date.now() })
        .where((eb) => eb.and(claimOf(claimed)))
        .execute();
    },

    /** Queues the failed ones again, and returns how many there were. */
    retryEvaluations(project: string): Promise<number> {
      return changeProject(db, project, async (trx) => {
        const { numUpdatedRows } = await trx
          .updateTable("evaluations")
          .set({ attempts: 0, error: null, due_at: Date.now(), changed_at: Date.now() })
          .where("project", "=", project)
          .where("due_at", "is", null)
          .executeTakeFirstOrThrow();
        return Number(numUpdatedRows);
      });
    },

    /** The errors include those of evaluations that will be tried again. */
    async evaluationStatus(project: string): Promise<{ queued: number; failed: number; errors: EvaluationError[] }> {
      const all = db.sql.selectFrom("evaluations").where("project", "=", project);
      const { total, queued } = await all
        .select([sql<number>`count(*)`.as("total"), sql<number>`count(due_at)`.as("queued")])
        .executeTakeFirstOrThrow();
      const errors = await all
        .select(["trace_id as traceId", "evaluator", "error as message", "changed_at as time"])
        .where("error", "is not", null)
        .orderBy("changed_at", "desc")
        .limit(LISTED_ERRORS)
        .$narrowType<{ message: string }>()
        .execute();
      return { queued, failed: total - queued, errors };
    },
  };
}
