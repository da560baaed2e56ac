import type { Span, SpanError, SpanKind, Usage } from "../../../core/model/index.js";
import { ATTRIBUTE, isJsonObject, type Json, type JsonObject, withoutSignal } from "../../../core/model/index.js";
import { Clock } from "./clock.js";
import { toExactJson } from "./exact-json.js";
import { randomHex } from "./ids.js";
import type { Fields, LiveSpan, SpanEnding } from "./live.js";
import type { OpeningBlock } from "./opening-block.js";
import { typesIn } from "./output-types.js";
import type { Place } from "./place.js";
import { hashRequest, REQUEST_HASH } from "./request-hash.js";
import { state } from "./state.js";
import { labelOf, Step } from "./step.js";
import { knownUsage } from "./usage.js";

type Context = Place<RecordingSpan>;

export interface SpanStart {
  kind: SpanKind;
  name: string;
  input?: unknown;
  attributes?: Fields | undefined;
  model?: string | undefined;
  startTime?: number | undefined;
  /** The context's span by default. */
  parentId?: string | null | undefined;
  signal?: AbortSignal | undefined;
  /** Who opened the span, so that a second layer that sees the same call can stand back. */
  owner?: string | undefined;
  /** Adds `request_hash`. It is computed from the input only when it is read or sent, off the caller's path. */
  hashRequest?: boolean | undefined;
  /** On a framework's tool span: a wrapped function of the same name that is called under it is this same call. */
  adoptable?: boolean | undefined;
}

export class RecordingSpan extends Step implements LiveSpan {
  traceId: string;
  parentId: string | null;
  kind: SpanKind;
  declare model?: string | undefined;
  usage: Usage | null = null;
  /** On a framework's tool span: its call has been through the interceptors. */
  declare isIntercepted?: true;
  /** On a framework's tool span: what its function threw, which the framework may hide. */
  declare thrown?: SpanError;
  declare onEnd?: () => void;
  /** Under a cassette, where a payload held more than its copy does: see `toExactJson`. */
  declare exactInput?: Json;
  declare exactOutput?: Json | undefined;
  /** On an LLM span: gives `provider_reply`, which depends on the output that the span ends with. */
  declare providerReply?: (recorded: { output: Json; usage?: Usage }) => Json | undefined;
  readonly keepsBytes: boolean;
  #context: Context;
  readonly #clock: Clock;
  readonly #order = ++state.opened;
  readonly #owner: string | undefined;
  readonly #signal: AbortSignal | undefined;
  readonly #hashesRequest: boolean;
  /** A twin stands in for an adopted span: it has the same id and is not itself kept. */
  readonly #twinOf: RecordingSpan | undefined;
  #adoptable: boolean;
  #entered: { outer: Context; block: OpeningBlock } | undefined;

  constructor(start: SpanStart, parent: Context, twinOf?: RecordingSpan) {
    const { recorder } = parent;
    const clock = recorder?.clock ?? new Clock();
    super(twinOf?.id ?? randomHex(16), labelOf(start.name), start.startTime ?? clock.now());
    this.traceId = recorder?.trace.id ?? "";
    this.parentId = start.parentId === undefined ? (parent.span?.id ?? null) : start.parentId;
    this.kind = start.kind;
    if (start.model !== undefined) this.model = start.model;
    this.#clock = clock;
    this.#owner = start.owner;
    this.#signal = start.signal;
    this.#hashesRequest = start.hashRequest === true;
    this.#twinOf = twinOf;
    this.#adoptable = start.adoptable === true;
    this.keepsBytes = parent.interceptors.length > 0 && parent.interceptors.some(({ needsBytes }) => needsBytes);
    const isTool = start.kind === "tool_call";
    this.#context = { ...parent, span: this };
    if (start.input !== undefined) this.input = start.input;
    if (start.attributes) this.metadata = start.attributes;
    if (twinOf) return;
    if (isTool) {
      this.#linkToRequest(parent);
      parent.scope?.add(this);
    }
    recorder?.spanStarted(this);
  }

  get isRecording(): boolean {
    return true;
  }

  /** The context of the work inside this span. */
  get context(): Context {
    return this.#context;
  }

  get order(): number {
    return this.#order;
  }

  get owner(): string | undefined {
    return this.#owner;
  }

  get hashesRequest(): boolean {
    return this.#hashesRequest;
  }

  /** For a span that was entered without a callback, and has ended or been left: the context that holds again. */
  get leftFor(): Context | undefined {
    const entered = this.#entered;
    return entered && (this.status !== "running" || entered.block.isLeft) ? entered.outer : undefined;
  }

  get attributes(): JsonObject {
    if (this.#hashesRequest) this.metadata[REQUEST_HASH] ??= hashRequest(this.plainInput());
    return this.metadata;
  }
  set attributes(value: Fields) {
    this.metadata = value;
  }

  get inputTokens(): number | undefined {
    return this.usage?.inputTokens;
  }
  set inputTokens(inputTokens) {
    this.usage = knownUsage({ ...this.usage, inputTokens });
  }

  get outputTokens(): number | undefined {
    return this.usage?.outputTokens;
  }
  set outputTokens(outputTokens) {
    this.usage = knownUsage({ ...this.usage, outputTokens });
  }

  get costUsd(): number | undefined {
    return this.usage?.costUsd;
  }
  set costUsd(costUsd) {
    this.usage = knownUsage({ ...this.usage, costUsd });
  }

  get errorMessage(): string | undefined {
    return this.error?.message;
  }
  set errorMessage(message) {
    this.error = message;
  }

  /** The time on this span's clock, for measures such as the time to the first token. */
  now(): number {
    return this.#clock.now();
  }

  end(given?: SpanEnding): void {
    if (this.status !== "running") return;
    const ending = given ?? {};
    if (ending.usage) this.usage = knownUsage(ending.usage);
    if (ending.attributes) this.metadata = ending.attributes;
    if (this.#adoptable) this.metadata[ATTRIBUTE.unwrapped] = true;
    this.close(ending, ending.endTime ?? this.#clock.now(), this.#signal);
    if (this.#twinOf) {
      if (this.error) this.#twinOf.thrown ??= this.error;
      return;
    }
    const reply = this.providerReply?.({ output: this.plainOutput(), ...(this.usage && { usage: this.usage }) });
    if (reply) this.metadata = { [ATTRIBUTE.providerReply]: reply };
    const { recorder, requested, scope } = this.#context;
    if (this.kind === "llm_call") requested?.add(this.plainOutput());
    if (this.kind === "tool_call") scope?.ended(this, this.bytes);
    recorder?.spanEnded(this);
    this.onEnd?.();
  }

  /** A getter, since its being read is the only sign of a `using` declaration. */
  get [Symbol.dispose](): () => void {
    this.#entered?.block.noteUsing();
    return () => this.end();
  }

  /** Calls `close` if the run ends while this span is open. `close` may end the span or let it outlive the run. */
  onRunEnd(close: () => void): void {
    if (this.status === "running") this.#context.recorder?.closeWithRun(this, close);
  }

  enteredFrom(outer: Context, block: OpeningBlock): void {
    this.#entered = { outer, block };
  }

  /** Sets the chain for the work inside this span, before that begins. */
  interceptInside(interceptors: Context["interceptors"]): void {
    this.#context = { ...this.#context, interceptors };
  }

  get toolCallId(): string | undefined {
    const id = (this.#twinOf ?? this).metadata[ATTRIBUTE.toolCallId];
    return typeof id === "string" ? id : undefined;
  }

  /** Adds attributes to the span that is kept, which a twin is not. */
  note(attributes: JsonObject): void {
    (this.#twinOf ?? this).metadata = attributes;
  }

  get isAdoptable(): boolean {
    return this.#adoptable;
  }

  /** True once, for the wrapped function that a framework's tool span stands for. */
  adopt(name: string): boolean {
    if (!this.#adoptable || name !== this.name) return false;
    this.#adoptable = false;
    return true;
  }

  /** Plain JSON that shares its payloads with this span. It has a `request_hash` only if that has been read. */
  snapshot(): Span {
    const span: Span = {
      id: this.id,
      traceId: this.traceId,
      parentId: this.parentId,
      kind: this.kind,
      name: labelOf(this.name),
      startTime: this.startTime,
      endTime: this.endTime,
      status: this.status,
      input: this.plainInput(),
      output: this.plainOutput(),
      error: this.error,
      usage: knownUsage(this.usage),
      attributes: this.plainMetadata(),
    };
    if (this.model) span.model = labelOf(this.model);
    return withoutSignal(span);
  }

  toJSON(): Span {
    const span = this.snapshot();
    if (this.#hashesRequest) span.attributes[REQUEST_HASH] ??= hashRequest(span.input);
    return span;
  }

  protected override copyInput(value: unknown): Json {
    const { recorder } = this.#context;
    const copy = this.copy(
      value,
      recorder?.lastInputs[this.kind],
      this.kind === "llm_call" ? recorder?.histories : undefined,
    );
    if (this.wasInexact && this.keepsBytes) this.exactInput = toExactJson(value);
    if (!recorder) return copy;
    const isEarlier = copy === recorder.lastInputs[this.kind];
    recorder.lastInputs[this.kind] = copy;
    // The app may add to this span's input, which must not show in the earlier one's.
    return isEarlier && isJsonObject(copy) ? { ...copy } : copy;
  }

  protected override copyOutput(value: unknown): Json {
    const copy = this.copy(value);
    const isTool = this.kind === "tool_call";
    const exact = this.wasInexact && (isTool || this.keepsBytes) ? toExactJson(value, this.keepsBytes) : undefined;
    if (this.keepsBytes) this.exactOutput = exact;
    const types = isTool && exact ? typesIn(exact) : undefined;
    if (types?.length) this.metadata[ATTRIBUTE.outputTypes] = types;
    return copy;
  }

  #linkToRequest({ callId, requested }: Context): void {
    let id = this.metadata[ATTRIBUTE.toolCallId];
    if (callId) {
      id ??= callId.value;
      callId.value = undefined;
    }
    const linked = requested?.take(this.name, this.plainInput(), id) ?? id;
    if (linked !== undefined) this.metadata[ATTRIBUTE.toolCallId] = linked;
  }
}
