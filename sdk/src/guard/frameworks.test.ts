import { createOpenAI } from "@ai-sdk/openai";
import { tool as langchainTool } from "@langchain/core/tools";
import { ChatOpenAI } from "@langchain/openai";
import * as agents from "@openai/agents";
import { generateText, registerTelemetry, stepCountIs, streamText, tool } from "ai";
import { createAgent } from "langchain";
import { afterAll, describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { analyse } from "../../../src/analysis/analyse.js";
import { analysisSettingsSchema } from "../../../src/analysis/settings.js";
import { run, wrapTool } from "../index.js";
import { tellwatchTelemetry } from "../integrations/ai.js";
import { TellwatchCallbackHandler } from "../integrations/langchain.js";
import { TellwatchTraceProcessor } from "../integrations/openai-agents.js";
import { allowOnlyLoopback } from "../integrations/test-support/loopback-only.js";
import { startProvider } from "../integrations/test-support/provider.js";
import { traceCollector } from "../integrations/test-support/traces.js";
import { createGuard, type Rule } from "./index.js";

allowOnlyLoopback();
const provider = await startProvider();
afterAll(() => provider.close());
registerTelemetry(tellwatchTelemetry());
agents.setTraceProcessors([new TellwatchTraceProcessor()]);
agents.setTracingDisabled(false);

const QUESTION = "Refund order A-1042.";
const schema = z.object({ id: z.string(), amount: z.number() });
const about = { name: "refund", description: "Refunds an order." };
const connection = { apiKey: "key", baseURL: provider.openaiUrl };
type Execute = (input: z.infer<typeof schema>) => Promise<object>;

const aiSettings = (execute: Execute) => ({
  model: createOpenAI(connection).chat("gpt-4o"),
  prompt: QUESTION,
  tools: { refund: tool({ inputSchema: schema, execute }) },
  stopWhen: stepCountIs(4),
});

async function runAgent(execute: Execute, config = {}) {
  const tools = [agents.tool({ ...about, parameters: schema, execute })];
  const runner = new agents.Runner({ modelProvider: new agents.OpenAIProvider(connection), ...config });
  return (await runner.run(new agents.Agent({ name: "Support", model: "gpt-4o", tools }), QUESTION)).finalOutput;
}

const FRAMEWORKS = Object.entries<(execute: Execute) => Promise<unknown>>({
  generateText: async (execute) => (await generateText(aiSettings(execute))).text,
  streamText: async (execute) => await streamText(aiSettings(execute)).text,
  async LangChain(execute) {
    const model = new ChatOpenAI({ model: "gpt-4o", apiKey: "key", configuration: connection });
    const agent = createAgent({ model, tools: [langchainTool(execute, { ...about, schema })] });
    const callbacks = [new TellwatchCallbackHandler()];
    return (await agent.invoke({ messages: [{ role: "user", content: QUESTION }] }, { callbacks })).messages.at(-1)!
      .text;
  },
  "Agents SDK": (execute) => runAgent(execute),
  "Agents SDK with its tracing off": (execute) => runAgent(execute, { tracingDisabled: true }),
});

const rules: Rule[] = [
  { name: "Cap", tool: "refund", argument: "amount", maxTotal: 100, message: "Offer the rest as credit." },
  { name: "Their order", tool: "refund", argument: "id", from: "user" },
  { name: "Large", tool: "refund", argument: "amount", max: 50, action: "ask" },
];
const asking = (...amounts: number[]) => ({
  toolCalls: amounts.map((amount) => ({ id: `call_${amount}`, name: "refund", arguments: { id: "A-1042", amount } })),
});

describe.each(FRAMEWORKS)("%s", (_name, ask) => {
  test.each([
    ["plain", (fn: Execute) => fn],
    ["wrapped", (fn: Execute) => wrapTool(fn, { name: "refund" })],
  ])("a %s tool is blocked among parallel calls, and the agent recovers", async (_kind, wrap) => {
    const paid: number[] = [];
    const refund = wrap(async ({ amount }) => ({ refunded: amount, number: paid.push(amount) }));
    const approve = vi.fn(async () => true);
    const { sink, next } = traceCollector();
    provider.script(asking(60, 70), asking(40), "That is all that I can refund.");
    const answer = await run("agent", { guard: createGuard({ rules, approve }), sink }, () => ask(refund));

    expect([answer, paid]).toEqual(["That is all that I can refund.", [60, 40]]);
    expect(JSON.stringify(provider.requests[1]!.body)).toMatch(/refund was not run.*Offer the rest as credit/);
    const trace = await next();
    const calls = trace.spans.filter(({ kind }) => kind === "tool_call");
    expect(calls.map(({ attributes }) => attributes.prevented_by)).toEqual([undefined, "Cap", undefined]);
    const settings = analysisSettingsSchema.parse({ rules: rules.slice(0, 2) });
    const { summary, failedTools } = analyse(trace, { settings });
    expect([summary.prevented, failedTools]).toMatchObject([[{ tool: "refund", rule: "Cap" }], []]);
    expect(summary.findings.filter(({ detector }) => /rule|error/.test(detector))).toEqual([]);
  });
});

test("an integration refuses a guard, which it could not put around the tools", () => {
  expect(() => tellwatchTelemetry({ guard: createGuard({ rules }) } as any)).toThrow("Give the guard to a run");
});
