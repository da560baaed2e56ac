import type { Histories } from "../../../core/history/index.js";
import type { Json, SpanKind, TraceSink } from "../../../core/model/index.js";
import type { Redactor } from "../../../core/redaction/index.js";
import type { Clock } from "./clock.js";
import type { Interceptor } from "./interceptor.js";
import type { LiveTrace } from "./live.js";
import type { RequestedCalls } from "./requested-calls.js";
import type { ToolScope } from "./tool-scope.js";

// A span holds its place and a place holds a span, so the span's type is a parameter here. `Context` fills it in.

/** Where the running code stands. A place is never changed, only replaced, so concurrent work cannot mix. */
export interface Place<Span> {
  readonly recorder: OpenRun<Span> | undefined;
  readonly span: Span | undefined;
  /** Collects tool calls for `getTraces`. */
  readonly scope: ToolScope<Span> | undefined;
  /** The tool calls that a model has asked for and no tool has yet run. */
  readonly requested: RequestedCalls | undefined;
  /** Set by `setCurrentToolCallId`, and emptied by the tool call that takes it. */
  readonly callId: { value: string | undefined } | undefined;
  /** The innermost first. */
  readonly interceptors: readonly Interceptor[];
  /** Takes the place of every run's own sink. */
  readonly capture: TraceSink | undefined;
}

/** What the code inside a run may ask of it. Only whoever started the run can finish it. */
export interface OpenRun<Span> {
  readonly trace: LiveTrace;
  readonly context: Place<Span>;
  readonly clock: Clock;
  readonly order: number;
  readonly redactor: Redactor | null;
  readonly isSession: boolean;
  readonly finished: boolean;
  /** The latest input of each kind, with which the next one shares what is unchanged. */
  readonly lastInputs: { [Kind in SpanKind]?: Json };
  readonly histories: Histories;
  spanStarted(span: Span): void;
  spanEnded(span: Span): void;
  closeWithRun(span: Span, close: () => void): void;
}
