import { DAY_MS } from "../durations.js";
import { hasTimes } from "../insights/overview.js";
import { budgetRepository, today } from "./budget.js";
import { change, type Reader } from "./change.js";
import { deliveryRepository } from "./deliveries.js";
import { evaluationRepository } from "./evaluations.js";
import { incidentRepository } from "./incidents.js";
import { ruleRepository } from "./rules.js";
import type { MonitoringDatabase } from "./tables.js";

export { createMonitoringTables } from "./first-migration.js";
export { MONITORING_TABLES } from "./tables.js";

const HISTORY_DAYS = 90;
const EVALUATION_DAYS = 7;

export function monitoringRepository(db: MonitoringDatabase) {
  return {
    ...evaluationRepository(db),
    ...budgetRepository(db),
    ...ruleRepository(db),
    ...incidentRepository(db),
    ...deliveryRepository(db),

    /** The number of the last event that this reader has dealt with. */
    async cursor(reader: Reader): Promise<number> {
      const cursors = db.sql.selectFrom("event_cursors").select("seq");
      return (await cursors.where("reader", "=", reader).executeTakeFirst())?.seq ?? 0;
    },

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

    deleteExpired(): Promise<void> {
      const daysAgo = (days: number) => Date.now() - days * DAY_MS;
      return change(db, async (trx) => {
        await trx.deleteFrom("evaluations").where("changed_at", "<", daysAgo(EVALUATION_DAYS)).execute();
        await trx
          .deleteFrom("judge_usage")
          .where("day", "<", today() - HISTORY_DAYS)
          .execute();
        const old = trx
          .selectFrom("alert_incidents")
          .select("id")
          .where("firing", "=", 0)
          .where((eb) => eb.fn.coalesce("resolved_at", "opened_at"), "<", daysAgo(HISTORY_DAYS));
        await trx.deleteFrom("alert_deliveries").where("incident_id", "in", old).execute();
        await trx.deleteFrom("alert_incidents").where("id", "in", old).execute();
      });
    },
  };
}
