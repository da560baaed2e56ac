import type { Message, Role, ToolCall } from "../model/index.js";
import { firstText, isJsonObject, type Json, type JsonObject, structured, valueAt } from "../model/index.js";
import {
  CALL_TYPES,
  idOf,
  isApprovalPart,
  isFlaggedAsError,
  joined,
  type Parts,
  RESULT_TYPES,
  readParts,
  readResultBody,
  readToolCall,
  readToolResult,
} from "./parts.js";
import { uiSteps } from "./ui-message.js";

const ROLES = new Map<string, Role>([
  ["system", "system"],
  ["developer", "system"],
  ["user", "user"],
  ["human", "user"],
  ["customer", "user"],
  ["assistant", "assistant"],
  ["ai", "assistant"],
  ["model", "assistant"],
  ["tool", "tool"],
  ["function", "tool"],
  ["tool-response", "tool"],
  ["tool_result", "tool"],
  ["observation", "tool"],
  ["ipython", "tool"],
]);

const OTHER_ITEM =
  /_call(_output|_result)?$|^mcp_|^(item_reference|compaction(_trigger)?|program(_output)?|tool_search_output)$/;

const isText = (value: Json | undefined) => typeof value === "string";

export function areCanonicalCalls(calls: Json | undefined): boolean {
  const isCanonical = (call: Json) =>
    isJsonObject(call) &&
    isText(call.id) &&
    isText(call.name) &&
    call.arguments !== undefined &&
    structured(call.arguments) === call.arguments;
  return calls === undefined || (Array.isArray(calls) && calls.every(isCanonical));
}

const CANONICAL_FIELDS = new Map<string, (value: Json | undefined) => boolean>([
  ["role", (role) => typeof role === "string" && ROLES.get(role) === role],
  ["content", (content) => content === null || isText(content)],
  ["name", isText],
  ["toolCalls", areCanonicalCalls],
  ["toolCallId", isText],
  ["isError", (flag) => typeof flag === "boolean"],
  ["reasoning", isText],
  ["attachments", Array.isArray],
]);

function isCanonicalMessage(value: Json): value is Message {
  if (!isJsonObject(value) || value.role === undefined || value.content === undefined) return false;
  for (const key in value) {
    if (value[key] !== undefined && !CANONICAL_FIELDS.get(key)?.(value[key])) return false;
  }
  return true;
}

/** A message's own fields, out of the envelopes that LangChain and Gemini leave its role in. */
export function messageFields(raw: Json): JsonObject | undefined {
  if (!isJsonObject(raw)) return undefined;
  if (typeof raw.role === "string") return raw;
  const className = Array.isArray(raw.id) ? firstText(raw.id.at(-1)) : undefined;
  const role = (className ?? firstText(raw.type))?.replace(/Message(Chunk)?$/, "").toLowerCase();
  const fields = [raw.kwargs, raw.data].find(isJsonObject) ?? raw;
  if (role !== undefined && ROLES.has(role) && "content" in fields) return { ...fields, role };
  if (typeof fields.role === "string") return fields;
  if ("tool_call_id" in fields && "content" in fields && !("type" in raw)) return { ...fields, role: "tool" };
  return Array.isArray(raw.parts) ? { ...raw, role: "user" } : undefined;
}

function listedCalls(fields: JsonObject): ToolCall[] {
  const listed = [
    fields.tool_calls ?? fields.toolCalls ?? valueAt(fields, "additional_kwargs", "tool_calls"),
    fields.invalid_tool_calls,
    fields.function_call,
  ];
  if (listed.every((calls) => calls == null)) return [];
  return listed.flat().flatMap((call) => readToolCall(call ?? null) ?? []);
}

function messageOf(role: Role, name: string | undefined, { texts, reasoning, calls, attachments }: Parts): Message {
  const thought = joined(reasoning);
  return {
    role,
    content: joined(texts) ?? null,
    ...(name && { name }),
    ...(calls.length > 0 && { toolCalls: calls }),
    ...(thought && { reasoning: thought }),
    ...(attachments.length > 0 && { attachments }),
  };
}

function toolMessageOf(fields: JsonObject): Message {
  const name = firstText(fields.name, fields.tool_name);
  const toolCallId = idOf(fields.tool_call_id, fields.toolCallId, fields.call_id, fields.id);
  return {
    role: "tool",
    ...readResultBody(fields.content ?? fields.parts ?? null),
    ...(name && { name }),
    ...(toolCallId && { toolCallId }),
    ...(isFlaggedAsError(fields) && { isError: true }),
  };
}

/** Speech, pictures and, in LangChain, what the provider's own tools did. */
function addBesideContent(fields: JsonObject, { texts, attachments }: Parts): void {
  const more = isJsonObject(fields.additional_kwargs) ? fields.additional_kwargs : fields;
  if (isJsonObject(more.audio)) {
    const transcript = firstText(more.audio.transcript);
    if (!transcript) attachments.push({ type: "output_audio" });
    else if (!texts.includes(transcript)) texts.push(transcript);
  }
  for (const list of [more.images, more.tool_outputs]) {
    if (Array.isArray(list)) for (const part of list) attachments.push(part);
  }
}

/** One message may hold several tool results, and each becomes a message of its own. */
function readRoleMessage(fields: JsonObject): Message[] | undefined {
  const speaker = String(fields.role).trim();
  const knownRole = ROLES.get(speaker.toLowerCase());
  if (!knownRole && !("content" in fields)) return undefined;
  const content = fields.content ?? fields.parts ?? fields.text ?? fields.refusal;
  const parts = readParts(content);
  if (knownRole === "tool" && parts.results.length === 0) {
    if (Array.isArray(content) && content.some(isApprovalPart)) return [];
    // Koog files a request for a tool under the tool's role.
    return [parts.calls.length > 0 ? messageOf("assistant", undefined, parts) : toolMessageOf(fields)];
  }

  addBesideContent(fields, parts);
  const listed = listedCalls(fields);
  // LangChain lists a call beside the content part that it came from.
  if (listed.length > 0) parts.calls = listed;
  const thought = firstText(fields.reasoning, fields.reasoning_content, fields.thinking);
  if (thought) parts.reasoning.push(thought);
  // Logs of several agents put the speaker's name where the role belongs.
  const name = firstText(fields.name) ?? (knownRole ? undefined : speaker);
  const message = messageOf(knownRole === "tool" ? "user" : (knownRole ?? "assistant"), name, parts);
  if (parts.results.length === 0) return [message];
  if (!message.content && !message.toolCalls && !message.attachments) return parts.results;
  return message.role === "assistant" ? [message, ...parts.results] : [...parts.results, message];
}

/** The Responses API lists calls, results and reasoning between the messages, with no role. */
function readItem(item: JsonObject): Message | undefined {
  if (RESULT_TYPES.has(item.type)) return readToolResult(item);
  if (CALL_TYPES.has(item.type)) return messageOf("assistant", undefined, readParts([item]));
  if (item.type === "reasoning") {
    const { reasoning, texts } = readParts([item.summary ?? [], item.content ?? [], item.text ?? []].flat());
    return messageOf("assistant", undefined, { ...readParts(null), reasoning: [...reasoning, ...texts] });
  }
  const type = firstText(item.type) ?? "";
  if (!OTHER_ITEM.test(type)) return undefined;
  return { role: /_(output|response|result)$/.test(type) ? "user" : "assistant", content: null, attachments: [item] };
}

/** The pieces of one reply as one message. */
export function mergeReply(pieces: Message[]): Message {
  return messageOf("assistant", pieces[0]?.name, {
    texts: pieces.flatMap((piece) => piece.content ?? []),
    reasoning: pieces.flatMap((piece) => piece.reasoning ?? []),
    calls: pieces.flatMap((piece) => piece.toolCalls ?? []),
    results: [],
    attachments: pieces.flatMap((piece) => piece.attachments ?? []),
  });
}

export interface ReadEntry {
  messages: Message[];
  isItem: boolean;
  /** The reply that this entry is the first piece of. */
  merged?: { pieces: Message[]; message: Message };
}

export function readEntry(entry: Json): ReadEntry | undefined {
  if (isCanonicalMessage(entry)) return { messages: [entry], isItem: false };
  if (valueAt(entry, "type") === "additional_tools") {
    return { messages: [{ role: "system", content: null, attachments: [entry] }], isItem: true };
  }
  const fields = messageFields(entry);
  const item = !fields && isJsonObject(entry) ? readItem(entry) : undefined;
  const steps = fields && uiSteps(fields);
  if (steps) return { messages: steps.flatMap((step) => readRoleMessage(step) ?? []), isItem: false };
  const messages = fields ? readRoleMessage(fields) : item && [item];
  return messages && { messages, isItem: !fields };
}
