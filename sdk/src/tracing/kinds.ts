import { SPAN_KINDS, type SpanKind, spanKindOf } from "../../../core/model/index.js";
import type { SessionSpanOptions } from "./live.js";
import { labelOf } from "./step.js";
import { warnOnce } from "./warn.js";

const complaint = (name: unknown) => `"${labelOf(name)}" is not a span kind. Use one of ${SPAN_KINDS.join(", ")}.`;

/** For when a function is wrapped, where a mistake shows at start-up and an error is the most useful answer. */
export function requireKind(name: string): SpanKind {
  const kind = spanKindOf(name);
  if (!kind) throw new RangeError(complaint(name));
  return kind;
}

/** For while the app runs, where nothing of ours may throw. */
export function kindOrCustom(name: string): SpanKind {
  const kind = spanKindOf(name);
  if (!kind) warnOnce(complaint(name));
  return kind ?? "custom";
}

/** The kind that a client's options ask for, under either name. */
export function askedKind({ kind, spanType }: SessionSpanOptions, fallback: SpanKind): string {
  return kind ?? (spanType === undefined ? fallback : (spanKindOf(spanType) ?? "custom"));
}
