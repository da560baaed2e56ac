import { createOpenAI } from "@ai-sdk/openai";
import Anthropic from "@anthropic-ai/sdk";
import { ChatOpenAI } from "@langchain/openai";
import { generateText } from "ai";
import OpenAI from "openai";
import { afterAll, expect, it } from "vitest";
import { tellwatchTelemetry } from "../../sdk/src/integrations/ai.js";
import { traceFetch } from "../../sdk/src/integrations/fetch.js";
import { TellwatchCallbackHandler } from "../../sdk/src/integrations/langchain.js";
import { startProvider } from "../../sdk/src/integrations/test-support/provider.js";
import { chatChunk, wholeStream } from "../../sdk/src/integrations/test-support/streams.js";
import { traced } from "../../sdk/src/integrations/test-support/traces.js";
import { alarms } from "./test-support/chat.js";

const provider = await startProvider();
afterAll(() => provider.close());

const [model, prompt, content] = ["m", "Cancel booking BK-2210.", "I have cancelled booking BK-2210."];
const messages = [{ role: "user" as const, content: prompt }];
const settings = { apiKey: "key", baseURL: provider.openaiUrl };
const openai = new OpenAI({ ...settings, fetch: traceFetch() });
const anthropic = new Anthropic({ apiKey: "key", baseURL: provider.url, fetch: traceFetch() });
const langChain = (useResponsesApi: boolean) =>
  new ChatOpenAI({ model, apiKey: "key", useResponsesApi, configuration: settings }).invoke(prompt, {
    callbacks: [new TellwatchCallbackHandler()],
  });

async function alarmsOf(ask: () => PromiseLike<unknown>) {
  const { trace, error } = await traced(async () => void (await ask()));
  expect(error).toBeUndefined();
  return alarms(trace).sort();
}

const call = { id: "u1", name: "cancel_booking" };
const openaiParts = (error: string | null) => [
  {
    ...call,
    type: "mcp_call",
    server_label: "desk",
    status: error ? "failed" : "completed",
    arguments: '{"id":"BK-2210"}',
    output: error ? null : "ok",
    error,
  },
];
const anthropicParts = (error: string | null) => [
  { ...call, type: "mcp_tool_use", server_name: "desk", input: { id: "BK-2210" } },
  { type: "mcp_tool_result", tool_use_id: "u1", is_error: error !== null, content: error ?? "ok" },
];

it.each([
  ["OpenAI's client", openaiParts, () => openai.responses.create({ model, input: prompt })],
  ["its stream", openaiParts, () => openai.responses.stream({ model, input: prompt }).finalResponse()],
  ["Anthropic's stream", anthropicParts, () => anthropic.messages.stream({ model, messages, max_tokens: 99 }).done()],
  ["LangChain", openaiParts, () => langChain(true)],
  [
    "the AI SDK",
    openaiParts,
    () =>
      generateText({ model: createOpenAI(settings)(model), prompt, telemetry: { integrations: tellwatchTelemetry() } }),
  ],
])("sees what a remote MCP tool did through %s", async (_, partsOf, ask) => {
  provider.script({ content, extras: partsOf(null) }, { content, extras: partsOf("The booking is locked") });
  expect(await alarmsOf(ask)).toEqual([]);
  expect(await alarmsOf(ask)).toContain("error ignored-error");
});

it.each([
  ["OpenAI's client", () => openai.chat.completions.create({ model, messages }), false],
  ["LangChain", () => langChain(true), true],
])("sees a refusal through %s", async (_, ask, isResponses) => {
  const message = { role: "assistant", content: null, refusal: "No." };
  const item = { type: "message", id: "m1", role: "assistant", content: [{ type: "refusal", refusal: "No." }] };
  const body = isResponses ? { output: [item] } : { choices: [{ index: 0, message, finish_reason: "stop" }] };
  provider.script({ status: 200, body: { id: "r1", model, ...body } });
  expect(await alarmsOf(ask)).toEqual(["warning refused-reply"]);
});

it("reads streamed speech", async () => {
  const pieces = ["Hello {{na", "me}}."].map((transcript) =>
    chatChunk({ role: "assistant", audio: { id: "a", transcript } }),
  );
  provider.script(wholeStream(...pieces, chatChunk({}, "stop")));
  const ask = async () => {
    for await (const _ of await openai.chat.completions.create({ model, messages, stream: true }));
  };
  expect(await alarmsOf(ask)).toEqual(["error garbled-reply"]);
});
