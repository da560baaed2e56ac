import type { SpanKindName } from "../../../core/model/index.js";
import { kindOrCustom } from "../tracing/kinds.js";
import type { Fields, LiveSpan, LiveTrace, RunOptions, SpanEnding } from "../tracing/live.js";
import { RecordingSpan } from "../tracing/recording-span.js";
import { startRun } from "./run.js";

/** Builds one trace span by span, for code that learns of its steps from events and has no callback to put them in. */
export class Recorder {
  readonly #run;

  constructor(name: string, options?: Omit<RunOptions, "guard">) {
    if ("guard" in Object(options))
      throw new TypeError("A Recorder runs no tools, so it cannot guard them. Use run().");
    this.#run = startRun(name, options ?? {});
  }

  /** The live trace, which is not redacted. */
  get trace(): LiveTrace {
    return this.#run.trace;
  }

  get finished(): boolean {
    return this.#run.finished;
  }

  /** Adds a running span. It has no parent unless `parentId` names one. */
  startSpan(
    kind: SpanKindName,
    name: string,
    options?: { parentId?: string | null | undefined; input?: unknown; attributes?: Fields | undefined },
  ): LiveSpan {
    const { parentId, input, attributes } = options ?? {};
    return new RecordingSpan({ kind: kindOrCustom(kind), name, parentId, input, attributes }, this.#run.context);
  }

  endSpan(span: LiveSpan, ending?: SpanEnding): void {
    span.end(ending);
  }

  /** Ends the run and hands a redacted copy to the sink, once. Returns the live trace. */
  finish(ending?: Pick<SpanEnding, "output" | "error" | "status" | "endTime">): LiveTrace {
    return this.#run.finish(ending ?? {});
  }
}
