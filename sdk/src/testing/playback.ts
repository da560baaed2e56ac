import type { Json, JsonObject, SpanError } from "../../../core/model/index.js";
import { beginRedaction, DEFAULT_REDACTOR, type Redactor } from "../../../core/redaction/index.js";
import { currentContext } from "../tracing/context.js";
import type { InterceptedCall, Interception, Interceptor } from "../tracing/interceptor.js";
import type { RecordedCall } from "./cassette.js";
import { type Divergence, DivergenceError } from "./divergence.js";
import { diffJson } from "./json-diff.js";
import { comparedParts, createNormaliser, fits } from "./request-matching.js";

export const CASSETTE_MODES = ["strict", "lenient", "fallthrough", "live-model", "record"] as const;
export type CassetteMode = (typeof CASSETTE_MODES)[number];

export interface PlaybackOptions {
  mode: CassetteMode;
  /** With `live-model`: a tool call that the cassette lacks runs for real, instead of being a divergence. */
  recordNew?: boolean | undefined;
  /** Text that differs from run to run, such as today's date in a prompt, and is left out of the comparison. */
  ignore?: readonly (string | RegExp)[] | undefined;
  /** Applied before the default one. Defaults to that of the run which makes the calls. */
  redactor?: Redactor | undefined;
}

/** A call with its request in the form that is compared. */
interface Comparable<Call extends InterceptedCall> {
  call: Call;
  request: Json;
}
type Playable = Comparable<RecordedCall> & { step: number };
type Live = Comparable<InterceptedCall>;

const UNFINISHED = { type: "Error", message: "This call had not finished when the recording ended." };
const MAX_DIFFED_CANDIDATES = 50;

const isSameKind = (entry: Playable, { call }: Live) =>
  entry.call.kind === call.kind && (call.kind === "llm" || entry.call.name === call.name);
const sidesOf = (entry: Playable, live: Live) => comparedParts(entry.call, entry.request, live.request);
const answers = (entry: Playable, live: Live) => isSameKind(entry, live) && fits(...sidesOf(entry, live));
const shown = ({ call }: Live, request: Json) =>
  call.kind === "llm" ? request : { tool: call.name, arguments: request };

/** Answers one run's calls from a cassette, and keeps what a new cassette of that run would hold. */
export class Playback implements Interceptor {
  /** The calls that were really made. */
  readonly liveCalls: InterceptedCall[] = [];
  readonly #options: PlaybackOptions;
  readonly #normalise: ReturnType<typeof createNormaliser>;
  readonly #entries: Playable[];
  readonly #unused: Playable[];
  readonly #calls: RecordedCall[] = [];
  #divergence: Divergence | undefined;
  #redactor: Redactor | undefined;

  constructor(recorded: RecordedCall[], options: PlaybackOptions) {
    this.#options = options;
    this.#normalise = createNormaliser(options.ignore ?? []);
    this.#redactor = options.redactor;
    this.#entries = recorded.map((call, index) => ({ call, request: this.#normalise(call), step: index + 1 }));
    this.#unused = [...this.#entries];
  }

  begin(call: InterceptedCall): Interception {
    // Agents catch a tool's errors and carry on, and what follows a divergence would only hide it.
    if (this.#divergence) throw new DivergenceError(this.#divergence);
    const { mode, recordNew } = this.#options;
    const runRedactor = currentContext().recorder?.redactor;
    if (runRedactor && runRedactor !== DEFAULT_REDACTOR) this.#redactor ??= runRedactor;
    if (mode === "record" || (mode === "live-model" && call.kind === "llm")) return this.#goLive(call);

    const live = { call, request: this.#normalise(call, this.#redactor) };
    const entry = this.#find(live);
    if (entry) {
      const index = this.#unused.indexOf(entry);
      if (index >= 0) this.#unused.splice(index, 1);
      const { output, isVoid, error, errorFields, usage, delivery, wire } = entry.call;
      const outcome = { output, isVoid, error, errorFields, usage, delivery, wire };
      this.#calls.push({ ...call, ...outcome });
      // A copy, because the agent may change what it is given.
      return { replay: structuredClone(outcome) };
    }
    if (mode === "fallthrough" || (mode === "live-model" && recordNew)) return this.#goLive(call);
    this.#divergence = this.#explain(live);
    throw new DivergenceError(this.#divergence);
  }

  /** In strict mode a recorded call that was never made is a divergence too, unless an error cut the run short. */
  divergence(ranToEnd: boolean): Divergence | undefined {
    const skipped = ranToEnd && this.#options.mode === "strict" && this.#unused.find(({ call }) => !call.optional);
    return this.#divergence ?? (skipped ? this.#missing(skipped) : undefined);
  }

  /** This run's calls, replayed and real alike, redacted. */
  recording(): RecordedCall[] {
    const [own, standard] = [this.#redactor && beginRedaction(this.#redactor), beginRedaction(DEFAULT_REDACTOR)];
    const redact = (value: Json) => standard.value(own ? own.value(value) : value);
    return this.#calls.map(({ input, output, error, errorFields, wire, ...call }) => ({
      ...call,
      input: redact(input),
      output: redact(output),
      ...(error && { error: redact({ type: error.type, message: error.message }) as unknown as SpanError }),
      ...(errorFields && { errorFields: redact(errorFields) as JsonObject }),
      ...(wire !== undefined && { wire: redact(wire) }),
    }));
  }

  /** The earliest that fits, so that requests which masking has made alike replay in order. */
  #find(live: Live): Playable | undefined {
    const exact = this.#unused.find((entry) => answers(entry, live));
    if (exact) return exact;
    if (this.#options.mode === "lenient") return this.#unused.find((entry) => isSameKind(entry, live));
    // A live model may well ask the same thing once more than the recorded one did.
    return this.#options.mode === "live-model" ? this.#entries.findLast((entry) => answers(entry, live)) : undefined;
  }

  #goLive(call: InterceptedCall): Interception {
    const recorded: RecordedCall = { ...call, output: null, error: UNFINISHED };
    this.#calls.push(recorded);
    this.liveCalls.push(call);
    return { record: (outcome) => void Object.assign(recorded, { error: undefined }, outcome) };
  }

  #missing(entry: Playable): Divergence {
    const { kind, name } = entry.call;
    const diff = diffJson(shown(entry, entry.request), undefined).text;
    return { reason: "missing_call", step: entry.step, kind, name, diff };
  }

  #explain(live: Live): Divergence {
    const { kind, name } = live.call;
    const waiting = this.#unused.filter(({ call }) => {
      if (this.#options.mode === "live-model") return call.kind === "tool";
      return kind === "tool" || !call.optional;
    });
    // Calls that stand side by side may have been parallel, so the nearest of them is the one that changed.
    const end = waiting.findIndex(({ call }) => call.kind !== kind);
    const [nearest] = waiting
      .slice(0, end < 0 ? undefined : end)
      .slice(0, MAX_DIFFED_CANDIDATES)
      .map((entry) => {
        const [recorded, now] = sidesOf(entry, live);
        return { entry, diff: diffJson(shown(entry, recorded), shown(live, now)) };
      })
      .sort((a, b) => a.diff.size - b.diff.size);
    if (nearest) {
      const reason = kind === "llm" ? "request_changed" : "tool_changed";
      return { reason, step: nearest.entry.step, kind, name: nearest.entry.call.name, diff: nearest.diff.text };
    }
    const [next] = waiting;
    if (next && kind === "llm") return this.#missing(next);
    const diff = diffJson(undefined, shown(live, live.request)).text;
    return { reason: "extra_call", step: next?.step ?? this.#entries.length + 1, kind, name, diff };
  }
}
