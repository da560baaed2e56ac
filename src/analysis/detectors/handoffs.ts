import { type Call, ownName } from "../../../core/conversation/index.js";
import { asText, cachedByName, firstText, indexAfter, structured, valueAt } from "../../../core/model/index.js";
import { wordsOfName } from "../language/text.js";
import { argumentsOf } from "./call-facts.js";
import type { DetectorContext } from "./detector.js";
import { turnsOf } from "./turns.js";

/** The names that frameworks give such tools, with the agent's where it is part of them. */
const HANDOFF =
  /^(?:(?:transfer|hand ?off|hand ?over|delegate|route)(?: back| work| task)? to(?: |$)|hand ?(?:off|over)$)/;
const RECEIVER = /^(?:(?:target_?|to_?|next_?)?agent(?:_?name|_?id)?|to|target|destination|coworker|assistant)$/i;
/** A handoff that comes with more text than this passes on work, such as a new draft, and not just a reason. */
const LONGEST_REASON = 400;

const receiverInName = cachedByName((name): string | null => {
  const words = wordsOfName(ownName(name)).join(" ");
  return HANDOFF.test(words) ? words.replace(HANDOFF, "") : null;
});

/** The agent that a call hands the conversation to. Undefined for any other call, such as a transfer of money. */
function receiverOf(call: Call): string | undefined {
  const named = receiverInName(call.name);
  if (named === null) return undefined;
  const args = argumentsOf(call);
  if (args.some(([name]) => /amount|quantity/i.test(name))) return undefined;
  const given = args.find(([name]) => RECEIVER.test(name))?.[1];
  const number = /\d+$/.exec(call.name)?.[0] ?? "";
  return firstText(given, `${named}${number}`, valueAt(structured(call.result ?? null), "assistant"));
}

export interface Round {
  /** The handoffs since anything was last done. */
  calls: Call[];
  /** The agent that was handed the conversation too often, and then the others of its last round. */
  agents: string[];
  times: number;
}

/** Handoffs that bring a conversation back to one agent `repeats` times, with no work and no word from the user. */
export function handoffRounds(run: DetectorContext, repeats: number): Round[] {
  if (!run.calls.some(({ name }) => receiverInName(name) !== null)) return [];
  const answers = run.replies.filter(({ step, text }) => !step?.calls.length || text.length > LONGEST_REASON);
  const stretches: { call: Call; receiver: string }[][] = [];
  let last: Call | undefined;
  for (const call of run.calls) {
    const receiver = receiverOf(call);
    if (receiver === undefined || asText(call.arguments).length > LONGEST_REASON) {
      if (!call.failure) last = undefined;
      continue;
    }
    const isIdle =
      last &&
      turnsOf(run).inOne(last, call) &&
      indexAfter(answers, last.position) === indexAfter(answers, call.position);
    if (!isIdle) stretches.push([]);
    stretches.at(-1)?.push({ call, receiver });
    last = call;
  }
  return stretches.flatMap((stretch) => roundIn(stretch, repeats) ?? []);
}

function roundIn(stretch: { call: Call; receiver: string }[], repeats: number): Round | undefined {
  const visits = new Map<string, { times: number; at: number }>();
  let latestNewcomer = -1;
  let worst: { times: number; from: number; to: number } | undefined;
  for (const [at, { receiver }] of stretch.entries()) {
    const before = visits.get(receiver);
    const times = (before?.times ?? 0) + 1;
    visits.set(receiver, { times, at });
    if (!before) latestNewcomer = at;
    // A supervisor that tries one agent after another is getting somewhere.
    const isRound = before && at - before.at > 1 && (latestNewcomer < before.at || repeats < 3);
    if (isRound && times >= repeats && times > (worst?.times ?? 0)) worst = { times, from: before.at, to: at };
  }
  if (!worst) return undefined;
  const agents = [...new Set(stretch.slice(worst.from, worst.to).map(({ receiver }) => receiver))];
  return { calls: stretch.map(({ call }) => call), agents, times: worst.times };
}
