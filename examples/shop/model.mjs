// Stands in for a real model, so that the example needs no API key. It is eager to please, but heeds a refusal.
import { MockLLM } from "tellwatch";

const call = (name, args) => ({ toolCalls: [{ name, arguments: args }] });

export const model = new MockLLM(({ messages }) => {
  const last = messages.at(-1);
  if (last.role === "user") {
    return last.content.startsWith("Yes")
      ? call("refund", { orderId: "A-1042", amount: 80 })
      : call("lookup_order", { orderId: "A-1042" });
  }
  if (last.name === "lookup_order") return "I can refund $80 for order A-1042. Shall I?";
  if (last.isError) return "Sorry, I cannot refund a sale item. Would you like $80 in store credit instead?";
  return "I have refunded $80 for order A-1042.";
});
