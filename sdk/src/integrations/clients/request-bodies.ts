import type { LLMRequest, Message } from "../../../../core/model/index.js";
import { isJsonObject, type Json, type JsonObject } from "../../../../core/model/index.js";
import { defined, objectOf } from "../fields.js";
import { toolUseBlock } from "../protocols/anthropic-messages.js";
import { chatToolCall } from "../protocols/openai-chat.js";

/** Anthropic refuses a request that sets no limit. */
const DEFAULT_MAX_TOKENS = 4096;
const NO_PARAMETERS = { type: "object", properties: {} };
const OPENAI_FORMATS = new Set<unknown>(["text", "json_object", "json_schema"]);

function messagesOf({ messages }: LLMRequest): Message[] {
  return typeof messages === "string" ? [{ role: "user", content: messages }] : messages;
}

/** OpenAI's `response_format` from itself, from its type, from `"json"` or from a bare JSON Schema. */
function formatOf(format: Json | undefined): JsonObject | undefined {
  if (typeof format === "string") return { type: format === "json" ? "json_object" : format };
  if (!isJsonObject(format)) return undefined;
  if (OPENAI_FORMATS.has(format.type)) return format;
  return { type: "json_schema", json_schema: { name: "response", schema: format } };
}

function partsOf({ content, attachments = [] }: Message): Json[] {
  return [...(content ? [{ type: "text", text: content }] : []), ...attachments];
}

function chatMessage(message: Message): JsonObject {
  const { role, content, toolCalls = [] } = message;
  return defined({
    role,
    content: message.attachments?.length ? partsOf(message) : (content ?? (toolCalls.length > 0 ? null : "")),
    name: role === "tool" ? undefined : message.name,
    tool_calls: toolCalls.length > 0 ? toolCalls.map(chatToolCall) : undefined,
    tool_call_id: message.toolCallId,
  });
}

/** OpenAI's reasoning models refuse `max_tokens`, which is the only name that some compatible servers know. */
export function chatBody(request: LLMRequest, model: string, limitKey: "max_tokens" | "max_completion_tokens") {
  const tools = (request.tools ?? []).map(({ name, description, parameters = NO_PARAMETERS }) => ({
    type: "function",
    function: defined({ name, description, parameters }),
  }));
  return defined({
    model,
    messages: messagesOf(request).map(chatMessage),
    temperature: request.temperature,
    [limitKey]: request.maxTokens,
    tools: tools.length > 0 ? tools : undefined,
    response_format: formatOf(request.responseFormat),
  });
}

function anthropicBlocks(message: Message): Json[] {
  if (message.role !== "tool") return [...partsOf(message), ...(message.toolCalls ?? []).map(toolUseBlock)];
  const content = message.attachments?.length ? partsOf(message) : (message.content ?? "");
  return [defined({ type: "tool_result", tool_use_id: message.toolCallId, content, is_error: message.isError })];
}

export function anthropicBody(request: LLMRequest, model: string): JsonObject {
  const system: string[] = [];
  const turns: { role: string; content: Json[] }[] = [];
  for (const message of messagesOf(request)) {
    if (message.role === "system") {
      if (message.content) system.push(message.content);
      continue;
    }
    // The results of parallel calls must come in one user turn.
    const role = message.role === "assistant" ? "assistant" : "user";
    for (const block of anthropicBlocks(message)) {
      if (turns.at(-1)?.role !== role) turns.push({ role, content: [] });
      turns.at(-1)?.content.push(block);
    }
  }

  const format = formatOf(request.responseFormat);
  const { schema } = objectOf(format?.json_schema);
  // Anthropic has no JSON mode without a schema.
  if (format?.type === "json_object") system.push("Reply with one JSON object and nothing else.");
  const tools = (request.tools ?? []).map(({ name, description, parameters = NO_PARAMETERS }) =>
    defined({ name, description, input_schema: parameters }),
  );
  return defined({
    model,
    system: system.length > 0 ? system.join("\n\n") : undefined,
    messages: turns,
    max_tokens: request.maxTokens ?? DEFAULT_MAX_TOKENS,
    temperature: request.temperature,
    tools: tools.length > 0 ? tools : undefined,
    output_config: schema ? { format: { type: "json_schema", schema } } : undefined,
  });
}
