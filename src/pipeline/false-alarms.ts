import { StoreInputError } from "../store/errors.js";
import type { FalseAlarmMark, StoredSummary } from "../store/types.js";
import { analyseNow } from "./analyse.js";
import type { Context } from "./context.js";
import { getTrace } from "./read.js";
import { findingKeys } from "./summarise.js";
import { storedTraceId } from "./trace-ids.js";

/** Marks findings as false alarms, or takes the mark back. Issues, rates and health follow before it returns. */
export async function markFalseAlarm(
  context: Context,
  project: string,
  sentId: string,
  { detector, spanId, message, falseAlarm }: FalseAlarmMark,
): Promise<StoredSummary | undefined> {
  const traceId = await storedTraceId(context, project, sentId);
  const summaryNow = async () => (await getTrace(context, project, traceId, { firstSpans: 0 }))?.summary;
  const findings = (await summaryNow())?.findings;
  if (!findings) return undefined;
  const keys = findingKeys(findings).filter((_, at) => {
    const finding = findings[at];
    return (
      finding?.detector === detector && finding.spanId === spanId && (message ?? finding.message) === finding.message
    );
  });
  if (keys.length === 0) throw new StoreInputError("not-found", "The trace has no such finding.");

  await context.store.setFalseAlarms(project, traceId, keys, falseAlarm);
  await analyseNow(context, project, traceId);
  return summaryNow();
}
