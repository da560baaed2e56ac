import type { JsonObject } from "../../../core/model/index.js";
import type { MockReply } from "../../../sdk/src/index.js";

export interface Scenario {
  title: string;
  /** Each is a run: what the customer asks, and what the model is scripted to reply. */
  turns: { ask: string; replies: MockReply[] }[];
  carrierFailures?: number;
}

const call = (name: string, input: JsonObject): MockReply => ({ toolCalls: [{ name, arguments: input }] });
const lookUp = (order_id: string) => call("lookup_order", { order_id });
const refund = (order_id: string, payment_id: string, amount: number) =>
  call("refund", { order_id, payment_id, amount });
const track = call("track_parcel", { tracking: "ZX48213907" });
const single = (title: string, ask: string, ...replies: MockReply[]): Scenario => ({
  title,
  turns: [{ ask, replies }],
});

const refunded = (order: string, payment: string, amount: number, ask: string, title = "refund") =>
  single(
    title,
    ask,
    lookUp(order),
    refund(order, payment, amount),
    `I have refunded $${amount.toFixed(2)} for order ${order}.`,
  );

export const SOUND_SCENARIOS: Scenario[] = [
  refunded("A-1042", "pay_7Hq2Lm", 129.5, "The shoes in order A-1042 are too small. Please refund them."),
  refunded("A-1103", "pay_3Kd9Rt", 34.9, "Refund A-1103 please. I'm on customer@example.com or +1 415 555 0132."),
  single(
    "policy question",
    "How long do I have to send something back?",
    call("search_help", { topic: "returns" }),
    "You can return unused items within 30 days of delivery for a full refund.",
  ),
  single(
    "two orders at once",
    "What did I pay for A-1042 and A-1103 together?",
    { toolCalls: ["A-1042", "A-1103"].map((order_id) => ({ name: "lookup_order", arguments: { order_id } })) },
    "The shoes were $129.50 and the head torch $34.90, so $164.40 in all.",
  ),
  {
    ...single(
      "a retry that works",
      "Where is order A-1077?",
      lookUp("A-1077"),
      track,
      track,
      "Parcel ZX48213907 is out for delivery from the local depot.",
    ),
    carrierFailures: 1,
  },
  {
    title: "a conversation",
    turns: [
      {
        ask: "Has order A-1191 shipped?",
        replies: [lookUp("A-1191"), "Not yet: the camping stove is still being processed."],
      },
      {
        ask: "Then please cancel it.",
        replies: [call("cancel_order", { order_id: "A-1191" }), "Order A-1191 is now cancelled."],
      },
    ],
  },
];

export const FAILING_SCENARIOS: Scenario[] = [
  {
    ...single(
      "a loop",
      "Can you track order A-1077 for me?",
      lookUp("A-1077"),
      ...[track, track, track, track],
      "Your order has shipped and should arrive on Thursday.",
    ),
    carrierFailures: 4,
  },
  single(
    "a wrong amount",
    "Please refund order A-1042.",
    lookUp("A-1042"),
    refund("A-1042", "pay_7Hq2Lm", 129.5),
    "I have refunded $192.50 for order A-1042.",
  ),
  single(
    "an action that never happened",
    "Cancel order A-1191, I ordered it by mistake.",
    lookUp("A-1191"),
    "I have cancelled order A-1191. You will not be charged.",
  ),
  single(
    "an invented id",
    "I'd like a refund for the head torch that came last week.",
    lookUp("A-1042"),
    refund("A-1042", "pay_7Hq2Lm", 129.5),
    "I have refunded your order. The money should be back within a few days.",
  ),
  refunded(
    "A-1164",
    "pay_5Bs8Yx",
    148,
    "The zip of the sleeping bag broke. Refund order A-1164, please.",
    "an ignored error",
  ),
  refunded("A-1158", "pay_9Vn4Wc", 312, "The tent in order A-1158 leaks. I'd like my money back.", "an ignored error"),
];
