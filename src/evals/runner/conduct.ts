import { setImmediate } from "node:timers/promises";
import { readMessages } from "../../../core/dialects/index.js";
import type { LLMClient, Message } from "../../../core/model/index.js";
import { asText, isJsonObject, type Json, valueAt } from "../../../core/model/index.js";
import { configuredFingerprintKey } from "../../../core/redaction/index.js";
import {
  interceptStrayCalls,
  outsideContext,
  Playback,
  prepareReplay,
  toJson,
  withInterceptor,
  withValidStandIns,
} from "../../../sdk/src/internal.js";
import type { Agent } from "./agent.js";
import { type Attempt, type AttemptResult, timeoutError } from "./attempt.js";
import { nextUserMessage } from "./simulated-user.js";
import { Turn } from "./turn.js";

export interface Players {
  agent: Agent;
  user: LLMClient | undefined;
}

/** An input is one user message, unless it is itself a list of messages. */
function writtenMessages(input: Json): Json[] {
  const list = isJsonObject(input) ? input.messages : input;
  if (Array.isArray(list) && readMessages(list)) return asWritten(list);
  const isContent = Array.isArray(input) && input.some((part) => /^(input_)?text$/.test(String(valueAt(part, "type"))));
  return [{ role: "user", content: isContent ? input : asText(input) }];
}

/** Each library takes its own spelling alone. A chat page's messages, which have `parts`, are no library's. */
const asWritten = (list: Json[]) => (list.some((one) => valueAt(one, "parts")) ? (readMessages(list) ?? []) : list);

export const messagesOf = (input: Json): Message[] => readMessages(writtenMessages(input)) ?? [];

async function converse({ agent, user }: Players, attempt: Attempt, turns: Turn[], signal: AbortSignal) {
  const { caseId, repetition, userId, model } = attempt;
  let history: Json[] = asWritten(attempt.history ?? []);
  const nextInput = async (done: number) => {
    if (done < attempt.turns.length) return attempt.turns[done];
    const playsOn = user && attempt.user && done < attempt.user.max_turns;
    return playsOn ? nextUserMessage(user, attempt.user?.instructions ?? "", readMessages(history) ?? []) : undefined;
  };
  for (let input = await nextInput(0); input !== undefined && !signal.aborted; input = await nextInput(turns.length)) {
    history = history.concat(writtenMessages(input));
    const turn = new Turn(attempt, input);
    turns.push(turn);
    // Copies, because agents append to the messages that they are given.
    const [given, messages] = structuredClone(withValidStandIns([input, history] as const));
    const context = { caseId, repetition, turn: turns.length, messages, userId, model, signal };
    const reply = await turn.answer(() => agent(given, context));
    history.push({ role: "assistant", content: asText(toJson(reply) ?? "") });
  }
  if (turns.length === 0) throw new Error("The model that plays the user ended the conversation before it began.");
}

/** Runs one attempt in this process. Aborting `interrupt` fails it with that reason. Never rejects for the agent's fault. */
export async function conduct(
  players: Players,
  attempt: Attempt,
  { interrupt = new AbortController(), ownsProcess = false } = {},
): Promise<AttemptResult> {
  const { signal } = interrupt;
  const playback = attempt.playback && new Playback(attempt.playback.calls, attempt.playback);
  if (ownsProcess) interceptStrayCalls(playback);
  const turns: Turn[] = [];
  const timer = setTimeout(() => interrupt.abort(timeoutError(attempt)), attempt.timeoutMs);
  const interrupted = new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
  const play = async () => {
    if (playback) await prepareReplay();
    await converse(players, attempt, turns, signal);
    // A rejection that the agent left unhandled surfaces only now, and belongs to this case.
    await setImmediate();
  };
  const [ending] = await Promise.allSettled([
    Promise.race([interrupted, outsideContext(() => (playback ? withInterceptor(playback, play) : play()))]),
  ]);
  clearTimeout(timer);

  if (ending.status === "rejected") {
    if (turns.length === 0) turns.push(new Turn(attempt, attempt.turns[0] ?? null));
    turns.at(-1)?.fail(ending.reason);
  }
  const liveTools = playback?.liveCalls.flatMap(({ kind, name }) => (kind === "tool" ? name : [])) ?? [];
  return {
    turns: turns.map((turn) => turn.trace()),
    divergence: playback?.divergence(ending.status === "fulfilled"),
    recording: playback && { calls: await playback.recording(), liveTools },
    wasInterrupted: signal.aborted,
    fingerprintKey: configuredFingerprintKey(),
  };
}
