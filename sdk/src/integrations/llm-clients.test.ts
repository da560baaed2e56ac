import { afterAll, afterEach, describe, expect, test, vi } from "vitest";
import type { LLMRequest } from "../../../core/model/index.js";
import { createLLMClient, LLMError } from "./llm-clients.js";
import { startProvider } from "./test-support/provider.js";

const provider = await startProvider();
afterAll(() => provider.close());
afterEach(() => vi.unstubAllEnvs());

const calls = [
  { id: "a", name: "lookup", arguments: { id: 1 } },
  { id: "b", name: "lookup", arguments: { id: 2 } },
];
const schema = { type: "object", properties: { ok: { type: "boolean" } } };
const request: LLMRequest = {
  messages: [
    { role: "system", content: "Be brief." },
    { role: "user", content: "Orders?" },
    { role: "assistant", content: null, toolCalls: calls },
    { role: "tool", content: "shipped", toolCallId: "a" },
    { role: "tool", content: "no such order", toolCallId: "b", isError: true },
  ],
  temperature: 0,
  maxTokens: 50,
  tools: [{ name: "lookup", description: "Finds an order." }],
  responseFormat: schema,
};
const client = (spec = "openai:gpt-4o", options = {}) => createLLMClient(spec, { baseUrl: provider.url, ...options });

describe("requests", () => {
  test("OpenAI gets a chat completion, and its reply is read", async () => {
    provider.script({
      content: "Looking.",
      toolCalls: calls,
      usage: { inputTokens: 1000, outputTokens: 9, cacheReadTokens: 900 },
    });
    const response = await client("openai:gpt-4o", { apiKey: "key-1" }).complete(request);

    expect(response).toMatchObject({
      content: "Looking.",
      toolCalls: calls,
      model: "gpt-4o",
      finishReason: "tool_calls",
    });
    expect(response.usage).toEqual({ inputTokens: 1000, outputTokens: 9, cacheReadTokens: 900 });
    expect(provider.requests).toMatchObject([
      { path: "/v1/chat/completions", headers: { authorization: "Bearer key-1" } },
    ]);
    expect(provider.requests[0]!.body).toMatchObject({
      temperature: 0,
      max_completion_tokens: 50,
      response_format: { type: "json_schema", json_schema: { schema } },
      tools: [{ type: "function", function: { name: "lookup", parameters: { type: "object" } } }],
      messages: [
        { role: "system" },
        { role: "user", content: "Orders?" },
        { content: null, tool_calls: [{ id: "a", function: { name: "lookup", arguments: '{"id":1}' } }, { id: "b" }] },
        { role: "tool", tool_call_id: "a", content: "shipped" },
        { role: "tool", tool_call_id: "b" },
      ],
    });
  });

  test.each(["", "/", "/v1"])(
    "Anthropic gets messages, with parallel results in one turn (base path %j)",
    async (path) => {
      provider.script({ content: "Done.", usage: { inputTokens: 1000, outputTokens: 9, cacheReadTokens: 900 } });
      const response = await client("anthropic:claude", { apiKey: "key-2", baseUrl: provider.url + path }).complete(
        request,
      );

      expect(response).toMatchObject({
        content: "Done.",
        toolCalls: [],
        usage: { inputTokens: 1000, cacheReadTokens: 900 },
      });
      expect(provider.requests).toMatchObject([{ path: "/v1/messages", headers: { "x-api-key": "key-2" } }]);
      expect(provider.requests[0]!.body).toMatchObject({
        system: "Be brief.",
        max_tokens: 50,
        output_config: { format: { type: "json_schema", schema } },
        tools: [{ name: "lookup", input_schema: { type: "object" } }],
        messages: [
          { role: "user", content: [{ type: "text", text: "Orders?" }] },
          { role: "assistant", content: [{ type: "tool_use", id: "a", input: { id: 1 } }, { id: "b" }] },
          {
            role: "user",
            content: [
              { tool_use_id: "a", content: "shipped" },
              { tool_use_id: "b", is_error: true },
            ],
          },
        ],
      });
    },
  );

  test.each(["ollama", "vllm", "lmstudio", "openai-compat"])(
    "%s needs no key, and a model's name may hold colons",
    async (name) => {
      provider.script({ content: "Hi.", usage: null });
      const response = await client(`${name}:llama3.2:3b`).complete({
        messages: "Hello",
        maxTokens: 5,
        responseFormat: "json",
      });

      expect(response).toMatchObject({ content: "Hi.", usage: null });
      expect(provider.requests[0]!.headers.authorization).toBeUndefined();
      expect(provider.requests[0]!.body).toEqual({
        model: "llama3.2:3b",
        messages: [{ role: "user", content: "Hello" }],
        max_tokens: 5,
        response_format: { type: "json_object" },
      });
    },
  );

  test("the environment's key goes to the environment's address and to no other", async () => {
    vi.stubEnv("OPENAI_BASE_URL", provider.openaiUrl);
    vi.stubEnv("OPENAI_API_KEY", " from-env\n");
    provider.script("One.", "Two.");
    await createLLMClient("openai:gpt-4o").complete({ messages: "Hi" });
    await client().complete({ messages: "Hi" });
    expect(provider.requests.map(({ headers }) => headers.authorization)).toEqual(["Bearer from-env", undefined]);
  });
});

describe("failures", () => {
  test.each([
    ["gpt-4o", {}, /provider:model.*openai, anthropic, ollama/],
    ["constructor:x", {}, /provider:model/],
    ["openai:", {}, /provider:model/],
    ["openai:gpt-4o", {}, /set OPENAI_API_KEY/],
    ["openai-compat:x", {}, /set OPENAI_COMPAT_BASE_URL/],
    ["ollama:x", { baseUrl: "localhost:11434" }, /must start with http/],
    ["ollama:x", { apiKey: "se\u2026cret" }, /^The API key for ollama:x holds a character/],
  ])("%s with %j is refused before any call", (spec, options, message) => {
    for (const name of ["OPENAI_API_KEY", "OPENAI_BASE_URL", "OPENAI_COMPAT_BASE_URL"]) vi.stubEnv(name, "");
    expect(() => createLLMClient(spec, options)).toThrow(message);
  });

  test("rate limits and server faults are retried, up to the limit", async () => {
    provider.script({ status: 429 }, { status: 503 }, "At last.");
    expect((await client().complete({ messages: "Hi" })).content).toBe("At last.");

    provider.script({ status: 500 }, { status: 529 }, "Too late.");
    const failure = client("anthropic:claude", { maxRetries: 1 }).complete({ messages: "Hi" });
    await expect(failure).rejects.toMatchObject({ status: 529, retryable: true });
  });

  test.each([
    [{ status: 401, body: { error: { message: "Bad key." } } }, "openai:gpt-4o answered 401 Bad key."],
    [{ status: 429, headers: { "retry-after-ms": "", "retry-after": "3600" } }, "answered 429"],
    [{ status: 307, headers: { location: "/v1/chat/completions" } }, "answered 307"],
    [{ status: 200, body: "<html>Sign in</html>" }, "Check the base URL"],
    [{ status: 200, body: { error: "model not loaded" } }, "model not loaded"],
  ])("%j fails at once", async (reply, message) => {
    provider.script(reply, "Never asked for.");
    const error = await client()
      .complete({ messages: "Hi" })
      .catch((thrown) => thrown);
    expect(error).toBeInstanceOf(LLMError);
    expect(error.message).toContain(message);
    expect(provider.requests).toHaveLength(1);
  });

  test("the timeout covers the body", async () => {
    provider.script({ handle: (response) => response.writeHead(200).write("{") });
    const failure = client("vllm:m", { timeoutMs: 50, maxRetries: 0 }).complete({ messages: "Hi" });
    await expect(failure).rejects.toThrow("did not answer within 50 ms");
  });

  test("a dropped connection is retried", async () => {
    provider.script({ handle: (response) => response.destroy() }, "Back.");
    expect((await client().complete({ messages: "Hi" })).content).toBe("Back.");
  });
});
