import { DAY_MS } from "../durations.js";
import { changeProject } from "./change.js";
import type { MonitoringDatabase, MonitoringSql } from "./tables.js";
import type { Budget, JudgeUsage } from "./types.js";

export const today = () => Math.floor(Date.now() / DAY_MS);

export const isSpent = (usage: JudgeUsage, budget: Budget) =>
  usage.calls >= budget.calls || usage.costUsd >= budget.usd;

/** What a model call was charged in advance. */
export interface Reservation {
  project: string;
  day: number;
  costUsd: number;
}

async function usageOn(from: MonitoringSql, project: string, day: number): Promise<JudgeUsage> {
  const row = await from
    .selectFrom("judge_usage")
    .select(["calls", "cost_usd as costUsd", "skipped"])
    .where((eb) => eb.and({ project, day }))
    .executeTakeFirst();
  return row ?? { calls: 0, costUsd: 0, skipped: 0 };
}

async function add(trx: MonitoringSql, project: string, day: number, more: Partial<JudgeUsage>) {
  const usage = await usageOn(trx, project, day);
  const sums = {
    calls: usage.calls + (more.calls ?? 0),
    // Rounded to billionths, so that taking a charge back leaves no crumb of it.
    cost_usd: Number((usage.costUsd + (more.costUsd ?? 0)).toFixed(9)),
    skipped: usage.skipped + (more.skipped ?? 0),
  };
  await trx
    .insertInto("judge_usage")
    .values({ project, day, ...sums })
    .onConflict((conflict) => conflict.columns(["project", "day"]).doUpdateSet(sums))
    .execute();
}

export function budgetRepository(db: MonitoringDatabase) {
  return {
    judgeUsage: (project: string) => usageOn(db.sql, project, today()),

    /** Charges a call before it is made, so that calls under way on any server count. Undefined if the budget is spent. */
    reserveCall(project: string, budget: Budget, costUsd: number): Promise<Reservation | undefined> {
      return changeProject(db, project, async (trx) => {
        const day = today();
        if (isSpent(await usageOn(trx, project, day), budget)) return undefined;
        await add(trx, project, day, { calls: 1, costUsd });
        return { project, day, costUsd };
      });
    },

    /** Puts what the call did cost in place of the estimate. */
    settleCall({ project, day, costUsd }: Reservation, actualUsd: number): Promise<void> {
      return changeProject(db, project, (trx) => add(trx, project, day, { costUsd: actualUsd - costUsd }));
    },

    refundCall({ project, day, costUsd }: Reservation): Promise<void> {
      return changeProject(db, project, (trx) => add(trx, project, day, { calls: -1, costUsd: -costUsd }));
    },

    countSkipped(project: string): Promise<void> {
      return changeProject(db, project, (trx) => add(trx, project, today(), { skipped: 1 }));
    },
  };
}
