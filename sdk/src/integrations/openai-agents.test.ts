import {
  Agent,
  OpenAIProvider,
  Runner,
  RunState,
  setTraceProcessors,
  setTracingDisabled,
  tool,
  withTrace,
} from "@openai/agents";
import { afterAll, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { span } from "../index.js";
import { cassetteFromTrace } from "../testing/cassette-from-trace.js";
import { Playback } from "../testing/playback.js";
import { withCassette } from "../testing/with-cassette.js";
import { withInterceptor } from "../tracing/context.js";
import { instrumentFetch } from "./fetch.js";
import { TellwatchTraceProcessor } from "./openai-agents.js";
import * as agent from "./test-support/agents.js";
import { allowOnlyLoopback } from "./test-support/loopback-only.js";
import { startProvider } from "./test-support/provider.js";
import { record, refused, replay, tapeOf } from "./test-support/tape.js";
import { ofKind, outline, traceCollector, traced } from "./test-support/traces.js";

allowOnlyLoopback();
// This replaces the package's own exporter, which sends to OpenAI.
setTraceProcessors([]);
setTracingDisabled(false);
const provider = await startProvider();
afterAll(() => provider.close());

let own = traceCollector();
beforeEach(() => {
  own = traceCollector();
  setTraceProcessors([new TellwatchTraceProcessor({ sink: own.sink })]);
});

const runner = (useResponses = true, more = {}) =>
  new Runner({
    modelProvider: new OpenAIProvider({ apiKey: "key", baseURL: provider.openaiUrl, useResponses }),
    ...more,
  });

function support(execute: agent.Lookup = agent.findOrder, toolOptions = {}) {
  const { name, description, schema } = agent.lookupSpec;
  const tools = [tool({ name, description, parameters: schema, execute, ...toolOptions })];
  return new Agent({ name: "Support", model: "gpt-4o", instructions: agent.SYSTEM, tools });
}

const traceHttp = () => onTestFinished(instrumentFetch().uninstrument);

describe.each([
  ["Responses", true, false],
  ["Responses, streamed", true, true],
  ["chat completions", false, false],
  ["chat completions, streamed", false, true],
])("over %s", (_name, useResponses, stream) => {
  async function ask(who: Agent, more = {}) {
    const result: any = await runner(useResponses, more).run(who, agent.QUESTION, { stream } as any);
    await result.completed;
    return result.finalOutput;
  }

  test("with no run open, a workflow is a trace of its own", async () => {
    provider.script(...agent.SCRIPT);
    await ask(support(), { workflowName: "orders", groupId: "thread-1" });
    const trace = await own.next();

    expect(trace).toMatchObject({
      name: "orders",
      sessionId: "thread-1",
      status: "ok",
      input: agent.QUESTION,
      output: agent.ANSWER,
    });
    expect(outline(trace)).toEqual([
      "agent_step Support",
      "  llm_call gpt-4o",
      "  tool_call lookup",
      "  llm_call gpt-4o",
    ]);
    // Over chat completions the SDK tells its processors nothing of the tools.
    const input = useResponses ? agent.SECOND_CALL.input : { messages: agent.SECOND_CALL.input.messages };
    expect(trace.spans.slice(2)).toMatchObject([agent.TOOL_CALL, { ...agent.SECOND_CALL, input }]);
  });

  test("it joins an open run; each call is one span, and a tool's spans are its children", async () => {
    traceHttp();
    provider.script(...agent.SCRIPT);
    const lookup = agent.wrapped((order) => span("database", () => agent.findOrder(order)));
    const { trace } = await traced(() => ask(support(lookup)));

    expect(outline(trace)).toEqual([
      "agent_step Support",
      "  llm_call gpt-4o",
      "  tool_call lookup",
      "    custom database",
      "  llm_call gpt-4o",
    ]);
    expect(ofKind(trace, "llm_call")[1]).toMatchObject(agent.SECOND_CALL);
  });

  test("it is recorded and replayed, also from its trace", async () => {
    traceHttp();
    const findOrder = vi.fn(agent.findOrder);
    const again = () => ask(support(agent.wrapped(findOrder)));
    provider.script(...agent.SCRIPT);
    const { tape, trace } = await record(again);

    expect(tape.map(({ call }) => call.name)).toEqual(["gpt-4o", "lookup", "gpt-4o"]);
    for (const each of [tape, tapeOf(trace)]) expect((await replay(each, again)).result).toBe(agent.ANSWER);
    expect([findOrder.mock.calls.length, provider.requests.length]).toEqual([1, 2]);
    const { error, refusal, asked } = await refused(again);
    expect([error === refusal, asked]).toEqual([true, 1]);
  });

  const approved = (state: RunState<any, any>) => {
    state.approve(state.getInterruptions()[0]!);
    return state;
  };
  async function runToEnd(who: Agent, input: any, more = {}) {
    const result: any = await runner(useResponses, more).run(who, input, { stream } as any);
    await result.completed;
    return result;
  }

  test.each(["in memory", "from text"])("a run that is resumed %s after each approval is recorded", async (kept) => {
    const [asking] = agent.SCRIPT as any[];
    provider.script(asking, { toolCalls: [{ ...asking.toolCalls[0], id: "call_2" }] }, agent.ANSWER);
    const who = support(agent.findOrder, { needsApproval: true });
    let { state } = await runToEnd(who, agent.QUESTION, { groupId: "thread-1" });
    for (const _ of [1, 2]) {
      if (kept === "from text") state = await RunState.fromString(who, state.toString());
      ({ state } = await runToEnd(who, approved(state)));
    }
    const traces = [await own.next(), await own.next(), await own.next()];

    expect(traces.map(({ spans }) => spans.at(-1)!.name)).toEqual(["approval", "approval", "gpt-4o"]);
    expect(traces[2]).toMatchObject({ status: "ok", sessionId: "thread-1", output: agent.ANSWER });
    for (const resumed of traces.slice(1)) {
      expect(outline(resumed).slice(0, 3)).toEqual(["agent_step Support", "  tool_call lookup", "  llm_call gpt-4o"]);
    }
  });

  test("an approved call joins an open run, and is replayed", async () => {
    traceHttp();
    const findOrder = vi.fn(agent.findOrder);
    const who = support(findOrder, { needsApproval: true });
    const again = async () => (await runToEnd(who, approved((await runToEnd(who, agent.QUESTION)).state))).finalOutput;
    provider.script(...agent.SCRIPT);
    const { trace } = await traced(again);
    expect(ofKind(trace, "tool_call")).toMatchObject([agent.TOOL_CALL]);
    expect([await withCassette(cassetteFromTrace(trace), again), findOrder.mock.calls.length]).toEqual([
      agent.ANSWER,
      1,
    ]);
  });

  test("a resumed run that throws is a failed trace", async () => {
    provider.script(agent.SCRIPT[0]!, { status: 400 });
    const who = support(agent.findOrder, { needsApproval: true });
    const { state } = await runToEnd(who, agent.QUESTION);
    await expect(runToEnd(who, approved(state))).rejects.toMatchObject({ status: 400 });
    expect([(await own.next()).status, (await own.next()).status]).toEqual(["ok", "error"]);
  });

  test("a workflow that throws is a failed trace", async () => {
    provider.script({ status: 400 });
    await expect(ask(support())).rejects.toMatchObject({ status: 400 });
    const trace = await own.next();
    expect(trace).toMatchObject({ status: "error", error: { message: expect.stringContaining("Scripted failure.") } });
    expect(ofKind(trace, "llm_call")).toMatchObject([{ status: "error" }]);
  });
});

test("a workflow that catches a failed run goes on as one good trace", async () => {
  provider.script({ status: 400 }, agent.ANSWER);
  const ask = () => runner().run(support(), agent.QUESTION);
  await withTrace("retrying", () => ask().catch(ask));
  const trace = await own.next();
  expect([trace.status, ...ofKind(trace, "llm_call").map(({ status }) => status)]).toEqual(["ok", "error", "ok"]);
});

test.each([
  ["its own message, given an errorFunction", String, { type: "RangeError", message: "No such order." }],
  ["its own message, if it is wrapped", undefined, { type: "RangeError", message: "No such order." }, agent.wrapped],
  ["the SDK's stand-in otherwise", undefined, { message: expect.stringContaining("Tool execution failed") }],
])("a tool that throws is a failed span with %s", async (_name, errorFunction, error, wrap = (fn: any) => fn) => {
  provider.script(...agent.SCRIPT);
  const execute = () => Promise.reject(new RangeError("No such order."));
  await runner().run(support(wrap(execute), { errorFunction }), agent.QUESTION);
  const trace = await own.next();
  expect(trace.status).toBe("ok");
  expect(ofKind(trace, "tool_call")).toMatchObject([{ status: "error", error }]);
});

test("the trace of a handoff and of an agent used as a tool replays strictly, though only the processor saw it", async () => {
  const transfer = { id: "call_8", name: "transfer_to_Desk", arguments: {} };
  const consult = { id: "call_9", name: "expert", arguments: { input: agent.QUESTION } };
  const [first] = agent.SCRIPT as any[];
  provider.script(
    { toolCalls: [transfer] },
    { toolCalls: [consult] },
    { ...first, model: "gpt-4o-2024-08-06" },
    "Shipped.",
    agent.ANSWER,
  );
  async function ask() {
    const tools = [support().asTool({ toolName: "expert", toolDescription: "Knows the orders." })];
    const desk = new Agent({
      name: "Desk",
      model: "gpt-4o",
      tools,
      modelSettings: { temperature: 0, parallelToolCalls: false },
    });
    return (await runner().run(new Agent({ name: "Triage", model: "gpt-4o", handoffs: [desk] }), agent.QUESTION))
      .finalOutput;
  }
  await ask();
  const { calls } = cassetteFromTrace(await own.next());

  traceHttp();
  const playback = new Playback(calls, { mode: "strict" });
  expect(await withInterceptor(playback, ask)).toBe(agent.ANSWER);
  expect([playback.divergence(true), provider.requests.length]).toEqual([undefined, 5]);
});

test("a handoff is the tool call that the model made, and a guardrail a step", async () => {
  provider.script({ toolCalls: [{ id: "call_9", name: "transfer_to_Support", arguments: {} }] }, agent.ANSWER);
  const execute = async () => ({ tripwireTriggered: false, outputInfo: null });
  const triage = new Agent({
    name: "Triage",
    model: "gpt-4o",
    handoffs: [support()],
    inputGuardrails: [{ name: "polite", execute }],
  });
  await runner().run(triage, agent.QUESTION);
  const trace = await own.next();

  expect(ofKind(trace, "agent_step").map(({ name }) => name)).toEqual(["Triage", "Support"]);
  expect(ofKind(trace, "tool_call")).toMatchObject([
    { name: "transfer_to_Support", attributes: { tool_call_id: "call_9" } },
  ]);
  expect(ofKind(trace, "custom")).toMatchObject([{ name: "polite", output: { triggered: false } }]);
});

test.each([true, false])("what the app says not to record is left out (Responses: %s)", async (useResponses) => {
  traceHttp();
  provider.script(...agent.SCRIPT);
  await runner(useResponses, { traceIncludeSensitiveData: false }).run(support(), agent.QUESTION);
  const trace = await own.next();
  expect(JSON.stringify(trace)).not.toMatch(/A-1|shipped|support agent/);
  expect(trace.spans.slice(1)).toMatchObject(
    Array(3).fill({ attributes: { partial_input: true, partial_output: true } }),
  );
});
