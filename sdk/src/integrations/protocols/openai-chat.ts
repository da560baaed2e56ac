import type { JsonObject, ToolCall, Usage } from "../../../../core/model/index.js";
import { firstText } from "../../../../core/model/index.js";
import { appendText, defined, numberOf, objectOf, objectsOf } from "../fields.js";
import { argumentsText, endingOf, newId, type Protocol, piecesOf, type StreamAssembler } from "./protocol.js";
import { DONE } from "./sse.js";

/** Compatible servers put a model's reasoning under either of the first two. */
const TEXT_FIELDS = ["reasoning_content", "reasoning", "content", "refusal"];
const FINISH_REASONS = { length: "length", filter: "content_filter", tools: "tool_calls", stop: "stop" };

interface Choice {
  message: JsonObject;
  calls: { id: string; type: "function"; function: JsonObject }[];
  callsByIndex: Map<number, Choice["calls"][number]>;
  finishReason?: string | undefined;
}

class ChatAssembler implements StreamAssembler {
  progress: StreamAssembler["progress"] = "open";
  readonly #head: JsonObject = { object: "chat.completion" };
  readonly #choices = new Map<number, Choice>();

  add(chunk: JsonObject): boolean {
    for (const key of ["id", "model", "usage"]) if (chunk[key]) this.#head[key] = chunk[key];
    let hadOutput = false;
    for (const { index, delta, finish_reason } of objectsOf(chunk.choices)) {
      const choice = this.#choice(numberOf(index) ?? 0);
      const fields = objectOf(delta);
      for (const key of TEXT_FIELDS) hadOutput = appendText(choice.message, key, fields[key]) || hadOutput;
      for (const piece of objectsOf(fields.tool_calls)) {
        addCallPiece(choice, piece);
        hadOutput = true;
      }
      choice.finishReason = firstText(finish_reason) ?? choice.finishReason;
      if (choice.finishReason) this.progress = "answered";
    }
    return hadOutput;
  }

  body(): JsonObject {
    this.#choice(0);
    const choices = [...this.#choices]
      .sort(([a], [b]) => a - b)
      .map(([index, { message, calls, finishReason }]) => ({
        index,
        message: { ...message, ...(calls.length > 0 && { tool_calls: calls }) },
        finish_reason: finishReason ?? null,
      }));
    return { ...this.#head, choices };
  }

  #choice(index: number): Choice {
    const choice: Choice = this.#choices.get(index) ?? {
      message: { role: "assistant", content: null },
      calls: [],
      callsByIndex: new Map(),
    };
    this.#choices.set(index, choice);
    return choice;
  }
}

function addCallPiece({ calls, callsByIndex }: Choice, piece: JsonObject): void {
  const index = numberOf(piece.index) ?? 0;
  const id = firstText(piece.id);
  const { name, arguments: text } = objectOf(piece.function);
  let call = callsByIndex.get(index);
  // Some compatible servers give every call the index 0, or none, and tell them apart by id.
  if (!call || (id && call.id && id !== call.id && firstText(name))) {
    call = { id: "", type: "function", function: { name: "", arguments: "" } };
    callsByIndex.set(index, call);
    calls.push(call);
  }
  call.id ||= id ?? "";
  call.function.name ||= firstText(name) ?? "";
  appendText(call.function, "arguments", text);
}

export function chatToolCall(call: ToolCall): JsonObject {
  return { id: call.id, type: "function", function: { name: call.name, arguments: argumentsText(call) } };
}

function chatUsage({ inputTokens, outputTokens, ...details }: Usage): JsonObject {
  const cache = defined({ cached_tokens: details.cacheReadTokens, cache_write_tokens: details.cacheWriteTokens });
  return defined({
    prompt_tokens: inputTokens,
    completion_tokens: outputTokens,
    total_tokens: (inputTokens ?? 0) + (outputTokens ?? 0),
    prompt_tokens_details: Object.keys(cache).length > 0 ? cache : undefined,
    completion_tokens_details:
      details.reasoningTokens === undefined ? undefined : { reasoning_tokens: details.reasoningTokens },
    cost: details.costUsd,
  });
}

function deltasOf(message: JsonObject): JsonObject[] {
  const texts = TEXT_FIELDS.flatMap((key) => piecesOf(message[key]).map((piece) => ({ [key]: piece })));
  const calls = objectsOf(message.tool_calls).flatMap((call, index): JsonObject[] => {
    const { name = "", arguments: text } = objectOf(call.function);
    const pieces = piecesOf(text).map((piece) => ({ index, function: { arguments: piece } }));
    return [{ ...call, index, function: { name, arguments: "" } }, ...pieces];
  });
  const [first, ...rest] = [...texts, ...calls.map((call) => ({ tool_calls: [call] }))];
  return [{ role: "assistant", ...(message.content === "" && { content: "" }), ...first }, ...rest];
}

export const openaiChat: Protocol = {
  name: "openai-chat",
  provider: "openai",
  accepts: (path, request) => path.endsWith("/chat/completions") && Array.isArray(request.messages),
  assembler: () => new ChatAssembler(),
  extras: (body) => objectsOf(body.choices).slice(1),

  render({ response, usage, extras = [] }, request) {
    const message = defined({
      role: "assistant",
      content: response.content,
      refusal: null,
      reasoning_content: response.reasoning,
      tool_calls: response.toolCalls?.length ? response.toolCalls.map(chatToolCall) : undefined,
    });
    // A forced tool call ends with `stop`.
    const finishReason = response.finishReason === "stop" ? "stop" : FINISH_REASONS[endingOf(response)];
    return defined({
      id: newId("chatcmpl-"),
      object: "chat.completion",
      created: Math.floor(Date.now() / 1000),
      model: response.model ?? request.model,
      choices: [{ index: 0, message, logprobs: null, finish_reason: finishReason }, ...extras],
      usage: usage && chatUsage(usage),
    });
  },

  events({ choices, usage, ...head }, request) {
    const chunk = (fields: JsonObject) => ({ ...head, object: "chat.completion.chunk", ...fields });
    const chunks = objectsOf(choices).flatMap(({ index = 0, message, finish_reason = null }) => [
      ...deltasOf(objectOf(message)).map((delta) => chunk({ choices: [{ index, delta, finish_reason: null }] })),
      chunk({ choices: [{ index, delta: {}, finish_reason }] }),
    ]);
    // A caller that did not ask for this chunk may not expect one with no choices.
    if (usage && objectOf(request.stream_options).include_usage) chunks.push(chunk({ choices: [], usage }));
    return [...chunks, DONE];
  },
};
