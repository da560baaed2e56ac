import { ATTRIBUTE } from "./attributes.js";
import type { Span, SpanError } from "./trace.js";

/** What frameworks throw to stop for a person. */
const PAUSES = ["GraphInterrupt", "NodeInterrupt", "ApprovalRequired"];
/** With those, LangGraph's jump to another graph. */
const SIGNAL = "(GraphInterrupt|NodeInterrupt|ParentCommand|(?<=pydantic_ai[.]exceptions[.])ApprovalRequired)";
const AS_TYPE = /* @__PURE__ */ new RegExp(`(?:^|[.])${SIGNAL}$`);
/** LangChain's tracers give no type. Their text is Python's `repr`, or a message and then JavaScript's stack. */
const AS_TEXT = /* @__PURE__ */ new RegExp(`^${SIGNAL}[(:]|^(?:\\[[^]*?\\])?\\n\\n${SIGNAL}[:\\n]`);

function signalIn({ type, message }: SpanError): string | undefined {
  const match = type === "Error" ? AS_TEXT.exec(message) : AS_TYPE.exec(type);
  return match?.[1] ?? match?.[2];
}

/** A span that was left by a framework's signal has not failed. Any other comes back as it is. */
export function withoutSignal(span: Span): Span {
  const signal = span.error && signalIn(span.error);
  if (!signal) return span;
  return { ...span, status: "ok", error: null, attributes: { ...span.attributes, [ATTRIBUTE.interruptedBy]: signal } };
}

/** It stopped half-way for a person, and starts again from its beginning if the run is resumed. */
export function wasInterrupted({ attributes }: Span): boolean {
  return PAUSES.includes(attributes[ATTRIBUTE.interruptedBy] as string);
}

/** It was interrupted, or is marked as a wait and holds no answer. */
export function isPause(span: Span): boolean {
  if (span.status === "error" || span.status === "cancelled") return false;
  return wasInterrupted(span) || (Boolean(span.attributes[ATTRIBUTE.waitingFor]) && span.output === null);
}
