import { expect, it } from "vitest";
import { chat, chatWithTools, says, settings, system, testing, together, user, uses } from "../test-support/chat.js";

const { found, severities } = testing("ungrounded-argument");

it("names the argument and the real id that was probably meant", () => {
  expect(found(chat(user("Refund A-1042."), uses("refund", { order_id: "A-1024" }, "ok")))).toEqual([
    {
      detector: "ungrounded-argument",
      severity: "error",
      spanId: "m1-t0",
      spanName: "refund",
      message:
        'refund was given "A-1024" as order_id, which appears nowhere before; the nearest real value is "A-1042".',
      evidence: {
        tool: "refund",
        argument: "order_id",
        value: "A-1024",
        place: { spanId: "m1-t0", path: ["input", "order_id"], range: [0, 6] },
        nearest: {
          type: "user",
          text: "A-1042",
          place: { spanId: "m1", path: ["input", "messages", 0, "content"], range: [7, 13] },
        },
      },
    },
  ]);
});

it("is only a warning when nothing was changed by it", () => {
  expect(severities(chat(user("Hi."), uses("get_order", { order_id: "A-1024" }, "ok")))).toEqual(["warning"]);
  expect(severities(chat(user("Hi."), uses("refund", { order_id: "A-1024" }, "Error: no")))).toEqual(["warning"]);
});

it.each<[object | string]>([
  [{ id: "3f2b8c1e-7a4d-4e9b-b6c2-91d05e8a7f34" }],
  [{ order: "3f2b8c1e-7a4d-4e9b-b6c2-91d05e8a7f34" }],
  [{ order: "ord_8f3k2" }],
  [{ order: "#4521" }],
  [{ invoice: "INV-2024-0012" }],
  [{ ticket: "OPS-731" }],
  [{ orderId: 98231 }],
  [{ account: "99120034" }],
  [{ accountNumber: "99120034" }],
  [{ booking: "X7K2P9" }],
  [{ confirmation_code: "X7K2P9" }],
  [{ reservation_id: "QWZPLM" }],
  [{ session_id: "sess_19ab33" }],
  [{ file_id: "file_19ab33" }],
  [{ items: [{ sku: "KT-4410" }] }],
  [{ arg0: "A-1024" }],
  ["A-1024"],
])("sees that %j is made up", (args) => {
  expect(found(chat(user("Where is my order?"), uses("get_order", args, "ok")))).toHaveLength(1);
});

it.each<[string, object]>([
  ["search", { query: "ISO-9001 audit 2024", limit: 1000 }],
  ["list_events", { calendar_id: "primary", from: "2025-01-01", timezone: "UTC+01" }],
  ["create_instance", { region: "us-east-1", type: "m5-large", image: "ubuntu-2204", port: 8080, runtime: "nodejs20" }],
  ["create_ticket", { ticket_id: "T-90001", priority: "P1", idempotency_key: "k-88123", color: "#ff8800" }],
  ["update_plan", { steps: [{ id: "step1" }, { id: "step2" }] }],
  ["create_branch", { name: "fix-4471", branch: "fix-4471" }],
  ["get_report", { period: "2024-Q3", year: "2024", metric: "p99_latency", hash: "sha256", standard: "ISO-8601" }],
  ["complete", { model: "gpt-4o-2024", max_tokens: 20000, encoding: "base64" }],
  ["get_weather", { zip: "10001", lat: 40.7128 }],
  ["get_quote", { symbol: "GOOGL", currency: "USD" }],
  ["think", { thought: "Perhaps it is A-1024." }],
  ["bash", { command: "head -n 10000 app_2024.log" }],
])("lets %s choose %j", (tool, args) => {
  expect(found(chat(user("Do the usual for New York."), uses(tool, args, "ok")))).toEqual([]);
});

it.each([
  ["It is order 4521337.", "#W4521337"],
  ["It is order 1042.", "ORD-1042"],
  ["It is a-1042", "A-1042"],
  ["It is #A1042.", "A-1042"],
  ["It is A 1042.", "A1042"],
  ["It is 4521.", 4521],
  ["See https://shop.test/orders/ord_8f3k2?tab=1", "ord_8f3k2"],
  ["注文はord_8f3k2です", "ord_8f3k2"],
])("after %j accepts %j", (message, id) => {
  expect(found(chat(user(message), uses("refund", { order_id: id }, "ok")))).toEqual([]);
});

it("accepts an id from the system prompt, a schema or an earlier result", () => {
  const refund = uses("refund", { order_id: "A-1042" }, "ok");
  expect(found(chat(system("The open order is A-1042."), user("Refund it."), refund))).toEqual([]);
  expect(found(chatWithTools({ refund: { default: { order_id: "A-1042" } } }, user("Refund it."), refund))).toEqual([]);
  expect(found(chat(user("Refund it."), uses("list_orders", {}, { "A-1042": {} }), refund))).toEqual([]);
});

it("does not let the agent's own words, or an error that repeats them, ground an id", () => {
  const refund = uses("refund", { order_id: "A-1024" }, "ok");
  expect(severities(chat(user("Refund it."), says("Is it A-1024?"), user("I guess."), refund))).toEqual(["error"]);
  const lookup = uses("get_order", { order_id: "A-1024" }, "Error: A-1024 not found");
  expect(severities(chat(user("Refund it."), lookup, refund))).toEqual(["error", "warning"]);
});

it("accepts a log that merges sequential calls into one message", () => {
  const merged = together(uses("list_orders", {}, ["A-1042"]), uses("get_order", { order_id: "A-1042" }, "ok"));
  expect(found(chat(user("My orders?"), merged))).toEqual([]);
});

it("takes a link for made up only if it led nowhere", () => {
  const visit = (result: string) =>
    found(chat(user("Hi."), uses("fetch_page", { url: "https://acme.test/faq" }, result)));
  expect([visit("Error: 404").length, visit("Welcome").length]).toEqual([1, 0]);
});

it("sees a near miss inside a longer argument", () => {
  const note = (text: string) => found(chat(user("About INV-2024-0012."), uses("send_email", { body: text }, "ok")));
  expect(note("Please pay INV-2024-0021 soon.")).toMatchObject([{ severity: "warning" }]);
  expect(note("Please pay INV-2024-0012 soon.")).toEqual([]);
});

it.each(["[REDACTED]", "[TRUNCATED: 9000 characters]"])("abstains when the context holds %s", (hidden) => {
  expect(found(chat(user(`It is ${hidden}.`), uses("refund", { order_id: "A-1024" }, "ok")))).toEqual([]);
});

it.each(["email", "phone", "card_number", "api_key", "ip_address"])("is not blinded by a masked %s", (type) => {
  expect(found(chat(user(`Mine is [REDACTED:${type}].`), uses("refund", { order_id: "A-1024" }, "ok")))).toHaveLength(
    1,
  );
});

it("compares fingerprints", () => {
  const mail = (to: string) => found(chat(user("I am [REDACTED:email:fp=0123456789ab]."), uses("send", { to }, "ok")));
  expect(mail("[REDACTED:email:fp=0123456789ab]")).toEqual([]);
  expect(mail("[REDACTED:email:fp=ba9876543210]")).toHaveLength(1);
  expect(mail("[REDACTED:email]")).toEqual([]);
});

it("can be told how short an id may be", () => {
  const trace = chat(user("Hi."), uses("get_order", { order_id: 77 }, "ok"));
  expect(found(trace)).toEqual([]);
  expect(found(trace, settings({ detectors: { "ungrounded-argument": { minLength: 2 } } }))).toHaveLength(1);
});

it("suspects a masked address when the model was given no address at all", () => {
  const mailing = (request: string) => chat(user(request), uses("send_email", { to: "[REDACTED:email]" }, "ok"));
  expect(severities(mailing("Mail Bob."))).toEqual(["warning"]);
  expect(severities(mailing("Mail [REDACTED:email]."))).toEqual([]);
  expect(severities(mailing("Mail [REDACTED]."))).toEqual([]);
});

it("finds a postal code that just misses the given one, and lets the model know others", () => {
  const finding = (zip: string) => chat(user("I live at 28236."), uses("find_stores", { zip }, "none"));
  expect([severities(finding("28263")), severities(finding("90210"))]).toEqual([["warning"], []]);
});
