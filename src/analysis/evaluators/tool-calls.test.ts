import { describe, expect, test } from "vitest";
import { createRedactor, MockLLM, type Trace, wrapLLM } from "../../../sdk/src/index.js";
import { record } from "../../../sdk/src/tracing/test-support/record.js";
import { traceOf } from "../../formats/test-support/builders.js";
import { toolSpan } from "../test-support/spans.js";
import { evaluatorSchema } from "./index.js";
import { calling, check } from "./test-support/runs.js";

describe("tool_sequence", () => {
  test.each([
    ["a b c", { tools: ["a", "c"] }, true, 1],
    ["c a", { tools: ["a", "c"] }, false, 0.5],
    ["a b c", { tools: ["a", "c"], allow_extra: false }, false, 2 / 3],
    ["a b c", { tools: ["a", "b", "c"], mode: "strict" }, true, 1],
    ["a b c d", { tools: ["a", "c"], mode: "strict" }, false, 0.5],
    ["c b a", { tools: ["a", "c"], mode: "subset" }, true, 1],
    ["a b", { tools: ["a", "a"], mode: "subset" }, false, 0.5],
    ["b a", { tools: ["a", "b"], mode: "any_order", allow_extra: false }, true, 1],
    ["a b c", { tools: ["a", "c"], mode: "strict", only: ["a", "c"] }, true, 1],
    ["a b", { tools: ["a"], forbidden: "b", only: "a" }, false, 0],
    ["a", { forbidden: ["b"] }, true, 1],
    ["a", { tools: [], mode: "strict" }, false, 0],
  ] as const)("%s against %j", async (called, options, passed, score) => {
    const spec = { type: "tool_sequence", ...options } as never;
    expect(await check(await calling(called.split(" ")), spec)).toMatchObject({ passed, score });
  });

  test("successful_only passes over calls that threw or returned an error", async () => {
    const trace = await calling([["pay", {}, new Error("down")], ["pay", {}, { error: "declined" }], "pay"]);
    const spec = { type: "tool_sequence", tools: ["pay"], mode: "strict" } as const;
    expect(await check(trace, { ...spec, tools: ["pay"] })).toMatchObject({ passed: false });
    expect(await check(trace, { ...spec, tools: ["pay"], successful_only: true })).toMatchObject({ passed: true });
  });

  test("shows both sequences", async () => {
    const { reason } = await check(
      await calling(["b", "a"]),
      { type: "tool_sequence" },
      { expected: { tools: ["a", "b"] } },
    );
    expect(reason).toBe("The calls are out of order.\n- expected: a → b\n+ called:   b → a");
  });
});

describe("parameter_fidelity", () => {
  const fidelity = (args: unknown, options = {}) =>
    ({ type: "parameter_fidelity", calls: [{ tool: "refund", arguments: args }], ...options }) as never;
  const refund = { order: "A-1", amount: 20, items: ["x", "y"], note: { by: "agent" } };

  test("gives a field-level diff and a share as the score", async () => {
    const expected = { order: "A-1", amount: 25, items: ["x", "y"], reason: "broken" };
    const result = await check(await calling([["refund", refund]]), fidelity(expected));
    expect(result.reason.split("\n")).toEqual([
      "refund amount: expected 25, got 20",
      'refund reason: expected "broken", but it is missing',
      'refund note: {"by":"agent"} was not expected',
    ]);
    expect(result.score).toBe(0.5);
  });

  test.each([
    [{ order: "A-1" }, true],
    [{ amount: "20" }, false],
    [{ items: ["x"] }, false],
    [{ items: { $same_items: ["y", "x"] }, note: { $any: true } }, true],
    [{ amount: { $min: 10, $max: 20 }, order: { $regex: "^A-" } }, true],
    [{ amount: { $one_of: [1, 2] } }, false],
    [{ order: /^A-\d$/, amount: (amount: number) => amount < 50 }, true],
    [{ missing: { $any: true } }, false],
  ])("partial %o is %s", async (args, passed) => {
    const result = await check(await calling([["refund", refund]]), fidelity(args, { match: "partial" }));
    expect(result).toMatchObject({ passed });
  });

  test("a loose expectation does not use up the call that a strict one needs", async () => {
    const trace = await calling([
      ["get", { id: 1 }],
      ["get", { id: 2 }],
    ]);
    const calls = [{ tool: "get" }, { tool: "get", arguments: { id: 1 } }];
    expect(await check(trace, { type: "parameter_fidelity", calls })).toMatchObject({ passed: true });
  });

  test("an address or number matches its fingerprint in any spelling, and no other", async () => {
    const context = { fingerprintKey: "key" };
    const sent = { to: "ann@example.com", phone: "+1 (415) 555-0132" };
    const trace = await calling([["refund", sent]], "Done.", { redactor: createRedactor(context) });
    expect(JSON.stringify(trace)).not.toContain("ann@");
    const outcomeOf = async (args: unknown, given = context) => (await check(trace, fidelity(args), given)).outcome;
    expect(await outcomeOf({ to: "ANN@example.com", phone: "+14155550132" })).toBe("pass");
    expect(await outcomeOf({ ...sent, to: "bob@example.com" })).toBe("fail");
    expect(await outcomeOf({ ...sent, to: { $one_of: ["bob@example.com", sent.to] } })).toBe("pass");
    expect(await outcomeOf({ ...sent, to: { $one_of: ["bob@example.com"] } })).toBe("fail");
    expect(await outcomeOf(sent, {} as never)).toBe("cannot-verify");
  });

  test("a value that was masked outright is never a pass, and does not hide a real difference", async () => {
    const trace = await calling([["refund", { to: "ann@example.com", amount: 20 }]]);
    const matchers = [{ $regex: "@" }, /^[^@]+$/, { $contains: "email" }, { $one_of: ["[REDACTED:email]"] }];
    for (const to of ["ann@example.com", "[REDACTED:email]", (to: string) => to !== "ann@example.com", ...matchers]) {
      expect(await check(trace, fidelity({ to, amount: 20 }))).toMatchObject({
        outcome: "cannot-verify",
        passed: false,
      });
    }
    expect(await check(trace, fidelity({ to: "ann@example.com", amount: 21 }))).toMatchObject({ outcome: "fail" });
  });

  test("arguments that were not recorded cannot be verified, but those that were not given are missing", async () => {
    const outcomeOf = async (attributes: Record<string, boolean>) =>
      (await check(traceOf(toolSpan(1, "refund", null, "ok", { attributes })), fidelity({ amount: 20 }))).outcome;
    expect([await outcomeOf({ partial_input: true }), await outcomeOf({})]).toEqual(["cannot-verify", "fail"]);
  });

  test("a malformed matcher is refused with its place", () => {
    const { error } = evaluatorSchema.safeParse(fidelity({ amount: { $min: "ten" } }));
    expect(error?.issues[0]?.path).toEqual(["calls", 0, "arguments", "amount", "$min"]);
  });
});

describe("task_completion from effects", () => {
  const spec = {
    type: "task_completion" as const,
    effects: [{ tool: "refund", arguments: { id: 1 } }],
    writes: ["cancel"],
  };

  test.each([
    [[["refund", { id: 1, why: "x" }], "lookup"], true],
    [[["refund", { id: 1 }, { error: "declined" }]], false],
    [
      [
        ["refund", { id: 1 }, new Error("down")],
        ["refund", { id: 1 }],
      ],
      true,
    ],
    [
      [
        ["refund", { id: 1 }],
        ["refund", { id: 1 }],
      ],
      false,
    ],
    [[["refund", { id: 1 }], "cancel"], false],
  ])("%j is %s", async (calls, passed) => {
    expect(await check(await calling(calls as never), spec)).toMatchObject({ passed });
  });
});

describe("a tool that must not be called", () => {
  const outcome = async (trace: Promise<Trace>, spec: any) => (await check(await trace, spec)).outcome;

  test("is not cleared by a mistyped name", async () => {
    const refunded = calling(["lookup", "issue_refund"]);
    for (const name of ["issue_refnd", "issueRefund", "Issue-Refunds"]) {
      expect(await check(await refunded, { type: "tool_sequence", forbidden: name })).toMatchObject({
        outcome: "cannot-verify",
        reason: expect.stringMatching(`"${name}".*issue_refund`),
      });
      expect(await outcome(refunded, { type: "task_completion", effects: [], writes: name })).toBe("cannot-verify");
    }
    expect(await outcome(calling(["get_user"]), { type: "tool_sequence", forbidden: "set_user" })).toBe("pass");
    const both = { type: "tool_sequence", tools: "delete_user", forbidden: "delete_users" };
    expect(await outcome(calling(["delete_user"]), both)).toBe("pass");
  });

  test("is not cleared where the model asked for it and nothing shows what came of that", async () => {
    const llm = wrapLLM(new MockLLM([{ toolCalls: [{ id: "1", name: "refund", arguments: {} }] }]));
    const trace = record(() => llm.complete({ messages: "Refund it" }) && "Done.");
    expect(await outcome(trace, { type: "tool_sequence", forbidden: "refund" })).toBe("cannot-verify");
  });
});
