import type { RecordedResponse, ToolCall, Usage } from "../../../../core/model/index.js";
import { firstText, type JsonObject, parseJson } from "../../../../core/model/index.js";
import { appendText, defined, numberOf, objectOf, objectsOf } from "../fields.js";
import { endingOf, newId, type Protocol, piecesOf, type StreamAssembler } from "./protocol.js";

const STOP_REASONS = { length: "max_tokens", filter: "refusal", tools: "tool_use", stop: "end_turn" };
const OWN_STOP_REASONS = new Set<unknown>(["stop_sequence", "pause_turn", "model_context_window_exceeded"]);
const STREAMED_FIELDS = ["text", "thinking", "signature", "partial_json"];

class MessageAssembler implements StreamAssembler {
  progress: StreamAssembler["progress"] = "open";
  #message: JsonObject = { type: "message", role: "assistant" };
  readonly #blocks = new Map<number, JsonObject>();

  add(event: JsonObject): boolean {
    const index = numberOf(event.index) ?? 0;
    const delta = objectOf(event.delta);
    if (event.type === "message_start") this.#message = { ...this.#message, ...objectOf(event.message) };
    else if (event.type === "content_block_start") this.#blocks.set(index, objectOf(event.content_block));
    else if (event.type === "message_stop") this.progress = "complete";
    else if (event.type === "message_delta") {
      // These counts are totals so far, and null where they have not changed.
      const counts = Object.entries(objectOf(event.usage)).filter(([, count]) => count !== null);
      const usage = { ...objectOf(this.#message.usage), ...Object.fromEntries(counts) };
      this.#message = { ...this.#message, ...delta, usage };
      if (delta.stop_reason) this.progress = "answered";
    } else if (event.type === "content_block_delta") {
      const block = this.#blocks.get(index) ?? {};
      for (const key of STREAMED_FIELDS) appendText(block, key, delta[key]);
      if (delta.citation) block.citations = [...objectsOf(block.citations), delta.citation];
      return true;
    }
    return false;
  }

  body(): JsonObject {
    const content = [...this.#blocks.values()].map(({ partial_json, ...block }) => {
      const text = firstText(partial_json);
      return text === undefined ? block : { ...block, input: parseJson(text) ?? text };
    });
    if (this.progress !== "open") return { ...this.#message, content };
    // Until the model has stopped, the count of output tokens is only that of the first event.
    const { output_tokens: _, ...usage } = objectOf(this.#message.usage);
    return { ...this.#message, content, usage };
  }
}

export function toolUseBlock(call: ToolCall): JsonObject {
  return { type: "tool_use", id: call.id, name: call.name, input: objectOf(call.arguments) };
}

function blocksOf({ content, reasoning, toolCalls = [] }: RecordedResponse, extras: JsonObject[]): JsonObject[] {
  const lacksThinking = reasoning && !extras.some((block) => block.type === "thinking");
  return [
    ...(lacksThinking ? [{ type: "thinking", thinking: reasoning, signature: "" }] : []),
    ...extras,
    ...(content ? [{ type: "text", text: content, citations: null }] : []),
    ...toolCalls.filter((call) => !extras.some((block) => block.id === call.id)).map(toolUseBlock),
  ];
}

/** Anthropic counts cached tokens apart from the input. */
function messageUsage({ inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens, reasoningTokens }: Usage) {
  return defined({
    input_tokens: inputTokens && Math.max(0, inputTokens - (cacheReadTokens ?? 0) - (cacheWriteTokens ?? 0)),
    output_tokens: outputTokens,
    cache_read_input_tokens: cacheReadTokens,
    cache_creation_input_tokens: cacheWriteTokens,
    output_tokens_details: reasoningTokens === undefined ? undefined : { thinking_tokens: reasoningTokens },
  });
}

/** A block as it is when it starts, and the deltas that fill it. */
function streamedBlock(block: JsonObject): [JsonObject, JsonObject[]] {
  if (block.type === "text") {
    const citations = objectsOf(block.citations).map((citation) => ({ type: "citations_delta", citation }));
    const texts = piecesOf(block.text).map((text) => ({ type: "text_delta", text }));
    return [{ ...block, text: "", ...(citations.length > 0 && { citations: [] }) }, [...citations, ...texts]];
  }
  if (block.type === "thinking") {
    const deltas = piecesOf(block.thinking).map((thinking) => ({ type: "thinking_delta", thinking }));
    const signature = { type: "signature_delta", signature: block.signature ?? "" };
    return [{ ...block, thinking: "", signature: "" }, [...deltas, signature]];
  }
  if (block.input === undefined) return [block, []];
  const pieces = piecesOf(JSON.stringify(block.input));
  return [{ ...block, input: {} }, pieces.map((piece) => ({ type: "input_json_delta", partial_json: piece }))];
}

export const anthropicMessages: Protocol = {
  name: "anthropic-messages",
  provider: "anthropic",
  accepts: (path, request) =>
    Array.isArray(request.messages) &&
    // On Vertex AI the model is named in the path.
    (path.endsWith("/messages") ? typeof request.model === "string" : typeof request.anthropic_version === "string"),
  assembler: () => new MessageAssembler(),

  render: ({ response, usage = {}, extras = [] }, request) =>
    defined({
      id: newId("msg_"),
      type: "message",
      role: "assistant",
      model: response.model ?? request.model,
      content: blocksOf(response, extras),
      stop_reason: OWN_STOP_REASONS.has(response.finishReason)
        ? response.finishReason
        : STOP_REASONS[endingOf(response)],
      stop_sequence: null,
      usage: messageUsage(usage),
    }),

  events({ content, stop_reason = null, stop_sequence = null, usage = {}, ...head }): JsonObject[] {
    const { stop_details, container } = head;
    const blocks = objectsOf(content).flatMap((block, index): JsonObject[] => {
      const [empty, deltas] = streamedBlock(block);
      return [
        { type: "content_block_start", index, content_block: empty },
        ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
        { type: "content_block_stop", index },
      ];
    });
    return [
      { type: "message_start", message: { ...head, content: [], stop_reason: null, stop_sequence: null, usage } },
      ...blocks,
      { type: "message_delta", delta: defined({ stop_reason, stop_sequence, stop_details, container }), usage },
      { type: "message_stop" },
    ];
  },
};
