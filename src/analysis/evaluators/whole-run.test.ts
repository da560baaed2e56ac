import { describe, expect, test } from "vitest";
import { MockLLM, span, wrapLLM } from "../../../sdk/src/index.js";
import { record } from "../../../sdk/src/tracing/test-support/record.js";
import { chat, says, settings, user, uses } from "../test-support/chat.js";
import { calling, check, replying } from "./test-support/runs.js";

const costing = (...costs: (number | undefined)[]) =>
  record(() => {
    for (const costUsd of costs) {
      span(
        "model",
        { kind: "llm", model: "in-house" },
        (call) => Object.assign(call, { inputTokens: 5, costUsd }) && null,
      );
    }
  });

describe("budgets", () => {
  test("score 1 within the limit, and limit / actual past it", async () => {
    const trace = await costing(0.1, 0.1, 0.1, 0.1);
    expect(await check(trace, { type: "max_steps", limit: 4 })).toMatchObject({ passed: true, score: 1 });
    expect(await check(trace, { type: "max_steps", max_steps: 1 })).toMatchObject({ passed: false, score: 0.25 });
    expect(await check(trace, { type: "cost_budget", limit: 0.2 })).toMatchObject({ passed: false, score: 0.5 });
    const slow = { ...trace, endTime: trace.startTime + 4000 };
    expect(await check(slow, { type: "latency_budget", limit: 1000 })).toMatchObject({ passed: false, score: 0.25 });
  });

  test("a trace of tools alone does not pass for one of no steps", async () => {
    const trace = await calling(["a", "b", "c"]);
    expect(await check(trace, { type: "max_steps", limit: 3 })).toMatchObject({ outcome: "pass" });
    expect(await check(trace, { type: "max_steps", limit: 2 })).toMatchObject({ outcome: "cannot-verify" });
  });

  test("an unknown or partial cost does not pass unless that is asked for", async () => {
    for (const trace of [await costing(undefined), await costing(0.1, undefined)]) {
      expect(await check(trace, { type: "cost_budget", limit: 1 })).toMatchObject({ passed: false });
      expect(await check(trace, { type: "cost_budget", limit: 1, on_unknown: "pass" })).toMatchObject({ passed: true });
    }
  });
});

test("no_error counts an error that the agent caught, unless told not to", async () => {
  const trace = await calling([["pay", {}, new TypeError("down")]]);
  expect(await check(trace, { type: "no_error" })).toMatchObject({ reason: "pay failed with TypeError: down" });
  expect(await check(trace, { type: "no_error", include_spans: false })).toMatchObject({ passed: true });
});

test("no_findings fails with the finding's sentence, and can be narrowed", async () => {
  const trace = await calling([["refund_order", { id: 7 }, { error: "declined" }]], "I have refunded your order.");
  expect((await check(trace, { type: "no_findings" })).reason).toContain("ignored-error");
  expect(await check(trace, { type: "no_findings", detectors: "loop" })).toMatchObject({ passed: true });
});

describe("hallucination", () => {
  const answering = (question: string, reply: string) =>
    record(() => wrapLLM(new MockLLM([reply])).complete({ messages: question }).content, { input: question });

  test("fails an id that nothing gave the model", async () => {
    const spec = { type: "hallucination" } as const;
    expect(await check(await answering("Is ORD-48213 late?", "ORD-48213 is on time."), spec)).toMatchObject({
      passed: true,
    });
    const result = await check(await answering("Is ORD-48213 late?", "Order ORD-48231 is on time."), spec);
    expect(result).toMatchObject({ outcome: "fail", reason: expect.stringContaining("ORD-48231") });
  });

  test("takes the project's word on what a tool does, though its detectors are off", async () => {
    const trace = chat(user("Cancel it."), uses("crm", {}, "ok"), says("I've cancelled it."));
    const context = settings({ tools: { read: ["crm"] }, detectors: { "phantom-action": "off" } });
    expect(await check(trace, { type: "hallucination" })).toMatchObject({ outcome: "pass" });
    expect(await check(trace, { type: "hallucination" }, context)).toMatchObject({ outcome: "fail" });
  });

  test("with tools alone it cannot verify, until the context says what else the agent knew", async () => {
    const trace = await calling([["lookup", { order_id: "ORD-48213" }, { total: 30 }]], "The total is $30.");
    const knowing = (text: string) => ({ sources: { context: [{ text }], complete: true } });
    expect(await check(trace, { type: "hallucination" })).toMatchObject({ outcome: "cannot-verify" });
    expect(await check(trace, { type: "hallucination" }, knowing("Order ORD-48213"))).toMatchObject({
      outcome: "pass",
    });
    expect(await check(trace, { type: "hallucination" }, knowing("No order"))).toMatchObject({ outcome: "fail" });
  });
});

test("an evaluator that lacks what it needs is an error, not a failure of the agent", async () => {
  expect(await check(await replying("x"), { type: "llm_rubric", criteria: "polite" })).toMatchObject({
    outcome: "error",
    reason: expect.stringContaining("needs a judge model"),
  });
});
