import { expect, it } from "vitest";
import { traceOf } from "../../formats/test-support/builders.js";
import { chat, says, testing, together, user, uses } from "../test-support/chat.js";
import { asked, modelSpan, toolSpan } from "../test-support/spans.js";

const { found, severities } = testing("dropped-call");
const question = { role: "user", content: "Refund 20 for A-1042." };
const request = { id: "c1", name: "refund", arguments: { order_id: "A-1042", amount: 20 } };
const asking = modelSpan(1, [question], { toolCalls: [request] });
const agent = (...spans: (typeof asking)[]) => ({ ...traceOf(...spans), name: "agent" });

it("reports a call that the run went on without", () => {
  const calls = together(uses("get_order", {}, "open"), uses("refund", { id: 1 }));
  expect(found(chat(user("Go."), calls, says("Hello.")))).toMatchObject([
    {
      severity: "error",
      spanId: "m1",
      message: "The model asked for refund, and the run went on without running it.",
      evidence: { tool: "refund", arguments: { id: 1 } },
    },
  ]);
  expect(severities(agent(asking, modelSpan(2, [question, asked(request)], { content: "Hello." })))).toEqual(["error"]);
});

it("only suspects a run that ends at a call, which may await approval", () => {
  expect(severities(agent(asking))).toEqual(["warning"]);
  expect(found({ ...agent(asking), status: "running" })).toEqual([]);
});

it("is silent where the step waits for approval", () => {
  const paused = { ...toolSpan(0, "Support", null, null), kind: "agent_step" as const, endTime: 9 };
  const under = (attributes: Record<string, string>) =>
    agent({ ...paused, attributes }, { ...asking, parentId: paused.id });
  expect([severities(under({})), found(under({ waiting_for: "approval" }))]).toEqual([["warning"], []]);
});

it("is silent on a model call that was traced on its own, and on a call that is the answer", () => {
  expect(found(traceOf(asking))).toEqual([]);
  expect(found({ ...agent(asking), output: request.arguments })).toEqual([]);
  expect(found(chat(user("Go."), uses("final_answer", { text: "Hi." })))).toEqual([]);
});

it("reports a tool that ran with another value", () => {
  expect(found(agent(asking, toolSpan(2, "refund", { order_id: "A-1042", amount: 200 }, "ok")))).toMatchObject([
    { spanId: "s2", message: 'The model asked for refund with amount "20", but it ran with "200".' },
  ]);
});

it.each([
  [{ orderId: "A-1042", amount: "20.00" }],
  [{ order_id: "a-1042", amount: 20, user: "added by code" }],
  [{ order_id: "[REDACTED]" }],
  [{ arg0: "A-1042", arg1: 20 }],
])("takes %j for the arguments that were asked for", (input) => {
  expect(found(agent(asking, toolSpan(2, "refund", input, "ok")))).toEqual([]);
});
