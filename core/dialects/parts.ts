import type { Message, ToolCall } from "../model/index.js";
import { asText, firstText, isJsonObject, type Json, type JsonObject, structured, valueAt } from "../model/index.js";

/** A message's content, sorted by what each part is. */
export interface Parts {
  texts: string[];
  reasoning: string[];
  calls: ToolCall[];
  results: Message[];
  attachments: Json[];
}

const TEXT_TYPES = new Set<Json | undefined>([undefined, "text", "input_text", "output_text", "refusal"]);
const REASONING_TYPES = new Set<Json | undefined>(["thinking", "reasoning", "summary_text", "reasoning_text"]);
const MEDIA_TYPE = /^(input_|output_)?(image|audio|video|file|document|media|blob|uri|resource|search_result)/;
export const CALL_TYPES = new Set<Json | undefined>([
  "tool_use",
  "tool-call",
  "tool_call",
  "function_call",
  "custom_tool_call",
]);
export const RESULT_TYPES = new Set<Json | undefined>([
  "tool_result",
  "tool-result",
  "tool-error",
  "tool_call_response",
  "function_result",
  "function_call_output",
  "function_call_result",
  "custom_tool_call_output",
]);
/** The AI SDK wraps a tool's result as `{ type, value }`. */
const WRAPPED_RESULT = /^(error-)?(text|json)$|^content$/;

/** The first of `values` that is an id, as a string. */
export function idOf(...values: (Json | undefined)[]): string | undefined {
  return firstText(...values.map((value) => (typeof value === "number" ? String(value) : value)));
}

export function readToolCall(raw: Json): ToolCall | undefined {
  if (!isJsonObject(raw)) return undefined;
  const target = [raw.function, raw.custom].find(isJsonObject) ?? raw;
  const name = firstText(target.name, target.toolName, target["tool.name"]);
  if (name === undefined) return undefined;
  const given = target.arguments ?? target.args ?? target.input ?? target["tool.args"] ?? "";
  return {
    id: idOf(raw.call_id, raw.callId, raw.toolCallId, raw.toolUseId, raw.tool_call_id, raw.ref, raw.id) ?? "",
    name,
    // Providers write "no arguments" as an empty string.
    arguments: given === "" ? {} : structured(given),
  };
}

function isContentPart(value: Json): boolean {
  if (!isJsonObject(value)) return false;
  if (value.type === undefined) return Object.keys(value).length === 1 && ("text" in value || "json" in value);
  return TEXT_TYPES.has(value.type) || (typeof value.type === "string" && MEDIA_TYPE.test(value.type));
}

/** A tool may return content parts, or any data at all, which is kept as its JSON text. */
export function readResultBody(body: Json): Pick<Message, "content" | "attachments"> {
  if (body === null || typeof body === "string") return { content: body };
  const list = Array.isArray(body) ? body : valueAt(body, "type") === "text" ? [body] : [];
  const parts = list.length > 0 && list.every(isContentPart) ? readParts(list) : undefined;
  if (!parts) return { content: JSON.stringify(body) };
  return {
    content: joined(parts.texts) ?? null,
    ...(parts.attachments.length > 0 && { attachments: parts.attachments }),
  };
}

export function isFlaggedAsError(raw: JsonObject): boolean {
  return raw.is_error === true || raw.isError === true || raw.error === true || raw.status === "error";
}

/** The AI SDK's result for a call that a person turned down, and the same as its OpenTelemetry spans spell it. */
function isDenial(result: Json): boolean {
  if (!isJsonObject(result)) return false;
  const isBare = Object.keys(result).every((key) => key === "denied" || key === "reason");
  return result.type === "execution-denied" || (result.denied === true && isBare);
}

/** The AI SDK keeps these in the history, and sends the model only the result that follows from them. */
export const isApprovalPart = (part: Json) => /^tool[-_]approval[-_]re/.test(firstText(valueAt(part, "type")) ?? "");

export function readToolResult(raw: JsonObject): Message {
  const given = raw.content ?? raw.output ?? raw.response ?? raw.result ?? raw.error ?? null;
  const wrapper = isJsonObject(given) && "value" in given ? firstText(given.type) : undefined;
  const isWrapped = wrapper !== undefined && WRAPPED_RESULT.test(wrapper);
  const name = firstText(raw.name, raw.toolName, raw.tool_name);
  const toolCallId = idOf(
    raw.tool_use_id,
    raw.toolUseId,
    raw.toolCallId,
    raw.call_id,
    raw.callId,
    raw.tool_call_id,
    raw.ref,
    raw.id,
  );
  const isError =
    isFlaggedAsError(raw) || isDenial(given) || raw.type === "tool-error" || (isWrapped && wrapper.startsWith("error"));
  return {
    role: "tool",
    ...readResultBody(isWrapped ? (valueAt(given, "value") ?? null) : given),
    ...(name && { name }),
    ...(toolCallId && { toolCallId }),
    ...(isError && { isError }),
  };
}

/** Files the part under calls or results. That of a tool which the provider ran stays an attachment. */
function addToolPart(part: JsonObject, parts: Parts): boolean {
  if (part.providerExecuted === true) return false;
  const isCall = CALL_TYPES.has(part.type) || (part.type === "function" && isJsonObject(part.function));
  const request = isCall ? part : (part.functionCall ?? part.function_call ?? part.toolUse ?? part.toolRequest);
  const call = readToolCall(request ?? null);
  if (call) parts.calls.push(call);
  const result = RESULT_TYPES.has(part.type)
    ? part
    : (part.functionResponse ?? part.function_response ?? part.toolResult ?? part.toolResponse);
  if (isJsonObject(result)) parts.results.push(readToolResult(result));
  return call !== undefined || isJsonObject(result);
}

function addPart(part: JsonObject, parts: Parts): void {
  const text = [part.text, part.content, part.thinking, part.reasoning, part.refusal].find(
    (value) => typeof value === "string",
  );
  const thought = firstText(valueAt(part, "reasoningContent", "reasoningText", "text"));
  if (thought !== undefined) parts.reasoning.push(thought);
  else if (text !== undefined && (REASONING_TYPES.has(part.type) || part.thought === true)) parts.reasoning.push(text);
  else if (text !== undefined && TEXT_TYPES.has(part.type)) parts.texts.push(text);
  else if (part.json !== undefined) parts.texts.push(JSON.stringify(part.json));
  else if (firstText(part.transcript) && /^(?:output_)?audio$/.test(`${part.type}`))
    parts.texts.push(`${part.transcript}`);
  else if (!addToolPart(part, parts) && !isApprovalPart(part)) parts.attachments.push(part);
}

export function readParts(content: Json | undefined): Parts {
  const parts: Parts = { texts: [], reasoning: [], calls: [], results: [], attachments: [] };
  if (isJsonObject(content) && !isContentPart(content)) parts.texts.push(JSON.stringify(content));
  else {
    for (const part of Array.isArray(content) ? content : [content ?? null]) {
      if (isJsonObject(part)) addPart(part, parts);
      else if (part !== null) parts.texts.push(asText(part));
    }
  }
  return parts;
}

export function joined(texts: string[]): string | undefined {
  return texts.length > 1 ? texts.filter((text) => text !== "").join("\n") : texts[0];
}
