import type { RecordedResponse, ToolCall, Usage } from "../../../../core/model/index.js";
import { asText, type Json, type JsonObject } from "../../../../core/model/index.js";
import type { StreamEvent } from "./sse.js";

/** What a model answered, in no provider's terms. */
export interface Reply {
  response: RecordedResponse;
  usage?: Usage | undefined;
  /** What `Protocol.extras` took from the original body. */
  extras?: JsonObject[] | undefined;
}

/** Builds, from a stream's events, the body that the same call would have had unstreamed. */
export interface StreamAssembler {
  /** Returns whether the event carried some of the model's output. */
  add(event: JsonObject): boolean;
  body(): JsonObject;
  /** `answered` once the model has said why it stopped; `complete` when no more events will follow. */
  readonly progress: "open" | "answered" | "complete";
}

/** One provider's way to ask a model for a reply over HTTP. */
export interface Protocol {
  name: string;
  /** Who serves it, unless the address says otherwise. */
  provider: string;
  accepts(path: string, request: JsonObject): boolean;
  assembler(): StreamAssembler;
  /** The parts of a response body that a RecordedResponse loses and a replay needs. */
  extras(body: JsonObject): JsonObject[];
  render(reply: Reply, request: JsonObject): JsonObject;
  /** The events in which a rendered body is streamed. */
  events(body: JsonObject, request: JsonObject): StreamEvent[];
}

const TRUNCATED = new Set(["length", "max_tokens", "max_output_tokens", "model_context_window_exceeded", "incomplete"]);
const FILTERED = new Set(["content_filter", "content-filter", "refusal", "safety"]);

/** Why the model stopped, so that a reply recorded from one provider can be told in another's words. */
export function endingOf({ finishReason = "", toolCalls }: RecordedResponse): "length" | "filter" | "tools" | "stop" {
  if (TRUNCATED.has(finishReason.toLowerCase())) return "length";
  if (FILTERED.has(finishReason.toLowerCase())) return "filter";
  return toolCalls?.length ? "tools" : "stop";
}

export function argumentsText(call: ToolCall): string {
  return asText(call.arguments ?? {});
}

/** Unique, because frameworks merge messages that share an id. */
export function newId(prefix: string): string {
  return prefix + crypto.randomUUID().replaceAll("-", "");
}

/** Text in the pieces in which a replay streams it: a word at a time. */
export function piecesOf(text: Json | undefined): string[] {
  return typeof text === "string" && text !== "" ? text.split(/(?<=\s)(?=\S)/) : [];
}
