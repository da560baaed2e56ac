import { ATTRIBUTE } from "../../../../core/model/index.js";
import { startRun } from "../../export/run.js";
import { type Context, type CurrentRun, currentContext, moveTo, outsideContext } from "../../tracing/context.js";
import type { RunOptions, SpanEnding } from "../../tracing/live.js";
import type { Recorder } from "../../tracing/recorder.js";
import { RecordingSpan, type SpanStart } from "../../tracing/recording-span.js";
import { singleton } from "../../tracing/state.js";
import { release } from "../claims.js";
import type { FrameworkOptions } from "./options.js";

// Frameworks report nothing when the app stops reading a stream, so a call that stays silent this long is given up.
const SILENCE_MS = 3_600_000;
const SILENCE_AFTER_RUN_MS = 60_000;
const CHECK_EVERY_MS = 10_000;

const UNFINISHED: SpanEnding = { status: "cancelled", attributes: { [ATTRIBUTE.partialOutput]: true } };

/** One call of the app to a framework, and all that is open beneath it. */
interface Call<State> {
  readonly id: string;
  readonly open: Set<string>;
  /** The run that was started for it, where none was open. */
  readonly run: Recorder | undefined;
  readonly state: State;
  heardAt: number;
}

export interface TreeNode<State> {
  readonly call: Call<State>;
  /** Where its children go. */
  readonly context: Context;
  /** Undefined for a step that is not shown, and for one that is the run itself. */
  readonly span: RecordingSpan | undefined;
  /** What there is to record if it is cut short. */
  partialOutput?: () => unknown;
}

interface NewRun {
  name: string;
  options: FrameworkOptions;
  /** What the framework knows of the run. The app's options win. */
  own?: RunOptions;
}

export interface Opening {
  id: string;
  parentId: string | undefined;
  /** Undefined for a step that is not shown: its children go to its parent. */
  span: SpanStart | undefined;
  /** The run to start if the step has no parent and no run is open. */
  run?: () => NewRun;
  /** Where the app stood when the step began. */
  ambient?: Context | undefined;
}

/** Turns a framework's start and end callbacks, which name their steps by id, into spans. */
export class SpanTree<State> {
  readonly #nodes = new Map<string, TreeNode<State>>();
  readonly #calls = new Set<Call<State>>();
  #check: ReturnType<typeof setInterval> | undefined;

  constructor(private readonly newState: () => State) {}

  /** One tree for each framework, however many handlers and copies of the SDK there are: a step is opened once. */
  static of<State>(framework: string, newState: () => State): SpanTree<State> {
    return singleton(`span-tree:${framework}`, () => new SpanTree(newState));
  }

  get(id: string | null | undefined): TreeNode<State> | undefined {
    const node = id ? this.#nodes.get(id) : undefined;
    if (node) node.call.heardAt = Date.now();
    return node;
  }

  /** The span or run that holds the code which the framework runs for this step. */
  placeOf(id: string | null | undefined): RecordingSpan | CurrentRun | undefined {
    const context = this.get(id)?.context;
    return context?.span ?? context?.recorder;
  }

  /** Undefined if the step is already open. */
  open({ id, parentId, span: start, run, ambient = currentContext() }: Opening): TreeNode<State> | undefined {
    if (this.#nodes.has(id)) return undefined;
    const parent = this.get(parentId);
    const call = parent?.call ?? this.#startCall(id, run && !ambient.recorder ? runFor(run(), start) : undefined);
    const outer = parent ? deeperOf(ambient, parent.context) : (call.run?.context ?? ambient);
    const isTheRun = !parent && call.run && start?.kind === "agent_step";
    const span = start && !isTheRun ? new RecordingSpan(start, outer) : undefined;
    const node = { call, span, context: span?.context ?? outer };
    this.#nodes.set(id, node);
    call.open.add(id);
    // Only a client can send a span after its run has ended.
    if (!outer.recorder?.isSession) span?.onRunEnd(() => this.#giveUp(id));
    return node;
  }

  close(id: string, ending: SpanEnding = {}): void {
    const node = this.get(id);
    if (!node) return;
    const { call, span } = node;
    this.#nodes.delete(id);
    call.open.delete(id);
    if (id === call.id) for (const inner of [...call.open].reverse()) this.#giveUp(inner);
    if (span) release(span);
    span?.end(ending);
    if (id !== call.id) return;
    this.#calls.delete(call);
    if (this.#calls.size === 0) this.#stopWatching();
    call.run?.finish(ending);
  }

  /** Records that the step has stopped for a person, and what they are asked. */
  pause(id: string, name: string, waitingFor: string, input: unknown): void {
    const { context } = this.get(id) ?? {};
    const attributes = { [ATTRIBUTE.waitingFor]: waitingFor };
    if (context) new RecordingSpan({ kind: "custom", name, input, attributes }, context).end();
  }

  /** The same, for the model's calls that were held back. */
  awaitApproval(id: string, calls: { name?: unknown }[]): void {
    const names = [...new Set(calls.map(({ name }) => name))].join(", ");
    this.pause(id, "approval", names ? `approval of ${names}` : "an approval", calls.length > 0 ? calls : undefined);
  }

  #giveUp(id: string): void {
    this.close(id, { ...UNFINISHED, output: this.#nodes.get(id)?.partialOutput?.() });
  }

  #startCall(id: string, run: Recorder | undefined): Call<State> {
    const call = { id, run, open: new Set<string>(), state: this.newState(), heardAt: Date.now() };
    if (this.#calls.size === 0) this.#watch();
    this.#calls.add(call);
    return call;
  }

  #watch(): void {
    this.#check = outsideContext(() => setInterval(this.#giveUpSilent, CHECK_EVERY_MS));
    this.#check.unref?.();
    process.prependListener("beforeExit", this.#giveUpAll);
  }

  #stopWatching(): void {
    clearInterval(this.#check);
    process.off("beforeExit", this.#giveUpAll);
  }

  readonly #giveUpSilent = () => {
    for (const { id, heardAt } of this.#calls) {
      const limit = this.#nodes.get(id)?.context.recorder?.finished ? SILENCE_AFTER_RUN_MS : SILENCE_MS;
      if (Date.now() - heardAt > limit) this.#giveUp(id);
    }
  };

  readonly #giveUpAll = () => {
    for (const { id } of this.#calls) this.#giveUp(id);
  };
}

function runFor({ name, options, own }: NewRun, start: SpanStart | undefined): Recorder {
  return startRun(options.sessionName ?? name, {
    ...options,
    input: start?.input,
    sessionId: options.sessionId ?? own?.sessionId,
    userId: options.userId ?? own?.userId,
    metadata: { ...own?.metadata, ...options.metadata },
  });
}

/** The app may have opened a span of its own inside the framework's step. */
function deeperOf(ambient: Context, parent: Context): Context {
  const order = ({ span, recorder }: Context) => (span ?? recorder)?.order ?? 0;
  return order(ambient) > order(parent) ? ambient : moveTo(ambient, parent);
}
