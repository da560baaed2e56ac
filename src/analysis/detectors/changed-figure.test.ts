import { expect, it } from "vitest";
import type { Span } from "../../../core/model/index.js";
import { traceOf } from "../../formats/test-support/builders.js";
import { testing } from "../test-support/chat.js";
import { asked, modelSpan, toolSpan } from "../test-support/spans.js";

const { found } = testing("ungrounded-claim");
const below = { parentId: "s2" };
const ledger = { revenue: 48215.6, costs: 31900.25, orders: 1374, fee_cents: 8820 };

/** A lead asks an analyst, which reads a ledger, and repeats what the analyst passes up. */
function delegating(report: unknown, inner: Span[] = [], fields: Partial<Span> = {}) {
  const question = { role: "user", content: "How was March?" };
  const call = { id: "c1", name: "analyst", arguments: { task: "March" } };
  const text = typeof report === "string" ? report : JSON.stringify(report);
  return traceOf(
    modelSpan(1, [question], { toolCalls: [call] }),
    toolSpan(2, "analyst", call.arguments, report, { endTime: 8, ...fields }),
    toolSpan(3, "read_ledger", {}, ledger, below),
    ...inner,
    modelSpan(9, [question, asked(call), { role: "tool", toolCallId: "c1", content: text }], { content: text }),
  );
}
const analystSays = (response: object) =>
  modelSpan(4, [{ role: "user", content: `March: ${JSON.stringify(ledger)}` }], response, below);

it("points at the sub-agent, and at the figure that it was given", () => {
  expect(found(delegating("Revenue was $42,815.60."))).toMatchObject([
    {
      severity: "warning",
      spanId: "s2",
      message: 'analyst passed up "$42,815.60", where read_ledger had given it "48215.6".',
      evidence: { place: { spanId: "s2", path: ["output"], range: [12, 22] }, nearest: { field: "revenue" } },
    },
  ]);
});

it.each(["We had 1734 orders.", { answer: "Costs were 31,700.25." }, "Fees were $8,820."])("finds %j", (report) => {
  expect(found(delegating(report))).toMatchObject([{ spanId: "s2" }]);
});

it("finds it in a step that is marked as an agent", () => {
  expect(found(delegating("Revenue was $48,275.60.", [], { kind: "agent_step" }))).toMatchObject([{ spanId: "s2" }]);
});

it("finds it in a structured answer", () => {
  const answer = analystSays({ toolCalls: [{ id: "c2", name: "final_answer", arguments: { revenue: 48715.6 } }] });
  expect(found(delegating({ revenue: 48715.6 }, [answer]))).toMatchObject([{ spanId: "s2" }]);
});

it("reports it once where the sub-agent's own reply is recorded", () => {
  const content = "Revenue was $42,815.60.";
  for (const report of [content, `Analyst: ${content}`])
    expect(found(delegating(report, [analystSays({ content })]))).toMatchObject([{ spanId: "s4" }]);
});

it("finds a count that the sub-agent's own reply changed", () => {
  const content = "We had 1734 orders.";
  expect(found(delegating(content, [analystSays({ content })]))).toMatchObject([{ spanId: "s2" }]);
});

it.each([
  "Revenue was $48,215.60 from 1374 orders in 2027, and fees were $88.20.",
  "Profit was $16,315.35.",
  "Revenue was $48.2k, or about $48,216.",
  "It took 5120 ms.",
  { revenue: 48215.9 },
])("accepts %j", (report) => {
  expect(found(delegating(report))).toEqual([]);
});
