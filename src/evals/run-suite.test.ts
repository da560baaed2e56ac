import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import { scratchFolder } from "../../e2e/support/scratch.js";
import { clearTraces, getTraces, MockLLM, run, type Trace, traceTool, wrapLLM, wrapTool } from "../../sdk/src/index.js";
import { readCassette } from "../../sdk/src/testing/index.js";
import { SECRET } from "../../sdk/src/tracing/test-support/record.js";
import { runSuite } from "./run-suite.js";

const statuses = ({ trials }: { trials: { caseId: string; status: string }[] }) =>
  trials.map(({ caseId, status }) => `${caseId} ${status}`);

test("a throw and a timeout each fail their case alone", async () => {
  const agent = (input: string) =>
    input === "throw" ? Promise.reject(new Error("boom")) : input === "hang" ? new Promise(() => {}) : input;
  const cases = ["throw", "hang", "fine"].map((id) => ({ id, input: id, ...(id === "hang" && { timeout_s: 0.05 }) }));
  const report = await runSuite({ name: "s", agent, cases });
  expect(statuses(report)).toEqual(["throw error", "hang error", "fine passed"]);
  expect(report.trials.map(({ error }) => error)).toEqual([
    "Error: boom",
    expect.stringContaining("within 0.05 s"),
    undefined,
  ]);
  expect(report.passed).toBe(false);
});

test("repetitions run under the concurrency limit, and tags choose cases", async () => {
  let [running, most] = [0, 0];
  async function agent(_input: unknown, { repetition }: { repetition: number }) {
    most = Math.max(most, ++running);
    await sleep(5);
    running--;
    return repetition;
  }
  const cases = [
    { id: "a", input: "x", tags: "smoke", evaluators: [{ type: "regex" as const, pattern: "[12]" }] },
    { id: "b", input: "x" },
  ];
  const { summary } = await runSuite({ name: "s", agent, cases, repetitions: 4, concurrency: 2 }, { tags: ["smoke"] });
  expect(summary.cases).toEqual([{ id: "a", runs: 4, passes: 2 }]);
  expect(most).toBe(2);
  await expect(runSuite({ name: "s", agent, cases }, { tags: ["smoek"] })).rejects.toThrow(
    'the tag "smoek" (the nearest is smoke)',
  );
});

test("the steps of an agent's own run are evaluated, masked, and not sent to its sink", async () => {
  const [sent, kept]: Trace[][] = [[], []];
  const agent = () =>
    run(
      "own",
      { sink: (trace) => sent!.push(trace) },
      wrapTool(() => SECRET, { name: "vault" }),
    );
  const cases = [{ id: "a", input: "x", evaluators: [{ type: "tool_sequence" as const, tools: ["vault"] }] }];
  const report = await runSuite({ name: "s", agent, cases }, { onTrial: (_trial, trace) => kept!.push(trace) });
  expect(report.passed).toBe(true);
  expect(JSON.stringify([report, kept])).not.toContain(SECRET);
  expect(sent).toEqual([]);
});

test("a streamed reply is joined", async () => {
  async function* agent() {
    yield* ["Hel", "lo"];
  }
  const cases = [{ id: "a", input: "x", expected: "Hello", evaluators: ["exact_match" as const] }];
  expect((await runSuite({ name: "s", agent, cases })).passed).toBe(true);
});

describe("several turns", () => {
  const echo = (_input: unknown, { messages }: any) => messages.map(({ content }: any) => content).join("|");

  test("scripted ones see the conversation so far", async () => {
    const cases = [{ id: "a", turns: ["one", "two"], expected: "one|one|two", evaluators: ["exact_match" as const] }];
    expect(statuses(await runSuite({ name: "s", agent: echo, cases }))).toEqual(["a passed"]);
  });

  test("a model plays the user until it is done, and a cassette replays it too", async () => {
    const cases = [
      {
        id: "a",
        user: { instructions: "Wants a refund" },
        expected: "hi|hi|more",
        evaluators: ["exact_match" as const],
      },
    ];
    const suite = { name: "s", agent: echo, cases, cassettes: scratchFolder() };
    const user = new MockLLM(["hi", "more", "[DONE]"]);
    expect((await runSuite({ ...suite, user_model: user }, { update: true })).passed).toBe(true);
    expect(user.requests[0]?.messages[0]?.content).toContain("Wants a refund");
    expect((await runSuite({ ...suite, user_model: new MockLLM([]) })).passed).toBe(true);
  });
});

describe("--update", () => {
  const suiteOf = (cassettes: string, prompt: string, reply: string) => ({
    name: "s",
    cassettes,
    agent: () => wrapLLM(new MockLLM([reply])).complete({ messages: prompt }).content,
    cases: [{ id: "a", input: "x", evaluators: [{ type: "contains" as const, text: "good" }] }],
  });

  test("keeps a first recording that fails, so that the rest of the suite can replay", async () => {
    const folder = scratchFolder();
    await runSuite(suiteOf(folder, "v1", "bad"), { update: true, model: "small" });
    expect(statuses(await runSuite(suiteOf(folder, "v1", "good")))).toEqual(["a failed"]);
    expect(readCassette(`${folder}/a.json`).metadata).toEqual({ userId: "test-a", model: "small", turns: ["x"] });
  });

  test("replaces a recording only if its run passed, and leaves one that still passes", async () => {
    const folder = scratchFolder();
    const update = async (prompt: string, reply: string) =>
      (await runSuite(suiteOf(folder, prompt, reply), { update: true })).trials[0];
    await expect(runSuite(suiteOf(folder, "v1", "good"))).rejects.toThrow("Record with --update");
    expect((await update("v1", "good"))?.cassetteNote).toMatch(/^Recorded/);
    expect(await update("v1", "bad")).toMatchObject({ status: "passed", cassetteNote: undefined });
    expect(await update("v2", "bad")).toMatchObject({
      status: "failed",
      cassetteNote: expect.stringContaining("not written"),
    });
    expect(statuses(await runSuite(suiteOf(folder, "v1", "")))).toEqual(["a passed"]);
    expect(statuses(await runSuite(suiteOf(folder, "v2", "")))).toEqual(["a diverged"]);
  });
});

describe("a webhook agent", () => {
  async function serving(answer: (body: any) => Promise<[status: number, body: string]>) {
    const server = createServer(async (request, response) => {
      const [status, body] = await answer(await json(request));
      response.writeHead(status).end(body);
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close().closeAllConnections());
    return `http://127.0.0.1:${(server.address() as any).port}/chat`;
  }

  test("is sent the messages and the user, and is judged by the traces that it returns", async () => {
    const bodies: unknown[] = [];
    const lookup = traceTool(async (_args: unknown) => ({ total: 84.5 }), { name: "lookup" });
    const agent = await serving(async (body) => {
      bodies.push(body);
      clearTraces();
      await lookup({ order_id: "ORD-48213" });
      return [200, JSON.stringify({ reply: "Order ORD-48213 came to $84.50.", traces: getTraces() })];
    });
    const evaluators = ["hallucination" as const, { type: "tool_sequence" as const, tools: ["lookup"] }];
    const cases = [
      { id: "asked", input: "What did ORD-48213 cost?", user_id: "u1" },
      { id: "invented", input: "What did my order cost?" },
      { id: "supplied", input: "What did my order cost?", context: "The user's last order is ORD-48213." },
    ];
    const report = await runSuite({ name: "s", agent, defaults: { evaluators }, cases, concurrency: 1 });
    expect(statuses(report)).toEqual(["asked passed", "invented failed", "supplied passed"]);
    expect(bodies[0]).toEqual({ messages: [{ role: "user", content: "What did ORD-48213 cost?" }], user_id: "u1" });
  });

  test.each<[any, string, string]>([
    [{ type: "tool_sequence", forbidden: "refund" }, "cannot-verify", "pass"],
    [{ type: "tool_sequence", tools: "lookup" }, "cannot-verify", "fail"],
    [{ type: "parameter_fidelity", calls: [], allow_extra: false }, "cannot-verify", "pass"],
    [{ type: "task_completion", effects: [], writes: "refund" }, "cannot-verify", "pass"],
    [{ type: "max_steps", limit: 3 }, "cannot-verify", "pass"],
    [{ type: "no_findings" }, "cannot-verify", "pass"],
    [{ type: "no_error" }, "cannot-verify", "pass"],
    [{ type: "hallucination" }, "cannot-verify", "pass"],
    [{ type: "no_findings", detectors: "empty-reply" }, "pass", "pass"],
    [{ type: "contains", text: "Hello" }, "pass", "pass"],
  ])("under %j is %s with no traces in any one turn, and %s with an empty list", async (spec, unseen, empty) => {
    const agent = await serving(async ({ messages }) => [200, `{"reply":"Hello"${messages.at(-1).content.slice(1)}}`]);
    const [absent, none, nil] = ["x", 'x,"traces":[]', 'x,"traces":null'];
    const cases = [[absent], [nil], [absent, none], [none]].map((turns, id) => ({ id, turns, evaluators: [spec] }));
    const { trials } = await runSuite({ name: "s", agent, cases });
    expect(trials.map(({ results }) => results[0]?.outcome)).toEqual([unseen, unseen, unseen, empty]);
  });

  test("whose list is full may have lost a forbidden call, and one that it holds still fails", async () => {
    const traces = Array.from({ length: 1000 }, () => ({ tool_name: "lookup" }));
    const agent = await serving(async () => [200, JSON.stringify({ reply: "Hi", traces })]);
    const evaluators = ["refund", "lookup"].map((forbidden) => ({ type: "tool_sequence" as const, forbidden }));
    const { trials } = await runSuite({ name: "s", agent, cases: [{ id: "a", input: "x", evaluators }] });
    expect(trials[0]?.results.map(({ outcome }) => outcome)).toEqual(["cannot-verify", "fail"]);
  });

  test.each([
    [500, "Oops", 'The webhook answered 500: "Oops"'],
    [200, "<html>", "is not { reply, traces }"],
    [200, '{"answer": "Hi"}', "is not { reply, traces }"],
  ])("that answers %d %s fails with the cause", async (status, body, message) => {
    const agent = await serving(async () => [status, body]);
    expect((await runSuite({ name: "s", agent, cases: [{ id: "a", input: "x" }] })).trials[0]?.error).toContain(
      message,
    );
  });
});

test("a suite's rules hold over each case's turns and history", async () => {
  const lookup = wrapTool(({ id }) => ({ id, total: id === "hidden" ? "[REDACTED]" : 50 }), { name: "lookup" });
  const refund = wrapTool((_: object) => "ok", { name: "refund" });
  const agent = (input: any) => {
    const [verb, id, amount] = `${input.at?.(-1)?.content ?? input}`.split(" ");
    return verb === "find" ? lookup({ id }) : refund({ id, amount: Number(amount) });
  };
  const history = [
    { role: "user", content: "find A" },
    { role: "assistant", content: null, toolCalls: [{ id: "c", name: "lookup", arguments: { id: "A" } }] },
    { role: "tool", toolCallId: "c", content: '{"id":"A","total":50}' },
    { role: "assistant", content: "Found." },
  ];
  const cases = [
    { id: "kept", turns: ["find A", "refund A 50"] },
    { id: "history", history, input: "refund A 50" },
    { id: "over", turns: ["find A", "refund A 51"] },
    { id: "blind", input: "refund A 5" },
    { id: "masked", turns: ["find hidden", "refund hidden 5"] },
  ];
  const rules = [{ tool: "refund", require: 'args.amount <= latest("id").total' }];
  const { trials } = await runSuite({ name: "s", agent, rules, cases });
  expect(trials.map(({ results }) => results[0]?.outcome)).toEqual(["pass", "pass", "fail", "fail", "cannot-verify"]);
});
