import { describe, expect, it } from "vitest";
import { traceOf } from "../../formats/test-support/builders.js";
import { chat, type Part, says, settings, testing, times, user, uses } from "../test-support/chat.js";
import { asked, modelSpan, toolSpan } from "../test-support/spans.js";

const { found } = testing("duplicate-write");
const run = (...steps: Part[]) => chat(user("Go."), ...steps);
const refund = (result: unknown = "ok", id = 1) => uses("refund", { id, amount: 20 }, result);

it("points at the second write and names the first", () => {
  expect(found(run(refund(), uses("get_order", { id: 1 }, "open"), refund(), refund()))).toMatchObject([
    { severity: "warning", spanId: "m5-t0", evidence: { firstSpanId: "m1-t0" } },
  ]);
});

it.each<[string, Part[]]>([
  ["the first failed", [refund("Error: busy"), refund()]],
  ["they are for different records", [refund(), refund("ok", 2)]],
  ["the first was undone", [refund(), uses("revert_refund", { id: 1 }, "ok"), refund()]],
  [
    "what the first made was cancelled",
    times(2, uses("book_room", { day: 1 }, { id: "B-771" }), uses("cancel_booking", { id: "B-771" }, "ok")).slice(0, 3),
  ],
  [
    "a command may have removed the file",
    times(2, uses("write_file", { path: "a" }, "ok"), uses("bash", { command: "git clean -f" }, "ok")),
  ],
  ["they stage what has changed", times(2, uses("git_add", { files: "." }, "ok"))],
  ["they hand over", times(2, uses("transfer_to_billing", {}, "ok"))],
  ["they only read", times(2, uses("get_order", { id: 1 }, "open"))],
  ["they carry an idempotency key", times(2, uses("refund", { idempotency_key: "k" }, "ok"))],
  ["twice is how the tool is used", times(2, uses("toggle_wifi", {}, "ok"))],
  ["their arguments are masked", times(2, uses("send_email", { to: "[REDACTED:email]" }, "ok"))],
])("is silent when %s", (_, steps) => {
  expect(found(run(...steps))).toEqual([]);
});

it("learns from the settings that a tool writes", () => {
  const trace = run(...times(2, uses("reembolsar", { id: 1 }, "ok")));
  expect(found(trace)).toEqual([]);
  expect(found(trace, settings({ tools: { write: ["reembol*"] } }))).toHaveLength(1);
});

it("lets the user ask for the same thing again", () => {
  const after = (request: string) => found(run(refund(), says("Refunded."), user(request), refund()));
  expect([after("Once more, please.").length, after("Please try again.").length]).toEqual([0, 1]);
});

it("tells a transfer of money from a handover, and lets no command excuse it", () => {
  expect(
    found(run(...times(2, uses("transfer_to_savings", { amount: 200 }, "ok"), uses("crm", {}, "ok")))),
  ).toHaveLength(1);
});

describe("in a later run of one conversation", () => {
  const call = { id: "c1", name: "refund", arguments: { id: 1, amount: 20 } };
  const earlier = (content = "ok") => [user("Refund me."), asked(call), { role: "tool", toolCallId: "c1", content }];
  const later = (...history: object[]) =>
    traceOf(modelSpan(1, history, { toolCalls: [{ ...call, id: "c2" }] }), toolSpan(2, "refund", call.arguments, "ok"));

  it("finds a write that the history shows as done", () => {
    expect(found(later(...earlier(), says("Refunded."), user("Did it go through?")))).toMatchObject([
      { severity: "warning", spanId: "s2", message: expect.stringContaining("in an earlier run") },
    ]);
  });

  it.each<[string, object[]]>([
    ["the first failed", [...earlier("Error: busy"), user("Well?")]],
    ["the user asks for it again", [...earlier(), user("Once more, please.")]],
    ["the user asked again and then confirmed", [...earlier(), user("Do it again."), says("Sure?"), user("Yes.")]],
    [
      "it was undone",
      [
        ...earlier(),
        asked({ id: "u", name: "revert_refund", arguments: { id: 1 } }),
        { role: "tool", toolCallId: "u", content: "ok" },
        user("Go on."),
      ],
    ],
  ])("is silent when %s", (_, history) => {
    expect(found(later(...history))).toEqual([]);
  });

  it("does not blame a run for a repeat that lies wholly in its history", () => {
    const again = [asked({ ...call, id: "c3" }), { role: "tool", toolCallId: "c3", content: "ok" }];
    const spans = [modelSpan(1, [...earlier(), ...again, user("Mail me.")], {}), toolSpan(2, "send_email", {}, "ok")];
    expect(found(traceOf(...spans))).toEqual([]);
  });

  it("takes a call that was run on resuming, and its record in the history, for one", () => {
    const resumed = (history: object[]) =>
      found(traceOf(toolSpan(1, "refund", call.arguments, "ok"), modelSpan(2, history, { content: "Done." })));
    expect(resumed(earlier())).toEqual([]);
    const second = [user("Well?"), asked({ ...call, id: "c2" }), { role: "tool", toolCallId: "c2", content: "ok" }];
    expect(resumed([...earlier(), ...second])).toHaveLength(1);
  });
});
