import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";
import { afterAll, describe, expect, test } from "vitest";
import { wrapLLM, wrapTool } from "../index.js";
import { withInterceptor } from "../tracing/context.js";
import { instrumentAnthropic } from "./anthropic.js";
import { traceFetch } from "./fetch.js";
import { createLLMClient } from "./llm-clients.js";
import { instrumentOpenAI } from "./openai.js";
import { EMBEDDING, startProvider } from "./test-support/provider.js";
import { chatChunk, collect, openStream, wholeStream } from "./test-support/streams.js";
import { record, refused, replay, tapeOf } from "./test-support/tape.js";

const provider = await startProvider();
afterAll(() => provider.close());

const openai = new OpenAI({ apiKey: "key", baseURL: provider.openaiUrl });
const anthropic = new Anthropic({ apiKey: "key", baseURL: provider.url });
instrumentOpenAI(openai);
instrumentAnthropic(anthropic);

const question = { model: "m", max_tokens: 99, messages: [{ role: "user" as const, content: "Hi" }] };
const prompt = { model: "m", input: "Hi" };
const call = { id: "call_1", name: "lookup", arguments: { text: "a b", n: 1 } };
const usage = { inputTokens: 1000, outputTokens: 30, cacheReadTokens: 900 };
const reply = { reasoning: "Think it over.", content: "One  two\nthree", toolCalls: [call], model: "m-1" };

const fromChat = ({ choices: [choice] }: OpenAI.ChatCompletion) => {
  const { name, arguments: text } = (choice!.message.tool_calls![0] as any).function;
  return [choice!.message.content, name, JSON.parse(text)];
};
const fromResponse = ({ output }: any) => [output[1].content[0].text, output[2].name, JSON.parse(output[2].arguments)];
const fromMessage = ({ content }: any) => [content[1].text, content[2].name, content[2].input];
const withUsage = { ...question, stream_options: { include_usage: true } };
const WAYS = Object.entries<() => Promise<unknown[]>>({
  chat: () => openai.chat.completions.create(question).then(fromChat),
  "chat stream": () => openai.chat.completions.stream(withUsage).finalChatCompletion().then(fromChat),
  responses: () => openai.responses.create(prompt).then(fromResponse),
  "responses stream": () => openai.responses.stream(prompt).finalResponse().then(fromResponse),
  messages: () => anthropic.messages.create(question).then(fromMessage),
  "messages stream": () => anthropic.messages.stream(question).finalMessage().then(fromMessage),
});

describe.each(WAYS)("%s", (_name, ask) => {
  test("a recording, and the trace of it, replay with no network", async () => {
    provider.script({ ...reply, usage });
    const live = await record(ask);
    expect(live.result).toEqual([reply.content, "lookup", call.arguments]);
    expect(live.tape).toMatchObject([{ call: { kind: "llm", name: "m" }, outcome: { output: reply, usage } }]);

    for (const tape of [live.tape, tapeOf(live.trace)]) {
      const again = await replay(tape, ask);
      expect(again.result).toEqual(live.result);
      expect(tapeOf(again.trace)).toEqual(tapeOf(live.trace));
    }
    expect(provider.requests).toHaveLength(1);
  });

  test("a reply from any other source replays, with no usage and no run", async () => {
    provider.script();
    const begin = () => ({ replay: { output: { ...reply, finishReason: "TOOL_CALL" } } });
    expect(await withInterceptor({ begin }, ask)).toEqual([reply.content, "lookup", call.arguments]);
    expect(provider.requests).toEqual([]);
  });

  test("the interceptor's error reaches the caller with no retry", async () => {
    provider.script();
    const { error, refusal, asked, spans } = await refused(ask);
    // The stream helpers wrap every error that is not their own.
    expect([error, error.cause]).toContain(refusal);
    expect([asked, error.message, provider.requests]).toEqual([1, refusal.message, []]);
    expect(spans).toMatchObject([{ status: "error", error: { message: refusal.message } }]);
  });

  test("errors replay as the client's own, retries included", async () => {
    const body = { type: "error", error: { type: "invalid_request_error", code: "too_long", message: "Too long." } };
    provider.script({ status: 529 }, { status: 400, body });
    const live = await record(ask);
    expect(live.tape[1]!.outcome).toMatchObject({ error: { message: "400 Too long." }, wire: { status: 400, body } });

    const again = await replay(live.tape, ask);
    expect([again.error.constructor, again.error.status, again.error.error]).toEqual([
      live.error.constructor,
      400,
      live.error.error,
    ]);
    expect((await replay(tapeOf(live.trace), ask)).error).toMatchObject({
      status: 400,
      message: expect.stringContaining("Too long."),
    });
    expect(provider.requests).toHaveLength(2);
  });
});

test.each([
  ["length", "max_tokens"],
  ["max_output_tokens", "max_tokens"],
  ["end_turn", "end_turn"],
  ["content_filter", "refusal"],
])("the finish reason %s is told in each provider's words", async (finishReason, stopReason) => {
  const begin = () => ({ replay: { output: { content: "Cut", finishReason } } });
  const [chat, response, message] = await withInterceptor({ begin }, () =>
    Promise.all([
      openai.chat.completions.create(question),
      openai.responses.create(prompt),
      anthropic.messages.create(question),
    ]),
  );
  expect(message.stop_reason).toBe(stopReason);
  expect(chat.choices[0]!.finish_reason).toBe(
    { max_tokens: "length", refusal: "content_filter", end_turn: "stop" }[stopReason],
  );
  expect(response.status).toBe(stopReason === "end_turn" ? "completed" : "incomplete");
});

test("a streamed recording holds whole texts, never chunks, and keeps a thinking signature", async () => {
  const thinking = { type: "thinking", thinking: "Think it over.", signature: "c2lnbmVk" };
  provider.script({ content: "One two three", extras: [thinking] });
  const ask = () => anthropic.messages.stream(question).finalMessage();
  const { tape } = await record(ask);

  expect(tape[0]!.outcome).toMatchObject({ output: { content: "One two three" } });
  expect((await replay(tape, ask)).result!.content[0]).toEqual(thinking);
});

test("embeddings replay from a recording; a trace, which has no vectors, says so", async () => {
  const embed = () => openai.embeddings.create({ model: "e", input: "Hi" });
  const { tape, trace } = await record(embed);
  provider.script();
  expect((await replay(tape, embed)).result).toMatchObject({
    data: [{ embedding: EMBEDDING }],
    usage: { prompt_tokens: 4 },
  });
  expect((await replay(tapeOf(trace), embed)).error.message).toContain("must be recorded again");
  expect(provider.requests).toEqual([]);
});

test.each(["dropped", "failed", "cut short"])("a stream that was %s breaks off in the same way", async (how) => {
  const first = chatChunk({ content: "One" });
  const dropping = openStream(first);
  const failure = { error: { type: "server_error", message: "Overloaded." } };
  provider.script(how === "dropped" ? dropping : wholeStream(first, ...(how === "failed" ? [failure] : [])));
  async function read() {
    const seen: unknown[] = [];
    try {
      for await (const chunk of await openai.chat.completions.create({ ...question, stream: true })) {
        seen.push(chunk.choices[0]!.delta.content);
        if (how === "dropped") dropping.destroy();
      }
    } catch (error: any) {
      seen.push(error.constructor.name);
    }
    return seen;
  }
  const live = await record(read);
  expect(live.result).toEqual(
    { dropped: ["One", "TypeError"], failed: ["One", "APIError"], "cut short": ["One"] }[how],
  );
  for (const tape of [live.tape, tapeOf(live.trace)]) {
    const again = await replay(tape, read);
    expect([again.result, again.spans[0]!.error!.type]).toEqual([live.result, live.spans[0]!.error!.type]);
  }
});

test("a replayed stream can be aborted", async () => {
  const begin = () => ({ replay: { output: { content: "One two three" } } });
  const chunks = await withInterceptor({ begin }, async () => {
    const controller = new AbortController();
    const stream = await openai.chat.completions.create({ ...question, stream: true }, { signal: controller.signal });
    controller.abort();
    return collect(stream);
  });
  expect(chunks).toEqual([]);
});

test("a call inside a tool is not intercepted, and one inside wrapLLM is intercepted once", async () => {
  provider.script("One.", "Two.");
  const summarise = wrapTool(async function summarise() {
    return (await openai.responses.create(prompt)).output_text;
  });
  const llm = wrapLLM(createLLMClient("openai:m", { baseUrl: provider.url, fetch: traceFetch() }));
  const { tape } = await record(async () => [await summarise(), await llm.complete({ messages: "Hi" })]);
  expect(tape).toMatchObject([
    { call: { kind: "tool" }, outcome: { output: "One." } },
    { outcome: { output: { content: "Two." } } },
  ]);
});
