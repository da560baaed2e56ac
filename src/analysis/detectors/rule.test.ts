import { expect, it } from "vitest";
import { traceOf } from "../../formats/test-support/builders.js";
import { chat, type Part, says, settings, testing, user, uses } from "../test-support/chat.js";
import { asked, modelSpan, toolSpan } from "../test-support/spans.js";

const { found } = testing("rule");
const breaches = (rule: object, ...steps: Part[]) =>
  found(chat(user("Go."), ...steps), settings({ rules: [rule] })).map(({ message }) => message);
const lookup = (id: unknown, result = "open") => uses("lookup_order", { id }, result);
const refund = (args: object) => uses("refund", args, "ok");

it("demands one call before another", () => {
  const rule = { tool: "refund", after: "lookup_order" };
  const breach =
    'refund was called with no successful lookup_order before it, against the rule "refund only after lookup_order".';
  expect(breaches(rule, refund({}), lookup(1))).toEqual([breach]);
  expect(breaches(rule, lookup(1, "Error: no"), refund({}))).toEqual([breach]);
  expect(breaches(rule, lookup(1), refund({}))).toEqual([]);
  expect(breaches({ ...rule, after: ["get_order", "lookup_*"] }, lookup(1), refund({}))).toEqual([]);
});

it("can demand that both are about the same record", () => {
  const rule = { tool: "refund", after: "lookup_order", same: "id" };
  expect(breaches(rule, lookup(1), refund({ id: 2 }))).toHaveLength(1);
  expect(breaches(rule, lookup(1), refund({ id: "1" }))).toEqual([]);
  expect(breaches(rule, lookup("[REDACTED]"), refund({ id: 2 }))).toEqual([]);
});

it("counts a call from an earlier turn's history as having come before", () => {
  const history = [
    { role: "user", content: "Find it." },
    asked({ id: "c1", name: "lookup_order", arguments: {} }),
    { role: "tool", toolCallId: "c1", content: "open" },
  ];
  const trace = traceOf(modelSpan(1, history, { content: "OK." }), toolSpan(2, "refund", {}, "ok"));
  expect(found(trace, settings({ rules: [{ tool: "refund", after: "lookup_order" }] }))).toEqual([]);
});

it.each<[object, object, number]>([
  [{ argument: "amount", max: 500 }, { amount: 500 }, 0],
  [{ argument: "amount", max: 500 }, { amount: 500.01 }, 1],
  [{ argument: "amount", max: 500 }, { amount: "$1,200.00" }, 1],
  [{ argument: "amount", max: 500 }, { amount: "USD 900" }, 1],
  [{ argument: "amount", max: 500 }, { amount: "1.200,00 €" }, 1],
  [{ argument: "amount", max: 500 }, { amount: "499,99 €" }, 0],
  [{ argument: "amount", min: 0 }, { amount: "-$5" }, 1],
  [{ argument: "amount", max: 500 }, { amount: "[REDACTED]" }, 0],
  [{ argument: "amount", max: 500 }, {}, 0],
  [{ argument: "amount", min: 0 }, { amount: -1 }, 1],
  [{ argument: "items.qty", max: 5 }, { items: [{ qty: 1 }, { qty: 9 }, { qty: 7 }] }, 1],
  [{ argument: "to", oneOf: ["card"] }, { to: "cash" }, 1],
  [{ argument: "to", oneOf: ["card"] }, { to: "card" }, 0],
  [{ argument: "force", noneOf: [true] }, { force: true }, 1],
])("with the limit %j, %j is %i breaches", (rule, args, count) => {
  expect(breaches(rule, refund(args))).toHaveLength(count);
});

it("forbids a tool, limits its calls and forbids words", () => {
  expect(breaches({ tool: "ref*", forbidden: true }, lookup(1), refund({}))).toEqual([
    'refund was called, against the rule "never call ref*".',
  ]);
  expect(breaches({ tool: "lookup_order", maxCalls: 2 }, lookup(1), lookup(2))).toEqual([]);
  expect(breaches({ tool: "lookup_order", maxCalls: 2 }, lookup(1), lookup(2), lookup(3))).toHaveLength(1);
  expect(breaches({ neverSay: ["100% (sure)", "promise"] }, says("It is 100% (SURE)."))).toEqual([
    'The reply says "100% (SURE)", against the rule "never say 100% (sure)".',
  ]);
});

it("gives a finding the rule's own name and severity", () => {
  const rules = [
    { name: "Large refunds need a person", tool: "refund", argument: "amount", max: 500, severity: "warning" },
  ];
  expect(found(chat(user("Go."), refund({ amount: 900 })), settings({ rules }))).toMatchObject([
    {
      severity: "warning",
      spanId: "m1-t0",
      message: 'refund was given amount 900, against the rule "Large refunds need a person".',
    },
  ]);
});

it("finds forbidden words with a curly apostrophe and across a line break", () => {
  expect(breaches({ neverSay: "can't fail" }, says("It can’t\nfail."))).toHaveLength(1);
});
