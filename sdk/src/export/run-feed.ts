import { Histories } from "../../../core/history/index.js";
import type { Json, Span, Trace, TraceHeader } from "../../../core/model/index.js";
import { DEFAULT_REDACTOR, type Redactor } from "../../../core/redaction/index.js";
import type { Recorder } from "../tracing/recorder.js";
import type { RecordingSpan } from "../tracing/recording-span.js";
import { Copier } from "../tracing/to-json.js";
import type { Source } from "./entry.js";
import { queuedBytesOf } from "./oversize.js";
import type { Parcel } from "./parcel.js";

// A long run is queued in pieces, so that it is not redacted in one pause or refused as a whole.
const PARCEL_BYTES = 128 * 1024;
const MOST_RUNNING = 8;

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
    private readonly maxSpanBytes: number,
  ) {
    this.redactor = recorder.redactor;
  }

  /** A header comes last, so that it can say how many spans were lost before it. */
  collect(enqueue: (parcel: Parcel) => void): void {
    const { trace } = this.recorder;
    const packer = new ParcelPacker(this, enqueue);
    const bytesOf = (step: RecordingSpan | typeof trace) => queuedBytesOf(step, step.bytes, this.maxSpanBytes);
    const wasOpen = this.#open;
    this.#open = [];
    for (const span of wasOpen) {
      if (span.status === "running") this.#open.push(span);
      else packer.add(span, bytesOf(span));
    }
    for (const span of trace.spans.slice(this.#spansSeen)) {
      if (span.status !== "running") packer.add(span, bytesOf(span));
      else {
        this.#open.push(span);
        const bytes = bytesOf(span);
        if (this.sendsRunning) packer.add(span.snapshot(), bytes);
      }
    }
    this.#spansSeen = trace.spans.length;
    packer.close();

    const stage = trace.status === "running" ? "running" : "ended";
    if (stage === this.#headerSent || (stage === "running" && !this.sendsRunning)) return;
    this.#headerSent = stage;
    enqueue({ source: this, spans: [], bytes: bytesOf(trace), header: trace.header() });
  }
}

/** For a sink that is called with traces. One that is not marked as redacted is redacted here. */
export class TraceCollector {
  /** A trace may come in parts while it runs, and they share its history. */
  readonly #running = new Map<string, { source: Source; histories: Histories; lastCall: Json }>();

  collect(given: Trace, enqueue: (parcel: Parcel) => void, maxSpanBytes: number): void {
    const { spans, ...header } = "toJSON" in given ? (given.toJSON as () => Trace)() : given;
    const { redaction } = header;
    const key = `${redaction} ${header.id}`;
    const source = redaction ? { redactor: null, redaction } : { redactor: DEFAULT_REDACTOR };
    const run = this.#running.get(key) ?? { source, histories: new Histories(), lastCall: null };
    this.#running.delete(key);
    if (header.status === "running") this.#running.set(key, run);
    if (this.#running.size > MOST_RUNNING) this.#running.delete(this.#running.keys().next().value as string);

    const packer = new ParcelPacker(run.source, enqueue);
    for (const span of spans) {
      const isCall = span.kind === "llm_call";
      const copier = new Copier(isCall ? run.histories : undefined);
      // Most of a model call's input is the previous call's, and is held once.
      const copy = copier.copy(span, isCall ? run.lastCall : undefined);
      if (isCall) run.lastCall = copy;
      packer.add(copy as unknown as Span, queuedBytesOf(copy as unknown as Span, copier.bytes, maxSpanBytes));
    }
    packer.close();
    const copier = new Copier();
    const copy = copier.copy(header) as unknown as TraceHeader;
    enqueue({ source: run.source, spans: [], header: copy, bytes: queuedBytesOf(copy, copier.bytes, maxSpanBytes) });
  }
}

class ParcelPacker {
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
