import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { realRuns } from "../bench/support/shared-data.mjs";
import { pairResults } from "../core/conversation/index.js";
import { readMessages } from "../core/dialects/index.js";
import { type Message, structured, type ToolCall, type Trace } from "../core/model/index.js";
import { compileRules, judgeRun } from "../core/rules/index.js";
import { createGuard, GuardError, type Rule } from "../sdk/src/guard/index.js";
import { run, wrapLLM, wrapTool } from "../sdk/src/index.js";
import { conversationOf } from "../src/analysis/conversation.js";
import { decodeTranscript } from "../src/formats/transcript.js";
import { repositoryRoot, sharedPath } from "./support/environment.js";

/** One of each form, over the tools of τ-bench. */
const FORMS: Rule[] = [
  { tool: "cancel_*", after: ["get_reservation_details", "get_order_details"] },
  { tool: "update_*", after: "get_reservation_details", same: "reservation_id" },
  { tool: "*_order_*", confirmed: true },
  { tool: "cancel_reservation", confirmed: "reservation_id" },
  { tool: "get_user_details", argument: "user_id", from: "user" },
  { tool: "update_reservation_baggages", argument: "total_baggages", maxTotal: 2 },
  { tool: "cancel_reservation", require: 'latest("reservation_id").cabin == "business"' },
  { tool: "return_*", require: 'latest("order_id").status == "delivered" && size(user) < 6' },
  { require: "size(calls.filter(c, c.ok)) < 6 && !calls.exists(c, c.failed)" },
  { tool: "get_*", require: "args.order_id != ''" },
];
const PER_RUN: Rule = { tool: "get_*", maxCalls: 3 };
const metadata = { edition: 1 };

const policies = join(repositoryRoot, "bench/detectors/policies");
const written = readdirSync(policies)
  .filter((file) => file.endsWith(".yaml"))
  .flatMap((file): Rule[] => parse(readFileSync(join(policies, file), "utf8")).rules);
const numbered = (rules: Rule[], action: Rule["action"]) =>
  rules.map((rule, at) => ({ ...rule, name: `${at}`, action }));

const analysed = (rules: Rule[], trace: Trace) =>
  judgeRun(compileRules(rules), conversationOf(trace), { now: Date.now() }).map(({ verdicts }) =>
    verdicts.map(({ name, standing }) => `${name} ${standing}`),
  );

/** Acts a transcript out from message `from` on, as a process that knows the rest only as history. Gives each call's objections. */
async function live(rules: Rule[], messages: Message[], from: number) {
  const objections: string[][] = [];
  const guard = createGuard({
    rules,
    approve: (request) =>
      objections.at(-1)!.push(...request.objections.map(({ rule, standing }) => `${rule} ${standing}`)) > 0,
  });
  const results = pairResults(messages);
  const sent = messages.slice(0, from);
  async function call(request: ToolCall): Promise<Message> {
    const result = results.get(request)!;
    objections.push([]);
    try {
      await wrapTool(async (_args: unknown) => structured(result.content), { name: request.name })(request.arguments);
      return result;
    } catch (error) {
      if (!(error instanceof GuardError)) throw error;
      return { ...result, content: error.message };
    }
  }
  const trace = await run("agent", { guard, metadata, sink: null }, async (session) => {
    for (const message of messages.slice(from).filter(({ role }) => role !== "tool")) {
      const { role, content, toolCalls = [] } = message;
      if (role === "assistant")
        wrapLLM({ complete: (_request: any) => ({ content, toolCalls, usage: null }) }).complete({ messages: sent });
      sent.push(message, ...(await Promise.all(toolCalls.map(call))));
    }
    return session;
  });
  return { objections, trace: trace.toJSON() };
}

/** Without a last reply whose calls were never answered. */
function answered(entries: any[]): Message[] {
  const messages = readMessages(entries)!;
  const results = pairResults(messages);
  const open = messages.findIndex(({ toolCalls }) => toolCalls?.some((call) => !results.has(call)));
  return open < 0 ? messages : messages.slice(0, open);
}

const transcriptOf = (messages: Message[]) => decodeTranscript({ messages, metadata });

async function expectAgreement(given: Rule[], messages: Message[], turn: number) {
  const starts = messages.flatMap(({ role }, at) => (role === "user" ? [at] : []));
  const from = starts[turn % starts.length]!;
  const asking = numbered(given, "ask");
  const expected = analysed(asking, transcriptOf(messages));
  const earlier = messages.slice(0, from).flatMap(({ toolCalls = [] }) => toolCalls).length;
  expect((await live(asking, messages, from)).objections).toEqual(expected.slice(earlier));
  // Whatever a blocking guard lets through, the analysis of that run has nothing against.
  const blocking = numbered(given, "block");
  expect(analysed(blocking, (await live(blocking, messages, from)).trace).flat()).toEqual([]);
}

test("the guard and the analysis agree on made-up conversations, taken up at any turn", async () => {
  const id = fc.constantFrom("R-1001", "R-1002");
  const call = fc.record({
    name: fc.constantFrom("get_reservation_details", "cancel_reservation", "update_reservation_baggages"),
    arguments: fc.record({ reservation_id: id, total_baggages: fc.nat(2) }, { noNullPrototype: true }),
    result: fc.oneof(
      fc.constant("Error: not found"),
      fc
        .record({ reservation_id: id, cabin: fc.constantFrom("business", "economy") })
        .map((record) => JSON.stringify(record)),
    ),
  });
  const turn = fc.record({
    said: fc.constantFrom("Yes", "No", "It is R-1001"),
    steps: fc.array(fc.array(call, { minLength: 1, maxLength: 3 }), { maxLength: 2 }),
    reply: fc.constantFrom("Shall I cancel R-1001?", "Anything else?"),
  });
  const property = fc.asyncProperty(fc.array(turn, { minLength: 1, maxLength: 5 }), fc.nat(), (turns, from) => {
    let count = 0;
    const messages = turns.flatMap(({ said, steps, reply }): Message[] => [
      { role: "user", content: said },
      ...steps.flatMap((calls): Message[] => {
        const toolCalls = calls.map(({ name, arguments: args }) => ({ id: `c${count++}`, name, arguments: args }));
        const results = calls.map(
          ({ result }, at): Message => ({ role: "tool", toolCallId: toolCalls[at]!.id, content: result }),
        );
        return [{ role: "assistant", content: null, toolCalls }, ...results];
      }),
      { role: "assistant", content: reply },
    ]);
    return expectAgreement(FORMS, messages, from);
  });
  await fc.assert(property, { seed: 16, numRuns: 60 });
});

describe.skipIf(!sharedPath)("on the public τ-bench runs", () => {
  const load = async (): Promise<Message[][]> =>
    (await realRuns())
      .filter(({ domain }: any) => /airline|retail/.test(domain))
      .map(({ messages }: any) => answered(messages));

  test("they agree on every call", async () => {
    const rules = numbered([...FORMS, PER_RUN, ...written], "ask");
    const seen: string[] = [];
    for (const messages of await load()) {
      const { objections } = await live(rules, messages, 0);
      expect(objections).toEqual(analysed(rules, transcriptOf(messages)));
      seen.push(...objections.flat());
    }
    const forms = [...FORMS, PER_RUN].map((_rule, at) => `${at}`);
    expect(seen.map((objection) => objection.split(" ")[0])).toEqual(expect.arrayContaining(forms));
  }, 300_000);

  test("they agree under any of the rules, taken up at any turn", async () => {
    const runs = await load();
    const property = fc.asyncProperty(
      fc.subarray([...FORMS, ...written]),
      fc.nat(runs.length - 1),
      fc.nat(),
      (rules, at, turn) => expectAgreement(rules, runs[at]!, turn),
    );
    await fc.assert(property, { seed: 16, numRuns: 40 });
  });
});
