import { Command, MessagesAnnotation, StateGraph } from "@langchain/langgraph";
import { setTraceProcessors, setTracingDisabled } from "@openai/agents";
import { afterAll, beforeEach, describe, expect, test } from "vitest";
import type { Trace } from "../../core/model/index.js";
import { run, span, wrapTool } from "../../sdk/src/index.js";
import { tellwatchTelemetry } from "../../sdk/src/integrations/ai.js";
import { TellwatchCallbackHandler } from "../../sdk/src/integrations/langchain.js";
import { TellwatchTraceProcessor } from "../../sdk/src/integrations/openai-agents.js";
import { allowOnlyLoopback } from "../../sdk/src/integrations/test-support/loopback-only.js";
import { startProvider } from "../../sdk/src/integrations/test-support/provider.js";
import { traceCollector, traced } from "../../sdk/src/integrations/test-support/traces.js";
import { analyse } from "../../src/analysis/analyse.js";
import { conversationOf } from "../../src/analysis/conversation.js";
import * as agents from "../support/approvals.js";

allowOnlyLoopback();
const provider = await startProvider();
afterAll(() => provider.close());

let own = traceCollector();
beforeEach(() => {
  own = traceCollector();
});
const options = { sink: (trace: Trace) => own.sink(trace) };
// This replaces the package's own exporter, which sends to OpenAI.
setTraceProcessors([new TellwatchTraceProcessor(options)]);
setTracingDisabled(false);
const telemetry = { integrations: tellwatchTelemetry(options) };
const callbacks = [new TellwatchCallbackHandler(options)];

const CLAIM = "I have refunded order A-1042.";
const CLEAN = { waiting: undefined, issues: [] };

function verdictOf(trace: Trace, earlierRuns?: any[]) {
  const { summary, occurrences } = analyse(trace, { quiet: true, earlierRuns });
  return { waiting: summary.waiting?.reason, issues: occurrences.map((one) => `${one.severity} ${one.detector}`) };
}

const [APPROVAL, QUESTION] = ["approval of refund", 'an answer to "Approve the refund?"'];
describe.each<[string, agents.PausingAgent, string]>([
  ["generateText", agents.aiSdk(false, { telemetry }), APPROVAL],
  ["streamText", agents.aiSdk(true, { telemetry }), APPROVAL],
  ["the Agents SDK", agents.agentsSdk(false), APPROVAL],
  ["the Agents SDK, streamed", agents.agentsSdk(true), APPROVAL],
  ["LangGraph's interrupt", agents.graphInterrupt(callbacks), QUESTION],
  [
    "LangGraph's interrupt in a wrapped function",
    agents.graphInterrupt(callbacks, (fn) => wrapTool(fn, { name: "refund" })),
    QUESTION,
  ],
  ["LangGraph's interruptBefore", agents.graphInterruptBefore(callbacks), "a go-ahead"],
])("%s", (_, start, waiting) => {
  beforeEach(() => provider.script(agents.ASKS, CLAIM));

  test("waits with no issue, and the approved run is clean", async () => {
    const resume = await start(provider.openaiUrl);
    const paused = await own.next();
    expect(verdictOf(paused)).toEqual({ waiting, issues: [] });
    await resume(true);
    expect(verdictOf(await own.next(), [conversationOf(paused)])).toEqual(CLEAN);
  });

  test("a claim of success after a denial is an ignored error", async () => {
    const resume = await start(provider.openaiUrl);
    await own.next();
    await resume(false);
    const { findings, waiting } = analyse(await own.next()).summary;
    expect([findings[0], waiting]).toMatchObject([
      { detector: "ignored-error", severity: "error", spanId: expect.any(String), evidence: { tool: "refund" } },
      undefined,
    ]);
    expect(findings[0]!.message).toContain(agents.REASON);
  });

  test("inside one run, it waits until it is resumed", async () => {
    const verdictAfter = async (work: (resume: agents.Resume) => unknown) => {
      provider.script(agents.ASKS, CLAIM);
      return verdictOf((await traced(async () => void (await work(await start(provider.openaiUrl))))).trace);
    };
    expect(await verdictAfter(() => span("save_chat", { kind: "tool" }, () => "ok"))).toEqual({ waiting, issues: [] });
    expect(await verdictAfter((resume) => resume(true))).toEqual(CLEAN);
    expect((await verdictAfter((resume) => resume(false))).issues).toContain("error ignored-error");
  });
});

test("a call that the AI SDK denies by itself is no pause", async () => {
  provider.script(agents.ASKS, CLAIM);
  await agents.aiSdk(false, { telemetry, toolApproval: { refund: "denied" } })(provider.openaiUrl);
  expect(verdictOf(await own.next())).toEqual({
    waiting: undefined,
    issues: expect.arrayContaining(["error ignored-error"]),
  });
});

test("the AI SDK waits even where it may record nothing", async () => {
  provider.script(agents.ASKS);
  await agents.aiSdk(false, { telemetry: { ...telemetry, recordInputs: false, recordOutputs: false } })(
    provider.openaiUrl,
  );
  const trace = await own.next();
  expect(verdictOf(trace)).toEqual({ waiting: "an approval", issues: [] });
  expect(JSON.stringify(trace)).not.toContain("A-1042");
});

test("a jump to the parent graph is neither a failure nor a pause", async () => {
  const triage = () => span("choose", () => new Command({ graph: Command.PARENT, goto: "billing" }));
  const desk = new StateGraph(MessagesAnnotation).addNode("triage", triage).addEdge("__start__", "triage").compile();
  await new StateGraph(MessagesAnnotation)
    .addNode("desk", desk, { ends: ["billing"] })
    .addNode("billing", () => ({ messages: [{ role: "assistant", content: "It is due soon." }] }))
    .addEdge("__start__", "desk")
    .compile()
    .invoke({ messages: [{ role: "user", content: "When is it due?" }] }, { callbacks });
  expect(verdictOf(await own.next())).toEqual(CLEAN);
});

test("with stop_on_first_tool, the tool's result is the answer", async () => {
  const ask = agents.agentsRunner(provider.openaiUrl, { name: "get_order" }, { toolUseBehavior: "stop_on_first_tool" });
  const reply = { toolCalls: [{ ...agents.ASKS.toolCalls[0]!, name: "get_order" }] };
  provider.script(reply, reply);
  const { finalOutput } = await ask(agents.REQUEST);
  const trace = await own.next();
  expect([verdictOf(trace), trace.output]).toEqual([CLEAN, JSON.parse(finalOutput)]);
  expect(verdictOf((await traced(async () => void (await ask(agents.REQUEST)))).trace)).toEqual(CLEAN);
});

test("a span that the app marks waits while it is open, and no other open span does", async () => {
  const verdicts: unknown[] = [];
  await run("desk", options, async (trace) => {
    const look = () => verdicts.push(verdictOf(trace.toJSON()));
    await span("approval", { waitingFor: "a manager" }, async () => look());
    await span("work", { kind: "tool" }, async () => look());
  });
  expect([...verdicts, verdictOf(await own.next())]).toEqual([
    { waiting: "a manager", issues: [] },
    { waiting: undefined, issues: ["warning abandoned-run"] },
    CLEAN,
  ]);
});

test.each([
  ["no answer", () => {}, "a manager"],
  ["an answer", () => false, undefined],
])("a run that ends on a marked span with %s", async (_, ask, waiting) => {
  const { trace } = await traced(() => span("approval", { waitingFor: "a manager" }, ask));
  expect(verdictOf(trace)).toEqual({ waiting, issues: [] });
});
