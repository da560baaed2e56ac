import type { RedactionMode, Span, TraceHeader } from "../../../core/model/index.js";
import { beginRedaction, type PassOptions, type RedactionPass, type Redactor } from "../../../core/redaction/index.js";
import { withMarkersAgain } from "./masked-values.js";
import type { RecordingSpan } from "./recording-span.js";
import { REQUEST_HASH, RequestHasher } from "./request-hash.js";
import { toSpanError } from "./span-error.js";

/** Makes the copies that leave the SDK. It reuses its work on repeated content, so it lives for one trace or batch. */
export interface Outgoing {
  mode: RedactionMode | undefined;
  engine: RedactionPass["engine"] | undefined;
  header(header: TraceHeader): TraceHeader;
  span(span: RecordingSpan | Span): Span;
  /** To be called on each copy once all are made: see `RedactionPass`. */
  again<Step extends Span | TraceHeader>(copy: Step): Step;
}

/** The methods throw what a user's redactor throws, and the caller then drops the data. */
export function beginOutgoing(redactor: Redactor | null, options?: PassOptions): Outgoing {
  const pass = redactor ? beginRedaction(redactor, options) : undefined;
  const hasher = new RequestHasher();
  return {
    mode: pass?.mode,
    engine: pass?.engine,
    header: (header) => pass?.header(withMarkersAgain(header)) ?? header,
    span(span) {
      if (!("snapshot" in span)) return pass?.span(span) ?? span;
      const copy = pass?.span(withMarkersAgain(span.snapshot())) ?? span.snapshot();
      // Of the masked request: a hash of the real one would let a short secret be found by trying every value.
      if (span.hashesRequest) copy.attributes[REQUEST_HASH] = hasher.hash(copy.input);
      return copy;
    },
    again(copy) {
      const masked = pass?.again(copy) ?? copy;
      if (masked.input === copy.input || !("attributes" in masked && REQUEST_HASH in masked.attributes)) return masked;
      return { ...masked, attributes: { ...masked.attributes, [REQUEST_HASH]: hasher.hash(masked.input) } };
    },
  };
}

/** The error's message is left out, because the redactor had the raw payload in its hands. */
export function redactorFailure(error: unknown): string {
  return `the redactor threw ${toSpanError(error).type}`;
}
