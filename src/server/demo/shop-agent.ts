import { setTimeout as sleep } from "node:timers/promises";
import type { Json, JsonObject, LLMClient, Message, ToolCall, ToolSpec } from "../../../core/model/index.js";
import { span, wrapLLM, wrapTool } from "../../../sdk/src/index.js";

const ORDERS: JsonObject[] = [
  { order_id: "A-1042", item: "Trail running shoes", total: 129.5, status: "delivered", payment_id: "pay_7Hq2Lm" },
  {
    order_id: "A-1077",
    item: "Rain jacket",
    total: 89,
    status: "shipped",
    tracking: "ZX48213907",
    arrives: "Thursday",
  },
  { order_id: "A-1103", item: "Head torch", total: 34.9, status: "delivered", payment_id: "pay_3Kd9Rt" },
  {
    order_id: "A-1158",
    item: "Two-person tent",
    total: 312,
    status: "delivered",
    payment_id: "pay_9Vn4Wc",
    card: "expired",
  },
  {
    order_id: "A-1164",
    item: "Sleeping bag",
    total: 148,
    status: "delivered",
    payment_id: "pay_5Bs8Yx",
    card: "expired",
  },
  { order_id: "A-1191", item: "Camping stove", total: 64, status: "processing" },
];

const HELP = [
  { title: "Returns", text: "Unused items can be returned within 30 days of delivery for a full refund." },
  { title: "Shipping", text: "Orders over $50 ship free. Others cost $4.95." },
];

const INSTRUCTIONS =
  "You are the support agent of an outdoor shop. Look an order up before you change it. Tell the customer only what the tools confirm.";

function toolSpec(name: string, description: string, fields: Record<string, string>): ToolSpec {
  const properties = Object.fromEntries(Object.entries(fields).map(([field, type]) => [field, { type }]));
  return { name, description, parameters: { type: "object", properties, required: Object.keys(fields) } };
}

const TOOL_SPECS = [
  toolSpec("lookup_order", "Gets an order.", { order_id: "string" }),
  toolSpec("refund", "Refunds an order to its payment.", {
    order_id: "string",
    payment_id: "string",
    amount: "number",
  }),
  toolSpec("cancel_order", "Cancels an order that has not shipped.", { order_id: "string" }),
  toolSpec("track_parcel", "Asks the carrier where a parcel is.", { tracking: "string" }),
  toolSpec("search_help", "Searches the help centre.", { topic: "string" }),
];

function orderOf({ order_id }: JsonObject): JsonObject {
  const order = ORDERS.find((one) => one.order_id === order_id);
  if (!order) throw new Error(`Order ${order_id} was not found`);
  return order;
}

/** The carrier times out on its first `carrierFailures` calls. */
function shopTools(carrierFailures: number): Map<string, (input: JsonObject) => Promise<Json>> {
  let carrierCalls = 0;
  const tools: Record<string, (input: JsonObject) => Json | Promise<Json>> = {
    lookup_order(input) {
      const { card: _card, ...order } = orderOf(input);
      return order;
    },
    refund(input): Json {
      if (orderOf(input).card === "expired")
        return { error: "The card on this payment has expired", code: "card_expired" };
      return { refund_id: `RF-${String(input.order_id).slice(2)}7`, amount: input.amount ?? null, status: "refunded" };
    },
    cancel_order: (input) => ({ order_id: orderOf(input).order_id ?? null, status: "cancelled" }),
    track_parcel({ tracking = null }) {
      if (carrierCalls++ < carrierFailures) throw new Error("The carrier did not answer in time");
      return { tracking, location: "Local depot", status: "out for delivery" };
    },
    search_help: ({ topic }) =>
      span("help_index", { kind: "retrieval", input: { topic } }, () =>
        HELP.filter(({ title }) => title.toLowerCase() === topic),
      ),
  };
  const slowly = (tool: (typeof tools)[string]) => (input: JsonObject) =>
    sleep(15 + Math.random() * 60).then(() => tool(input));
  return new Map(Object.entries(tools).map(([name, tool]) => [name, wrapTool(slowly(tool), { name })]));
}

/** An ordinary tool loop. It hands a tool's error to the model and carries on, which is how failures go silent. */
export async function shopAgent(model: LLMClient, history: Message[], carrierFailures: number): Promise<string> {
  const llm = wrapLLM(model);
  const tools = shopTools(carrierFailures);
  const messages: Message[] = [{ role: "system", content: INSTRUCTIONS }, ...history];
  const answer = async ({ id, name, arguments: input }: ToolCall): Promise<Message> => {
    const result = await tools
      .get(name)?.(input as JsonObject)
      .catch((error: Error) => ({ error: error.message }));
    return { role: "tool", toolCallId: id, content: JSON.stringify(result) };
  };
  for (;;) {
    const { content, toolCalls } = await llm.complete({ messages, tools: TOOL_SPECS });
    if (toolCalls.length === 0) return content ?? "";
    messages.push({ role: "assistant", content, toolCalls }, ...(await Promise.all(toolCalls.map(answer))));
  }
}
