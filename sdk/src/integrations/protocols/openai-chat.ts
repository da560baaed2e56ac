import type { JsonObject, ToolCall, Usage } from "../../../../core/model/index.js";
import { firstText, setMember } from "../../../../core/model/index.js";
import { appendText, defined, numberOf, objectOf, objectsOf } from "../fields.js";
import {
  addDelta,
  argumentsText,
  endingOf,
  newId,
  type Protocol,
  piecesOf,
  type StreamAssembler,
  scoredPiecesOf,
} from "./protocol.js";
import { DONE } from "./sse.js";

/** Compatible servers put a model's reasoning under either of the first two. */
const TEXT_FIELDS = ["reasoning_content", "reasoning", "content", "refusal"];
const FINISH_REASONS = { length: "length", filter: "content_filter", tools: "tool_calls", stop: "stop" };

const STREAMED_FIELDS = [...TEXT_FIELDS, "arguments", "input", "data", "transcript"];
/** The padding that hides a chunk's length. */
const PADDING = "obfuscation";

interface Choice {
  /** All but its message. */
  fields: JsonObject;
  message: JsonObject;
  calls: JsonObject[];
  callsByIndex: Map<number, JsonObject>;
}

class ChatAssembler implements StreamAssembler {
  progress: StreamAssembler["progress"] = "open";
  readonly #head: JsonObject = {};
  readonly #choices = new Map<number, Choice>();

  add({ choices, [PADDING]: _, ...head }: JsonObject): boolean {
    for (const [key, value] of Object.entries(head)) if (value && key !== "error") setMember(this.#head, key, value);
    let hadOutput = false;
    for (const { index, delta, message: __, ...fields } of objectsOf(choices)) {
      const choice = this.#choice(numberOf(index) ?? 0);
      const { tool_calls, content, ...said } = objectOf(delta);
      const pieces = objectsOf(tool_calls);
      hadOutput ||= pieces.length > 0 || TEXT_FIELDS.some((key) => firstText(objectOf(delta)[key]));
      appendText(choice.message, "content", content);
      addDelta(choice.message, said, STREAMED_FIELDS);
      addDelta(choice.fields, fields, []);
      for (const piece of pieces) addCallPiece(choice, piece);
      choice.fields.finish_reason = firstText(fields.finish_reason, choice.fields.finish_reason) ?? null;
      if (choice.fields.finish_reason) this.progress = "answered";
    }
    return hadOutput;
  }

  body(): JsonObject {
    this.#choice(0);
    const choices = [...this.#choices]
      .sort(([a], [b]) => a - b)
      .map(([index, { fields, message, calls }]) => ({
        index,
        message: { ...message, ...(calls.length > 0 && { tool_calls: calls }) },
        ...fields,
      }));
    return { ...this.#head, object: "chat.completion", choices };
  }

  #choice(index: number): Choice {
    const choice: Choice = this.#choices.get(index) ?? {
      fields: { finish_reason: null },
      message: { role: "assistant", content: null },
      calls: [],
      callsByIndex: new Map(),
    };
    this.#choices.set(index, choice);
    return choice;
  }
}

function addCallPiece({ calls, callsByIndex }: Choice, { index: given, ...piece }: JsonObject): void {
  const index = numberOf(given) ?? 0;
  const id = firstText(piece.id);
  let call = callsByIndex.get(index);
  // Some compatible servers give every call the index 0, or none, and tell them apart by id.
  if (!call || (id && call.id && id !== call.id && firstText(objectOf(piece.function ?? piece.custom).name))) {
    call = piece.custom
      ? { id: "", type: "custom" }
      : { id: "", type: "function", function: { name: "", arguments: "" } };
    callsByIndex.set(index, call);
    calls.push(call);
  }
  addDelta(call, piece, STREAMED_FIELDS);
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

function callDeltas(call: JsonObject, index: number): JsonObject[] {
  const [kind, field] = call.custom ? ["custom", "input"] : ["function", "arguments"];
  const target = objectOf(call[kind]);
  const pieces = piecesOf(target[field]).map((piece) => ({ index, [kind]: { [field]: piece } }));
  return [{ ...call, index, [kind]: { ...target, [field]: "" } }, ...pieces];
}

/** The parts of a choice's chunks, up to the one that ends it. */
function choiceDeltas({ tool_calls, ...message }: JsonObject, logprobs: JsonObject): JsonObject[] {
  const texts = TEXT_FIELDS.flatMap((key) =>
    scoredPiecesOf(message[key], logprobs[key]).map(([piece, tokens]) => ({
      delta: { [key]: piece },
      ...(tokens.length > 0 && { logprobs: { content: null, refusal: null, [key]: tokens } }),
    })),
  );
  const calls = objectsOf(tool_calls)
    .flatMap(callDeltas)
    .map((call) => ({ delta: { tool_calls: [call] } }));
  const unstreamed = Object.entries(message).filter(([key, value]) => !(TEXT_FIELDS.includes(key) && value));
  const opening = { role: "assistant", ...Object.fromEntries(unstreamed.filter(([, value]) => value !== null)) };
  const [first = { delta: {} }, ...rest] = [...texts, ...calls];
  // OpenAI's client counts the logprobs of the very first chunk twice, so that one carries none.
  if ("logprobs" in first) return [{ delta: opening }, first, ...rest];
  return [{ ...first, delta: { ...opening, ...first.delta } }, ...rest];
}

export const openaiChat: Protocol = {
  name: "openai-chat",
  provider: "openai",
  accepts: (path, request) => path.endsWith("/chat/completions") && Array.isArray(request.messages),
  assembler: () => new ChatAssembler(),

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
    const chunks = objectsOf(choices).flatMap(({ index = 0, message, logprobs, ...ending }) => [
      ...choiceDeltas(objectOf(message), objectOf(logprobs)).map((part) =>
        chunk({ choices: [{ index, ...part, finish_reason: null }] }),
      ),
      chunk({ choices: [{ index, delta: {}, finish_reason: null, ...ending }] }),
    ]);
    // A caller that did not ask for this chunk may not expect one with no choices.
    if (usage && objectOf(request.stream_options).include_usage) chunks.push(chunk({ choices: [], usage }));
    return [...chunks, DONE];
  },
};
