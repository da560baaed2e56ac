import type { RedactionMode, Span, SpanError, Trace, TraceHeader } from "../model/index.js";
import { isJsonObject, type Json, type JsonObject } from "../model/index.js";
import type { Answers, Hearsay } from "./answers.js";
import { DEFAULT_REDACTOR } from "./default-redactor.js";
import { redactReply, withoutLogprobs } from "./logprobs.js";
import { REDACTED } from "./markers.js";
import { engineOf, type PassOptions, type Redactor } from "./redactor.js";

/** Redacts one batch of values, which must not change meanwhile. Messages that spans share stay shared. */
export interface RedactionPass {
  mode: RedactionMode;
  /** The same for two passes that mask alike. */
  engine: object;
  hearsay: Hearsay | undefined;
  value: Redactor;
  /** For the values of one trace, in which what its user answered is masked too. */
  valueIn(traceId: string): Redactor;
  span(span: Span): Span;
  header(header: TraceHeader): TraceHeader;
  /** A later step can show that an earlier one holds a secret. Gives the redacted step itself where none has. */
  again<Step extends Span | TraceHeader>(redacted: Step): Step;
}

function withAnswersMasked<Step extends Span | TraceHeader>(step: Step, answers: Answers): Step {
  const { input, output, error } = step;
  const fields = "attributes" in step ? { attributes: step.attributes } : { metadata: step.metadata };
  const payloads = { input, output, error, ...fields } as unknown as JsonObject;
  const masked = answers.mask(payloads) as JsonObject;
  if (masked === payloads) return step;
  return { ...step, ...((masked.output === output ? masked : withoutLogprobs(masked)) as JsonObject) };
}

export function beginRedaction(redactor: Redactor, options?: PassOptions): RedactionPass {
  const engine = engineOf(redactor);
  const { hearsay } = engine;
  const conversations: Json[][] = [];
  const redact = engine.begin({ ...options, conversations });
  const value: Redactor = (payload) => {
    const result = redact(payload);
    if (!(result instanceof Promise)) return result ?? null;
    result.catch(() => {});
    throw new TypeError("A redactor must return its result, not a promise of it.");
  };

  // A user's redactor may return anything, and the trace must keep its shape.
  const asObject = (result: Json): JsonObject => (isJsonObject(result) ? result : {});
  const text = (part: Json | undefined) => (typeof part === "string" ? part : REDACTED);
  const error = (original: SpanError | null): SpanError | null => {
    if (!original) return null;
    const { type, message, stack } = asObject(value({ ...original }));
    return { type: text(type), message: text(message), ...(typeof stack === "string" && { stack }) };
  };

  let last: { traceId: string; messages: Json[] | undefined } | undefined;
  const learn = (traceId: string) => {
    if (conversations.length === 0) return;
    const earlier = last?.traceId === traceId ? last.messages : undefined;
    hearsay?.learn(traceId, (answers) => answers.read(conversations, earlier));
    last = { traceId, messages: conversations.splice(0).at(-1) };
  };
  const again: RedactionPass["again"] = (step) => {
    const traceId = "traceId" in step ? step.traceId : step.id;
    learn(traceId);
    const answers = hearsay?.of(traceId);
    return answers ? withAnswersMasked(step, answers) : step;
  };
  let loose: Answers | undefined;

  return {
    mode: engine.mode,
    engine,
    hearsay,
    again,
    value(payload) {
      const redacted = value(payload);
      if (conversations.length > 0) {
        loose ??= hearsay?.blank();
        loose?.read(conversations.splice(0));
      }
      return loose ? loose.mask(redacted) : redacted;
    },
    valueIn: (traceId) => (payload) => {
      const redacted = value(payload);
      learn(traceId);
      return hearsay?.of(traceId)?.mask(redacted) ?? redacted;
    },
    // Field by field, because live spans and traces keep some of these behind accessors.
    span(span) {
      const { traceId, input, output } = span;
      // A tool that asks the user.
      if (typeof output === "string" && span.kind === "tool_call")
        hearsay?.learn(traceId, (answers) => answers.hear(input, output));
      const given = value(input);
      const [result, attributes] = redactReply(output, span.attributes, value);
      return again({
        id: span.id,
        traceId,
        parentId: span.parentId,
        kind: span.kind,
        name: span.name,
        startTime: span.startTime,
        endTime: span.endTime,
        status: span.status,
        input: given,
        output: result,
        error: error(span.error),
        ...(span.model !== undefined && { model: span.model }),
        usage: span.usage && { ...span.usage },
        attributes: asObject(attributes),
      });
    },
    header(header) {
      if (header.sessionId !== undefined)
        hearsay?.followSession(header.sessionId, header.id, header.input, header.output);
      const given = value(header.input);
      const [result, metadata] = redactReply(header.output, header.metadata, value);
      return again({
        id: header.id,
        name: header.name,
        startTime: header.startTime,
        endTime: header.endTime,
        status: header.status,
        input: given,
        output: result,
        error: error(header.error),
        metadata: asObject(metadata),
        ...(header.sessionId !== undefined && { sessionId: header.sessionId }),
        ...(header.userId !== undefined && { userId: header.userId }),
        redaction: engine.mode,
      });
    },
  };
}

/**
 * A copy of `trace` with every input, output, error, attribute and item of metadata passed through `redactor`.
 * Ids, names, timings and usage are kept. Throws whatever the redactor throws.
 */
export function redactTrace(trace: Trace, redactor?: Redactor | null): Trace {
  const pass = beginRedaction(redactor ?? DEFAULT_REDACTOR);
  const spans = trace.spans.map(pass.span);
  return { ...pass.header(trace), spans: spans.map(pass.again) };
}
