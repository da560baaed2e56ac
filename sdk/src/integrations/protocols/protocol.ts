import type { RecordedResponse, ToolCall, Usage } from "../../../../core/model/index.js";
import { asText, isJsonObject, type Json, type JsonObject, setMember } from "../../../../core/model/index.js";
import { objectsOf } from "../fields.js";
import type { StreamEvent } from "./sse.js";

/** What a model answered, in no provider's terms. */
export interface Reply {
  response: RecordedResponse;
  usage?: Usage | undefined;
  /** Parts of the body that are neither text nor a tool call, as cassettes that have no patch hold them. */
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

/** For a reply whose own id was not kept. Unique, because frameworks merge messages that share an id. */
export function newId(prefix: string): string {
  return `${prefix}replayed${crypto.randomUUID().replaceAll("-", "")}`;
}

export const isMadeUpId = (id: unknown) => typeof id === "string" && /^[a-z]+[_-]replayed[\da-f]{32}$/.test(id);

/** Text in the pieces in which a replay streams it: a word at a time. */
export function piecesOf(text: Json | undefined): string[] {
  return typeof text === "string" && text !== "" ? text.split(/(?<=\s)(?=\S)/) : [];
}

/** The same with the logprobs of each piece: a token at a time, where the tokens spell the text. */
export function scoredPiecesOf(text: Json | undefined, logprobs: Json | undefined): [string, JsonObject[]][] {
  const tokens = objectsOf(logprobs);
  const isSpelled = tokens.length > 0 && tokens.map(({ token }) => token).join("") === text;
  if (isSpelled) return tokens.map((one) => [String(one.token), [one]]);
  return piecesOf(text).map((piece, index) => [piece, index === 0 ? tokens : []]);
}

/** Adds a streamed delta to what has come so far. `texts` names the fields that come in pieces; lists always do. */
export function addDelta(target: JsonObject, delta: JsonObject, texts: readonly string[]): void {
  for (const [key, piece] of Object.entries(delta)) {
    const held = Object.hasOwn(target, key) ? target[key] : undefined;
    if (Array.isArray(held) && Array.isArray(piece)) for (const item of piece) held.push(item);
    else if (isJsonObject(held) && isJsonObject(piece)) addDelta(held, piece, texts);
    else if (typeof held === "string" && typeof piece === "string" && texts.includes(key)) target[key] = held + piece;
    else if (!held && (held === undefined || piece)) setMember(target, key, piece);
  }
}
