import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createOpenAI } from "@ai-sdk/openai";
import Anthropic from "@anthropic-ai/sdk";
import { generateText } from "ai";
import OpenAI from "openai";
import { afterAll, describe, expect, test } from "vitest";
import { z } from "zod";
import { wrapLLM } from "../index.js";
import { cassetteFromTrace, readCassette, withCassette } from "../testing/index.js";
import { tellwatchTelemetry } from "./ai.js";
import { instrumentAnthropic } from "./anthropic.js";
import { traceFetch } from "./fetch.js";
import { createLLMClient } from "./llm-clients.js";
import { instrumentOpenAI } from "./openai.js";
import { startProvider } from "./test-support/provider.js";
import * as rich from "./test-support/rich-replies.js";
import { collect, wholeStream } from "./test-support/streams.js";
import { traced } from "./test-support/traces.js";

const provider = await startProvider();
const folder = mkdtempSync(join(tmpdir(), "replies-"));
const file = join(folder, "cassette.json");
afterAll(() => provider.close().then(() => rmSync(folder, { recursive: true })));

const openai = new OpenAI({ apiKey: "key", baseURL: provider.openaiUrl });
const anthropic = new Anthropic({ apiKey: "key", baseURL: provider.url });
instrumentOpenAI(openai);
instrumentAnthropic(anthropic);

type Reply = { body: object; events: unknown[] };
type Ask = () => Promise<any>;

const question = { model: "m", max_tokens: 99, messages: [{ role: "user" as const, content: "Hi" }] };
const withUsage = { ...question, stream_options: { include_usage: true } };
const prompt = { model: "m", input: "Hi" };
const ASK = {
  chat: [
    () => openai.chat.completions.create(question),
    () =>
      openai.chat.completions
        .stream(withUsage)
        .finalChatCompletion()
        .then(({ obfuscation: _, ...reply }: any) => reply),
  ],
  responses: [() => openai.responses.create(prompt), () => openai.responses.stream(prompt).finalResponse()],
  messages: [() => anthropic.messages.create(question), () => anthropic.messages.stream(question).finalMessage()],
} satisfies Record<string, [whole: Ask, streamed: Ask]>;

const sent = ({ body, events }: Reply) => ({
  handle: (response: any, request: any) =>
    request.body.stream
      ? wholeStream(...events).handle(response)
      : response.setHeader("content-type", "application/json").end(JSON.stringify(body)),
});

/** What the app got when it was live, then from the cassette, and then from the trace. */
async function threeTimes(reply: Reply, ask: Ask) {
  provider.script(sent(reply));
  const { result, error, trace } = await traced(() => withCassette(file, { mode: "record" }, ask));
  if (error) throw error;
  const options = { realTools: ["lookup", "run_sql"] };
  const replays = [await withCassette(file, options, ask), await withCassette(cassetteFromTrace(trace), options, ask)];
  expect(provider.requests).toHaveLength(1);
  return { live: result, replays, trace, kept: readFileSync(file, "utf8") + JSON.stringify(trace) };
}

const link = { url: "https://example.org/tides", title: "Tides", start_index: 0, end_index: 9 };
const annotations = [{ type: "url_citation", url_citation: link }];
const custom = { id: "call_1", type: "custom", custom: { name: "run_sql", input: "SELECT 1;\n" } };
const signed = { id: "call_2", type: "function", extra_content: { google: { thought_signature: rich.SIGNATURE } } };
const spaced = '{"city": "Oslo",  "id": 9007199254740993}';
const cited = (text: string, cited_text: string) => ({
  type: "text",
  text,
  citations: [
    {
      type: "char_location",
      cited_text,
      document_index: 0,
      document_title: "Notes",
      start_char_index: 0,
      end_char_index: 20,
    },
  ],
});
const plain = (text: string) => ({ type: "text", text });

const REPLIES: [string, keyof typeof ASK, Reply][] = [
  [
    "a refusal",
    "chat",
    rich.chatReply({ refusal: "I cannot help." }, [
      { delta: { refusal: "I cannot" } },
      { delta: { refusal: " help." } },
    ]),
  ],
  ["logprobs", "chat", rich.chatWithLogprobs("Yes", ",", " it", " is", ".")],
  [
    "citations",
    "chat",
    rich.chatReply({ content: "High tide.", annotations }, [
      { delta: { content: "High tide." } },
      { delta: { annotations } },
    ]),
  ],
  [
    "a thought signature, and arguments as they were spelled",
    "chat",
    rich.chatReply(
      { tool_calls: [{ ...signed, function: { name: "lookup", arguments: spaced } }] },
      [
        { delta: { tool_calls: [{ ...signed, index: 0, function: { name: "lookup", arguments: "" } }] } },
        { delta: { tool_calls: [{ index: 0, function: { arguments: spaced } }] } },
      ],
      {},
      "tool_calls",
    ),
  ],
  ["a refusal", "responses", rich.responsesReply(rich.outputMessage({ type: "refusal", refusal: "I cannot help." }))],
  [
    "citations and logprobs",
    "responses",
    rich.responsesReply(
      { id: "ws_1", type: "web_search_call", status: "completed", action: { type: "search", query: "tides" } },
      rich.outputMessage(
        rich.outputText("High tide.\nAt noon.", { annotations: [{ type: "url_citation", ...link }] }),
        rich.outputText("Yes.", { logprobs: rich.scored("Yes", ".") }),
      ),
    ),
  ],
  [
    "encrypted reasoning and a custom tool call",
    "responses",
    rich.responsesReply(
      {
        id: "rs_1",
        type: "reasoning",
        summary: [{ type: "summary_text", text: "Ask." }],
        encrypted_content: rich.SIGNATURE,
      },
      { id: "ctc_1", type: "custom_tool_call", call_id: "call_1", name: "run_sql", input: '{ "looks": "like JSON" }' },
    ),
  ],
  [
    "cited text, in its order",
    "messages",
    rich.messagesReply([
      plain("The notes say "),
      cited("grass is green", "The grass is green."),
      plain(",\nand "),
      cited("sky is blue", "The sky is blue."),
      plain("."),
    ]),
  ],
  [
    "text around a search, with thinking and a tool call",
    "messages",
    rich.messagesReply(
      [
        { type: "thinking", thinking: "Search first.", signature: rich.SIGNATURE },
        plain("I will search."),
        { type: "server_tool_use", id: "srvtoolu_1", name: "web_search", input: { query: "tides" } },
        {
          type: "web_search_tool_result",
          tool_use_id: "srvtoolu_1",
          content: [{ type: "web_search_result", url: link.url, encrypted_content: rich.SIGNATURE }],
        },
        { type: "tool_use", id: "toolu_1", name: "lookup", input: { city: "Oslo" } },
        plain("Done."),
      ],
      "tool_use",
    ),
  ],
  ["a stop sequence", "messages", rich.messagesReply([plain("One")], "stop_sequence", "###")],
  ["a refusal", "messages", rich.messagesReply([], "refusal")],
];

describe.each([
  ["whole", 0],
  ["streamed", 1],
] as const)("a reply that comes %s", (_how, way) => {
  test.each(REPLIES)("keeps %s (%s)", async (_name, protocol, reply) => {
    const { live, replays } = await threeTimes(reply, ASK[protocol][way]);
    expect(replays).toEqual([live, live]);
  });

  test("keeps a custom tool call (chat)", async () => {
    const parts = [{ ...custom, custom: { name: "run_sql", input: "SELECT" } }, { custom: { input: " 1;\n" } }];
    const deltas = parts.map((part) => ({ delta: { tool_calls: [{ index: 0, ...part }] } }));
    async function ask() {
      if (way === 0) return (await ASK.chat[0]()).choices[0]!.message.tool_calls![0];
      const chunks = await collect(await openai.chat.completions.create({ ...question, stream: true }));
      const calls: any[] = chunks.flatMap(({ choices }) => choices[0]?.delta.tool_calls ?? []);
      const { index: _, ...first } = calls[0];
      return { ...first, custom: { ...first.custom, input: calls.map((call) => call.custom.input).join("") } };
    }
    const { replays } = await threeTimes(rich.chatReply({ tool_calls: [custom] }, deltas, {}, "tool_calls"), ask);
    expect(replays).toEqual([custom, custom]);
  });

  const tokens = ["Write", " to", " annab", "el@", "corp", ".io", " now"];
  test.each([
    [
      "chat",
      rich.chatWithLogprobs(...tokens),
      (reply: any) => [reply.choices[0].message.content, reply.choices[0].logprobs ?? []],
    ],
    [
      "responses",
      rich.responsesReply(rich.outputMessage(rich.outputText(tokens.join(""), { logprobs: rich.scored(...tokens) }))),
      ({ output: [{ content }] }: any) => [content[0].text, content[0].logprobs],
    ],
  ] as const)("loses the logprobs that spell out what was masked (%s)", async (protocol, reply, read) => {
    const { replays, kept } = await threeTimes(reply, ASK[protocol][way]);
    expect(kept).not.toMatch(/annab|"bytes"/);
    for (const [text, logprobs] of replays.map(read)) {
      expect(z.email().safeParse(/^Write to (.*) now$/.exec(text)?.[1]).success).toBe(true);
      expect(logprobs).toEqual([]);
    }
  });

  test("is masked in its citations too, and keeps its blocks", async () => {
    const reply = rich.messagesReply([
      plain("Write to "),
      cited("annabel@corp.io", "Mail annabel@corp.io."),
      plain(" today."),
    ]);
    const { replays, kept } = await threeTimes(reply, ASK.messages[way]);
    expect(kept).not.toContain("annabel");
    const address = "masked@example.net";
    const content = [plain("Write to "), cited(address, `Mail ${address}.`), plain(" today.")];
    expect(replays).toMatchObject([{ content }, { content }]);
  });

  test.each([
    ["chat", (text: string) => rich.chatText(text)],
    ["responses", (text: string) => rich.responsesReply(rich.outputMessage(rich.outputText(text)))],
    ["messages", (text: string) => rich.messagesReply([plain(text)])],
  ] as const)("adds little to a trace, and none of its words (%s)", async (protocol, replyOf) => {
    const { trace } = await threeTimes(replyOf("Lorem ipsum. ".repeat(500)), ASK[protocol][way]);
    const kept = JSON.stringify(trace.spans[0]!.attributes.provider_reply);
    expect(kept).not.toContain("Lorem");
    expect(kept.length).toBeLessThan(600);
  });
});

test("a framework's span keeps the reply, unless its outputs are not to be recorded", async () => {
  const model = createOpenAI({ apiKey: "key", baseURL: provider.openaiUrl, fetch: traceFetch() }).chat("m");
  const ask = (recordOutputs: boolean) => async () => {
    const { sources, response } = await generateText({
      model,
      prompt: "Hi",
      telemetry: { integrations: [tellwatchTelemetry()], recordOutputs },
    });
    return [sources.map((source: any) => source.url), response.id];
  };
  const reply = rich.chatReply({ content: "High tide.", annotations }, []);
  const { live, replays } = await threeTimes(reply, ask(true));
  expect([live[0], ...replays]).toEqual([[link.url], live, live]);

  provider.script(sent(reply));
  expect(JSON.stringify((await traced(ask(false))).spans)).not.toMatch(/tide/i);
});

test.each([true, false])("wrapLLM gives the provider's payload back only with includeRaw: %s", async (includeRaw) => {
  const llm = wrapLLM(createLLMClient("openai:m", { baseUrl: provider.url, fetch: traceFetch() }), { includeRaw });
  const ask = async () => (await llm.complete({ messages: "Hi" })).raw;
  const reply = rich.chatWithLogprobs("Yes", ".");
  const { replays, trace } = await threeTimes(reply, ask);
  expect(replays).toEqual(includeRaw ? [reply.body, reply.body] : [undefined, undefined]);
  expect((readFileSync(file, "utf8") + JSON.stringify(trace.spans)).includes("system_fingerprint")).toBe(includeRaw);
  expect((await threeTimes(rich.chatWithLogprobs("annab", "el@", "corp.io"), ask)).kept).not.toContain("annab");
});

describe("a live call that goes on from a replayed response", () => {
  const first = rich.responsesReply(rich.outputMessage(rich.outputText("One.")));
  async function twoTurns() {
    const { id } = await openai.responses.create(prompt);
    return (await openai.responses.create({ model: "m", input: "More", previous_response_id: id })).output_text;
  }

  test("names the provider's own id, also where a trace kept nothing else of the reply", async () => {
    const { trace } = await threeTimes(first, ASK.responses[0]);
    delete trace.spans[0]!.attributes.provider_reply;
    for (const source of [file, cassetteFromTrace(trace)]) {
      provider.script("Two.");
      expect(await withCassette(source, { mode: "fallthrough" }, twoTurns)).toBe("Two.");
      expect(provider.requests.map(({ body }) => body.previous_response_id)).toEqual([rich.RESPONSE_ID]);
    }
  });

  test("is not sent where the cassette has no id", async () => {
    await threeTimes(first, ASK.responses[0]);
    const { metadata, calls } = readCassette(file);
    const withNoId = { metadata, calls: calls.map(({ wire: _, ...call }) => call) };
    provider.script("Two.");
    await expect(withCassette(withNoId, { mode: "fallthrough" }, twoTurns)).rejects.toThrow(/provider's id.*Record/s);
    expect(provider.requests).toEqual([]);
  });
});

test("a cassette that holds only the parts beside the text, as the first ones did, gives them back", async () => {
  const thinking = { type: "thinking", thinking: "Hm.", signature: "c2lnbmVk" };
  await threeTimes(rich.messagesReply([thinking, plain("One")]), ASK.messages[0]);
  const calls = readCassette(file).calls.map((call) => ({ ...call, wire: { extras: [thinking] } }));
  for (const ask of ASK.messages) {
    expect((await withCassette({ metadata: {}, calls }, ask as Ask)).content).toMatchObject([thinking, plain("One")]);
  }
});
