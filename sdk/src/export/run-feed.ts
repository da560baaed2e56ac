import type { Json, Span, Trace, TraceHeader } from "../../../core/model/index.js";
import { DEFAULT_REDACTOR, type Redactor } from "../../../core/redaction/index.js";
import type { Recorder } from "../tracing/recorder.js";
import type { RecordingSpan } from "../tracing/recording-span.js";
import { Copier } from "../tracing/to-json.js";
import type { Parcel, Source } from "./parcel.js";

// A long run is queued in pieces, so that it is not redacted in one pause or refused as a whole.
const PARCEL_BYTES = 128 * 1024;

/** Tells what is new in a run since it was last asked. */
export class RunFeed implements Source {
  readonly redactor: Redactor | null;
  failure?: string;
  droppedSpans = 0;
  #spansSeen = 0;
  #open: RecordingSpan[] = [];
  #headerSent: "none" | "running" | "ended" = "none";

  constructor(
    readonly recorder: Recorder,
    private readonly sendsRunning: boolean,
  ) {
    this.redactor = recorder.redactor;
  }

  /** A header comes last, so that it can say how many spans were lost before it. */
  collect(enqueue: (parcel: Parcel) => void): void {
    const { trace } = this.recorder;
    const packer = new Packer(this, enqueue);
    const wasOpen = this.#open;
    this.#open = [];
    for (const span of wasOpen) {
      if (span.status === "running") this.#open.push(span);
      else packer.add(span, span.bytes);
    }
    for (const span of trace.spans.slice(this.#spansSeen)) {
      if (span.status !== "running") packer.add(span, span.bytes);
      else {
        this.#open.push(span);
        if (this.sendsRunning) packer.add(span.snapshot(), span.bytes);
      }
    }
    this.#spansSeen = trace.spans.length;
    packer.close();

    const stage = trace.status === "running" ? "running" : "ended";
    if (stage === this.#headerSent || (stage === "running" && !this.sendsRunning)) return;
    this.#headerSent = stage;
    enqueue({ source: this, spans: [], header: trace.header(), bytes: trace.bytes });
  }
}

/** For a sink that is called with a whole trace. One that is not marked as redacted is redacted here. */
export function collectTrace(given: Trace, enqueue: (parcel: Parcel) => void): void {
  const { spans, ...header } = "toJSON" in given ? (given.toJSON as () => Trace)() : given;
  const source = header.redaction ? { redactor: null, redaction: header.redaction } : { redactor: DEFAULT_REDACTOR };
  const packer = new Packer(source, enqueue);
  let lastCall: Json = null;
  for (const span of spans) {
    const copier = new Copier();
    // Most of a model call's input is the previous call's, and is held once.
    const copy = copier.copy(span, span.kind === "llm_call" ? lastCall : undefined);
    if (span.kind === "llm_call") lastCall = copy;
    packer.add(copy as unknown as Span, copier.bytes);
  }
  packer.close();
  const copier = new Copier();
  enqueue({ source, spans: [], header: copier.copy(header) as unknown as TraceHeader, bytes: copier.bytes });
}

class Packer {
  #parcel: Parcel | undefined;

  constructor(
    private readonly source: Source,
    private readonly enqueue: (parcel: Parcel) => void,
  ) {}

  add(span: RecordingSpan | Span, bytes: number): void {
    this.#parcel ??= { source: this.source, spans: [], bytes: 0 };
    this.#parcel.spans.push(span);
    this.#parcel.bytes += bytes;
    if (this.#parcel.bytes >= PARCEL_BYTES) this.close();
  }

  close(): void {
    if (this.#parcel) this.enqueue(this.#parcel);
    this.#parcel = undefined;
  }
}
