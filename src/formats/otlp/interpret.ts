import type { JsonObject, Span } from "../../../core/model/index.js";
import { ATTRIBUTE, definedFields, firstText, setMember, valueAt } from "../../../core/model/index.js";
import { modelInput, modelOutput, partialFlags, stepInput, stepOutput } from "./content.js";
import { CONVENTIONS } from "./conventions/index.js";
import { firstOfEach, type Reading, type SourceSpan, type SpanEvent } from "./source.js";
import { usageOf } from "./usage.js";

export interface Interpretation
  extends Pick<Span, "kind" | "name" | "input" | "output" | "model" | "usage" | "attributes"> {
  /** The events that hold no content of the span's. */
  events: SpanEvent[];
  /** The tool's result was flagged as a failure. */
  resultIsError: boolean;
}

function nameOf(source: SourceSpan, { kind, toolName, agentName }: Reading): string {
  if (kind === "tool_call") return toolName ?? source.name.replace(/^execute_tool /, "");
  return (kind === "agent_step" && agentName) || source.name;
}

function ownAttributes(source: SourceSpan, reading: Reading, name: string): JsonObject {
  const attributes = {
    [ATTRIBUTE.toolCallId]: reading.kind === "tool_call" ? reading.toolCallId : undefined,
    [ATTRIBUTE.provider]: reading.provider,
    [ATTRIBUTE.responseModel]: reading.responseModel,
    [ATTRIBUTE.responseId]: reading.responseId,
    [ATTRIBUTE.operation]: reading.kind === "embeddings" ? "embeddings" : undefined,
    [ATTRIBUTE.timeToFirstTokenMs]: reading.timeToFirstTokenMs,
    [ATTRIBUTE.sessionId]: reading.sessionId,
    [ATTRIBUTE.userId]: reading.userId,
    [ATTRIBUTE.metadata]: reading.metadata,
    [ATTRIBUTE.interruptedBy]: source.text("pydantic_ai.tool.deferral.name"),
    "otel.name": name === source.name ? undefined : source.name,
  };
  return definedFields(attributes) as JsonObject;
}

/** What the conventions make of a span. Every attribute is kept, except content that has become its input or output. */
export function interpret(source: SourceSpan): Interpretation {
  const readings = CONVENTIONS.map((convention) => convention(source));
  const reading = firstOfEach(readings);
  reading.kind ??= reading.likelyKind ?? "custom";
  const isChat = reading.kind === "llm_call";
  const input = isChat ? modelInput(readings, reading, source.memory?.messages) : stepInput(reading);
  const output = isChat ? modelOutput(readings, reading) : stepOutput(reading);
  const used = new Set([...input.used, ...output.used].flatMap((payload) => payload?.from ?? []));
  const name = nameOf(source, reading);
  const attributes: JsonObject = {};
  for (const key in source.attributes) if (!used.has(key)) setMember(attributes, key, source.attributes[key]);
  Object.assign(
    attributes,
    ownAttributes(source, reading, name),
    reading.kind !== "custom" && partialFlags(input, output),
    // With content switched off, the reason is all that tells of a reply which was cut or blocked.
    isChat && output.value === null && definedFields({ finish_reason: reading.finishReason }),
  );
  return {
    kind: reading.kind === "embeddings" ? "llm_call" : reading.kind,
    name,
    input: input.value,
    output: output.value,
    model:
      reading.model ??
      reading.responseModel ??
      (isChat ? firstText(valueAt(output.value, "model"), valueAt(input.value, "model")) : undefined),
    usage: usageOf(readings, reading),
    attributes,
    events: source.events.filter((event) => !used.has(event)),
    resultIsError: reading.failed === true || ("isError" in output && output.isError === true),
  };
}
