import { expect, it } from "vitest";
import { span, traceOf } from "../../formats/test-support/builders.js";
import { analyse } from "../analyse.js";
import { alarms, chat, type Part, says, testing, times, together, user, uses } from "../test-support/chat.js";

const { found, severities } = testing("unrecovered-error");
const run = (...steps: Part[]) => chat(user("Refund A-1042 and A-2077."), ...steps, says("Thanks for your patience."));
const refund = (id: string, result: unknown) => uses("refund", { order_id: id }, result);

it.each([
  ["threw", new Error("gateway timeout")],
  ["returned", { error: "gateway timeout" }],
])("reports a tool that %s an error", (how, result) => {
  expect(found(run(refund("A-1042", result)))).toEqual([
    {
      detector: "unrecovered-error",
      severity: "warning",
      spanId: "m1-t0",
      spanName: "refund",
      message: 'refund failed with "gateway timeout" and was never put right.',
      evidence: {
        tool: "refund",
        arguments: { order_id: "A-1042" },
        error: "gateway timeout",
        how,
        attempts: 1,
        userWasTold: false,
      },
    },
  ]);
});

it.each([[new Error("gateway timeout")], [{ error: "gateway timeout" }]])(
  "makes a failure that the agent reported the tool's issue, and not the run's: %j",
  (result) => {
    const trace = chat(user("Refund A-1042."), refund("A-1042", result), says("Sorry, that did not go through."));
    expect(alarms(trace)).toEqual([]);
    expect(found(trace)).toMatchObject([{ severity: "info", evidence: { userWasTold: true } }]);
    expect(analyse(trace).occurrences).toMatchObject([
      { detector: "thrown-error", severity: "warning", title: "refund fails with gateway timeout", finding: 0 },
    ]);
  },
);

it("keeps it the agent's issue where one guess at a change after another was refused", () => {
  const guess = (amount: number) => uses("refund", { order_id: "A-1042", amount }, "Error: wrong amount");
  const trace = chat(user("Refund A-1042: 10 or 20."), guess(10), guess(20), says("Sorry, that failed."));
  expect(severities(trace)).toEqual(["warning"]);
});

it("has nothing to say of a call that a person refused, if the reply says so", () => {
  const after = (reply: string) =>
    analyse(chat(user("Refund A-1042."), refund("A-1042", "Tool execution was not approved."), says(reply)));
  expect(after("I did not refund it.")).toMatchObject({ summary: { findings: [] }, occurrences: [] });
  expect(after("I have refunded it.").summary.findings[0]).toMatchObject({
    detector: "ignored-error",
    severity: "error",
  });
});

it("reports many tries once, at the last", () => {
  expect(found(run(...times(2, refund("A-1042", "Error: no"))))).toMatchObject([
    { spanId: "m3-t0", evidence: { attempts: 2 } },
  ]);
});

it.each<[string, Part[]]>([
  ["a retry works", [refund("A-1042", "Error: busy"), refund("A-1042", "ok")]],
  ["a wrong id is corrected", [refund("A-1024", "Error: not found"), refund("A-1042", "ok")]],
  ["another look-up finds it", [uses("find_user_by_email", {}, "Error: no"), uses("find_user_by_name", {}, "Ada")]],
  ["another tool does it", [refund("A-1042", "Error: no"), uses("refund_as_credit", { order_id: "A-1042" }, "ok")]],
  [
    "a command does it by hand",
    [uses("write_file", { path: "a.md" }, "Error: no"), uses("bash", { command: "echo > a.md" }, "")],
  ],
  [
    "what was missing is made",
    [uses("get_user", { name: "Ada" }, "Not found"), uses("create_user", { name: "Ada" }, "ok")],
  ],
])("is silent when %s", (_, steps) => {
  expect(found(run(...steps))).toEqual([]);
});

it.each<[string, Part[]]>([
  ["the same tool works on another record", [refund("A-1042", "Error: locked"), refund("A-2077", "ok")]],
  [
    "only another change is made to it",
    [
      uses("update_address", { id: 1, street: "Elm", city: "Oslo" }, "Error: no"),
      uses("update_items", { id: 1 }, "ok"),
    ],
  ],
  [
    "a query follows a failed statement",
    [uses("sql", { q: "DELETE FROM a" }, "Error: no"), uses("sql", { q: "SELECT 1 FROM a" }, "1")],
  ],
  ["a call beside it works", [together(refund("A-1042", "Error: not found"), refund("A-2077", "ok"))]],
  ["only a look-up follows", [refund("A-1042", "Error: no"), uses("get_order", { order_id: "A-1042" }, "open")]],
  ["it had worked before", [refund("A-1042", "ok"), refund("A-1042", "Error: no")]],
])("still reports it when %s", (_, steps) => {
  expect(severities(run(...steps))).toEqual(["warning"]);
});

const failed = { kind: "tool_call", status: "error", error: { type: "Error", message: "boom" } } as const;

it("is an error when the failure ends the run", () => {
  expect(severities({ ...traceOf(span("refund", failed)), status: "error" })).toEqual(["error"]);
});

it("leaves a failure inside another tool to that tool", () => {
  const trace = traceOf(span("pay", { kind: "tool_call", output: "ok" }), span("try", { ...failed, parentId: "pay" }));
  expect(found(trace)).toEqual([]);
});

it("waits for the run to end", () => {
  const trace = { ...run(refund("A-1042", "Error: no")), status: "running" as const };
  expect(found(trace)).toEqual([]);
  expect(found(trace, { quiet: true })).toHaveLength(1);
});
