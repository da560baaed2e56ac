import type { Message, RecordedResponse } from "../model/index.js";
import { definedFields, firstText, isJsonObject, type Json, type JsonObject, valueAt } from "../model/index.js";
import { blockReasonOf, finishReasonOf, readEnding, withRefusal } from "./ending.js";
import { areCanonicalCalls, mergeReply, messageFields } from "./message.js";
import { readMessages } from "./message-reader.js";

const FOREIGN_KEYS = [
  "tool_calls",
  "function_call",
  "finish_reason",
  "stop_reason",
  "response_metadata",
  "refusal",
  "audio",
  "images",
];

function isCanonical(output: JsonObject): output is RecordedResponse {
  return (
    (output.content === null || typeof output.content === "string") &&
    areCanonicalCalls(output.toolCalls) &&
    !FOREIGN_KEYS.some((key) => key in output)
  );
}

/** A reply that is given with no role: its content, or its text and calls. */
function bareReply(holder: JsonObject): Message[] | undefined {
  const isReply = ["content", "text", "toolCalls", "tool_calls"].some((key) => key in holder);
  return isReply ? readMessages([{ ...holder, role: "assistant" }]) : undefined;
}

function readList(list: Json[]): RecordedResponse | undefined {
  // Where every entry has its own finish reason they are alternatives; otherwise they are pieces of one reply.
  const pieces = list.every(finishReasonOf) ? list.slice(0, 1) : list;
  const isContent = list.every((part) => valueAt(part, "type") !== undefined);
  const messages = readMessages(pieces) ?? (isContent ? bareReply({ content: list }) : undefined);
  return messages && responseOf(messages, pieces, [pieces.at(-1)]);
}

/** The result of a tool that the provider ran, which reads as the app's where a history sends it back. */
const isToolOutput = ({ content, attachments }: Message) =>
  content === null && /_output$/.test(firstText(valueAt(attachments, 0, "type")) ?? "");

/** `entries` are what `messages` were read from, and `holders` may say which model answered and why it stopped. */
function responseOf(messages: Message[], entries: Json[], holders: (Json | undefined)[]): RecordedResponse | undefined {
  if (messages.length > 0 && !messages.some(({ role }) => role === "assistant")) return undefined;
  const replies = messages.filter((message) => message.role === "assistant" || isToolOutput(message));
  const { content, toolCalls, reasoning, attachments } = mergeReply([...replies, ...holders.flatMap(groundingOf)]);
  const models = holders.flatMap((holder) =>
    ["model", "modelVersion", "model_version", "model_name"].map((key) => valueAt(holder, key)),
  );
  const model = firstText(...models);
  return withRefusal(
    definedFields({ content, toolCalls, model, ...readEnding(holders), reasoning, attachments }),
    entries,
  );
}

/** Gemini tells of its own searches beside the reply. */
function groundingOf(holder: Json | undefined): Message[] {
  const groundingMetadata = valueAt(holder, "groundingMetadata") ?? valueAt(holder, "grounding_metadata");
  const searched =
    isJsonObject(groundingMetadata) && Object.keys(groundingMetadata).some((key) => /queries|chunks/i.test(key));
  return searched ? [{ role: "assistant", content: null, attachments: [{ groundingMetadata }] }] : [];
}

/** Where Gemini stops or blocks a reply, it gives a reason and no message. Its agent kit passes that on as a code. */
function withheldReply(output: JsonObject): RecordedResponse | undefined {
  const candidate = valueAt(output, "candidates", 0);
  const code = /^[A-Z_]+$/.exec(firstText(output.error_code) ?? "")?.[0];
  if (!finishReasonOf(candidate) && !blockReasonOf(output) && !code) return undefined;
  if (valueAt(candidate ?? output, "content", "parts") || firstText(valueAt(candidate ?? output, "content")))
    return undefined;
  return responseOf(
    [],
    [],
    [output, candidate, code && { finishReason: code, finishMessage: output.error_message ?? null }],
  );
}

function readEnvelope(output: JsonObject): RecordedResponse | undefined {
  const choice = [
    valueAt(output, "choices", 0),
    valueAt(output, "candidates", 0),
    valueAt(output, "generations", 0, 0),
    valueAt(output, "generations", 0),
    output.output,
  ].find(isJsonObject);
  const holder = choice ?? output;
  const message = [holder.message, holder.content, holder]
    .map((candidate) => messageFields(candidate ?? null))
    .find((fields) => fields !== undefined);
  const messages = Array.isArray(output.output)
    ? readMessages(output.output)
    : message
      ? readMessages([{ ...message, role: "assistant" }])
      : bareReply(isJsonObject(holder.message) ? holder.message : holder);
  const holders = [output, choice, choice?.generation_info, choice?.generationInfo, message?.response_metadata];
  return (
    messages &&
    responseOf(messages, Array.isArray(output.output) ? output.output : [message ?? holder.message ?? holder], holders)
  );
}

/** The reply in an LLM span's output, in any provider's or framework's shape; undefined when it holds none. */
export function readResponse(output: Json): RecordedResponse | undefined {
  if (typeof output === "string") return { content: output };
  if (Array.isArray(output)) return readList(output);
  if (!isJsonObject(output)) return undefined;
  return isCanonical(output) ? output : (withheldReply(output) ?? readEnvelope(output));
}
