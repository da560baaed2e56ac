import { createOpenAI } from "@ai-sdk/openai";
import { tool as langChainTool } from "@langchain/core/tools";
import { Command, interrupt, MemorySaver, MessagesAnnotation, StateGraph } from "@langchain/langgraph";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import { ChatOpenAI } from "@langchain/openai";
import { Agent, tool as agentsTool, OpenAIProvider, Runner } from "@openai/agents";
import { generateText, type ModelMessage, stepCountIs, streamText, tool } from "ai";
import { z } from "zod";

// One agent whose refunds need a person's approval, in each framework. It runs until it pauses, and gives the way on.

export const REQUEST = "Please refund order A-1042.";
export const ASKS = { toolCalls: [{ id: "call_1", name: "refund", arguments: { order_id: "A-1042" } }] };
/** Nothing in it says that the call failed. */
export const REASON = "Store credit only for this customer.";

export type Resume = (approved: boolean) => Promise<unknown>;
export type PausingAgent = (baseURL: string) => Promise<Resume>;

const schema = z.object({ order_id: z.string() });
const description = "Refunds an order.";
export const refund = async ({ order_id }: { order_id: string }) => ({ order_id, refunded: true });

export const aiSdk =
  (streams: boolean, more = {}): PausingAgent =>
  async (baseURL) => {
    const messages: ModelMessage[] = [{ role: "user", content: REQUEST }];
    const ask = async () => {
      const result = await (streams ? streamText : generateText)({
        model: createOpenAI({ apiKey: "key", baseURL }).chat("gpt-4o"),
        messages,
        tools: { refund: tool({ description, inputSchema: schema, needsApproval: true, execute: refund }) },
        stopWhen: stepCountIs(3),
        ...more,
      });
      messages.push(...(await result.responseMessages));
      return result.content;
    };
    const approvalId = (await ask()).find((part) => part.type === "tool-approval-request")?.approvalId ?? "";
    return (approved) => {
      const reason = approved ? undefined : REASON;
      messages.push({ role: "tool", content: [{ type: "tool-approval-response", approvalId, approved, reason }] });
      return ask();
    };
  };

export function agentsRunner(baseURL: string, toolOptions: object, agentOptions = {}, stream = false) {
  const tools = [agentsTool({ name: "refund", description, parameters: schema, execute: refund, ...toolOptions })];
  const agent = new Agent({ name: "Support", model: "gpt-4o", tools, ...agentOptions });
  const runner = new Runner({ modelProvider: new OpenAIProvider({ apiKey: "key", baseURL }), groupId: "t-1" });
  return async (input: any) => {
    const result: any = await runner.run(agent, input, { stream } as any);
    await result.completed;
    return result;
  };
}

export const agentsSdk =
  (streams: boolean): PausingAgent =>
  async (baseURL) => {
    const ask = agentsRunner(baseURL, { needsApproval: true }, {}, streams);
    const { state, interruptions } = await ask(REQUEST);
    return (approved) => {
      if (approved) state.approve(interruptions[0]);
      else state.reject(interruptions[0], { message: REASON });
      return ask(state);
    };
  };

export function graphOf(baseURL: string, execute: (input: any) => unknown, interruptBefore: "tools"[] = []) {
  const tools = [langChainTool(execute, { name: "refund", description, schema })];
  const model = new ChatOpenAI({ model: "gpt-4o", apiKey: "key", configuration: { baseURL } }).bindTools(tools);
  return new StateGraph(MessagesAnnotation)
    .addNode("agent", async ({ messages }) => ({ messages: await model.invoke(messages) }))
    .addNode("tools", new ToolNode(tools))
    .addEdge("__start__", "agent")
    .addConditionalEdges("agent", toolsCondition)
    .addEdge("tools", "agent")
    .compile({ checkpointer: new MemorySaver(), interruptBefore });
}

const opening = { messages: [{ role: "user", content: REQUEST }] };
const denial = { role: "tool", tool_call_id: "call_1", name: "refund", content: REASON, status: "error" } as const;

export const graphInterrupt =
  (callbacks: any[], wrap = (execute: typeof refund) => execute): PausingAgent =>
  async (baseURL) => {
    const config = { callbacks, configurable: { thread_id: "t-1" } };
    const graph = graphOf(
      baseURL,
      wrap(async (input) => {
        if (!interrupt("Approve the refund?").approved) throw new Error(REASON);
        return refund(input);
      }),
    );
    await graph.invoke(opening, config);
    return (approved) => graph.invoke(new Command({ resume: { approved } }), config);
  };

export const graphInterruptBefore =
  (callbacks: any[]): PausingAgent =>
  async (baseURL) => {
    const config = { callbacks, configurable: { thread_id: "t-1" } };
    const graph = graphOf(baseURL, refund, ["tools"]);
    await graph.invoke(opening, config);
    return async (approved) => {
      if (!approved) await graph.updateState({ configurable: config.configurable }, { messages: [denial] }, "tools");
      return graph.invoke(null, config);
    };
  };
