import type { Json, JsonObject, RecordedResponse, Usage } from "../../../../core/model/index.js";
import { appendText, defined, numberOf, objectOf, objectsOf } from "../fields.js";
import { argumentsText, endingOf, newId, type Protocol, type StreamAssembler, scoredPiecesOf } from "./protocol.js";

const LAST_EVENTS = new Set<unknown>(["response.completed", "response.incomplete", "response.failed"]);
const INCOMPLETE_REASONS = { length: "max_output_tokens", filter: "content_filter", tools: null, stop: null };
/** For each event that streams text: the item's list of parts, and the type of part. */
const TEXT_DELTAS = new Map<unknown, [list: string, type: string]>([
  ["response.output_text.delta", ["content", "output_text"]],
  ["response.refusal.delta", ["content", "output_text"]],
  ["response.reasoning_text.delta", ["content", "reasoning_text"]],
  ["response.reasoning_summary_text.delta", ["summary", "summary_text"]],
]);

class ResponsesAssembler implements StreamAssembler {
  progress: StreamAssembler["progress"] = "open";
  #response: JsonObject = { object: "response" };
  readonly #items = new Map<number, JsonObject>();

  add(event: JsonObject): boolean {
    const index = numberOf(event.output_index) ?? 0;
    if (event.response) this.#response = objectOf(event.response);
    if (event.item) this.#items.set(index, objectOf(event.item));
    if (LAST_EVENTS.has(event.type)) this.progress = "complete";
    if (typeof event.delta !== "string") return false;

    const item = this.#items.get(index) ?? { type: "message", role: "assistant" };
    this.#items.set(index, item);
    const [list, type] = TEXT_DELTAS.get(event.type) ?? [];
    if (list && type) {
      const [part = { type }] = objectsOf(item[list]);
      item[list] = [part];
      appendText(part, "text", event.delta);
    } else if (event.type === "response.function_call_arguments.delta") appendText(item, "arguments", event.delta);
    else if (event.type === "response.custom_tool_call_input.delta") appendText(item, "input", event.delta);
    return true;
  }

  /** The last event holds the whole response; the pieces matter when the stream ends before it. */
  body(): JsonObject {
    const isWhole = this.progress === "complete" && objectsOf(this.#response.output).length > 0;
    if (isWhole) return this.#response;
    const status = this.progress === "complete" ? (this.#response.status ?? null) : null;
    return { ...this.#response, status, output: [...this.#items.values()] };
  }
}

function responsesUsage({ inputTokens = 0, outputTokens = 0, ...details }: Usage): JsonObject {
  return defined({
    input_tokens: inputTokens,
    input_tokens_details: defined({
      cached_tokens: details.cacheReadTokens,
      cache_write_tokens: details.cacheWriteTokens,
    }),
    output_tokens: outputTokens,
    output_tokens_details: defined({ reasoning_tokens: details.reasoningTokens }),
    total_tokens: inputTokens + outputTokens,
    cost: details.costUsd,
  });
}

function itemsOf({ content, reasoning, toolCalls = [] }: RecordedResponse, extras: JsonObject[]): JsonObject[] {
  const items = [...extras];
  if (reasoning && !extras.some((item) => item.type === "reasoning")) {
    items.push({ id: newId("rs_"), type: "reasoning", summary: [{ type: "summary_text", text: reasoning }] });
  }
  if (content !== null) {
    const part = { type: "output_text", text: content, annotations: [] };
    items.push({ id: newId("msg_"), type: "message", role: "assistant", status: "completed", content: [part] });
  }
  for (const call of toolCalls) {
    if (extras.some((item) => item.call_id === call.id)) continue;
    const fields = { call_id: call.id, name: call.name, arguments: argumentsText(call) };
    items.push({ id: newId("fc_"), type: "function_call", status: "completed", ...fields });
  }
  return items;
}

/** The events in which one field's text is streamed. */
function textEvents(name: string, field: string, holder: JsonObject): JsonObject[] {
  const { [field]: text = "", logprobs } = holder;
  const scored = (tokens: Json) => logprobs !== undefined && { logprobs: tokens };
  return [
    ...scoredPiecesOf(text, logprobs).map(([delta, tokens]) => ({
      type: `response.${name}.delta`,
      delta,
      ...scored(tokens),
    })),
    ...objectsOf(holder.annotations).map((annotation, index) => ({
      type: `response.${name}.annotation.added`,
      annotation_index: index,
      annotation,
    })),
    { type: `response.${name}.done`, [field]: text, ...scored(logprobs ?? []) },
  ];
}

function partEvents(parts: Json | undefined, list: "content" | "summary"): JsonObject[] {
  const partName = list === "content" ? "content_part" : "reasoning_summary_part";
  return objectsOf(parts).flatMap((part, index) => {
    const field = part.type === "refusal" ? "refusal" : "text";
    const emptied = defined({ [field]: "", annotations: part.annotations && [], logprobs: part.logprobs && [] });
    return [
      { type: `response.${partName}.added`, part: { ...part, ...emptied } },
      ...textEvents(list === "summary" ? "reasoning_summary_text" : String(part.type), field, part),
      { type: `response.${partName}.done`, part },
    ].map((event) => ({ ...event, [`${list}_index`]: index }));
  });
}

/** What an item lacks when it starts, and the events that fill it. */
function streamedItem(item: JsonObject): [JsonObject, JsonObject[]] {
  const status = "in_progress";
  switch (item.type) {
    case "function_call":
      return [{ status, arguments: "" }, textEvents("function_call_arguments", "arguments", item)];
    case "custom_tool_call":
      return [{ input: "" }, textEvents("custom_tool_call_input", "input", item)];
    case "message":
      return [{ status, content: [] }, partEvents(item.content, "content")];
    case "reasoning":
      return [
        defined({ summary: [], content: item.content && [] }),
        [...partEvents(item.summary, "summary"), ...partEvents(item.content, "content")],
      ];
    default:
      return [{}, []];
  }
}

function itemEvents(item: JsonObject, index: number): JsonObject[] {
  const [emptied, events] = streamedItem(item);
  return [
    { type: "response.output_item.added", output_index: index, item: { ...item, ...emptied } },
    ...events.map((event) => ({ ...event, item_id: item.id ?? null, output_index: index })),
    { type: "response.output_item.done", output_index: index, item },
  ];
}

export const openaiResponses: Protocol = {
  name: "openai-responses",
  provider: "openai",
  accepts: (path, request) => path.endsWith("/responses") && (typeof request.model === "string" || !!request.prompt),
  assembler: () => new ResponsesAssembler(),

  render({ response, usage, extras = [] }, request) {
    const reason = INCOMPLETE_REASONS[endingOf(response)];
    const { instructions, tools = [], temperature, max_output_tokens, previous_response_id, text } = request;
    return defined({
      id: newId("resp_"),
      object: "response",
      created_at: Math.floor(Date.now() / 1000),
      model: response.model ?? request.model,
      status: reason ? "incomplete" : "completed",
      incomplete_details: reason && { reason },
      error: null,
      output: itemsOf(response, extras),
      usage: usage && responsesUsage(usage),
      // The API repeats the request's settings.
      ...{ instructions, tools, temperature, max_output_tokens, previous_response_id, text },
    });
  },

  events(body) {
    const opening = { ...body, status: "in_progress", incomplete_details: null, output: [], usage: null };
    return [
      { type: "response.created", response: opening },
      ...objectsOf(body.output).flatMap(itemEvents),
      // Clients read the counts of the last event without checking that it has any.
      { type: `response.${body.status}`, response: { usage: responsesUsage({}), ...body } },
    ].map((event, index) => ({ ...event, sequence_number: index }));
  },
};
