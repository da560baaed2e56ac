import { describe, expect, it } from "vitest";
import { redactTrace } from "./index.js";
import { KEYS, spanWith, traceWith } from "./test-support/samples.js";

function traceHolding(text: string) {
  const payloads = { input: [text], output: { text }, error: { type: "Error", message: text, stack: `at ${text}` } };
  const span = spanWith({
    ...payloads,
    name: "ada@example.com",
    model: "m",
    usage: { inputTokens: 3 },
    attributes: { text },
  });
  return traceWith({ ...payloads, metadata: { text }, userId: "u1", sessionId: "c1", spans: [span] });
}

describe("redactTrace", () => {
  it("masks every payload of a copy, and keeps ids, names, timings and usage", () => {
    const trace = traceHolding(KEYS.openai);
    expect(redactTrace(trace)).toStrictEqual({ ...traceHolding("[REDACTED:api_key]"), redaction: "strict" });
    expect(trace).toEqual(traceHolding(KEYS.openai));
  });

  it("keeps shared messages shared", () => {
    const message = { role: "user", content: "I am ada@example.com" };
    const spans = [[message], [message, { role: "assistant", content: "Hi" }]].map((messages) =>
      spanWith({ input: { messages } }),
    );
    const [first, second] = redactTrace(traceWith({ spans })).spans.map((span) => (span.input as any).messages[0]);
    expect(first).toEqual({ role: "user", content: "I am [REDACTED:email]" });
    expect(second).toBe(first);
  });

  it("keeps the trace's shape whatever a redactor returns", () => {
    expect(redactTrace(traceHolding("x"), () => "gone")).toMatchObject({
      redaction: "custom",
      input: "gone",
      metadata: {},
      spans: [{ error: { type: "[REDACTED]", message: "[REDACTED]" } }],
    });
  });

  it("throws when the redactor throws or is asynchronous", () => {
    const trace = traceHolding("x");
    expect(() => redactTrace(trace, () => JSON.parse("{"))).toThrow(SyntaxError);
    expect(() => redactTrace(trace, (async (value: unknown) => value) as any)).toThrow(/not a promise/);
  });

  it("cuts off nesting that would overflow the stack", () => {
    const input = JSON.parse(`${"[".repeat(50_000)}"${KEYS.openai}"${"]".repeat(50_000)}`);
    expect(JSON.stringify(redactTrace(traceWith({ input })).input)).toMatch(
      /^\[+"\[TRUNCATED: nested over 1000 deep\]"\]+$/,
    );
  });
});
