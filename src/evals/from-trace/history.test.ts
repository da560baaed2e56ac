import { join } from "node:path";
import { createOpenAI } from "@ai-sdk/openai";
import Anthropic from "@anthropic-ai/sdk";
import { ChatOpenAI } from "@langchain/openai";
import { Agent, OpenAIResponsesModel, Runner, setTraceProcessors, setTracingDisabled } from "@openai/agents";
import { registerTelemetry, streamText } from "ai";
import OpenAI from "openai";
import { afterAll, expect, test } from "vitest";
import { scratchFolder } from "../../../e2e/support/scratch.js";
import { instrumentFetch, MockLLM, run, type Trace, wrapLLM } from "../../../sdk/src/index.js";
import { tellwatchTelemetry } from "../../../sdk/src/integrations/ai.js";
import { TellwatchTraceProcessor } from "../../../sdk/src/integrations/openai-agents.js";
import { allowOnlyLoopback } from "../../../sdk/src/integrations/test-support/loopback-only.js";
import { startProvider } from "../../../sdk/src/integrations/test-support/provider.js";
import { writeCassette } from "../../../sdk/src/testing/index.js";
import { runSuite } from "../run-suite.js";
import { assertionsOf } from "./assertions.js";
import { replayOf } from "./case-from-trace.js";

allowOnlyLoopback();
const provider = await startProvider(() => "It is cancelled.");
afterAll(() => provider.close());
instrumentFetch();
registerTelemetry(tellwatchTelemetry());
setTraceProcessors([new TellwatchTraceProcessor()]);
setTracingDisabled(false);

const [model, apiKey, baseURL] = ["small", "test", provider.openaiUrl];
const openai = new OpenAI({ apiKey, baseURL });
const [id, name, input, text] = ["call_1", "lookup", { order: "A-1042" }, '{"city":"Leeds"}'];
const said = (role: string, content: unknown) => ({ role, content });
const [ASKED, ANSWERED] = [said("user", "Where is A-1042?"), said("assistant", "In Leeds.")];
const CHAT_STEPS = [
  {
    ...said("assistant", null),
    tool_calls: [{ id, type: "function", function: { name, arguments: JSON.stringify(input) } }],
  },
  { ...said("tool", text), tool_call_id: id },
  ANSWERED,
];

const LIBRARIES: Record<string, [steps: object[], answer: (messages: any[]) => Promise<unknown>]> = {
  streamText: [
    [
      said("assistant", [{ type: "tool-call", toolCallId: id, toolName: name, input }]),
      said("tool", [
        { type: "tool-result", toolCallId: id, toolName: name, output: { type: "json", value: JSON.parse(text) } },
      ]),
      ANSWERED,
    ],
    async (messages) => streamText({ model: createOpenAI({ apiKey, baseURL }).chat(model), messages }).text,
  ],
  "chat completions": [
    CHAT_STEPS,
    async (messages) => (await openai.chat.completions.create({ model, messages })).choices[0]?.message.content,
  ],
  responses: [
    [
      { type: "function_call", call_id: id, name, arguments: JSON.stringify(input) },
      { type: "function_call_output", call_id: id, output: text },
      ANSWERED,
    ],
    async (messages) => (await openai.responses.create({ model, input: messages })).output_text,
  ],
  anthropic: [
    [
      said("assistant", [{ type: "tool_use", id, name, input }]),
      said("user", [{ type: "tool_result", tool_use_id: id, content: text }]),
      ANSWERED,
    ],
    async (messages) =>
      (await new Anthropic({ apiKey, baseURL: provider.url }).messages.create({ model, max_tokens: 9, messages }))
        .content,
  ],
  langchain: [
    CHAT_STEPS,
    async (messages) => (await new ChatOpenAI({ model, apiKey, configuration: { baseURL } }).invoke(messages)).content,
  ],
  "openai agents": [
    [
      { type: "function_call", callId: id, name, arguments: JSON.stringify(input) },
      { type: "function_call_result", callId: id, name, status: "completed", output: { type: "text", text } },
      { ...said("assistant", [{ type: "output_text", text: "In Leeds." }]), status: "completed" },
    ],
    async (messages) => {
      const agent = new Agent({ name: "shop", model: new OpenAIResponsesModel(openai as any, model) });
      return (await new Runner().run(agent, messages)).finalOutput;
    },
  ],
  "wrapLLM, after a router": [
    [
      { ...said("assistant", null), toolCalls: [{ id, name, arguments: input }] },
      { ...said("tool", text), toolCallId: id },
      ANSWERED,
    ],
    async (messages) => {
      const llm = wrapLLM(new MockLLM(["orders", "It is cancelled."]));
      await llm.complete({ messages: `Route: ${messages.at(-1).content}` });
      return (await llm.complete({ messages })).content;
    },
  ],
};

test.each(Object.entries(LIBRARIES))(
  "a later turn's test passes on the unchanged agent, which sends what it sent before: %s",
  async (library, [steps, answer]) => {
    provider.requests.length = 0;
    let trace!: Trace;
    const options = { input: "Cancel it", sink: (made: Trace) => (trace = made) };
    await run("chat", options, () => answer([ASKED, ...steps, said("user", "Cancel it")]));
    const replay = replayOf(trace);
    const cassette = join(scratchFolder(), "later.json");
    writeCassette(cassette, replay);
    const evaluators = assertionsOf({ trace, findings: [] }).filter(({ type }) => type !== "no_findings");
    const suite = {
      name: library,
      agent: (_input: unknown, { messages }: any) => answer(messages),
      cases: [{ id: "later", history: replay.metadata.history, input: "Cancel it", cassette, evaluators }],
    };
    const [sent] = provider.requests.splice(0);
    expect((await runSuite(suite)).trials).toMatchObject([{ status: "passed" }]);
    expect(provider.requests).toEqual([]);
    await runSuite(suite, { mode: "record" });
    expect(provider.requests[0]?.body).toEqual(sent?.body);
  },
);
