import { StringOutputParser } from "@langchain/core/output_parsers";
import { ChatPromptTemplate } from "@langchain/core/prompts";
import { BaseRetriever } from "@langchain/core/retrievers";
import { tool } from "@langchain/core/tools";
import { interrupt, MemorySaver, MessagesAnnotation, StateGraph } from "@langchain/langgraph";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import { ChatOpenAI } from "@langchain/openai";
import { afterAll, describe, expect, test, vi } from "vitest";
import { span, Tellwatch } from "../index.js";
import { traceFetch } from "./fetch.js";
import { TellwatchCallbackHandler } from "./langchain.js";
import * as agent from "./test-support/agents.js";
import { allowOnlyLoopback } from "./test-support/loopback-only.js";
import { startProvider } from "./test-support/provider.js";
import { chatChunk, collect, openStream } from "./test-support/streams.js";
import { record, refused, replay, tapeOf } from "./test-support/tape.js";
import { ofKind, outline, traceCollector, traced } from "./test-support/traces.js";

allowOnlyLoopback();
const provider = await startProvider();
afterAll(() => provider.close());

const chatModel = (fetch?: typeof globalThis.fetch, more = {}) =>
  new ChatOpenAI({ model: "gpt-4o", apiKey: "key", configuration: { baseURL: provider.openaiUrl, fetch }, ...more });

function graph(lookup: agent.Lookup, model = chatModel()) {
  const tools = [tool(lookup, agent.lookupSpec)];
  const system = { role: "system", content: agent.SYSTEM };
  return new StateGraph(MessagesAnnotation)
    .addNode("agent", async ({ messages }) => ({
      messages: await model.bindTools(tools).invoke([system, ...messages]),
    }))
    .addNode("tools", new ToolNode(tools))
    .addEdge("__start__", "agent")
    .addConditionalEdges("agent", toolsCondition)
    .addEdge("tools", "agent")
    .compile({ checkpointer: new MemorySaver() });
}

const input = { messages: [{ role: "user", content: agent.QUESTION }] };
const config = (handler = new TellwatchCallbackHandler()) => ({
  callbacks: [handler],
  configurable: { thread_id: "t-1" },
});
const answer = async (app: ReturnType<typeof graph>) => (await app.invoke(input, config())).messages.at(-1)!.text;
const chain = (model = chatModel()) =>
  ChatPromptTemplate.fromMessages([["user", "Tell me about {topic}"]])
    .pipe(model)
    .pipe(new StringOutputParser());

describe("a LangGraph agent", () => {
  test("with no run open, is a trace of its own, with its nodes, model calls and tools", async () => {
    provider.script(...agent.SCRIPT);
    const { sink, next } = traceCollector();
    const handler = new TellwatchCallbackHandler({ sink, sessionName: "support", metadata: { version: "2" } });
    await graph(agent.findOrder).invoke(input, config(handler));
    const trace = await next();

    expect(trace).toMatchObject({ name: "support", status: "ok", sessionId: "t-1", input, metadata: { version: "2" } });
    expect((trace.output as any).messages.at(-1)).toEqual({ role: "assistant", content: agent.ANSWER });
    expect(outline(trace).filter((line) => !line.includes("custom"))).toEqual([
      "agent_step agent",
      "  llm_call gpt-4o",
      "agent_step tools",
      "  tool_call lookup",
      "agent_step agent",
      "  llm_call gpt-4o",
    ]);
    expect(ofKind(trace, "llm_call")).toMatchObject([
      { output: { toolCalls: [agent.LOOKUP], finishReason: "tool_calls" } },
      agent.SECOND_CALL,
    ]);
    expect(ofKind(trace, "tool_call")).toMatchObject([agent.TOOL_CALL]);
  });

  test.each([false, true])(
    "joins an open run; each call is one span, and a tool's spans are its children (Responses: %s)",
    async (useResponsesApi) => {
      provider.script(...agent.SCRIPT);
      const lookup = agent.wrapped((order) => span("database", () => agent.findOrder(order)));
      const { trace, result } = await traced(() => answer(graph(lookup, chatModel(traceFetch(), { useResponsesApi }))));

      expect(result).toBe(agent.ANSWER);
      expect(ofKind(trace, "llm_call")).toMatchObject([{}, agent.SECOND_CALL]);
      expect(outline(trace).join("\n")).toMatch(
        /^agent_step LangGraph\n.*\n {2}agent_step tools\n {4}tool_call lookup\n {6}custom database\n {2}agent/s,
      );
      expect(ofKind(trace, "tool_call")).toHaveLength(1);
    },
  );

  test("a tool that throws is a failed span in a run that goes on", async () => {
    provider.script(...agent.SCRIPT);
    const { trace } = await traced(() => answer(graph(() => Promise.reject(new RangeError("No such order.")))));
    expect(trace.status).toBe("ok");
    expect(ofKind(trace, "tool_call")).toMatchObject([
      { status: "error", error: { type: "RangeError", message: "No such order." } },
    ]);
  });

  test("a pause for a person is no failure", async () => {
    provider.script(...agent.SCRIPT);
    const { spans } = await traced(() => answer(graph(async () => interrupt("May I?"))));
    expect(new Set(spans.map(({ status }) => status))).toEqual(new Set(["ok"]));
    expect(spans.slice(-2)).toMatchObject([
      { name: "lookup", attributes: { interrupted_by: "GraphInterrupt" } },
      { name: "interrupt", input: "May I?" },
    ]);
  });

  test("is recorded and replayed, from a recording and from a trace of the handler alone", async () => {
    const findOrder = vi.fn(agent.findOrder);
    const lookup = agent.wrapped(findOrder);
    const ask = () => answer(graph(lookup, chatModel(traceFetch())));
    provider.script(...agent.SCRIPT, ...agent.SCRIPT);
    const { tape } = await record(ask);
    const { trace } = await traced(() => answer(graph(agent.findOrder)));

    expect(tape.map(({ call }) => call.name)).toEqual(["gpt-4o", "lookup", "gpt-4o"]);
    for (const each of [tape, tapeOf(trace)]) expect((await replay(each, ask)).result).toBe(agent.ANSWER);
    expect([findOrder.mock.calls.length, provider.requests.length]).toEqual([1, 4]);

    const { error, refusal, asked } = await refused(ask);
    expect([error === refusal, asked]).toEqual([true, 1]);
  });
});

describe("chains", () => {
  test("that run at once through one handler do not mix", async () => {
    const echo = await startProvider(({ body }) => body.messages[0].content);
    const { sink, traces } = traceCollector();
    const model = chatModel(undefined, { configuration: { baseURL: echo.openaiUrl, fetch: traceFetch() } });
    const topics = ["owls", "bees", "owls"].map((topic) => ({ topic }));
    await chain(model).batch(topics, { callbacks: [new TellwatchCallbackHandler({ sink })] });
    await echo.close();

    expect(traces).toHaveLength(3);
    for (const trace of traces) {
      const content = `Tell me about ${(trace.input as any).topic}`;
      expect(ofKind(trace, "llm_call")).toMatchObject([{ input: { messages: [{ content }] }, output: { content } }]);
    }
  });

  test("that stream have their input, text, usage and time to first token; two handlers record once", async () => {
    provider.script("Owls hunt at night.");
    const callbacks = [new TellwatchCallbackHandler(), new TellwatchCallbackHandler()];
    const { trace } = await traced(async () => collect(await chain().stream({ topic: "owls" }, { callbacks })));

    expect(trace.spans[0]).toMatchObject({ input: { topic: "owls" }, output: { output: "Owls hunt at night." } });
    expect(ofKind(trace, "llm_call")).toMatchObject([
      {
        output: { content: "Owls hunt at night." },
        usage: { outputTokens: 5 },
        attributes: { time_to_first_token_ms: expect.any(Number) },
      },
    ]);
  });

  test.each(["abort", "break"])("whose stream is left by %s end as cancelled, with the partial text", async (how) => {
    provider.script(openStream(chatChunk({ role: "assistant", content: "Owls " }), chatChunk({ content: "hunt" })));
    const controller = new AbortController();
    const { spans } = await traced(async () => {
      const options = { callbacks: [new TellwatchCallbackHandler()], signal: controller.signal };
      for await (const { text } of await chatModel().stream("Hi", options)) {
        if (text !== "hunt") continue;
        if (how === "break") break;
        controller.abort("user left");
      }
    });
    expect(spans).toMatchObject([{ status: "cancelled", output: { content: expect.stringMatching(/^Owls /) } }]);
  });

  test("go to the client that the handler is given, under its session name", async () => {
    provider.script("Owls hunt at night.");
    const collector = await startProvider(() => ({ status: 200, body: {} }));
    const client = new Tellwatch({ endpoint: collector.url });
    const callbacks = [new TellwatchCallbackHandler(client, { sessionName: "my_chain" })];
    await chain().invoke({ topic: "owls" }, { callbacks });
    await client.flush();
    await collector.close();
    expect(collector.requests.at(-1)!.body.traces.at(-1).header).toMatchObject({ name: "my_chain", status: "ok" });
  });

  test("that fail give a failed trace", async () => {
    provider.script({ status: 400 });
    const { sink, next } = traceCollector();
    const failure = chain().invoke({ topic: "owls" }, { callbacks: [new TellwatchCallbackHandler({ sink })] });
    await expect(failure).rejects.toMatchObject({ status: 400 });
    const error = { type: "BadRequestError", message: "400 Scripted failure." };
    expect(await next()).toMatchObject({
      status: "error",
      error,
      spans: [{ status: "ok" }, { kind: "llm_call", error }],
    });
  });

  test("record a retriever's query and documents", async () => {
    class Shelf extends BaseRetriever {
      lc_namespace = ["test"];
      override _getRelevantDocuments = async () => [{ pageContent: "Owls hunt.", metadata: { page: 3 } }];
    }
    const { spans } = await traced(() => new Shelf().invoke("owls", { callbacks: [new TellwatchCallbackHandler()] }));
    expect(spans).toMatchObject([
      { kind: "retrieval", name: "Shelf", input: "owls", output: [{ pageContent: "Owls hunt." }] },
    ]);
  });
});
