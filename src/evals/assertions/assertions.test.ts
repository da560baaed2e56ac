import { AssertionError } from "node:assert";
import { expect, test } from "vitest";
import { MockLLM, run, wrapTool } from "../../../sdk/src/index.js";
import { calling } from "../../analysis/evaluators/test-support/runs.js";
import { assertTrace } from "./assert.js";
import { evaluate } from "./check.js";
import { traceMatchers } from "./matchers.js";

expect.extend(traceMatchers);

const trace = await calling(["lookup", ["refund", { amount: 20, to: "ann@example.com" }]], "Refunded $20.");

test("matchers pass, fail and negate", () => {
  expect(trace).toHaveCalledTools(["lookup", "refund"]);
  expect(trace).not.toHaveCalledTools(["refund", "lookup"]);
  expect(trace).toHaveCalledToolWith("refund", { amount: 20 }, { match: "partial" });
  expect(() => expect(trace).toHaveNoFindings()).toThrow("ungrounded-argument could not check this run");
  expect(trace).toHaveNoFindings({ ignore: ["ungrounded-argument", "ungrounded-claim"] });
  expect(trace).toBeGrounded({ context: ["Refund $20 to ann@example.com"] });
  expect(() => expect(trace).toHaveCalledToolWith("refund", { amount: 25 }, { match: "partial" })).toThrow(
    "refund amount: expected 25, got 20",
  );
});

test("what cannot be verified fails with and without not", () => {
  const args = { amount: 20, to: "ann@example.com" };
  expect(() => expect(trace).toHaveCalledToolWith("refund", args)).toThrow("cannot be verified");
  expect(() => expect(trace).not.toHaveCalledToolWith("refund", args)).toThrow("cannot be verified");
});

test("a judge is awaited", async () => {
  const spec = { type: "llm_pass_fail", criteria: "Is polite" } as const;
  const judge = new MockLLM([], { default: '{"reasons": "It is curt.", "verdict": "fail"}' });
  await expect(trace).not.toPassEvaluator(spec, { judge });
  await expect(assertTrace(trace, spec, { judge })).rejects.toThrow("It is curt.");
});

test("assertTrace throws at once, with the diff", () => {
  const assertion = () => assertTrace(trace, { type: "tool_sequence", tools: ["refund"], mode: "strict" });
  expect(assertion).toThrow(AssertionError);
  expect(assertion).toThrow("- expected: refund\n+ called:   lookup → refund");
});

test("the live trace of a run can be checked too, unmasked", async () => {
  const live = await run("agent", { sink: null }, (own) => {
    wrapTool((_args: unknown) => "sent", { name: "send" })({ to: "ann@example.com" });
    return own;
  });
  expect(live).toHaveCalledToolWith("send", { to: "ann@example.com" });
});

test("a mistake in the test is a TypeError, not a verdict", () => {
  expect(() => evaluate(trace, { type: "contains", txet: "x" } as never)).toThrow(/contains: .*txet/);
  expect(() => evaluate(trace, { type: "faithfulness" })).toThrow("needs a judge model");
  expect(() => evaluate("a reply" as never, { type: "no_error" })).toThrow("Expected a trace");
});
