import { AsyncLocalStorage } from "node:async_hooks";
import { subscribe } from "node:diagnostics_channel";
import type { IncomingMessage, ServerResponse } from "node:http";
import { guarded, type Recorder } from "../../sdk/src/internal.js";

/** A server may answer first and work afterwards, so a run ends only after this long with nothing new. */
const QUIET_MS = 5000;
/** The same while a model's request for a tool is open, since the tool may be running unseen. */
const QUIET_FOR_TOOL_MS = 600_000;

export interface ProgramRuns {
  /** Undefined where the program has opened a run of its own around its server. */
  start(): Recorder | undefined;
  awaitsTool(recorder: Recorder): boolean;
  finish(recorder: Recorder): void;
}

/** Gives each request that the program serves a run of its own. */
export class RequestRuns {
  readonly #storage = new AsyncLocalStorage<Recorder | undefined>();
  readonly #answered = new WeakSet<Recorder>();
  readonly #timers = new WeakMap<Recorder, ReturnType<typeof setTimeout>>();

  constructor(private readonly runs: ProgramRuns) {
    subscribe("http.server.request.start", (message) => {
      guarded(() => this.#begin(message as { request: IncomingMessage; response: ServerResponse }));
    });
  }

  get current(): Recorder | undefined {
    const recorder = this.#storage.getStore();
    return recorder?.finished ? undefined : recorder;
  }

  /** Its request has been answered, and none of its steps is running. */
  isOver(recorder: Recorder): boolean {
    return this.#answered.has(recorder) && recorder.trace.spans.every(({ status }) => status !== "running");
  }

  /** Call it whenever a run changes. */
  heardFrom(recorder: Recorder): void {
    clearTimeout(this.#timers.get(recorder));
    if (!this.#answered.has(recorder) || recorder.finished || recorder.trace.spans.length === 0) return;
    const end = () => this.isOver(recorder) && guarded(() => this.runs.finish(recorder));
    this.#timers.set(recorder, setTimeout(end, this.runs.awaitsTool(recorder) ? QUIET_FOR_TOOL_MS : QUIET_MS).unref());
  }

  #begin({ request, response }: { request: IncomingMessage; response: ServerResponse }): void {
    const recorder = this.runs.start();
    this.#storage.enterWith(recorder);
    if (!recorder) return;
    // From Node 24 an entered context does not reach the request's own events, such as `end`.
    const emit = request.emit.bind(request);
    request.emit = (...args: Parameters<typeof emit>) => this.#storage.run(recorder, emit, ...args);
    response.once("close", () => {
      this.#answered.add(recorder);
      this.heardFrom(recorder);
    });
  }
}
