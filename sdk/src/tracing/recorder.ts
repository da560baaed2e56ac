import { Histories } from "../../../core/history/index.js";
import type { Span, Trace, TraceSink } from "../../../core/model/index.js";
import { DEFAULT_REDACTOR, type Redactor } from "../../../core/redaction/index.js";
import { Clock } from "./clock.js";
import { type Context, type CurrentRun, currentContext } from "./context.js";
import { chainWith, type RunWatch } from "./interceptor.js";
import type { LiveTrace, RunOptions, SpanEnding } from "./live.js";
import { beginOutgoing, redactorFailure } from "./outgoing.js";
import type { RecordingSpan } from "./recording-span.js";
import { RecordingTrace } from "./recording-trace.js";
import { RequestedCalls } from "./requested-calls.js";
import { toSpanError } from "./span-error.js";
import { state, track } from "./state.js";
import { withTotals } from "./totals.js";
import { warn, warnOnce } from "./warn.js";

const MAX_SPANS = 100_000;

/** Metadata of a trace that is missing spans: how many. */
export const DROPPED_SPANS = "dropped_spans";

export const FOLLOW = Symbol.for("tellwatch.sink.follow.v1");

/** Told of each span as it starts and as it ends, after the run's end too, and of the run's end with no argument. */
export type RunObserver = (span?: RecordingSpan) => void;

/** A sink that follows a run from its start. The run then never calls it, and redaction is the follower's job. */
export type FollowingSink = TraceSink & { [FOLLOW]?: (recorder: Recorder) => RunObserver };

/** Holds one run while it is recorded, and hands a redacted copy to the sink when it is finished. */
export class Recorder implements CurrentRun {
  readonly clock = new Clock();
  readonly order = ++state.opened;
  readonly trace: RecordingTrace;
  /** The context of the work inside this run. */
  readonly context: Context;
  readonly redactor: Redactor | null;
  readonly isSession: boolean;
  readonly lastInputs: CurrentRun["lastInputs"] = {};
  readonly histories = new Histories();
  readonly #sink: TraceSink | undefined;
  readonly #observer: RunObserver | undefined;
  readonly #watch: RunWatch | undefined;
  #closers: Map<RecordingSpan, () => void> | undefined;
  #finished = false;

  constructor(name: string, options: RunOptions = {}) {
    const outer = currentContext();
    // Only null turns it off, so that `redactor: isProduction && own` does not.
    const redactor = options.redactor === null ? null : options.redactor || DEFAULT_REDACTOR;
    const ownSink = (options.sink ?? undefined) as FollowingSink | undefined;
    const sink: FollowingSink | undefined = outer.capture ?? ownSink;
    this.trace = new RecordingTrace(name, options, this);
    this.redactor = outer.capture ? (redactor ?? DEFAULT_REDACTOR) : redactor;
    this.#watch = options.guard ? options.guard.watch(this) : undefined;
    const interceptors = this.#watch ? chainWith([this.#watch], outer.interceptors) : outer.interceptors;
    this.context = { ...outer, recorder: this, span: undefined, requested: new RequestedCalls(), interceptors };
    this.isSession = ownSink?.[FOLLOW] !== undefined;
    this.#observer = sink?.[FOLLOW]?.(this);
    this.#sink = this.#observer ? undefined : sink;
  }

  get finished(): boolean {
    return this.#finished;
  }

  /** Whether a stream or other work that outlives its call is still open. */
  get hasOpenStreams(): boolean {
    return (this.#closers?.size ?? 0) > 0;
  }

  /** Ends the run and hands it to the sink, once. The trace that is returned is the live one, not redacted. */
  finish(ending: Pick<SpanEnding, "output" | "error" | "status" | "endTime"> = {}): LiveTrace {
    if (this.#finished) return this.trace;
    this.#finished = true;
    for (const close of [...(this.#closers?.values() ?? [])].reverse()) guarded(close);
    this.trace.end(ending);
    if (this.#watch) guarded(() => this.#watch?.end());
    if (this.#observer) guarded(this.#observer);
    else if (this.#sink) this.#deliver(this.#sink);
    return this.trace;
  }

  spanStarted(span: RecordingSpan): void {
    if (this.trace.spans.length >= MAX_SPANS) {
      warnOnce(`a run keeps its first ${MAX_SPANS} spans. Start a new run for each task.`);
      const { metadata } = this.trace;
      metadata[DROPPED_SPANS] = (Number(metadata[DROPPED_SPANS]) || 0) + 1;
      return;
    }
    this.trace.spans.push(span as RecordingSpan & Span);
    this.#observer?.(span);
  }

  spanEnded(span: RecordingSpan): void {
    this.#closers?.delete(span);
    this.#observer?.(span);
  }

  closeWithRun(span: RecordingSpan, close: () => void): void {
    this.#closers ??= new Map();
    this.#closers.set(span, close);
  }

  #deliver(sink: TraceSink): void {
    if (typeof sink !== "function") {
      warnOnce("a trace was dropped: `sink` must be a function, such as `client.sink` or `store.sink`.");
      return;
    }
    let copy: Trace;
    try {
      const outgoing = beginOutgoing(this.redactor);
      const spans = this.trace.spans.map((span) => outgoing.span(span));
      copy = { ...outgoing.header(this.trace.header()), spans: spans.map(outgoing.again) };
    } catch (error) {
      warn(`a trace was dropped: ${redactorFailure(error)}.`);
      return;
    }
    try {
      const delivery = sink(withTotals(copy)) as PromiseLike<unknown> | undefined;
      if (typeof delivery?.then === "function") track(state.deliveries, delivery.then(undefined, reportSinkFailure));
    } catch (error) {
      reportSinkFailure(error);
    }
  }
}

function reportSinkFailure(error: unknown): void {
  const { type, message } = toSpanError(error);
  warn(`the sink failed with ${type}: ${DEFAULT_REDACTOR(message)}`);
}

function guarded(step: () => void): void {
  try {
    step();
  } catch (error) {
    warnOnce(`a step of ending a run failed with ${toSpanError(error).type}.`);
  }
}
