import type { Span, Trace, TraceHeader } from "../../../core/model/index.js";
import type { CurrentRun } from "./context.js";
import { randomHex } from "./ids.js";
import type { LiveTrace, RunOptions, SessionSpanOptions, SpanEnding, SpanFunction } from "./live.js";
import type { RecordingSpan } from "./recording-span.js";
import { sessionSpan } from "./span.js";
import { labelOf, Step } from "./step.js";
import { stepsOf, toolCallsOf, totalCostOf, totalTokensOf } from "./totals.js";

export class RecordingTrace extends Step implements LiveTrace {
  declare sessionId?: string | undefined;
  declare userId?: string | undefined;
  readonly spans: (RecordingSpan & Span)[] = [];
  readonly #recorder: CurrentRun;
  readonly #signal: AbortSignal | undefined;

  constructor(name: string, { input, metadata, sessionId, userId, signal }: RunOptions, recorder: CurrentRun) {
    super(randomHex(32), labelOf(name), recorder.clock.now());
    this.#recorder = recorder;
    this.#signal = signal;
    if (input !== undefined) this.input = input;
    if (metadata) this.metadata = metadata;
    if (sessionId !== undefined) this.sessionId = sessionId;
    if (userId !== undefined) this.userId = userId;
  }

  get toolCalls(): string[] {
    return toolCallsOf(this.spans);
  }

  get totalTokens(): number | null {
    return totalTokensOf(this.spans);
  }

  get totalCost(): number | null {
    return totalCostOf(this.spans);
  }

  get nSteps(): number {
    return stepsOf(this.spans);
  }

  get span(): SpanFunction<SessionSpanOptions> {
    return sessionSpan(this.#recorder);
  }

  /** For the recorder, which also hands the trace on. */
  end(ending: SpanEnding): void {
    this.close(ending, ending.endTime ?? this.#recorder.clock.now(), this.#signal);
  }

  /** Plain JSON that shares its payloads with this trace. */
  header(): TraceHeader {
    const header: TraceHeader = {
      id: this.id,
      name: labelOf(this.name),
      startTime: this.startTime,
      endTime: this.endTime,
      status: this.status,
      input: this.plainInput(),
      output: this.plainOutput(),
      error: this.error,
      metadata: this.plainMetadata(),
    };
    if (isGiven(this.sessionId)) header.sessionId = labelOf(this.sessionId);
    if (isGiven(this.userId)) header.userId = labelOf(this.userId);
    return header;
  }

  toJSON(): Trace {
    return { ...this.header(), spans: this.spans.map((span) => span.toJSON()) };
  }
}

const isGiven = (id: unknown) => id !== undefined && id !== null && id !== "";
