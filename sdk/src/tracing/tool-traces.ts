import type { Json } from "../../../core/model/index.js";
import { ATTRIBUTE } from "../../../core/model/index.js";
import { beginRedaction, cutOversized, DEFAULT_REDACTOR } from "../../../core/redaction/index.js";
import { type Context, currentContext, enterContext, withContext } from "./context.js";
import type { RecordingSpan } from "./recording-span.js";
import { enterForRequest } from "./request-boundary.js";
import { RequestedCalls } from "./requested-calls.js";
import { labelOf } from "./step.js";
import { toJson } from "./to-json.js";
import { ToolScope } from "./tool-scope.js";

/** One tool call, as a webhook returns it beside its reply. */
export interface ToolTrace {
  tool_call_id: string;
  tool_name: string;
  input: Json;
  output: Json;
  status: "success" | "error";
  /** `Type: message`. */
  error: string | null;
  duration_ms: number;
  /** When the call started, in epoch seconds. */
  timestamp: number;
  /** HIGH when `tool_call_id` is the model's own, LOW when it was made up here. */
  correlation_confidence: "HIGH" | "LOW";
}

const MAX_VALUE_BYTES = 64 * 1024;

function withNewScope(context: Context, isEntered: boolean): Context {
  const requested = context.recorder ? context.requested : new RequestedCalls();
  return { ...context, scope: new ToolScope(isEntered), requested, callId: undefined };
}

/** Starts an empty list of tool calls for the rest of the calling code, apart from every other request's. */
export function clearTraces(): void {
  enterForRequest(withNewScope(currentContext(), true));
}

/** Calls `fn` with an empty list of tool calls of its own, and returns what it returns. */
export function withTraces<T>(fn: () => T): T {
  return withContext(withNewScope(currentContext(), false), fn);
}

/** Gives the next tool call the id under which the model asked for it. */
export function setCurrentToolCallId(id: string | null | undefined): void {
  enterContext({ ...currentContext(), callId: id ? { value: labelOf(id) } : undefined });
}

/** The finished tool calls of this request, in start order. Redacted unless `redact` is false. */
export function getTraces(options: { redact?: boolean | undefined } = {}): ToolTrace[] {
  const calls =
    currentContext()
      .scope?.calls()
      .filter(({ status }) => status !== "running") ?? [];
  const pass = options?.redact === false ? undefined : beginRedaction(DEFAULT_REDACTOR);
  const outgoing = (value: Json) => cutOversized(pass ? pass.value(value) : toJson(value), MAX_VALUE_BYTES);
  return calls.map((span) => recordOf(span, outgoing));
}

/** As `getTraces`, with nothing masked. For debugging inside the process. */
export function getRawTraces(): ToolTrace[] {
  return getTraces({ redact: false });
}

function recordOf(span: RecordingSpan, outgoing: (value: Json) => Json): ToolTrace {
  const modelsId = span.attributes[ATTRIBUTE.toolCallId];
  const error = span.error ? `${span.error.type}: ${span.error.message}` : "Cancelled: the call was stopped early";
  return {
    tool_call_id: modelsId ? labelOf(modelsId) : `local_${span.id}`,
    tool_name: labelOf(span.name),
    input: outgoing(span.input),
    output: outgoing(span.output),
    status: span.status === "ok" ? "success" : "error",
    error: span.status === "ok" ? null : labelOf(outgoing(error)),
    duration_ms: Math.round((span.latencyMs ?? 0) * 1000) / 1000,
    timestamp: Math.round(span.startTime) / 1000,
    correlation_confidence: modelsId ? "HIGH" : "LOW",
  };
}
