import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { readMessages, readRequest, readResponse, readUsage } from "./index.js";

const args = { city: "Oslo" };
const text = JSON.stringify(args);
const asked = { role: "user", content: "Weather?" };
const toolCalls = [{ id: "c1", name: "weather", arguments: args }];
const exchange = [
  asked,
  { role: "assistant", content: null, toolCalls },
  { role: "tool", content: "Rain", toolCallId: "c1" },
];
const lc = (name: string, kwargs: object) => ({ lc: 1, type: "constructor", id: ["langchain", name], kwargs });

const DIALECTS: Record<string, any[]> = {
  "OpenAI chat": [
    { role: "user", content: [{ type: "text", text: "Weather?" }] },
    { role: "assistant", refusal: null, tool_calls: [{ id: "c1", function: { name: "weather", arguments: text } }] },
    { role: "tool", tool_call_id: "c1", content: "Rain" },
  ],
  "OpenAI Responses": [
    { type: "message", role: "user", content: [{ type: "input_text", text: "Weather?" }] },
    { type: "function_call", id: "fc_9", call_id: "c1", name: "weather", arguments: text },
    { type: "function_call_output", call_id: "c1", output: "Rain" },
  ],
  Anthropic: [
    asked,
    { role: "assistant", content: [{ type: "tool_use", id: "c1", name: "weather", input: args }] },
    { role: "user", content: [{ type: "tool_result", tool_use_id: "c1", content: [{ type: "text", text: "Rain" }] }] },
  ],
  "AI SDK": [
    asked,
    { role: "assistant", content: [{ type: "tool-call", toolCallId: "c1", toolName: "weather", input: args }] },
    { role: "tool", content: [{ type: "tool-result", toolCallId: "c1", output: { type: "text", value: "Rain" } }] },
  ],
  GenAI: [
    { role: "user", parts: [{ type: "text", content: "Weather?" }] },
    { role: "assistant", parts: [{ type: "tool_call", id: "c1", name: "weather", arguments: text }] },
    { role: "tool", parts: [{ type: "tool_call_response", id: "c1", response: "Rain" }] },
  ],
  Gemini: [
    { parts: [{ text: "Weather?" }] },
    { role: "model", parts: [{ functionCall: { id: "c1", name: "weather", args } }] },
    { role: "user", parts: [{ function_response: { id: "c1", response: "Rain" } }] },
  ],
  Bedrock: [
    { role: "user", content: [{ text: "Weather?" }] },
    { role: "assistant", content: [{ toolUse: { toolUseId: "c1", name: "weather", input: args } }] },
    { role: "user", content: [{ toolResult: { toolUseId: "c1", content: [{ text: "Rain" }] } }] },
  ],
  LangChain: [
    [
      lc("HumanMessage", { content: "Weather?" }),
      lc("AIMessageChunk", {
        content: [{ type: "tool_use", id: "c1", name: "weather", input: args }],
        tool_calls: [{ id: "c1", name: "weather", args }],
      }),
      { type: "tool", data: { content: "Rain", tool_call_id: "c1", id: "run-7" } },
    ],
  ],
};

describe("readMessages", () => {
  it.each(Object.keys(DIALECTS))("reads %s", (name) => {
    expect(readMessages(DIALECTS[name]!)).toEqual(exchange);
  });

  it("gives back canonical messages themselves", () => {
    expect(readMessages(exchange)).toBe(exchange);
    expect(readMessages([asked, { role: "developer", content: "x" }])![0]).toBe(asked);
  });

  it("joins the items of one Responses turn", () => {
    const items = [
      { type: "reasoning", summary: [{ type: "summary_text", text: "Hm" }] },
      { type: "message", role: "assistant", content: [{ type: "output_text", text: "Looking." }] },
      { type: "function_call", call_id: "a", name: "f", arguments: "" },
      { type: "function_call", call_id: "b", name: "g", arguments: "{oops" },
    ];
    const calls = [
      { id: "a", name: "f", arguments: {} },
      { id: "b", name: "g", arguments: "{oops" },
    ];
    expect(readMessages(items)).toEqual([
      { role: "assistant", content: "Looking.", reasoning: "Hm", toolCalls: calls },
    ]);
  });

  it("keeps a failed result's flag, the words beside it, and parts that are not text", () => {
    const image = { type: "image", source: { type: "url", url: "https://example.com/a.png" } };
    const content = [
      { type: "tool_result", tool_use_id: "c", content: "No", is_error: true },
      { type: "text", text: "Again" },
      image,
    ];
    expect(readMessages([{ role: "user", content }])).toEqual([
      { role: "tool", content: "No", toolCallId: "c", isError: true },
      { role: "user", content: "Again", attachments: [image] },
    ]);
  });

  it("keeps a tool's data as JSON text, and a long id exact", () => {
    const rows = [{ type: "order", id: 1 }];
    const tool_calls = [{ id: "c", function: { name: "f", arguments: '{"id":12345678901234567891}' } }];
    const [request, result] = readMessages([
      { role: "assistant", tool_calls },
      { role: "tool", content: rows },
    ])!;
    expect(request!.toolCalls![0]!.arguments).toEqual({ id: "12345678901234567891" });
    expect(result!.content).toBe(JSON.stringify(rows));
  });

  it.each([[null], ["hi"], [[1]], [[{ role: "admin", name: "Ada" }]], [[{ type: "constructor" }]]])(
    "refuses %j",
    (value) => {
      expect(readMessages(value as any)).toBeUndefined();
    },
  );
});

describe("readRequest", () => {
  const parameters = { type: "object" };
  const expected = {
    messages: [{ role: "system", content: "Be brief" }, asked],
    model: "m",
    maxTokens: 9,
    tools: [{ name: "f", parameters }],
  };

  it.each<any>([
    {
      model: "m",
      system: [{ type: "text", text: "Be brief" }],
      messages: [asked],
      max_tokens: 9,
      tools: [{ name: "f", input_schema: parameters }],
    },
    {
      model: "m",
      instructions: "Be brief",
      input: "Weather?",
      max_output_tokens: 9,
      tools: [{ type: "function", name: "f", parameters }],
    },
    {
      model: "m",
      contents: [{ role: "user", parts: [{ text: "Weather?" }] }],
      config: {
        systemInstruction: { parts: [{ text: "Be brief" }] },
        maxOutputTokens: 9,
        tools: [{ functionDeclarations: [{ name: "f", parameters: { type: "OBJECT" } }] }],
      },
    },
    {
      modelId: "m",
      system: [{ text: "Be brief" }],
      messages: [asked],
      inferenceConfig: { maxTokens: 9 },
      toolConfig: { tools: [{ toolSpec: { name: "f", inputSchema: { json: parameters } } }] },
    },
  ])("reads provider shape %#", (request) => {
    expect(readRequest(request)).toEqual(expected);
  });

  it("gives back a canonical request itself, and nothing for other data", () => {
    expect(readRequest(expected)).toBe(expected);
    expect(readRequest({ input: "Weather?", context: "It rains" })).toBeUndefined();
  });
});

describe("readResponse", () => {
  it.each<any>(
    [
      { choices: [{ message: DIALECTS["OpenAI chat"]![1], finish_reason: "why" }] },
      { output: [DIALECTS["OpenAI Responses"]![1]], incomplete_details: { reason: "why" } },
      { ...DIALECTS.Anthropic![1], stop_reason: "why" },
      { candidates: [{ content: DIALECTS.Gemini![1], finishReason: "why" }] },
      { output: { message: DIALECTS.Bedrock![1] }, stopReason: "why" },
      { generations: [[{ message: DIALECTS.LangChain![0][1], generation_info: { finish_reason: "why" } }]] },
      [
        { ...DIALECTS.GenAI![1], finish_reason: "why" },
        { role: "assistant", content: "Another", finish_reason: "stop" },
      ],
      { content: DIALECTS["AI SDK"]![1].content, finishReason: { unified: "why" } },
    ].map((output) => ({ output })),
  )("reads provider shape %#", ({ output }) => {
    expect(readResponse(output)).toEqual({ content: null, toolCalls, finishReason: "why" });
  });

  it("gives back a canonical response itself, and nothing for other data", () => {
    const response = { content: "Hi", toolCalls, raw: {} };
    expect(readResponse(response)).toBe(response);
    expect(readResponse({ intent: "cancel" })).toBeUndefined();
  });
});

it("counts cached tokens inside the input, whichever way the provider does", () => {
  const expected = { inputTokens: 1000, outputTokens: 5, cacheReadTokens: 900 };
  expect(
    readUsage({ prompt_tokens: 1000, completion_tokens: 5, prompt_tokens_details: { cached_tokens: 900 } }),
  ).toEqual(expected);
  expect(readUsage({ input_tokens: 100, output_tokens: 5, cache_read_input_tokens: 900 })).toEqual(expected);
  expect(readUsage({ prompt_tokens: 1000, completion_tokens: 5, cache_read_input_tokens: 900 })).toEqual(expected);
  expect(readUsage({ candidatesTokenCount: 5, thoughtsTokenCount: 7 })).toEqual({
    outputTokens: 12,
    reasoningTokens: 7,
  });
  expect(readUsage({ prompt_tokens: null })).toBeUndefined();
});

it("never throws, and reads its own result unchanged", () => {
  const key = fc.constantFrom(
    ...[
      "role",
      "type",
      "content",
      "parts",
      "text",
      "name",
      "id",
      "messages",
      "tools",
      "tool_calls",
      "function",
      "output",
      "choices",
      "message",
      "system",
      "kwargs",
      "toString",
    ],
  );
  const word = fc.constantFrom(
    "user",
    "assistant",
    "tool",
    "text",
    "tool_use",
    "tool_result",
    "function_call",
    "reasoning",
    "",
    "{}",
    null,
    1,
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 5 },
      word,
      fc.array(tie("value"), { maxLength: 3 }),
      fc.dictionary(key, tie("value"), { maxKeys: 5 }),
    ),
  }));
  const messages = fc.array(fc.record({ role: word, content: value, tool_calls: value }), { maxLength: 3 });
  fc.assert(
    fc.property(fc.oneof(value, messages), (json: any) => {
      const [request, response] = [readRequest(json), readResponse(json)];
      if (request) expect(readRequest(request)).toBe(request);
      if (response) expect(readResponse(response)).toBe(response);
    }),
    { seed: 1, numRuns: 3000 },
  );
});
