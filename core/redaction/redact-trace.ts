import type { RedactionMode, Span, SpanError, Trace, TraceHeader } from "../model/index.js";
import { isJsonObject, type Json, type JsonObject } from "../model/index.js";
import { DEFAULT_REDACTOR } from "./default-redactor.js";
import { REDACTED } from "./markers.js";
import { engineOf, type PassOptions, type Redactor } from "./redactor.js";

/** Redacts one batch of values, which must not change meanwhile. Messages that spans share stay shared. */
export interface RedactionPass {
  mode: RedactionMode;
  /** The same for two passes that mask alike. */
  engine: object;
  value: Redactor;
  span(span: Span): Span;
  header(header: TraceHeader): TraceHeader;
}

export function beginRedaction(redactor: Redactor, options?: PassOptions): RedactionPass {
  const engine = engineOf(redactor);
  const redact = engine.begin(options);
  const value: Redactor = (payload) => {
    const result = redact(payload);
    if (!(result instanceof Promise)) return result ?? null;
    result.catch(() => {});
    throw new TypeError("A redactor must return its result, not a promise of it.");
  };

  // A user's redactor may return anything, and the trace must keep its shape.
  const object = (payload: JsonObject): JsonObject => {
    const result = value(payload);
    return isJsonObject(result) ? result : {};
  };
  const text = (part: Json | undefined) => (typeof part === "string" ? part : REDACTED);
  const error = (original: SpanError | null): SpanError | null => {
    if (!original) return null;
    const { type, message, stack } = object({ ...original });
    return { type: text(type), message: text(message), ...(typeof stack === "string" && { stack }) };
  };

  return {
    mode: engine.mode,
    engine,
    value,
    // Field by field, because live spans and traces keep some of these behind accessors.
    span: (span) => ({
      id: span.id,
      traceId: span.traceId,
      parentId: span.parentId,
      kind: span.kind,
      name: span.name,
      startTime: span.startTime,
      endTime: span.endTime,
      status: span.status,
      input: value(span.input),
      output: value(span.output),
      error: error(span.error),
      ...(span.model !== undefined && { model: span.model }),
      usage: span.usage && { ...span.usage },
      attributes: object(span.attributes),
    }),
    header: (header) => ({
      id: header.id,
      name: header.name,
      startTime: header.startTime,
      endTime: header.endTime,
      status: header.status,
      input: value(header.input),
      output: value(header.output),
      error: error(header.error),
      metadata: object(header.metadata),
      ...(header.sessionId !== undefined && { sessionId: header.sessionId }),
      ...(header.userId !== undefined && { userId: header.userId }),
      redaction: engine.mode,
    }),
  };
}

/**
 * A copy of `trace` with every input, output, error, attribute and item of metadata passed through `redactor`.
 * Ids, names, timings and usage are kept. Throws whatever the redactor throws.
 */
export function redactTrace(trace: Trace, redactor?: Redactor | null): Trace {
  const pass = beginRedaction(redactor ?? DEFAULT_REDACTOR);
  return { ...pass.header(trace), spans: trace.spans.map(pass.span) };
}
