import type { Span, Trace } from "../../../core/model/index.js";

interface RunOptions {
  /** Its refund throws, and is never put right. */
  fails?: boolean;
  startTime?: number;
  words?: string;
  reply?: string;
}

const NOW = Date.now();

/** A run of three spans: a model call that asks for a refund, the refund, and the reply. */
export function agentRun(
  id: string,
  {
    fails = false,
    startTime = NOW,
    words = "Refund order A-1042",
    reply = fails ? "I could not do that." : "Your refund is on its way.",
  }: RunOptions = {},
): Trace {
  const span = (step: number, fields: Pick<Span, "kind" | "name" | "input" | "output"> & Partial<Span>): Span => ({
    id: `s${step}`,
    traceId: id,
    parentId: null,
    startTime: startTime + step * 10,
    endTime: startTime + step * 10 + 5,
    status: "ok",
    error: null,
    usage: null,
    attributes: {},
    ...fields,
  });
  const call = { id: "c1", name: "refund", arguments: { order: "A-1042" } };
  const asked = [{ role: "user", content: words }];
  const answered = [
    ...asked,
    { role: "assistant", content: "", toolCalls: [call] },
    { role: "tool", toolCallId: "c1", content: fails ? "Error: declined" : "done" },
  ];
  const model = {
    kind: "llm_call",
    name: "chat",
    model: "house-model",
    usage: { inputTokens: 100, outputTokens: 10 },
  } as const;
  const outcome: Partial<Span> = fails
    ? { status: "error", error: { type: "Error", message: "declined" } }
    : { output: "done" };
  return {
    id,
    name: "support",
    startTime,
    endTime: startTime + 40,
    status: "ok",
    input: words,
    output: reply,
    error: null,
    metadata: {},
    spans: [
      span(1, { ...model, input: { messages: asked }, output: { content: "", toolCalls: [call] } }),
      span(2, {
        kind: "tool_call",
        name: "refund",
        input: call.arguments,
        output: null,
        attributes: { tool_call_id: "c1" },
        ...outcome,
      }),
      span(3, { ...model, input: { messages: answered }, output: { content: reply, toolCalls: [] } }),
    ],
  };
}

export function batchOf(...runs: Trace[]) {
  return {
    version: 1,
    shared: [],
    traces: runs.map(({ id, redaction, spans, ...header }) => ({ id, redaction, header, spans })),
  };
}

export const hexId = (n: number, bytes: number) => n.toString(16).padStart(bytes * 2, "0");

/** A span in OTLP/JSON. Attributes are given as plain strings and integers. */
export function otlpSpan(trace: number, span: number, attributes: Record<string, string | number> = {}, more = {}) {
  return {
    traceId: hexId(trace, 16),
    spanId: hexId(span, 8),
    name: `step ${span}`,
    startTimeUnixNano: `${NOW + span}000000`,
    endTimeUnixNano: `${NOW + span + 1}000000`,
    attributes: Object.entries(attributes).map(([key, value]) => ({
      key,
      value: typeof value === "string" ? { stringValue: value } : { intValue: value },
    })),
    ...more,
  };
}

export const otlpRequest = (spans: object[]) => ({ resourceSpans: [{ scopeSpans: [{ spans }] }] });

export function agentdecodeSpan(n: number, more = {}) {
  const time = (offset: number) => new Date(NOW + offset).toISOString();
  return {
    name: `step ${n}`,
    span_type: "tool",
    status: "ok",
    client_span_id: hexId(n, 8),
    started_at: time(n),
    ended_at: time(n + 1),
    ...more,
  };
}
