import { type Call, type Reply, spanOfCall } from "../../../core/conversation/index.js";
import {
  ATTRIBUTE,
  addTo,
  cached,
  canonicalJson,
  firstText,
  indexAfter,
  isJsonObject,
  structured,
  valueAt,
} from "../../../core/model/index.js";
import { isHidden, wordSet, wordsOfName } from "../language/text.js";
import { isIdField } from "../provenance/likeness.js";
import { callsByAgent } from "./agents.js";
import { isEmptyResult, signatureOf } from "./call-facts.js";
import { type Abstention, type DetectorContext, defineDetector, type Observation } from "./detector.js";
import { about, brief, quoted } from "./evidence.js";
import { handoffRounds, type Round } from "./handoffs.js";
import { turnsOf } from "./turns.js";

/** Fields that differ on every call and show no progress. */
const VOLATILE =
  /"(?:(?:request|trace|correlation)_?id|timestamp|(?:checked|fetched|retrieved)_?at|(?:duration|elapsed|latency|took)(?:_?ms)?)":(?:"[^"]*"|[\d.]+)/gi;
/** Actions that get further each time, though they give the same answer. They may repeat `PATIENCE` times as often. */
const STEPWISE = wordSet("scroll swipe press keypress wait sleep");
const PATIENCE = 3;

export const loop = defineDetector({
  name: "loop",
  description: "The same call, cycle of calls, round of handoffs or reply comes again and again with no progress.",
  options: { repeats: { description: "How many times the same step must occur", default: 3, min: 2 } },
  *detect(run, { repeats }) {
    const rounds = handoffRounds(run, repeats);
    yield* rounds.map(describeRound);
    const told = new Set(rounds.flatMap(({ calls }) => calls));
    for (const all of callsByAgent(run)) {
      if (!hasRepeatedTool(all, repeats)) continue;
      const calls = all.filter((call) => !told.has(call) && !lacksResult(call));
      for (const cycle of cyclesOf(stallsOf(run, calls, repeats))) yield describe(cycle, calls);
      yield* unjudged(run, all, repeats);
    }
    yield* repeatedReplies(run, repeats);
  },
});

function hasRepeatedTool(calls: Call[], repeats: number): boolean {
  const counts = new Map<string, number>();
  for (const { name } of calls) counts.set(name, (counts.get(name) ?? 0) + 1);
  return [...counts.values()].some((count) => count >= repeats);
}

const lacksResult = ({ result, failure, span }: Call) =>
  result === undefined && !failure && span?.status === "ok" && span.attributes[ATTRIBUTE.partialOutput] === true;

/** Calls that look alike as far as they are recorded, and are enough for a loop if they were. */
function unjudged(run: DetectorContext, calls: Call[], repeats: number): Abstention[] {
  const alike = new Map<string, Call[]>();
  for (const call of calls) {
    const isComparable = !lacksResult(call) && (signatureOf(call) ?? recordFoundBy(run, call)) !== undefined;
    if (isComparable) continue;
    addTo(
      alike,
      `${call.name} ${turnsOf(run).at(call.position)} ${canonicalJson(call.arguments)} ${outcomeOf(call)}`,
      call,
    );
  }
  const [call] = [...alike.values()].find(({ length }) => length >= repeats) ?? [];
  if (!call) return [];
  const what = lacksResult(call) ? "results are not recorded" : "arguments are masked, cut or not recorded";
  return [{ unchecked: `${call.name} was called again and again, and its ${what}` }];
}

function describeRound({ calls, agents, times }: Round): Observation {
  const [first, ...others] = agents;
  return {
    severity: times >= 5 ? "error" : "warning",
    ...about(calls.at(-1) as Call),
    message: `The conversation was handed to ${first} ${times} times, in turn with ${others.slice(0, 5).join(", ")}, and nothing was done in between.`,
    title: "Agents hand the conversation round with no progress",
    evidence: {
      cycle: agents.slice(0, 6),
      repeats: times,
      spanIds: calls.slice(0, 20).flatMap((each) => spanOfCall(each)?.id ?? []),
    },
  };
}

function outcomeOf({ failure, result }: Call): string {
  if (failure) return `failed ${failure.message.replace(/[\da-f-]{12,}|\d+/g, "")}`;
  return canonicalJson(structured(result ?? null)).replace(VOLATILE, "");
}

/** Masked arguments cannot be compared, but look-ups that each find a record with the same id add nothing either. */
function recordFoundBy(run: DetectorContext, call: Call): string | undefined {
  if (call.arguments === null || call.failure || !run.isLookup(call)) return undefined;
  const record = structured(call.result ?? null);
  const id = isJsonObject(record) ? Object.entries(record).find(([name]) => isIdField(name))?.[1] : record;
  const isId =
    typeof id === "number" ? id !== record : typeof id === "string" && /^#?[\w-]*\d[\w-]*$/.test(id.slice(0, 100));
  return isId ? `${call.name} ${canonicalJson(call.arguments)} ${id}` : undefined;
}

function goesStepByStep({ name, arguments: args, failure }: Call): boolean {
  const action = firstText(valueAt(structured(args), "action")) ?? "";
  return !failure && [...wordsOfName(name), ...wordsOfName(action)].some((word) => STEPWISE.has(word));
}

/** Runs of one call with one outcome, between which nothing was learned or changed. */
function stallsOf(run: DetectorContext, calls: Call[], repeats: number): Call[][] {
  const progress = new Progress(run);
  const current = new Map<string | undefined, Call[]>();
  const stalls = new Set<Call[]>();
  for (const call of calls.filter(({ name }) => !/^(?:wait|sleep)$/i.test(name))) {
    const signature = signatureOf(call) ?? recordFoundBy(run, call);
    const stall = current.get(signature) ?? [];
    const last = stall.at(-1);
    if (last && progress.isStuck(last, call)) {
      if (stall.push(call) >= repeats * (goesStepByStep(call) ? PATIENCE : 1)) stalls.add(stall);
      continue;
    }
    if (last && progress.wasWorthTheWait(last, call)) stalls.delete(stall);
    if (signature !== undefined) current.set(signature, [call]);
    progress.note(call, last);
  }
  return [...stalls].sort((a, b) => (a[0]?.position ?? 0) - (b[0]?.position ?? 0));
}

/** When an agent last learned or changed something. `last` is always the latest earlier call that is like `call`. */
class Progress {
  private readonly outcomeOf = cached(outcomeOf);
  private lastNews = -1;
  private lastChange = -1;

  constructor(private readonly run: DetectorContext) {}

  note(call: Call, last: Call | undefined): void {
    if (call.failure || (last && this.endsAlike(last, call))) return;
    if (!this.run.isWrite(call) && isEmptyResult(call.result)) return;
    this.lastNews = call.position;
    if (!this.run.isLookup(call)) this.lastChange = call.position;
  }

  /** A failure stays a failure whatever was looked up or said meanwhile; a lookup is worth repeating after either. */
  isStuck(last: Call, call: Call): boolean {
    if (!this.endsAlike(last, call)) return false;
    return call.failure
      ? this.lastChange <= last.position
      : this.lastNews <= last.position && turnsOf(this.run).inOne(last, call);
  }

  /** Polling came to an end, or a retry worked. */
  wasWorthTheWait(last: Call, call: Call): boolean {
    if (call.failure || this.endsAlike(last, call) || this.lastChange > last.position) return false;
    return last.failure !== undefined || turnsOf(this.run).inOne(last, call);
  }

  private endsAlike(a: Call, b: Call): boolean {
    return this.outcomeOf(a) === this.outcomeOf(b);
  }
}

/** Stalls that interleave are one cycle. */
function cyclesOf(stalls: Call[][]): Call[][][] {
  const cycles: Call[][][] = [];
  let end = -1;
  for (const stall of stalls) {
    if ((stall[0]?.position ?? 0) < end) cycles.at(-1)?.push(stall);
    else cycles.push([stall]);
    end = Math.max(end, stall.at(-1)?.position ?? 0);
  }
  return cycles;
}

function describe(cycle: Call[][], calls: Call[]): Observation {
  const longest = cycle.reduce((a, b) => (b.length > a.length ? b : a));
  const [before, call] = longest.slice(-2) as [Call, Call];
  const between = calls.slice(indexAfter(calls, before.position), indexAfter(calls, call.position - 1));
  const others = [...new Set(between.map(({ name }) => name))].filter((name) => name !== call.name).slice(0, 5);
  const args = signatureOf(call) === undefined ? "masked arguments" : "the same arguments";
  const outcome = call.failure
    ? `failed each time with ${quoted(call.failure.message, 80)}`
    : "got the same result each time";
  return {
    severity: call.failure || longest.length >= 5 ? "error" : "warning",
    ...about(call),
    message: `${call.name} was called ${longest.length} times with ${args}${others.length > 0 ? `, in turn with ${others.join(", ")},` : ""} and ${outcome}.`,
    title: `${call.name} is repeated with no progress`,
    evidence: {
      tool: call.name,
      arguments: brief(call.arguments),
      repeats: longest.length,
      cycle: [call.name, ...others],
      spanIds: longest.slice(0, 20).flatMap((each) => spanOfCall(each)?.id ?? []),
    },
  };
}

function* repeatedReplies({ replies, calls }: DetectorContext, repeats: number): Generator<Observation> {
  const streaks: Reply[][] = [];
  const current = new Map<number, Reply[]>();
  for (const reply of replies) {
    if (!reply.step || reply.step.calls.length > 0) continue;
    const streak = current.get(reply.step.thread) ?? [];
    const last = streak.at(-1);
    const didNothing = last && indexAfter(calls, last.position) === indexAfter(calls, reply.position);
    // A short reply, such as a grounding or "OK", can rightly be the same many times over.
    if (!didNothing || last.text !== reply.text || reply.text.length < 20) current.set(reply.step.thread, [reply]);
    else if (streak.push(reply) === repeats && !isHidden(reply.text)) streaks.push(streak);
  }
  for (const streak of streaks) {
    const { text, step } = streak.at(-1) as Reply;
    yield {
      severity: "warning",
      span: step?.span,
      message: `The agent gave the same reply ${streak.length} times in a row: ${quoted(text)}`,
      title: "The agent repeats the same reply",
      evidence: {
        reply: brief(text),
        repeats: streak.length,
        spanIds: streak.slice(0, 20).map(({ place }) => place.spanId),
      },
    };
  }
}
