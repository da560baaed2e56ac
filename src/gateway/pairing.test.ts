import fc from "fast-check";
import { expect, test } from "vitest";
import { BY_ID, pairResults, Requests } from "../../core/conversation/index.js";
import type { Message, ToolCall, Trace } from "../../core/model/index.js";
import { Recorder, RecordingSpan } from "../../sdk/src/internal.js";
import { conversationOf } from "../analysis/conversation.js";
import { decodeTranscript } from "../formats/transcript.js";
import { ToolSteps } from "./tool-steps.js";

const IDS = {
  unique: (turn: number, nth: number) => `c${turn}.${nth}`,
  "counted in each reply": (_turn: number, nth: number) => `c${nth}`,
  "all alike": () => "c",
  missing: () => "",
};
const NAMES = ["get_order", "send_mail", "find_user"];

const plans = fc.record({
  ids: fc.constantFrom(...(Object.keys(IDS) as (keyof typeof IDS)[])),
  areNamed: fc.boolean(),
  spell: fc.constantFrom<(name: string) => string>(
    (name) => name,
    (name) => name.replace(/_(.)/, (_, letter) => letter.toUpperCase()),
    (name) => `mcp__shop__${name}`,
  ),
  turns: fc.array(
    fc.array(
      fc.record({
        name: fc.constantFrom(...NAMES),
        rank: fc.nat(3),
        fate: fc.constantFrom("answered", "answered", "answered", "late", "dropped"),
      }),
      { minLength: 1, maxLength: 4 },
    ),
    { minLength: 1, maxLength: 5 },
  ),
});
type Plan = typeof plans extends fc.Arbitrary<infer Value> ? Value : never;

/** Each reply's calls, and those that are run and answered after it: as disordered as their ids and names allow. */
function exchangeOf({ ids, areNamed, turns }: Plan) {
  let late: ToolCall[] = [];
  return turns.map((planned, turn) => {
    const calls: ToolCall[] = planned.map(({ name }, nth) => ({
      id: IDS[ids](turn, nth),
      name,
      arguments: { n: `${turn}.${nth}` },
    }));
    const namesDiffer = areNamed && new Set(calls.map(({ name }) => name)).size === calls.length;
    const areDistinct = ids === "unique" || ids === "counted in each reply" || namesDiffer;
    const fateOf = (nth: number) => (areDistinct || nth === calls.length - 1 ? planned[nth]!.fate : "answered");
    const rankOf = (call: ToolCall) => (areDistinct ? planned[calls.indexOf(call)]!.rank : 0);
    const answered = [
      ...calls.filter((_, nth) => fateOf(nth) === "answered").sort((a, b) => rankOf(a) - rankOf(b)),
      ...late,
    ];
    late = ids === "unique" ? calls.filter((_, nth) => fateOf(nth) === "late") : [];
    return { calls, answered };
  });
}

const resultOf = (call: ToolCall) => `result ${(call.arguments as { n: string }).n}`;

/** Plays the exchange as a program would, with its tools wrapped or not, and with or without `run` around it. */
function play(plan: Plan, { wraps, rebuilds }: { wraps: boolean; rebuilds: boolean }) {
  const recorder = new Recorder("agent");
  const steps = rebuilds ? new ToolSteps(recorder.context) : undefined;
  const messages: Message[] = [{ role: "user", content: "Go." }];
  const record = (kind: "llm_call" | "tool_call", name: string, input: unknown, output: unknown) => {
    const span = new RecordingSpan({ kind, name, input }, recorder.context);
    steps?.see(span);
    span.end({ output });
    steps?.see(span);
  };
  for (const { calls, answered } of exchangeOf(plan)) {
    record("llm_call", "model", { messages }, { content: null, toolCalls: calls });
    messages.push({ role: "assistant", content: null, toolCalls: calls });
    for (const call of answered) {
      if (wraps) record("tool_call", plan.spell(call.name), call.arguments, resultOf(call));
      const name = plan.areNamed ? plan.spell(call.name) : undefined;
      messages.push({
        role: "tool",
        content: resultOf(call),
        ...(call.id && { toolCallId: call.id }),
        ...(name && { name }),
      });
    }
  }
  record("llm_call", "model", { messages }, { content: "Done." });
  steps?.finish();
  const trace = recorder.finish().toJSON();
  trace.spans.sort((a, b) => a.startTime - b.startTime);
  return { trace, messages: [...messages, { role: "assistant", content: "Done." }] };
}

const pairsOf = (trace: Trace) =>
  conversationOf(trace)
    .calls.map(({ request, result }) => `${JSON.stringify(request?.arguments)} ${result}`)
    .sort();

test("a transcript, the SDK's trace and run's trace of one exchange pair alike", () => {
  fc.assert(
    fc.property(plans, (plan) => {
      const turns = exchangeOf(plan);
      const answered = new Set(turns.flatMap((turn) => turn.answered));
      const expected = turns
        .flatMap(({ calls }) => calls)
        .map((call) => `${JSON.stringify(call.arguments)} ${answered.has(call) ? resultOf(call) : undefined}`)
        .sort();
      for (const wraps of [false, true]) {
        for (const rebuilds of [false, true]) {
          const { trace, messages } = play(plan, { wraps, rebuilds });
          expect(pairsOf(trace), `wraps ${wraps}, rebuilds ${rebuilds}`).toEqual(expected);
          expect(pairsOf(decodeTranscript(messages))).toEqual(expected);
        }
      }
    }),
    { seed: 13, numRuns: 200 },
  );
});

test("tools of one name on two servers keep their own results", () => {
  const toolCalls = ["mail__search", "web__search"].map((name) => ({ id: "", name, arguments: {} }));
  const results = toolCalls.toReversed().map(({ name }): Message => ({ role: "tool", name, content: name }));
  const paired = pairResults([{ role: "assistant", content: null, toolCalls }, ...results]);
  expect(toolCalls.map((call) => paired.get(call)?.content)).toEqual(["mail__search", "web__search"]);
});

test("requests that are never answered are forgotten past the limit, the oldest first", () => {
  const requests = new Requests<ToolCall>(10);
  for (let n = 0; n < 1000; n++) requests.ask([{ id: `c${n}`, name: "get", arguments: {} }]);
  expect(requests.left().length).toBeLessThan(25);
  expect(["c0", "c990"].map((id) => requests.take({ id }, BY_ID)?.id)).toEqual([undefined, "c990"]);
});
