import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createMCPClient } from "@ai-sdk/mcp";
import { Experimental_StdioMCPTransport } from "@ai-sdk/mcp/mcp-stdio";
import { createOpenAI } from "@ai-sdk/openai";
import { AIMessageChunk, ToolMessage } from "@langchain/core/messages";
import { tool as langchainTool } from "@langchain/core/tools";
import { FakeStreamingChatModel } from "@langchain/core/utils/testing";
import { Command, interrupt, MemorySaver, MessagesAnnotation, StateGraph } from "@langchain/langgraph";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import { MCPAdapter } from "@langchain/mcp-adapters";
import { ChatOpenAI } from "@langchain/openai";
import * as agents from "@openai/agents";
import { generateText, registerTelemetry, simulateReadableStream, stepCountIs, streamText, tool } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { createAgent, createMiddleware } from "langchain";
import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { scratchFolder } from "../../../e2e/support/scratch.js";
import { wrapTool } from "../index.js";
import {
  type Cassette,
  type CassetteOptions,
  cassetteFromTrace,
  readCassette,
  withCassette,
} from "../testing/index.js";
import { withInterceptor } from "../tracing/context.js";
import type { InterceptedCall, Interceptor, Outcome } from "../tracing/interceptor.js";
import { tellwatchTelemetry } from "./ai.js";
import { TellwatchCallbackHandler } from "./langchain.js";
import { TellwatchTraceProcessor } from "./openai-agents.js";
import { allowOnlyLoopback } from "./test-support/loopback-only.js";
import { startProvider } from "./test-support/provider.js";
import { ofKind, outline, traced } from "./test-support/traces.js";

allowOnlyLoopback();
const provider = await startProvider();
afterAll(() => provider.close());
registerTelemetry(tellwatchTelemetry());
agents.setTraceProcessors([new TellwatchTraceProcessor()]);
agents.setTracingDisabled(false);

const QUESTION = "Refund A-1.";
const asking = (id = "A-1", name = "refund") => ({ toolCalls: [{ id: "call_1", name, arguments: { id } }] });
const schema = z.object({ id: z.string() });
const description = "Refunds an order.";
type Execute = (input: { id: string }) => any;
const realRefund = () => vi.fn<Execute>(async ({ id }) => ({ id, refunded: 40 }));
/** What the model was last told by a tool. */
const lastTold = () =>
  JSON.stringify((provider.requests.at(-1)!.body.messages ?? provider.requests.at(-1)!.body.input).at(-1));

const aiSettings = (refund: object, more = {}) => ({
  model: createOpenAI({ apiKey: "key", baseURL: provider.openaiUrl }).chat("gpt-4o"),
  prompt: QUESTION,
  tools: { refund: tool({ description, inputSchema: schema, ...refund } as any) },
  stopWhen: stepCountIs(3),
  ...more,
});
const chatModel = () =>
  new ChatOpenAI({ model: "gpt-4o", apiKey: "key", configuration: { baseURL: provider.openaiUrl } });
const callbacks = [new TellwatchCallbackHandler()];
const refundTool = (execute: Execute, more = {}) =>
  langchainTool(execute, { name: "refund", description, schema, ...more });

function graphOf(tools: any[], toolsNode: any = new ToolNode(tools)) {
  const model = chatModel().bindTools(tools);
  return new StateGraph(MessagesAnnotation)
    .addNode("agent", async ({ messages }) => ({ messages: await model.invoke(messages) }))
    .addNode("tools", toolsNode)
    .addEdge("__start__", "agent")
    .addConditionalEdges("agent", toolsCondition)
    .addEdge("tools", "agent")
    .compile({ checkpointer: new MemorySaver() });
}
const graphConfig = { callbacks, configurable: { thread_id: "t" } };
const messagesOf = async (graph: ReturnType<typeof graphOf>) =>
  (await graph.invoke({ messages: [{ role: "user", content: QUESTION }] }, graphConfig)).messages;

async function askLangChainAgent(tools: any[], middleware: any[] = []) {
  const agent = createAgent({ model: chatModel(), tools, middleware });
  return (await agent.invoke({ messages: [{ role: "user", content: QUESTION }] }, { callbacks })).messages.at(-1)!.text;
}

async function runAgent(parts: object, config = {}, stream = false) {
  const modelProvider = new agents.OpenAIProvider({ apiKey: "key", baseURL: provider.openaiUrl });
  const agent = new agents.Agent({ name: "Support", model: "gpt-4o", ...parts });
  const result: any = await new agents.Runner({ modelProvider, ...config }).run(agent, QUESTION, { stream } as any);
  await result.completed;
  return result.finalOutput;
}
const agentsTool = (execute: Execute) => ({
  tools: [agents.tool({ name: "refund", description, parameters: schema, execute })],
});

const FRAMEWORKS = Object.entries<(execute: Execute) => Promise<unknown>>({
  generateText: async (execute) => (await generateText(aiSettings({ execute }))).text,
  streamText: async (execute) => await streamText(aiSettings({ execute }, { onError() {} })).text,
  LangGraph: async (execute) => (await messagesOf(graphOf([refundTool(execute)]))).at(-1)!.text,
  "LangChain's createAgent": (execute) => askLangChainAgent([refundTool(execute)]),
  "Agents SDK": (execute) => runAgent(agentsTool(execute)),
  "Agents SDK, streamed": (execute) => runAgent(agentsTool(execute), {}, true),
  "Agents SDK with its tracing off": (execute) => runAgent(agentsTool(execute), { tracingDisabled: true }),
});

async function recorded(
  work: () => Promise<unknown>,
  script: any[] = [asking(), "Done."],
  options: CassetteOptions = {},
) {
  const file = join(scratchFolder(), "cassette.json");
  provider.script(...script);
  const { trace, error } = await withCassette(file, { ...options, mode: "record" }, () => traced(work));
  expect(error).toBeUndefined();
  provider.script();
  return { file, trace, cassette: readCassette(file) };
}

/** As a release that did not intercept frameworks' tools recorded it. */
const withoutTools = ({ calls }: Cassette) => ({ metadata: {}, calls: calls.filter(({ kind }) => kind === "llm") });
const stopOf = (replay: Promise<unknown>) => replay.then(expect.unreachable, (error) => error.divergence ?? error);

describe.each(FRAMEWORKS)("%s", (_name, ask) => {
  test("a tool that is not wrapped is replayed, from a recording, a trace or the messages alone", async () => {
    const refund = realRefund();
    const { cassette, trace } = await recorded(() => ask(refund));
    expect(cassette.calls.map(({ name }) => name)).toEqual(["gpt-4o", "refund", "gpt-4o"]);

    for (const source of [cassette, cassetteFromTrace(trace), withoutTools(cassette)]) {
      for (const mode of ["strict", "lenient"] as const) {
        const again = await withCassette(source, { mode }, () => traced(() => ask(refund)));
        expect(again.result).toBe("Done.");
        expect(outline(again.trace)).toEqual(outline(trace));
        expect(ofKind(again.trace, "tool_call")).toMatchObject([{ input: { id: "A-1" }, output: { refunded: 40 } }]);
      }
    }
    expect([refund.mock.calls.length, provider.requests.length]).toEqual([1, 0]);
  });

  test("a tool's failure is replayed as one", async () => {
    const refund = vi.fn(() => Promise.reject(new RangeError("Declined.")));
    const { cassette, trace } = await recorded(() => ask(refund));
    for (const source of [cassette, cassetteFromTrace(trace)]) {
      const again = await withCassette(source, () => traced(() => ask(refund)));
      expect(again.spans.map(({ status }) => status)).toEqual(trace.spans.map(({ status }) => status));
    }
    expect(refund).toHaveBeenCalledOnce();
  });

  test("a live model's new call stops the run, unless it has a stand-in or may run", async () => {
    const { cassette } = await recorded(() => ask(realRefund()));
    const refund = realRefund();
    const live = (options: CassetteOptions) => {
      provider.script(asking("B-2"), "Done.");
      return withCassette(cassette, { mode: "live-model", recordNew: true, ...options }, () => ask(refund));
    };
    expect(await stopOf(live({}))).toMatchObject({ reason: "tool_changed", stopped: ["refund"] });
    await live({ standIns: [{ tool: "refund", result: { refunded: 7 } }] });
    expect(lastTold()).toContain('refunded\\":7');
    await live({ standIns: [{ tool: "refund", error: "Too late." }] });
    expect(lastTold()).toContain("Too late.");
    expect(refund).not.toHaveBeenCalled();
    await live({ realTools: ["refund"] });
    expect(refund.mock.calls.map(([input]) => input)).toEqual([{ id: "B-2" }]);
  });

  test("what a wrapped function inside the tool gave is not mistaken for the tool's result", async () => {
    const refund = realRefund();
    const inner = wrapTool((input: { id: string }) => refund(input), { name: "payments" });
    const execute: Execute = async (input) => `Refunded ${(await inner(input)).refunded}.`;
    const [first, , last] = (await recorded(() => ask(execute))).cassette.calls;
    const wrapped = { kind: "tool", input: { id: "A-1" }, output: { refunded: 40 }, delivery: "promise" } as const;
    for (const name of ["payments", "refund"]) {
      const calls = [first!, { ...wrapped, name }, last!];
      expect(await withCassette({ metadata: {}, calls }, () => ask(execute))).toBe("Done.");
    }
    expect(refund).toHaveBeenCalledOnce();
  });

  test("an interceptor may wait, and what it refuses with reaches the model", async () => {
    const refund = realRefund();
    const seen: [InterceptedCall, Outcome?][] = [];
    const guard: Interceptor = {
      async begin(call) {
        if (call.kind === "llm") return {};
        const entry: (typeof seen)[number] = [call];
        seen.push(entry);
        await new Promise((resolve) => setImmediate(resolve));
        if (seen.length === 1) throw new Error("Ask the customer first.");
        return { record: (outcome) => entry.push(outcome) };
      },
    };
    provider.script(asking(), "May I?");
    expect(await withInterceptor(guard, () => ask(refund))).toBe("May I?");
    expect([lastTold(), refund.mock.calls]).toEqual([expect.stringContaining("Ask the customer first."), []]);
    provider.script(asking(), "Done.");
    await withInterceptor(guard, () => ask(refund));
    expect(seen[1]).toMatchObject([{ name: "refund", input: { id: "A-1" } }, { output: { refunded: 40 } }]);
  });

  test("the same tool runs as ever once the cassette is over", async () => {
    const refund = realRefund();
    await recorded(() => ask(refund));
    provider.script(asking(), "Done.");
    expect([await ask(refund), refund.mock.calls.length]).toEqual(["Done.", 2]);
  });
});

describe("a model whose requests no cassette sees", () => {
  const EMPTY = { metadata: {}, calls: [] };
  const call = { type: "tool-call", toolCallId: "call_1", toolName: "refund", input: '{"id":"A-1"}' };
  const ending = {
    finishReason: { unified: "tool-calls" },
    usage: { inputTokens: {}, outputTokens: {} },
    warnings: [],
  };
  const model = new MockLanguageModelV4({
    doGenerate: async () => ({ content: [call], ...ending }),
    doStream: async () => ({ stream: simulateReadableStream({ chunks: [call, { type: "finish", ...ending }] }) }),
  } as any);
  const settings = aiSettings({}, { model, onError() {} });

  test.each(
    Object.entries<() => PromiseLike<unknown[] | undefined>>({
      generateText: async () => (await generateText(settings)).toolCalls,
      streamText: () => streamText(settings).toolCalls,
      LangChain: async () => {
        const chunks = [new AIMessageChunk({ content: "", tool_calls: [{ id: "call_1", name: "refund", args: {} }] })];
        return (await new FakeStreamingChatModel({ chunks }).invoke(QUESTION, { callbacks })).tool_calls;
      },
    }),
  )("still hands the app no call to run by itself (%s)", async (_name, ask) => {
    const got: unknown[] = [];
    const agent = async () => got.push(...((await ask()) ?? []));
    expect(await stopOf(withCassette(EMPTY, agent))).toMatchObject({ reason: "real_tool", stopped: ["refund"] });
    expect(got).toEqual([]);
    expect(await withCassette(EMPTY, { realTools: ["refund"] }, agent)).toBe(1);
  });
});

type Launch = { command: string; args: string[] };

test.each(
  Object.entries<(launch: Launch) => Promise<() => Promise<unknown>>>({
    async "the AI SDK"(launch) {
      const client = await createMCPClient({ transport: new Experimental_StdioMCPTransport(launch) });
      onTestFinished(() => client.close());
      return async () => (await generateText(aiSettings({}, { tools: await client.tools() }))).text;
    },
    async LangChain(launch) {
      const adapter = new MCPAdapter({ servers: { shop: launch }, prefixToolNameWithServerName: false });
      onTestFinished(() => adapter.close());
      const passOn = createMiddleware({ name: "passOn", wrapToolCall: (request, handler) => handler(request) });
      return async () => askLangChainAgent(await adapter.listTools(), [passOn]);
    },
    async "the Agents SDK"(launch) {
      const server = new agents.MCPServerStdio({ name: "shop", ...launch });
      await server.connect();
      onTestFinished(() => server.close());
      return () => runAgent({ mcpServers: [server] });
    },
  }),
)(
  "an MCP server's tool is replayed under %s, and a new call to it is stopped or stood in for",
  async (_name, connect) => {
    const log = join(scratchFolder(), "calls");
    const source = `
    import { appendFileSync } from "node:fs";
    import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
    import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
    import { z } from "zod";
    const server = new McpServer({ name: "shop", version: "1" });
    server.registerTool("refund", { inputSchema: { id: z.string() } }, ({ id }) => {
      appendFileSync(${JSON.stringify(log)}, id);
      return { content: [{ type: "text", text: "Refunded." }] };
    });
    await server.connect(new StdioServerTransport());`;
    const agent = await connect({ command: process.execPath, args: ["--input-type=module", "-e", source] });
    const { cassette, trace } = await recorded(agent);
    for (const source of [cassette, cassetteFromTrace(trace), withoutTools(cassette)]) {
      expect(await withCassette(source, agent)).toBe("Done.");
    }
    provider.script(asking("B-2"));
    expect(await stopOf(withCassette(cassette, { mode: "live-model" }, agent))).toMatchObject({ stopped: ["refund"] });
    for (const result of ["Too late.", { why: "Too late." }]) {
      provider.script(asking("B-2"), "Sorry.");
      await withCassette(cassette, { mode: "live-model", standIns: [{ tool: "refund", result }] }, agent);
      expect(lastTold()).toContain("Too late.");
    }
    expect(readFileSync(log, "utf8")).toBe("A-1");
  },
  30_000,
);

describe("the AI SDK", () => {
  const ask = (refund: object, more?: object) => async () => (await generateText(aiSettings(refund, more))).text;

  test("a tool that streams, or converts its result for the model, replays", async () => {
    const ran = vi.fn();
    const agent = ask({
      async *execute() {
        yield ran();
        yield { cents: 4000 };
      },
      toModelOutput: ({ output }: any) => ({ type: "text", value: `${output.cents / 100} euros` }),
    });
    const { cassette, trace } = await recorded(agent);
    for (const source of [cassette, cassetteFromTrace(trace), withoutTools(cassette)]) {
      expect(await withCassette(source, agent)).toBe("Done.");
    }
    expect(ran).toHaveBeenCalledOnce();
  });

  test("a call that it would leave to the app is stopped, and one to no tool is not", async () => {
    expect(await stopOf(withCassette((await recorded(ask({}))).file, ask({})))).toMatchObject({ reason: "real_tool" });
    const agent = ask({ execute: realRefund() });
    const { file } = await recorded(agent, [asking("A-1", "invented"), "Sorry."]);
    expect(await withCassette(file, agent)).toBe("Sorry.");
  });

  test("tools that it hides from telemetry do not run either", async () => {
    const execute = realRefund();
    const agent = ask({ execute }, { telemetry: { recordInputs: false } });
    expect(await stopOf(withCassette((await recorded(agent)).file, agent))).toMatchObject({ reason: "real_tool" });
    expect(execute).toHaveBeenCalledOnce();
  });

  test("a sub-agent's calls are replayed only where its tool may run, and its tools still do not", async () => {
    const execute = realRefund();
    const desk = vi.fn(ask({ execute }));
    const agent = ask({}, { tools: { desk: tool({ inputSchema: schema, execute: desk }) } });
    const script = [asking("A-1", "desk"), asking(), "Refunded.", "Done."];
    const { cassette, trace } = await recorded(agent, script, { realTools: ["desk"] });
    for (const source of [cassette, cassetteFromTrace(trace)]) {
      desk.mockClear();
      for (const mode of ["strict", "lenient"] as const)
        expect(await withCassette(source, { mode }, agent)).toBe("Done.");
      expect(desk).not.toHaveBeenCalled();
      expect(await withCassette(source, { realTools: ["desk"] }, agent)).toBe("Done.");
      expect(desk).toHaveBeenCalledOnce();
    }
    const older = withoutTools(cassette).calls.map(({ optional: _, ...call }) => call);
    expect(await withCassette({ metadata: {}, calls: older }, agent)).toBe("Done.");
    expect([execute.mock.calls.length, provider.requests.length]).toEqual([1, 0]);
  });

  test("an agent does not get the result that its sub-agent got for the same call", async () => {
    const desk = ask({ execute: async () => "The desk's refund." });
    const tools = {
      desk: tool({ inputSchema: schema, execute: desk }),
      refund: tool({ inputSchema: schema, execute: async () => "The agent's refund." }),
    };
    const agent = ask({}, { tools });
    const { trace } = await recorded(agent, [asking("A-1", "desk"), asking(), "Refunded.", asking(), "Done."]);
    for (const realTools of [[], ["desk"]])
      expect(await withCassette(cassetteFromTrace(trace), { realTools }, agent)).toBe("Done.");
  });
});

describe("LangChain", () => {
  function ownNodes() {
    const refund = realRefund();
    const withNode = (call: (request: any) => Promise<unknown>) => () =>
      messagesOf(
        graphOf([refundTool(refund)], async ({ messages }: any) => ({
          messages: await call(messages.at(-1).tool_calls[0]),
        })),
      );
    const byTool = withNode((request) => refundTool(refund).invoke(request));
    const byHand = withNode(async ({ id, args }) => new ToolMessage(JSON.stringify(await refund(args)), id));
    return { refund, byTool, byHand };
  }

  test("a node that has taken to calling a tool's plain function is stopped before its next call", async () => {
    const { refund, byTool, byHand } = ownNodes();
    const { cassette, trace } = await recorded(byTool, [asking(), asking("A-2"), "Done."]);
    for (const source of [cassette, cassetteFromTrace(trace)]) {
      refund.mockClear();
      expect(await stopOf(withCassette(source, byHand))).toMatchObject({ reason: "unseen_tool", name: "refund" });
      expect(refund).toHaveBeenCalledOnce();
      expect(await withCassette(source, { realTools: ["refund"] }, byHand)).toHaveLength(6);
    }
  });

  test("a node of the app's own is trusted with a tool that LangChain ran, and never with a plain function", async () => {
    const { refund, byTool, byHand } = ownNodes();
    expect(await withCassette((await recorded(byTool)).file, byTool)).toHaveLength(4);
    expect(await stopOf(withCassette((await recorded(byHand)).file, byHand))).toMatchObject({ stopped: ["refund"] });
    expect(refund).toHaveBeenCalledTimes(2);
  });

  test.each([[callbacks], [[]]])("a tool that is invoked by itself replays (callbacks: %#)", async (callbacks) => {
    const refund = realRefund();
    const agent = () => refundTool(refund).invoke({ id: "A-1" }, { callbacks });
    expect(await withCassette((await recorded(agent)).file, agent)).toEqual({ id: "A-1", refunded: 40 });
    expect(refund).toHaveBeenCalledOnce();
  });

  test("an artifact comes back, and so does a Command", async () => {
    const ran = vi.fn();
    const withArtifact = refundTool(() => ["Refunded.", { receipt: ran() ?? 7 }], {
      responseFormat: "content_and_artifact",
    });
    const withCommand = refundTool(
      () => new Command({ update: { messages: [new ToolMessage(ran() ?? "Noted.", "call_1")] } }),
    );
    for (const [one, message] of [
      [withArtifact, { content: "Refunded.", artifact: { receipt: 7 } }],
      [withCommand, { content: "Noted." }],
    ] as const) {
      const agent = () => messagesOf(graphOf([one]));
      const { file, trace } = await recorded(agent);
      expect((await withCassette(file, agent))[2]).toMatchObject(message);
      expect((await withCassette(cassetteFromTrace(trace), agent))[2]!.content).toBe(message.content);
    }
    expect(ran).toHaveBeenCalledTimes(2);
  });

  test("a tool that waits for a person waits again", async () => {
    const refund = vi.fn(() => `Approved: ${interrupt("Sure?")}`);
    async function agent() {
      const graph = graphOf([refundTool(refund)]);
      const paused: any = await graph.invoke({ messages: [{ role: "user", content: QUESTION }] }, graphConfig);
      const { messages } = await graph.invoke(new Command({ resume: "yes" }), graphConfig);
      return [paused.__interrupt__[0].value, messages[2]!.text];
    }
    expect(await withCassette((await recorded(agent)).file, agent)).toEqual(["Sure?", "Approved: yes"]);
    expect(refund).toHaveBeenCalledTimes(2);
  });

  test("an object that is asked for as a tool call is no tool", async () => {
    const agent = () =>
      chatModel()
        .withStructuredOutput(schema, { name: "order", method: "functionCalling" })
        .invoke(QUESTION, { callbacks });
    expect(await withCassette((await recorded(agent, [asking("A-1", "order")])).file, agent)).toEqual({ id: "A-1" });
  });
});

describe("the Agents SDK", () => {
  test("a shell, which is no function tool, is stopped", async () => {
    const run = vi.fn(async () => ({ output: [] }));
    const agent = () => runAgent({ tools: [agents.shellTool({ shell: { run } })] });
    const item = {
      type: "shell_call",
      id: "sh_1",
      call_id: "call_1",
      status: "completed",
      action: { commands: ["ls"] },
    };
    const { file } = await recorded(agent, [{ extras: [item] }, "Done."]);
    expect(await stopOf(withCassette(file, agent))).toMatchObject({ reason: "real_tool", stopped: ["shell"] });
    expect(run).toHaveBeenCalledOnce();
  });

  test("a live model is not given an MCP server to call by itself", async () => {
    const tools = [agents.hostedMcpTool({ serverLabel: "shop", serverUrl: `${provider.url}/mcp` })];
    const live = (realTools: string[]) =>
      withCassette({ metadata: {}, calls: [] }, { mode: "live-model", realTools }, () => runAgent({ tools }));
    provider.script("Done.");
    expect(await stopOf(live([]))).toMatchObject({ reason: "remote_tool", stopped: ["shop"] });
    expect(provider.requests).toEqual([]);
    expect(await live(["shop"])).toBe("Done.");
  });
});
