import { type Context, changeDerived } from "./context.js";
import { groupBy, putRows, rowsWhere } from "./database/rows.js";
import { requeue } from "./traces/queue.js";

/** For each of these traces, the keys of its findings that are marked as false alarms. */
export async function falseAlarmsOf({ db }: Context, project: string, traceIds: string[]) {
  const marks = groupBy(
    await rowsWhere(db.sql, "false_alarms", project, "trace_id", traceIds),
    (mark) => mark.trace_id,
  );
  return (traceId: string) => new Set(marks.get(traceId)?.map((mark) => mark.finding));
}

/** Marks the findings with these keys, or takes the mark back, and queues their trace for analysis. */
export async function setFalseAlarms(
  context: Context,
  project: string,
  traceId: string,
  keys: string[],
  falseAlarm: boolean,
) {
  await changeDerived(context, project, async (trx) => {
    if ((await rowsWhere(trx, "traces", project, "trace_id", [traceId])).length === 0) return;
    if (falseAlarm) {
      await putRows(
        trx,
        "false_alarms",
        keys.map((finding) => ({ project, trace_id: traceId, finding })),
      );
    } else {
      const marks = trx.deleteFrom("false_alarms").where("project", "=", project).where("trace_id", "=", traceId);
      await marks.where("finding", "in", keys).execute();
    }
    await requeue(context, trx, project, [traceId]);
  });
}
