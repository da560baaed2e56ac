import { createHash } from "node:crypto";
import type { Store } from "../../store/index.js";
import type { StoreEvent } from "../../store/types.js";
import type { Services } from "../services.js";
import { handleUnread, liveOnly } from "./live-events.js";
import { onlineEvaluators, savedScoring } from "./scoring-settings.js";

/** By the id, so that every server and every evaluator picks the same traces. */
const isSampled = (traceId: string, rate: number) =>
  createHash("sha256").update(traceId).digest().readUInt32BE() / 2 ** 32 < rate;

async function evaluationsOf(store: Store, project: string, events: StoreEvent[]) {
  const settings = await savedScoring(store, project);
  if (!settings) return [];
  const evaluators = await onlineEvaluators(settings.evaluators);
  const rate = settings.judge ? settings.sampleRate : 0;
  return (await liveOnly(store, project, events)).flatMap(({ traceId }) =>
    evaluators
      .filter(({ judged }) => !judged || isSampled(traceId, rate))
      .map(({ name, judged }) => ({ project, traceId, evaluator: name, judged })),
  );
}

/** Queues the evaluations of the traces that have settled since last time. */
export function queueEvaluations({ store }: Services): Promise<boolean> {
  return handleUnread(store, "scoring", ["trace-settled"], async (range, events) =>
    store.monitoring.queueEvaluations(range, await evaluationsOf(store, range.project, events)),
  );
}
