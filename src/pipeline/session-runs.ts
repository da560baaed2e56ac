import { type Conversation, toolCallsOf } from "../../core/conversation/index.js";
import { ATTRIBUTE, type Trace } from "../../core/model/index.js";
import type { EarlierRuns } from "../../core/rules/index.js";
import { conversationOf } from "../analysis/conversation.js";
import { effectsIn } from "../analysis/detectors/toolbox.js";
import { compiledRules } from "../analysis/rule-settings.js";
import type { AnalysisSettings } from "../analysis/settings.js";
import { HOUR_MS } from "../store/durations.js";
import type { Store } from "../store/index.js";
import { isExperiment } from "../store/search/facets.js";
import { loadTrace } from "./load.js";

/** After longer, the same change is more likely a new request than a repeat. */
const WITHIN_MS = HOUR_MS;
const MOST_RUNS = 10;
export const MOST_RUNS_FOR_RULES = 50;
/** Reading more than this for each later run would make a conversation's cost grow faster than its length. */
const MOST_SPANS = 2000;

const toolsOf = (trace: Trace) =>
  toolCallsOf(trace).flatMap(({ name, attributes }) => (attributes[ATTRIBUTE.rebuilt] ? [] : name));

/** A source with no times has no order, and the trials of an experiment repeat each other on purpose. */
export const followsOthers = (trace: Trace) =>
  Boolean(trace.sessionId) && (trace.endTime !== null || trace.status === "running") && !isExperiment(trace);

export interface SessionMember {
  id: string;
  startTime: number;
  spanCount: number;
}

function newestOf<Member extends SessionMember>(all: Member[], most: number) {
  let spans = 0;
  const newest = all
    .toSorted((a, b) => b.startTime - a.startTime)
    .slice(0, most)
    .filter(({ spanCount }) => {
      spans += spanCount;
      return spans <= MOST_SPANS;
    });
  return { newest, isPartial: newest.length < all.length };
}

/** The session's runs from `from` until this one, newest first. */
async function newestRuns(
  store: Store,
  project: string,
  { sessionId = "", startTime }: Trace,
  batch: Map<string, Trace>,
  from: number,
  most: number,
) {
  const stored = await store.sessionRuns(project, sessionId, { from, to: startTime, limit: most + 1 });
  const fresh = [...batch.values()]
    .filter((other) => other.sessionId === sessionId && other.startTime >= from && other.startTime < startTime)
    .map((other) => ({ ...other, spanCount: other.spans.length, toolCalls: toolsOf(other) }));
  return newestOf([...stored.filter(({ id }) => !batch.has(id)), ...fresh], most);
}

async function conversationsOf(store: Store, project: string, newest: { id: string }[], batch: Map<string, Trace>) {
  const runs: Conversation[] = [];
  for (const { id } of newest.toReversed()) {
    const run = batch.get(id) ?? (await loadTrace(store, project, id));
    if (run && !isExperiment(run)) runs.push(conversationOf(run));
  }
  return runs;
}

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
  if (!followsOthers(trace)) return [];
  const effectOf = effectsIn({ modelSteps: [] }, tools);
  const writes = new Set(toolsOf(trace).filter((name) => effectOf(name) === "write"));
  if (writes.size === 0) return [];

  const { newest } = await newestRuns(store, project, trace, batch, trace.startTime - WITHIN_MS, MOST_RUNS);
  const oldest = newest.findLastIndex(({ toolCalls }) => toolCalls.some((name) => writes.has(name)));
  return conversationsOf(store, project, newest.slice(0, oldest + 1), batch);
}

/** All the runs before this one in its session, within bounds, if a rule about one of its calls looks back. */
export async function runsForRules(
  store: Store,
  project: string,
  trace: Trace,
  { rules }: AnalysisSettings,
  batch: Map<string, Trace>,
): Promise<EarlierRuns | undefined> {
  const lookingBack = compiledRules(rules).filter(({ looksBack }) => looksBack);
  if (lookingBack.length === 0 || !followsOthers(trace)) return undefined;
  if (!conversationOf(trace).calls.some(({ name }) => lookingBack.some(({ appliesTo }) => appliesTo(name))))
    return undefined;
  const { newest, isPartial } = await newestRuns(store, project, trace, batch, 0, MOST_RUNS_FOR_RULES);
  return { runs: await conversationsOf(store, project, newest, batch), isPartial };
}

/**
 * Gives a run those before it among its session's `members`, within the bounds of `runsForRules`. The last run's are
 * kept, since the next is often of the same session.
 */
export function sessionReader<Member extends SessionMember>(
  load: (member: Member) => Promise<Trace | undefined> | Trace,
) {
  let kept = { sessionId: "", runs: new Map<string, Conversation>() };
  return async ({ startTime, sessionId = "" }: Trace, members: Member[]): Promise<EarlierRuns> => {
    const before = members.filter((member) => member.startTime < startTime);
    const { newest, isPartial } = newestOf(before, MOST_RUNS_FOR_RULES);
    const runs = new Map<string, Conversation>();
    for (const member of newest.toReversed()) {
      const known = kept.sessionId === sessionId ? kept.runs.get(member.id) : undefined;
      const trace = known?.trace ?? (await load(member));
      if (trace && !isExperiment(trace)) runs.set(member.id, known ?? conversationOf(trace));
    }
    kept = { sessionId, runs };
    return { runs: [...runs.values()], isPartial };
  };
}
