import { describe, expect, it } from "vitest";
import { assembleTrace } from "./assemble.js";
import { decodeDocument } from "./document.js";
import { parseJsonText } from "./parse-json.js";
import { span, traceOf } from "./test-support/builders.js";

const decode = (value: unknown) => decodeDocument(JSON.parse(JSON.stringify(value)), { now: 1000 });
const traceIn = (value: unknown) => assembleTrace(decode(value).fragments);

describe("traces", () => {
  it("come back as they were written", () => {
    const trace = {
      ...traceOf(span("a", { usage: { inputTokens: 0 } }), span("b", { parentId: "a" })),
      redaction: "test",
    };
    expect(traceIn(trace)).toEqual(trace);
  });

  it("are read from a saved reply of the API", () => {
    const trace = traceOf(span("a"));
    expect(traceIn({ trace, summary: {} })).toEqual(trace);
  });

  it("are made from the bare records of getTraces()", () => {
    const records = [{ tool_call_id: "c", tool_name: "refund", input: {}, output: 1, status: "success" }];
    expect(traceIn(records).spans).toMatchObject([{ kind: "tool_call", name: "refund", output: 1 }]);
  });

  it("keep their good spans, and take short names for kinds", () => {
    const spans = [
      { ...span("a"), kind: "tool" },
      { ...span("b"), startTime: "sk-secret" },
      { ...span("c"), kind: "new" },
    ];
    const { fragments, rejected } = decode({ ...traceOf(span("a")), spans });
    expect(fragments[0]!.spans.map(({ kind }) => kind)).toEqual(["tool_call", "custom"]);
    expect(rejected).toEqual([
      { where: "spans[1].startTime", reason: "Invalid input: expected number, received string" },
    ]);
  });

  it("keep a key named __proto__ as data", () => {
    const text = JSON.stringify(traceOf(span("a", { attributes: { KEY: { x: 1 } } }))).replace("KEY", "__proto__");
    expect(JSON.stringify(assembleTrace(decodeDocument(parseJsonText(text)).fragments))).toContain(
      '"__proto__":{"x":1}',
    );
  });

  it("are refused with the field at fault", () => {
    expect(() => decode({ ...traceOf(span("a")), startTime: 1.7e18 })).toThrow(
      "startTime: Too big: expected milliseconds",
    );
    expect(() => decode({ hello: 1 })).toThrow("not a known format");
  });
});

describe("agentdecode requests", () => {
  it("keep a span whatever its author set on it", () => {
    const plain = { name: "a", started_at: "2026-01-01T00:00:00Z", model: null, error_message: null, metadata: null };
    const odd = { ...plain, span_type: 1, model: 4, error_message: { code: 500 }, metadata: ["beta"] };
    const [first, second] = traceIn({ spans: [odd, plain] }).spans;
    expect(first).toMatchObject({ model: "4", error: { message: '{"code":500}' }, attributes: { metadata: ["beta"] } });
    expect([second!.status, second!.model, second!.attributes.metadata]).toEqual(["ok", undefined, undefined]);
  });

  const wire = (n: number, fields: object = {}) => ({
    name: `step ${n}`,
    span_type: "tool",
    started_at: `2026-01-01T00:00:0${n}.000250Z`,
    duration_ms: 500,
    client_span_id: `abcdef012345678${n}`,
    ...fields,
  });
  const request = (...spans: object[]) => ({ session_name: "support", session_id: "chat-1", spans });

  it("are one trace each, known again on a retry", () => {
    const llm = wire(1, {
      span_type: "llm",
      model: "m",
      input: { q: "Hi" },
      input_tokens: 3,
      cost_usd: 0.5,
      metadata: { a: 1 },
    });
    const body = request(llm, wire(2, { output: "Bye" }), wire(3, { parent_client_span_id: "abcdef0123456782" }));
    const trace = traceIn(body);
    expect(trace).toMatchObject({
      name: "support",
      sessionId: "chat-1",
      status: "ok",
      input: { q: "Hi" },
      output: "Bye",
    });
    expect(trace.spans).toMatchObject([
      {
        kind: "llm_call",
        model: "m",
        usage: { inputTokens: 3, costUsd: 0.5 },
        attributes: { a: 1, partial_input: true },
      },
      { startTime: Date.UTC(2026, 0, 1, 0, 0, 2) + 0.25, endTime: Date.UTC(2026, 0, 1, 0, 0, 2, 500) + 0.25 },
      { parentId: "abcdef0123456782" },
    ]);
    expect(traceIn(body)).toEqual(trace);
    expect(traceIn(request(wire(4))).id).not.toBe(trace.id);
  });

  it("need no span ids", () => {
    const body = (n: number) => ({ spans: [1, 1, n].map((second) => wire(second, { client_span_id: undefined })) });
    expect(traceIn(body(2))).toMatchObject({ id: traceIn(body(2)).id, name: "Unnamed Session", spans: { length: 3 } });
    expect(traceIn(body(3)).id).not.toBe(traceIn(body(2)).id);
  });

  it("may hold what the original server refuses", () => {
    const many = Array.from({ length: 600 }, (_, n) => wire(1, { client_span_id: `s${n}`, span_type: "my own" }));
    const odd = wire(2, {
      parent_client_span_id: "absent",
      error_message: "KeyError: 'id'",
      status: "ok",
      input_tokens: -1,
    });
    const { fragments, rejected } = decode(request(...many, odd, wire(3, { started_at: "today" })));
    const { spans } = assembleTrace(fragments);
    expect(spans.slice(0, 600).map(({ id }) => id)).toEqual(many.map(({ client_span_id }) => client_span_id));
    expect(spans[0]).toMatchObject({ kind: "custom", attributes: { span_type: "my own" } });
    expect(spans[600]).toMatchObject({ status: "error", error: { type: "KeyError", message: "'id'" }, usage: null });
    expect(rejected).toMatchObject([{ where: "spans[601].started_at" }]);
  });

  it("mark what the package's integrations leave out", () => {
    const openai = wire(1, {
      name: "openai.chat.gpt-4o",
      span_type: "llm",
      input: { messages: [{ role: "user", content: "Hi" }] },
    });
    expect(traceIn(request(openai, wire(2, { name: "tool.search" }))).spans).toMatchObject([
      { attributes: { partial_input: true, partial_output: true } },
      { name: "search" },
    ]);
  });
});

it("reads an agentlens trace", () => {
  const times = { start_time: "2026-01-01T00:00:00.5", end_time: "2026-01-01T01:00:01+01:00" };
  const toolCalls = [{ id: "c", name: "f", arguments: {} }];
  const llm = {
    ...times,
    id: "s",
    kind: "llm_call",
    name: "m",
    input: { messages: "Hi", max_tokens: 5 },
    output: { tool_calls: toolCalls },
    usage: { input_tokens: 1, output_tokens: 2, cost_usd: null },
    attributes: { model: "m" },
  };
  const trace = traceIn({ ...times, id: "t", name: "agent", error: "ValueError: no", spans: [llm] });
  expect(trace).toMatchObject({
    startTime: Date.UTC(2026, 0) + 500,
    endTime: Date.UTC(2026, 0) + 1000,
    status: "error",
  });
  expect(trace.error).toEqual({ type: "ValueError", message: "no" });
  expect(trace.spans[0]).toMatchObject({
    model: "m",
    input: { messages: [{ role: "user", content: "Hi" }], maxTokens: 5 },
    output: { content: null, toolCalls },
  });
  expect(trace.spans[0]!.usage).toEqual({ inputTokens: 1, outputTokens: 2 });
});

it("reads a webhook's response", () => {
  const record = {
    tool_call_id: "c",
    tool_name: "a",
    input: { x: 1 },
    status: "success",
    duration_ms: 14,
    timestamp: 1727725482.5,
  };
  const failed = { ...record, tool_name: "b", status: "error", error: "TimeoutError: slow", duration_ms: 1 };
  expect(traceIn({ reply: "Done", traces: [record, failed], team: "web" })).toMatchObject({
    output: "Done",
    metadata: { team: "web" },
    spans: [
      {
        kind: "tool_call",
        name: "a",
        startTime: 1727725482500,
        endTime: 1727725482514,
        attributes: { tool_call_id: "c" },
      },
      { name: "b", status: "error", error: { type: "TimeoutError", message: "slow" } },
    ],
  });
  expect(traceIn({ reply: "Hi", traces: [{ tool_name: "a" }] }).spans).toMatchObject([
    { startTime: 1000, endTime: null },
  ]);
  expect(() => decode({ reply: "Hi", traces: [{}] })).toThrow("traces[0].tool_name");
});

it.each([1760000000.5, "1760000000.5", 1760000000500])("takes %j as the time of a webhook's tool call", (timestamp) => {
  const { fragments } = decodeDocument({ reply: "Done", traces: [{ tool_name: "f", timestamp, duration_ms: "2" }] });
  expect(fragments[0]!.spans).toMatchObject([{ startTime: 1760000000500, endTime: 1760000000502 }]);
});

it("refuses a trace that ends before it starts", () => {
  const trace = { id: "t", name: "n", status: "ok", startTime: 1760000000000, endTime: 900, spans: [] };
  expect(() => decodeDocument(trace)).toThrow("endTime: is before startTime");
});

it.each([
  [1760000000.25, 1760000002.5],
  [1760000000250, 1760000002.5],
  [1760000000250, 1760000002500],
])("takes %j and %j for the same times of a trace", (startTime, endTime) => {
  const step = { id: "t", name: "n", status: "ok", startTime, endTime };
  const [fragment] = decodeDocument({ ...step, spans: [{ ...step, kind: "tool" }] }).fragments;
  const times = { startTime: 1760000000250, endTime: 1760000002500 };
  expect(fragment).toMatchObject({ header: times, spans: [times] });
});
