import { expect, it } from "vitest";
import { chat, type Part, says, settings, testing, times, user, uses } from "../test-support/chat.js";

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
