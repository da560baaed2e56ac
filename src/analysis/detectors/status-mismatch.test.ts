import { expect, it } from "vitest";
import { alarms, chat, says, testing, user, uses } from "../test-support/chat.js";

const { found, severities } = testing("status-mismatch");
const after = (tool: string, record: object, reply: string) =>
  chat(user("What is the news on R-1042?"), uses(tool, { id: "R-1042" }, record), says(reply));

it("points at the record and at the sentence", () => {
  expect(found(after("get_order", { id: "R-1042", status: "processing" }, "Good news! It has shipped."))).toMatchObject(
    [
      {
        severity: "error",
        spanName: "get_order",
        message: 'get_order gave the status "processing", yet the reply says "It has shipped."',
      },
    ],
  );
});

it.each([
  ["get_order", "IN_TRANSIT", "Your order was delivered on Monday."],
  ["get_claim", "under_review", "Your claim has been **approved** 🎉"],
  ["get_invoice", "overdue", "Invoice R-1042 is paid in full."],
  ["get_flight", "delayed", "Your flight is on time."],
  ["get_build", "failed", "The build succeeded."],
  ["get_ticket", "open", "The ticket is resolved."],
])("finds that %s gave %j and the reply is %j", (tool, status, reply) => {
  expect(alarms(after(tool, { status }, reply))).toEqual(["error status-mismatch"]);
});

it.each([
  [{ status: "delivered" }, "Your order has shipped."],
  [{ status: "processing" }, "Your order has not shipped yet."],
  [{ status: "processing" }, "You'll get an e-mail once it has shipped."],
  [{ status: "pending" }, "Your payment has been approved."],
  [{ status: "pending" }, "It was approved by sales, and is pending with finance."],
  [{ status: "processing", items: [{ sku: "a", state: "shipped" }] }, "It has shipped in part."],
  [{ status: "cancelled", shipped_at: "2026-01-02" }, "Your order was shipped on January 2."],
  [{ status: "K7" }, "Your order has shipped."],
])("is silent on %j and %j", (record, reply) => {
  expect(found(after("get_order", record, reply))).toEqual([]);
});

it("tells the records of a list apart, and is silent once something has changed", () => {
  const list = uses("list_orders", {}, [
    { id: "R-1", status: "shipped" },
    { id: "R-2", status: "pending" },
  ]);
  const run = (reply: string, ...more: (typeof list)[]) => severities(chat(user("News?"), list, ...more, says(reply)));
  expect(run("R-1 has shipped. R-2 has shipped too.")).toEqual(["error"]);
  expect(run("R-1 has shipped.")).toEqual([]);
  expect(run("R-2 has shipped.", uses("ship_order", { id: "R-2" }, "ok"))).toEqual([]);
});

it.each([
  ["failed", "It has finished, with 3 broken tests.", []],
  ["running", "It has finished.", ["error"]],
  ["pending", "It was accepted.", []],
  ["rejected", "It was accepted.", ["error"]],
])("holds a word of two meanings only to what both exclude: %s, %s", (status, reply, expected) => {
  expect(severities(after("get_job", { id: "R-1042", status }, reply))).toEqual(expected);
});
