import type { Message, RecordedResponse } from "../model/index.js";
import { definedFields, firstText, isJsonObject, type Json, type JsonObject, valueAt } from "../model/index.js";
import { areCanonicalCalls, mergeReply, messageFields } from "./message.js";
import { readMessages } from "./message-reader.js";

const FOREIGN_KEYS = ["tool_calls", "function_call", "finish_reason", "stop_reason", "response_metadata"];

function isCanonical(output: JsonObject): output is RecordedResponse {
  return (
    (output.content === null || typeof output.content === "string") &&
    areCanonicalCalls(output.toolCalls) &&
    !FOREIGN_KEYS.some((key) => key in output)
  );
}

function finishReasonOf(holder: Json | undefined): string | undefined {
  return firstText(
    valueAt(holder, "finish_reason"),
    valueAt(holder, "finishReason"),
    valueAt(holder, "finishReason", "unified"),
    valueAt(holder, "stop_reason"),
    valueAt(holder, "stopReason"),
    valueAt(holder, "done_reason"),
    valueAt(holder, "incomplete_details", "reason"),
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
  return messages && responseOf(messages, [pieces.at(-1)]);
}

/** `holders` are the objects that may say which model answered and why it stopped. */
function responseOf(messages: Message[], holders: (Json | undefined)[]): RecordedResponse | undefined {
  const replies = messages.filter(({ role }) => role === "assistant");
  if (replies.length === 0 && messages.length > 0) return undefined;
  const { content, toolCalls, reasoning, attachments } = mergeReply(replies);
  const models = holders.flatMap((holder) =>
    ["model", "modelVersion", "model_version", "model_name"].map((key) => valueAt(holder, key)),
  );
  const finishReason = firstText(...holders.map(finishReasonOf));
  return definedFields({ content, toolCalls, model: firstText(...models), finishReason, reasoning, attachments });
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
  return messages && responseOf(messages, holders);
}

/** The reply in an LLM span's output, in any provider's or framework's shape; undefined when it holds none. */
export function readResponse(output: Json): RecordedResponse | undefined {
  if (typeof output === "string") return { content: output };
  if (Array.isArray(output)) return readList(output);
  if (!isJsonObject(output)) return undefined;
  return isCanonical(output) ? output : readEnvelope(output);
}
