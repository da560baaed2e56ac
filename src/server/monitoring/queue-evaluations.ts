import { createHash } from "node:crypto";
import type { Store } from "../../store/index.js";
import type { StoreEvent } from "../../store/types.js";
import type { Services } from "../services.js";
import { liveOnly, unreadEvents } from "./live-events.js";
import { onlineEvaluators, savedScoring } from "./scoring-settings.js";
import { unlessDeleted } from "./sharing.js";

/** By the id, so that every server and every evaluator picks the same traces. */
const isSampled = (traceId: string, rate: number) =>
  createHash("sha256").update(traceId).digest().readUInt32BE() / 2 ** 32 < rate;

async function evaluationsOf(store: Store, project: string, events: StoreEvent[]) {
  const settings = await savedScoring(store, project).catch(unlessDeleted);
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
export async function queueEvaluations({ store }: Services): Promise<boolean> {
  const unread = await unreadEvents(store, "scoring", ["trace-settled"]);
  if (!unread) return false;
  const evaluations = [];
  for (const [project, events] of unread.byProject) evaluations.push(await evaluationsOf(store, project, events));
  await store.monitoring.queueEvaluations(unread.range, evaluations.flat());
  return unread.more;
}
