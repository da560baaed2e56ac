import { DAY_MS } from "../durations.js";
import { hasTimes } from "../insights/overview.js";
import { IN_BACKGROUND, unlessStuck, withLock } from "../locks.js";
import { budgetRepository, today } from "./budget.js";
import { deliveryRepository } from "./deliveries.js";
import { evaluationRepository } from "./evaluations.js";
import { incidentRepository } from "./incidents.js";
import { ruleRepository } from "./rules.js";
import type { MonitoringDatabase, MonitoringSql } from "./tables.js";

const HISTORY_DAYS = 90;
const EVALUATION_DAYS = 7;

async function deleteExpiredIn(trx: MonitoringSql, project: string) {
  const daysAgo = (days: number) => Date.now() - days * DAY_MS;
  const rowsOf = (table: "evaluations" | "judge_usage" | "alert_deliveries" | "alert_incidents") =>
    trx.deleteFrom(table).where("project", "=", project);
  await rowsOf("evaluations").where("changed_at", "<", daysAgo(EVALUATION_DAYS)).execute();
  await rowsOf("judge_usage")
    .where("day", "<", today() - HISTORY_DAYS)
    .execute();
  const old = trx
    .selectFrom("alert_incidents")
    .select("id")
    .where((eb) => eb.and({ project, firing: 0 }))
    .where((eb) => eb.fn.coalesce("resolved_at", "opened_at"), "<", daysAgo(HISTORY_DAYS));
  await rowsOf("alert_deliveries").where("incident_id", "in", old).execute();
  await rowsOf("alert_incidents").where("id", "in", old).execute();
}

export function monitoringRepository(db: MonitoringDatabase) {
  return {
    ...evaluationRepository(db),
    ...budgetRepository(db),
    ...ruleRepository(db),
    ...incidentRepository(db),
    ...deliveryRepository(db),

    /** Those of these traces that are settled runs of real use, with times of their own. */
    timedRuns(project: string, traceIds: string[]) {
      return db.sql
        .selectFrom("summaries")
        .select(["trace_id as traceId", "agent", "end_time as endTime"])
        .where("project", "=", project)
        .where("trace_id", "in", traceIds)
        .where("end_time", "is not", null)
        .where(hasTimes)
        .$narrowType<{ endTime: number }>()
        .execute();
    },

    async deleteExpired(): Promise<void> {
      for (const { id } of await db.sql.selectFrom("projects").select("id").execute()) {
        await withLock(db, "derived", id, (trx) => deleteExpiredIn(trx, id), { givesWay: IN_BACKGROUND }).catch(
          unlessStuck,
        );
      }
    },
  };
}
