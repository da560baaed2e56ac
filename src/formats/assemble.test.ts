import fc from "fast-check";
import { expect, it } from "vitest";
import { assembleTrace } from "./assemble.js";
import { awaitsParent } from "./derived-header.js";
import { keepListedOrder, orderSpans } from "./span-order.js";
import { span, traceOf } from "./test-support/builders.js";

const ids = (spans: { id: string }[]) => spans.map(({ id }) => id).join("");
const chat = (id: string, parentId: string, question: string, answer: string, startTime: number) =>
  span(id, {
    parentId,
    kind: "llm_call",
    input: { messages: [{ role: "user", content: question }] },
    output: { content: answer },
    startTime,
    endTime: startTime + 1,
  });

it("replaces a running span with its ended copy, never the reverse", () => {
  const running = span("a", { status: "running", endTime: null, output: "a longer text" });
  const ended = span("a", { endTime: null });
  expect(traceOf(running, ended).spans).toEqual([ended]);
  expect(traceOf(ended, running).spans).toEqual([ended]);
});

it("gives the same trace for any order and any repeats, rings of parents included", () => {
  const id = fc.constantFrom("a", "b", "c", "d");
  const fields = fc.record({
    parentId: fc.option(id),
    kind: fc.constantFrom("llm_call", "agent_step", "tool_call" as const),
    startTime: fc.nat(2),
    endTime: fc.option(fc.nat(3)),
    status: fc.constantFrom("running", "ok", "error" as const),
    output: fc.constantFrom(null, "x", "y"),
  });
  const fragments = fc
    .array(fc.tuple(id, fields), { minLength: 1 })
    .map((all) => all.map((args) => ({ traceId: "t", spans: [span(...(args as [string, object]))] })));
  const withShuffle = fragments.chain((all) =>
    fc.tuple(fc.constant(all), fc.shuffledSubarray([...all, ...all], { minLength: all.length * 2 })),
  );
  fc.assert(
    fc.property(withShuffle, ([all, shuffled]) => {
      expect(assembleTrace(shuffled)).toEqual(assembleTrace(all));
    }),
    { seed: 1, numRuns: 300 },
  );
});

it("puts a parent before a child whose clock is behind, at any depth", () => {
  expect(ids(orderSpans([span("c", { parentId: "p", startTime: 1 }), span("p", { startTime: 5 })]))).toBe("pc");
  const chain = Array.from({ length: 50_000 }, (_, n) => span(`s${n}`, { parentId: `s${n - 1}`, startTime: 1e6 - n }));
  expect(assembleTrace([{ traceId: "t", spans: chain.toReversed() }]).spans[0]!.id).toBe("s0");
});

it("keeps a source's order of spans with equal times, once and for all", () => {
  const kept = keepListedOrder([span("z"), span("m"), span("a")]);
  expect(ids(orderSpans(kept))).toBe("zma");
  expect(keepListedOrder(kept)).toBe(kept);
});

it("takes a trace's name, input and output from the best span when one between is missing", () => {
  const trace = traceOf(span("A", { kind: "agent_step", endTime: 9 }), chat("C", "B", "Where?", "Here.", 3));
  expect(trace).toMatchObject({ name: "A", input: "Where?", output: "Here.", status: "ok", startTime: 1, endTime: 9 });
  expect(awaitsParent(trace)).toBe(false);
});

it("does so when the top span's parent never comes", () => {
  const top = span("A", { parentId: "remote", kind: "agent_step", input: "in", output: "out", endTime: 9 });
  const trace = traceOf(span("ping", { parentId: "other", startTime: 0 }), top, chat("C", "A", "Where?", "Here.", 3));
  expect(trace).toMatchObject({ name: "A", input: "in", output: "out", status: "ok" });
  expect(awaitsParent(traceOf(top))).toBe(false);
});

it("knows steps that came before the span around them", () => {
  const trace = traceOf(chat("1", "A", "First?", "One", 1), chat("2", "A", "Second?", "Two", 5));
  expect(trace).toMatchObject({ input: "First?", output: "Two" });
  expect(awaitsParent(trace)).toBe(true);
});

it("names a trace after the agent behind a request, and reports that agent's failure", () => {
  const error = { type: "E", message: "m" };
  const attributes = { session_id: "s", user_id: "[REDACTED:email]", "otel.resource": { "service.version": "1.4" } };
  const trace = traceOf(
    span("POST /", { attributes: { "http.method": "POST" } }),
    span("support", { parentId: "POST /", kind: "agent_step", status: "error", error, attributes }),
  );
  expect(trace).toMatchObject({
    name: "support",
    status: "error",
    error,
    sessionId: "s",
    metadata: { version: "1.4" },
  });
  expect(trace.userId).toBeUndefined();
});

it("does not fail a run for a step that it recovered from", () => {
  expect(traceOf(span("A"), span("B", { parentId: "A", status: "error" })).status).toBe("ok");
});
