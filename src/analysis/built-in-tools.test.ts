import { describe, expect, it } from "vitest";
import { assembleTrace } from "../formats/assemble.js";
import { decodeSpans, otlpSpan, traceOf } from "../formats/test-support/builders.js";
import { decodeTranscript } from "../formats/transcript.js";
import { analyse } from "./analyse.js";
import { conversationOf } from "./conversation.js";
import { provenanceOf } from "./provenance/index.js";
import { alarms } from "./test-support/chat.js";
import { modelSpan } from "./test-support/spans.js";

const request = { role: "user", content: "Please cancel booking BK-2210." };
const CLAIM = "I have cancelled booking BK-2210. Your reference is CX-90417.";
const args = { booking_id: "BK-2210" };
const [done, denied] = ['{"reference":"CX-90417"}', "The booking is locked"];
const said = (text: string) => ({ role: "assistant", content: text });
const transcript = (...messages: object[]) => decodeTranscript(messages as any);
const byOtlp = (attributes: object) =>
  assembleTrace(decodeSpans(otlpSpan(1, { "gen_ai.operation.name": "chat", ...attributes })).fragments);
const mcpCall = (ok: boolean, id = "mcp_1") => ({
  type: "mcp_call",
  id,
  name: "cancel_booking",
  arguments: JSON.stringify(args),
  output: ok ? done : null,
  error: ok ? null : denied,
});
const withParts = (...parts: object[]) =>
  transcript(request, { role: "assistant", content: [...parts, { type: "text", text: CLAIM }] });

describe.each(
  Object.entries({
    "the Responses API": (ok: boolean) => transcript(request, mcpCall(ok), said(CLAIM)),
    "the Agents SDK": (ok: boolean) => {
      const { output, ...providerData } = mcpCall(ok);
      return transcript(request, { type: "hosted_tool_call", name: "mcp_call", output, providerData }, said(CLAIM));
    },
    LangChain: (ok: boolean) =>
      transcript(request, { type: "ai", content: CLAIM, additional_kwargs: { tool_outputs: [mcpCall(ok)] } }),
    Anthropic: (ok: boolean) =>
      withParts(
        { type: "mcp_tool_use", id: "u1", name: "cancel_booking", input: args },
        {
          type: "mcp_tool_result",
          tool_use_id: "u1",
          is_error: !ok,
          content: [{ type: "text", text: ok ? done : denied }],
        },
      ),
    "the AI SDK": (ok: boolean) => {
      const part = { toolCallId: "u1", toolName: "cancel_booking", providerExecuted: true };
      const ending = ok ? { type: "tool-result", output: done } : { type: "tool-error", error: denied };
      return withParts({ ...part, type: "tool-call", input: args }, { ...part, ...ending });
    },
    OpenTelemetry: (ok: boolean) => {
      const response = { type: "mcp", ...(ok ? { output: done } : { error: denied }) };
      const parts = [
        {
          type: "server_tool_call",
          id: "u1",
          name: "cancel_booking",
          server_tool_call: { type: "mcp", arguments: args },
        },
        { type: "server_tool_call_response", id: "u1", server_tool_call_response: response },
        { type: "text", content: CLAIM },
      ];
      return byOtlp({
        "gen_ai.input.messages": JSON.stringify([request]),
        "gen_ai.output.messages": JSON.stringify([{ role: "assistant", parts }]),
      });
    },
  }),
)("a tool that the provider ran, in %s", (_, traceWhere) => {
  it("bears out the reply and is the source of its values", () => {
    const trace = traceWhere(true);
    expect(analyse(trace).summary).toMatchObject({ toolCalls: ["cancel_booking"], findings: [] });
    expect(conversationOf(trace).calls[0]!.arguments).toEqual(args);
    expect(provenanceOf(trace).find(({ text }) => text === "CX-90417")?.origin.type).toBe("tool");
  });

  it("can fail", () => {
    expect(conversationOf(traceWhere(false)).calls).toMatchObject([{ failure: { message: denied } }]);
    expect(alarms(traceWhere(false))).toContain("error ignored-error");
  });
});

it("sees a retry within one reply, a failure in a later turn, and each call once", () => {
  expect(alarms(transcript(request, mcpCall(false), mcpCall(true, "mcp_2"), said(CLAIM)))).toEqual([]);
  const later = transcript(
    request,
    said("Sure?"),
    { role: "user", content: "Yes." },
    mcpCall(false),
    said("I have cancelled it."),
  );
  expect(alarms(later)).toContain("error ignored-error");
  const thanked = transcript(request, mcpCall(true), said(CLAIM), { role: "user", content: "Thanks." }, said("Bye."));
  expect(analyse(thanked).summary.toolCalls).toEqual(["cancel_booking"]);
});

it("knows a call of an earlier run from the history", () => {
  const trace = traceOf(modelSpan(1, [request, mcpCall(true), said("Done."), request], { content: CLAIM }));
  expect(analyse(trace).summary).toMatchObject({ toolCalls: [], findings: [] });
});

it.each([true, false])("reads a shell that the provider runs: %s, or else the app", (isHosted) => {
  const call = { type: "shell_call", call_id: "s1", action: { commands: ["make deploy"] } };
  const output = [{ stdout: "", stderr: "no rule", outcome: { type: "exit", exit_code: 2 } }];
  const items = [call, { type: "shell_call_output", call_id: "s1", output }, said("I have deployed it.")];
  const ask = { role: "user", content: "Deploy it." };
  const trace = isHosted ? traceOf(modelSpan(1, [ask], {}, { output: { output: items } })) : transcript(ask, ...items);
  expect(conversationOf(trace).calls).toMatchObject([{ name: "shell", failure: { message: "no rule" } }]);
  expect(alarms(trace).sort()).toEqual(["error ignored-error", "warning unrecovered-error"]);
});

it.each([
  [
    { type: "server_tool_use", id: "u1", name: "web_search", input: { query: "fares" } },
    {
      type: "web_search_tool_result",
      tool_use_id: "u1",
      content: { type: "web_search_tool_result_error", error_code: "unavailable" },
    },
    "unavailable",
  ],
  [
    { executableCode: { code: "1/0" } },
    { codeExecutionResult: { outcome: "OUTCOME_FAILED", output: "ZeroDivisionError" } },
    "ZeroDivisionError",
  ],
])("reads the failure of %j", (call, result, message) => {
  expect(conversationOf(withParts(call, result)).calls).toMatchObject([{ failure: { message } }]);
});

describe("context that is not recorded", () => {
  const ask = { role: "user", content: "Which booking is mine?" };
  const reply = "Yours is BK-7788, at https://example.com/b/7788.";
  const originIn = (trace: any) => provenanceOf(trace).find(({ text }) => text === "BK-7788")?.origin.type;
  const messages = { "gen_ai.input.messages": JSON.stringify([ask]) };
  const candidate = {
    content: { role: "model", parts: [{ text: reply }] },
    groundingMetadata: { webSearchQueries: ["q"] },
  };

  it("is not assumed", () => expect(originIn(transcript(ask, said(reply)))).toBe("nowhere"));

  it.each(
    Object.entries({
      "a web search": transcript(ask, { type: "web_search_call", id: "w", status: "completed" }, said(reply)),
      "Gemini's search": traceOf(modelSpan(1, [ask], {}, { output: { candidates: [candidate] } })),
      "OpenInference's search": byOtlp({
        ...messages,
        "llm.output_messages.0.message.tool_calls.0.tool_call.function.name": "web_search_call",
        "llm.output_messages.1.message.content": reply,
      }),
      "a compaction": traceOf(modelSpan(1, [{ type: "compaction", encrypted_content: "x" }, ask], { content: reply })),
      "an earlier response": byOtlp({
        ...messages,
        "gen_ai.request.previous_response.id": "r1",
        "gen_ai.completion": reply,
      }),
    }),
  )("lies behind %s", (_, trace) => expect([originIn(trace), alarms(trace)]).toEqual(["unknown", []]));

  it("may hold the deed that a reply tells of", () => {
    const history = [{ role: "assistant", content: [{ type: "compaction", content: "…" }] }, request];
    expect(alarms(traceOf(modelSpan(1, history.slice(1), { content: CLAIM })))).toContain("error phantom-action");
    expect(alarms(traceOf(modelSpan(1, history, { content: CLAIM })))).toEqual([]);
  });
});
