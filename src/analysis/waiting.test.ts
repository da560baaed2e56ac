import { describe, expect, it } from "vitest";
import type { Span, Trace } from "../../core/model/index.js";
import { decodeSpans, keyValues, otlpSpan, span, spanId, traceOf } from "../formats/test-support/builders.js";
import { decodeTranscript } from "../formats/transcript.js";
import { analyse } from "./analyse.js";
import { alarms } from "./test-support/chat.js";
import { asked, modelSpan, toolSpan } from "./test-support/spans.js";

function verdictOf(trace: Trace) {
  const { summary, occurrences } = analyse(trace, { quiet: true });
  return [summary.waiting?.reason, ...occurrences.map(({ detector }) => detector)];
}

const otlp = (...spans: object[]) => traceOf(...decodeSpans(...spans).fragments[0]!.spans);
const root = otlpSpan(1, { "openinference.span.kind": "CHAIN" }, { endTimeUnixNano: "1760000009000000000" });
const step = (n: number, name: string, attributes: object, fields = {}) =>
  otlpSpan(n, attributes, { name, parentSpanId: spanId(1), ...fields });
const TOOL = { "openinference.span.kind": "TOOL" };
const threw = (type: string | undefined, message: string) => ({
  status: { code: 2 },
  events: [
    {
      name: "exception",
      attributes: keyValues({ "exception.message": message, ...(type && { "exception.type": type }) }),
    },
  ],
});
const ANSWER = "a person's answer";

describe("by OTLP", () => {
  const interrupt = threw("langgraph.errors.GraphInterrupt", "(Interrupt(value='May I?'),)");

  it.each<[string, object, (string | undefined)[]]>([
    ["a typed interrupt", interrupt, [ANSWER]],
    ["Python's text for one", threw(undefined, "GraphInterrupt((Interrupt(value=1),))Traceback"), [ANSWER]],
    ["JavaScript's", threw(undefined, '[\n  { "value": 1 }\n]\n\nGraphInterrupt: [\n  { "value": 1 }\n]'), [ANSWER]],
    ["Pydantic AI's approval", threw("pydantic_ai.exceptions.ApprovalRequired", ""), [ANSWER]],
    ["a jump", threw("langgraph.errors.ParentCommand", "Command(goto='billing')"), [undefined]],
    ["JavaScript's jump", threw(undefined, "\n\nParentCommand: \n    at route"), [undefined]],
    ["an error that names one", threw(undefined, "Cannot store GraphInterrupt(1)"), [undefined, "unrecovered-error"]],
    ["an app's own error", threw("shop.ApprovalRequired", "No."), [undefined, "unrecovered-error"]],
  ])("a tool that ends with %s", (_, ending, verdict) => {
    expect(verdictOf(otlp(root, step(2, "refund", TOOL, ending)))).toEqual(verdict);
  });

  it("an interrupt stands while other branches go on, and until its step runs again", () => {
    const paused = [root, step(2, "refund", TOOL, interrupt), step(3, "get_news", TOOL)];
    expect([verdictOf(otlp(...paused)), verdictOf(otlp(...paused, step(4, "refund", TOOL)))]).toEqual([
      [ANSWER],
      [undefined],
    ]);
  });

  it("a marked span waits until work follows it", () => {
    const paused = [root, step(2, "ask", { waiting_for: "a manager" }), step(3, "INSERT approvals", {})];
    expect([verdictOf(otlp(...paused)), verdictOf(otlp(...paused, step(4, "refund", TOOL)))]).toEqual([
      ["a manager"],
      [undefined],
    ]);
  });
});

describe("a run that ends on a call", () => {
  const request = [{ role: "user", content: "Where is A-1?" }];
  const call = { id: "c", name: "get_order", arguments: {} };
  const run = (attributes: Span["attributes"], ...more: Span[]) =>
    traceOf(
      span("agent", { kind: "agent_step", startTime: 0, endTime: 9 }),
      modelSpan(1, request, { toolCalls: [call] }, { parentId: "agent", attributes }),
      ...more,
    );
  const ran = toolSpan(2, "get_order", {}, "shipped", { parentId: "agent" });

  it.each([
    { "otel.scope.name": "gen_ai" },
    { "otel.scope.name": "openinference.instrumentation.openai_agents" },
    { metadata: { langgraph_node: "agent" } },
  ])("was told to stop, where the framework runs the tools: %j", (attributes) => {
    expect([verdictOf(run(attributes as any)), verdictOf(run(attributes as any, ran))]).toEqual([
      ["approval of get_order"],
      [undefined],
    ]);
  });

  it("is not waiting while the graph's own span is still to come", () => {
    const attributes = { metadata: { langgraph_node: "agent" } };
    const [node, model] = run(attributes).spans;
    expect(verdictOf(traceOf({ ...node!, parentId: "graph", attributes }, model!))[0]).toBeUndefined();
  });

  it("is at fault where the app does", () => {
    const attributes = { "otel.scope.name": "openinference.instrumentation.openai" };
    expect([verdictOf(run(attributes)), verdictOf(run(attributes, ran))]).toEqual([
      [undefined, "dropped-call"],
      [undefined, "abandoned-run"],
    ]);
  });
});

it("waits where the provider asks for approval of a remote tool", () => {
  const output = { output: [{ type: "mcp_approval_request", id: "a", name: "refund", arguments: "{}" }] };
  expect(verdictOf(traceOf(modelSpan(1, [], {}, { output })))).toEqual(["approval of refund"]);
});

it("does not count a person's time as the agent's latency", () => {
  const history = { latencyMs: { count: 50, median: 900, p95: 1000 } };
  const slow = (attributes = {}) =>
    alarms(traceOf(span("ask", { endTime: 60_000, output: true, attributes })), { history });
  expect([slow(), slow({ waiting_for: true })]).toEqual([["warning outlier"], []]);
});

describe("a denial that only the history shows", () => {
  const request = [{ role: "user", content: "Refund me." }, asked({ id: "c", name: "refund", arguments: {} })];
  const resumed = (...history: object[]) => alarms(traceOf(modelSpan(1, history, { content: "I have refunded it." })));
  const answer = (approved: boolean) => ({ role: "tool", parts: [{ type: "tool_approval_response", approved }] });
  const result = (response: object) => ({ role: "tool", parts: [{ type: "tool_call_response", id: "c", response }] });
  const denial = [answer(false), result({ denied: true, reason: "Credit only." })];

  it("is this run's to answer for, unless the user has spoken since", () => {
    expect(resumed(...request, ...denial)).toContain("error ignored-error");
    expect(resumed(...request, ...denial, { role: "user", content: "Hello?" })).not.toContain("error ignored-error");
    expect(resumed(...request, answer(true), result({ refunded: true }))).toEqual([]);
  });

  it("is read from a stored chat too", () => {
    const approval = { id: "a", approved: false };
    const part = { type: "tool-refund", toolCallId: "c", state: "output-denied", input: {}, approval };
    expect(resumed(request[0]!, { role: "assistant", parts: [part] })).toContain("error ignored-error");
  });
});

describe("a stored chat of the AI SDK", () => {
  const call = { toolCallId: "t1", toolName: "refund", input: { id: "A-1042" } };
  const stored = (reply: object) =>
    decodeTranscript({
      messages: [
        { role: "user", content: "Refund A-1042." },
        { role: "assistant", ...reply },
      ],
    });

  it.each([
    {
      content: [
        { type: "tool-call", ...call },
        { type: "tool-approval-request", approvalId: "a1", toolCallId: "t1" },
      ],
    },
    { parts: [{ type: "tool-refund", ...call, state: "approval-requested", approval: { id: "a1" } }] },
  ])("waits where it ends on a request for approval: %#", (reply) => {
    expect(verdictOf(stored(reply))).toEqual(["approval of refund"]);
  });

  it("has dropped a call for which no approval was asked", () => {
    expect(verdictOf(stored({ content: [{ type: "tool-call", ...call }] }))).toEqual([undefined, "dropped-call"]);
  });
});
