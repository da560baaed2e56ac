import { type Conversation, toolCallsOf } from "../../core/conversation/index.js";
import { ATTRIBUTE, type Trace } from "../../core/model/index.js";
import { conversationOf } from "../analysis/conversation.js";
import { effectsIn } from "../analysis/detectors/toolbox.js";
import type { AnalysisSettings } from "../analysis/settings.js";
import { HOUR_MS } from "../store/durations.js";
import type { Store } from "../store/index.js";
import { isExperiment } from "../store/search/facets.js";
import { loadTrace } from "./load.js";

/** After longer, the same change is more likely a new request than a repeat. */
const WITHIN_MS = HOUR_MS;
const MOST_RUNS = 10;
/** Reading more than this for each later run would make a conversation's cost grow faster than its length. */
const MOST_SPANS = 2000;

const toolsOf = (trace: Trace) =>
  toolCallsOf(trace).flatMap(({ name, attributes }) => (attributes[ATTRIBUTE.rebuilt] ? [] : name));

/**
 * The runs that came just before this one in its session, oldest first, from the first that used a tool with which
 * this one changes something. Mostly there is none, and no trace is read.
 * `batch` holds the traces that may have no summary yet.
 */
export async function sessionRunsBefore(
  store: Store,
  project: string,
  trace: Trace,
  { tools }: AnalysisSettings,
  batch: Map<string, Trace>,
): Promise<Conversation[]> {
  const { sessionId, startTime } = trace;
  // A source with no times has no order, and the trials of an experiment repeat each other on purpose.
  if (!sessionId || (trace.endTime === null && trace.status !== "running") || isExperiment(trace)) return [];
  const effectOf = effectsIn({ modelSteps: [] }, tools);
  const writes = new Set(toolsOf(trace).filter((name) => effectOf(name) === "write"));
  if (writes.size === 0) return [];

  const from = startTime - WITHIN_MS;
  const stored = await store.sessionRuns(project, sessionId, { from, to: startTime, limit: MOST_RUNS });
  const fresh = [...batch.values()]
    .filter((other) => other.sessionId === sessionId && other.startTime >= from && other.startTime < startTime)
    .map((other) => ({ ...other, spanCount: other.spans.length, toolCalls: toolsOf(other) }));
  let spans = 0;
  const newest = [...stored.filter(({ id }) => !batch.has(id)), ...fresh]
    .sort((a, b) => b.startTime - a.startTime)
    .slice(0, MOST_RUNS)
    .filter(({ spanCount }) => {
      spans += spanCount;
      return spans <= MOST_SPANS;
    });
  const oldest = newest.findLastIndex(({ toolCalls }) => toolCalls.some((name) => writes.has(name)));

  const runs: Conversation[] = [];
  for (const { id } of newest.slice(0, oldest + 1).reverse()) {
    const run = batch.get(id) ?? (await loadTrace(store, project, id));
    if (run && !isExperiment(run)) runs.push(conversationOf(run));
  }
  return runs;
}
