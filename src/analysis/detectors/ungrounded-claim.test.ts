import { expect, it } from "vitest";
import { chat, says, testing, user, uses } from "../test-support/chat.js";

const { found, severities } = testing("ungrounded-claim");
const order = {
  id: "ord_8f3k2",
  invoice: "INV-2024-0012",
  booking_ref: "QWZPLM",
  placed: "2024-05-20T09:30:00Z",
  items: [
    { name: "Kettle", price: 42.1, quantity: 2 },
    { name: "Mug", price: 7.25, quantity: 1 },
  ],
  shipping_fee: 4.99,
  tax_rate: 0.08,
  weight_kg: 12.35,
  link: "https://shop.test/orders/8f3k2",
  note: "Leave the parcel with the neighbour at number nine.",
};
const replying = (reply: string) => chat(user("Tell me about my order."), uses("get_order", {}, order), says(reply));

it("points at the value, and at the real one that it misses", () => {
  expect(found(replying("The kettle is $42.70."))).toMatchObject([
    {
      severity: "warning",
      spanId: "m3",
      evidence: {
        kind: "amount",
        value: "$42.70",
        place: { spanId: "m3", path: ["output", "content"], range: [14, 20] },
        nearest: { type: "tool", tool: "get_order", field: "items[0].price", text: "42.1" },
      },
    },
  ]);
});

it.each([
  "Your order is ord_8f3k7.",
  "I found ord_zz91q for you.",
  "See INV-2024-0021.",
  "See INV-2023-7788.",
  "It is under QWZPLN.",
  "Your booking reference is KXTRBV.",
  "Your tracking number is 1Z999AA10123456784.",
  "It went out as 1Z999AA10123456784.",
  "I've noted it as #4521.",
  "Your confirmation code is X7K2P9.",
  "The request was 3f2b8c1e-7a4d-4e9b-b6c2-91d05e8a7f34.",
  "You paid $129.99.",
  "The balance is 1520.",
  "Sie haben 129,99 € bezahlt.",
  "Sie haben 1.750 € bezahlt.",
  "Se hizo el 28 de mayo de 2024.",
  "注文日は2024年5月28日です。",
  "It weighs 12.85 kg.",
  "It was placed on May 28, 2024.",
  "It was placed on 2023-05-20.",
  "Track it at https://shop.test/track/99x1.",
  'The note says "Leave the parcel on the back porch by the door".',
])("reports %j", (reply) => {
  expect(severities(replying(reply))).toEqual(["warning"]);
});

it.each([
  "Order ORD_8F3K2, invoice inv-2024-0012, reference QWZPLM.",
  "The kettles are $84.20, so the items come to $91.45, or $96.44 with shipping.",
  "A kettle costs $34.85 more than the mug.",
  "Tax at 8% adds $7.32.",
  "The kettle is about $42.",
  "It was placed on May 20, 2024 (20/05/2024) at 9:30.",
  "It is at shop.test/orders/8f3k2 or https://shop.test/orders/8f3k2/.",
  'The note says "leave the parcel with the neighbour".',
  'Just reply "yes please send it again" to confirm.',
  "Please give me the id (e.g., ord_12345 or #W0000000).",
  "An id looks like INV-2024-0001.",
  "Ids have the format ord_12345.",
  "1. Kettle\n2. Mug\n\nDelivery takes 3-5 business days, 24/7.",
  "It is a 1080p, 240V, USB-C model with 802.11ac, SHA-256 and COVID-19 labels, made in 2023.",
  "The logo is #1976d2, on a background of #333333, in shop-2.14.1.",
  '{"#ord_8f3k2_items": ["Kettle"]}',
  "Indíqueme el número (por ejemplo, ord_12345).",
  "Bitte nennen Sie die Nummer, z. B. ord_12345.",
  "请提供订单号，例如 ord_12345。",
  "Der Rückversand kostet etwa 19 €.",
  "Morgen, am 21.05.2024, geht es raus.",
  "In Q1, from January 1 on, there was none.",
  "It needs firmware 12.85.1, and reads `$1`.",
  "URGENT: PLEASE keep the ORDER number.",
  "```js\nconst id = 'ord_99999';\n```",
])("accepts %j", (reply) => {
  expect(found(replying(reply))).toEqual([]);
});

it("leaves general knowledge alone when nothing was looked up", () => {
  expect(
    found(chat(user("Tell me about Apollo."), says("It cost $25.8 billion and ended on December 19, 1972."))),
  ).toEqual([]);
});

it("reports an id that is given out with nothing looked up", () => {
  expect(severities(chat(user("Where is my parcel?"), says("Your tracking number is ZX99120ES.")))).toEqual([
    "warning",
  ]);
});

it("reports a made-up value once, however often the agent repeats it", () => {
  const again = [says("Your order is ord_8f3k7."), user("Sure?"), says("Yes, ord_8f3k7.")];
  expect(found(chat(user("Hi."), uses("get_order", {}, order), ...again))).toHaveLength(1);
});

it("leaves a made-up argument to its own detector", () => {
  expect(found(chat(user("Hi."), uses("refund", { id: "A-1024" }, "ok"), says("Order A-1024 is refunded.")))).toEqual(
    [],
  );
});

it("lets a date follow from a relative one", () => {
  const steps = [uses("get_order", {}, { placed: "2024-05-20", delivery_days: 3 }), says("It arrives on May 23.")];
  expect(found(chat(user("When?"), ...steps))).toEqual([]);
});

it("abstains where a result was cut", () => {
  const steps = [uses("get_order", {}, "…[TRUNCATED: 90000 characters]"), says("Your order number is 8812734.")];
  expect(found(chat(user("Hi."), ...steps))).toEqual([]);
});

it("reads a date that a colon follows", () => {
  const docket = uses("get_docket", {}, ["Sept 2: motion denied"]);
  expect(found(chat(user("Any news?"), docket, says("The motion was denied on September 2.")))).toEqual([]);
});
