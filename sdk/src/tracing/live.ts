/// <reference lib="esnext.disposable" preserve="true" />
import type {
  Json,
  JsonObject,
  Span,
  SpanError,
  SpanKind,
  SpanKindName,
  Status,
  Trace,
  Usage,
} from "../../../core/model/index.js";
import type { Redactor } from "../../../core/redaction/index.js";
import type { RunWatch } from "./interceptor.js";
import type { Totals } from "./totals.js";

export type Fields = Record<string, unknown>;

/** What a run and a span have in common while they are recorded. A value is copied at the moment it is set. */
interface LiveStep {
  readonly id: string;
  name: string;
  readonly startTime: number;
  readonly endTime: number | null;
  readonly status: Status;
  /** Null until it has ended. */
  readonly latencyMs: number | null;
  get input(): Json;
  set input(value: unknown);
  /** Once this is set, the callback's return value does not replace it. */
  get output(): Json;
  set output(value: unknown);
  get error(): SpanError | null;
  set error(value: unknown);
  /** Setting it adds to what is there. */
  get metadata(): JsonObject;
  set metadata(value: Fields);
}

export interface LiveSpan extends LiveStep, Disposable {
  /** False for the inert span that is given outside a run. */
  readonly isRecording: boolean;
  readonly traceId: string;
  readonly parentId: string | null;
  readonly kind: SpanKind;
  model?: string | undefined;
  usage: Usage | null;
  /** The same object as `metadata`. */
  get attributes(): JsonObject;
  set attributes(value: Fields);
  inputTokens: number | undefined;
  outputTokens: number | undefined;
  costUsd: number | undefined;
  /** Setting it marks the span as failed, and is kept if the callback then throws. */
  errorMessage: string | undefined;
  /** Only the first call counts. */
  end(ending?: SpanEnding): void;
}

export interface SpanOptions {
  /** `custom` by default. */
  kind?: SpanKindName | undefined;
  input?: unknown;
  attributes?: Fields | undefined;
  model?: string | undefined;
  /** Marks the span as a wait for a person, and says what for: `"a manager's approval"`. */
  waitingFor?: string | undefined;
  /** The innermost open span by default; null for none. */
  parent?: LiveSpan | null | undefined;
  /** A failure after this has been aborted is recorded as a cancellation. */
  signal?: AbortSignal | undefined;
}

export interface SessionSpanOptions extends SpanOptions {
  /** `kind` under agentdecode's name. Its types that have no kind here, such as `chain`, become `custom`. */
  spanType?: string | undefined;
}

export interface SpanEnding {
  output?: unknown;
  /** What was thrown. */
  error?: unknown;
  usage?: Usage | null | undefined;
  /** Added to those given at the start. */
  attributes?: Fields | undefined;
  /** `error` when there is one, otherwise `ok`. */
  status?: Exclude<Status, "running"> | undefined;
  endTime?: number | undefined;
}

export interface SpanFunction<Options> {
  <T>(name: string, fn: (span: LiveSpan) => T): T;
  <T>(name: string, options: Options | undefined, fn: (span: LiveSpan) => T): T;
  /** With no callback the span is open until `end()`, or until the block of its `using` declaration is left. */
  (name: string, options?: Options): LiveSpan;
}

/** A run as the app sees it. It is not redacted. */
export interface LiveTrace extends LiveStep, Totals {
  sessionId?: string | undefined;
  userId?: string | undefined;
  /** In start order. */
  readonly spans: Span[];
  /** Opens a span of this run, of kind `tool` by default. */
  readonly span: SpanFunction<SessionSpanOptions>;
  toJSON(): Trace;
}

/** What `createGuard` makes. */
export interface RunGuard {
  watch(run: { trace: LiveTrace; redactor: Redactor | null }): RunWatch;
}

export interface RunOptions {
  /** Judges each tool call of the run before it is made. */
  guard?: RunGuard | undefined;
  input?: unknown;
  metadata?: Fields | undefined;
  /** Runs that share one form a conversation. */
  sessionId?: string | undefined;
  userId?: string | undefined;
  /** Gets a redacted copy of the finished trace. With null the run goes nowhere, even if TELLWATCH_ENDPOINT is set. */
  sink?: ((trace: Trace & Totals) => unknown) | null | undefined;
  /** `DEFAULT_REDACTOR` by default; null turns redaction off. */
  redactor?: Redactor | null | undefined;
  /** A failure after this has been aborted is recorded as a cancellation. */
  signal?: AbortSignal | undefined;
}
