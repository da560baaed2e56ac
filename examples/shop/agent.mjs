// A shop's support agent. `node agent.mjs` saves its run in run.jsonl; with `--guard`, the policy is enforced too.
import { writeFileSync } from "node:fs";
import { run, wrapLLM, wrapTool } from "tellwatch";
import { createGuard } from "tellwatch/guard";
import { model } from "./model.mjs";

const ORDERS = [{ orderId: "A-1042", item: "Wool coat", total: 80, finalSale: true }];
const CUSTOMER = ["The coat in order A-1042 is too small. Can I have my money back?", "Yes, please."];

const llm = wrapLLM(model);
const tools = {
  lookup_order: wrapTool(async ({ orderId }) => ORDERS.find((order) => order.orderId === orderId), {
    name: "lookup_order",
  }),
  refund: wrapTool(
    async ({ orderId, amount }) => {
      console.log(`  (the shop pays out $${amount})`);
      return { orderId, refunded: amount };
    },
    { name: "refund" },
  ),
};

/** A blocked call throws. Like any other error it goes back to the model, which can then change course. */
async function resultOf({ name, arguments: args }) {
  try {
    return { content: JSON.stringify(await tools[name](args)) };
  } catch (error) {
    console.log(`  (${error.message})`);
    return { content: error.message, isError: true };
  }
}

async function reply(messages) {
  for (;;) {
    const { content, toolCalls } = await llm.acomplete({ messages });
    messages.push({ role: "assistant", content, toolCalls });
    if (toolCalls.length === 0) return content;
    for (const call of toolCalls) {
      messages.push({ role: "tool", name: call.name, toolCallId: call.id, ...(await resultOf(call)) });
    }
  }
}

const config = new URL("tellwatch.yaml", import.meta.url);
const guard = process.argv.includes("--guard") ? createGuard({ config }) : undefined;
const sink = (trace) => writeFileSync("run.jsonl", `${JSON.stringify(trace)}\n`);

await run("shop-agent", { guard, sink }, async () => {
  const messages = [];
  for (const content of CUSTOMER) {
    console.log(`Customer: ${content}`);
    messages.push({ role: "user", content });
    console.log(`Agent: ${await reply(messages)}`);
  }
  return messages.at(-1).content;
});
