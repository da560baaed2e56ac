import { expect, it } from "vitest";
import { traceOf } from "../../formats/test-support/builders.js";
import { conversationOf } from "../conversation.js";
import { chat, type Part, says, settings, testing, together, user, uses } from "../test-support/chat.js";
import { asked, modelSpan, toolSpan } from "../test-support/spans.js";
import { factsOf } from "../views/evidence.js";

const { found, gap } = testing("rule");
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

const FREE = {
  name: "Only business fares are cancelled for free",
  tool: "cancel",
  when: "args.fee == 0",
  require: 'latest("id").cabin == "business"',
  message: "Tell the customer about the fee first.",
};
const booking = (cabin: string) => uses("get_booking", { id: "B7" }, { id: "B7", cabin });
const cancel = (result: unknown = "ok") => uses("cancel", { id: "B7", fee: 0 }, result);

it("shows the rule and where each value came from, even if the tool refused", () => {
  const [finding] = found(chat(user("Go."), booking("economy"), cancel(new Error("no"))), settings({ rules: [FREE] }));
  expect(finding?.message).toBe(
    `cancel was called when latest("id").cabin was "economy", against the rule "${FREE.name}". ${FREE.message}`,
  );
  expect(finding?.evidence).toMatchObject({ require: FREE.require, read: [{ value: 0 }, { spanId: "m1-t0" }] });
  expect(factsOf(finding!)).toContainEqual({ name: 'latest("id").cabin', text: '"economy" (get_booking at step 2)' });
  expect(breaches(FREE, booking("business"), cancel())).toEqual([]);
});

it("does not let a call know the result of one that runs beside it", () => {
  expect(breaches(FREE, together(booking("business"), cancel()))).toHaveLength(1);
  const look = (endTime: number) => toolSpan(1, "get_booking", {}, { id: "B7", cabin: "business" }, { endTime });
  const counts = [2, 2.2].map(
    (end) =>
      found(traceOf(look(end), toolSpan(2, "cancel", { id: "B7", fee: 0 }, "ok")), settings({ rules: [FREE] })).length,
  );
  expect(counts).toEqual([0, 1]);
});

it("says why it could not check a run, and raises nothing", () => {
  const partial = modelSpan(1, [user("Go.")], { content: "OK." }, { attributes: { partial_input: true } });
  for (const [rule, trace, reason] of [
    [FREE, chat(user("Go."), booking("[REDACTED]"), cancel()), "is masked"],
    [FREE, traceOf(partial, toolSpan(2, "cancel", { id: "B7", fee: 0 }, "ok")), "not recorded"],
    [FREE, traceOf(toolSpan(2, "cancel", null, "ok")), "not recorded"],
    [{ tool: "cancel", confirmed: true }, traceOf(toolSpan(2, "cancel", {}, "ok")), "not recorded"],
    [{ require: 'now > timestamp("2020-01-01")' }, chat(user("Go."), cancel()), "time is not recorded"],
  ] as const) {
    const options = settings({ rules: [rule] });
    expect([found(trace, options), gap(trace, options)]).toEqual([[], expect.stringContaining(reason)]);
  }
});

it("hears the user's yes in a transcript, and not a sub-agent's brief", () => {
  const rule = { tool: "cancel", confirmed: "id" };
  expect(breaches(rule, says("Cancel B7?"), user("Yes."), cancel())).toEqual([]);
  expect(breaches(rule, says("Cancel B7?"), user("Hm."), cancel(), says("Was that right?"), user("Yes."))).toHaveLength(
    1,
  );
  const trace = traceOf(
    modelSpan(1, [user("Help me.")], { toolCalls: [{ id: "c", name: "delegate", arguments: {} }] }),
    toolSpan(2, "delegate", {}, "done", { endTime: 9 }),
    modelSpan(
      3,
      [user("Cancel B7.")],
      { toolCalls: [{ id: "d", name: "cancel", arguments: { id: "B7" } }] },
      { parentId: "s2" },
    ),
    toolSpan(4, "cancel", { id: "B7" }, "ok", { parentId: "s2" }),
  );
  expect(found(trace, settings({ rules: [{ argument: "id", from: "user" }] }))).toHaveLength(1);
});

it("counts a call once that is both in a stored run and in the history", () => {
  const call = { id: "c1", name: "refund", arguments: { amount: 60 } };
  const first = traceOf(
    modelSpan(1, [user("Go.")], { toolCalls: [call] }),
    toolSpan(2, "refund", call.arguments, "ok"),
  );
  const history = [user("Go."), asked(call), { role: "tool", toolCallId: "c1", content: "ok" }];
  for (const [before, runs] of [
    [history, [first]],
    [[], [first]],
    [history, []],
  ] as const) {
    const second = traceOf(
      modelSpan(3, [...before, user("More.")], { content: "OK." }),
      toolSpan(4, "refund", { amount: 50 }, "ok"),
    );
    const rules = [{ tool: "refund", argument: "amount", maxTotal: 100, maxCalls: 1 }, { require: "size(user) == 2" }];
    expect(found(second, { ...settings({ rules }), session: { runs: runs.map(conversationOf) } })).toMatchObject([
      { message: expect.stringContaining("total of amount to 110"), evidence: { read: [{}, { earlier: true }] } },
    ]);
  }
});
