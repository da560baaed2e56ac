// Loaded by `--import` into each Node process that `tellwatch run` starts, before the program's own code.
import { basename } from "node:path";
import type { Json } from "../../core/model/index.js";
import { configureRedaction } from "../../core/redaction/index.js";
import { instrumentFetch, type SpanEnding } from "../../sdk/src/index.js";
import {
  addContextSource,
  currentContext,
  DEFAULT_SINK,
  FOLLOW,
  type FollowingSink,
  guarded,
  objectOf,
  objectsOf,
  Recorder,
  type RecordingSpan,
  singleton,
} from "../../sdk/src/internal.js";
import { RequestRuns } from "./request-runs.js";
import { NAME_VARIABLE, REDACTION_VARIABLE, SPOOL_VARIABLE } from "./spool-format.js";
import { spoolWriter } from "./spool-writer.js";
import { ToolSteps } from "./tool-steps.js";

/** What a shell reports for SIGINT and SIGTERM, and what programs that handle them exit with. */
const INTERRUPTED = new Set([130, 143]);

function spoolSink(
  folder: string,
  steps: WeakMap<object, ToolSteps>,
  onChange: (run: Recorder) => void,
): FollowingSink {
  const follow = (recorder: Recorder) => {
    const write = spoolWriter(folder, recorder);
    return (span?: RecordingSpan) =>
      void guarded(() => {
        if (span) steps.get(recorder)?.see(span);
        if (span?.kind === "llm_call" && steps.has(recorder)) describe(recorder, span);
        // Package managers and other processes that call no model leave no trace.
        if (recorder.trace.spans.length > 0 || !steps.has(recorder)) write(span);
        if (span && steps.has(recorder)) onChange(recorder);
      });
  };
  return Object.assign(() => {}, { [FOLLOW]: follow });
}

/** A process or request has no input or output but what was asked first and answered last. */
function describe({ trace }: Recorder, call: RecordingSpan): void {
  const question = objectsOf(objectOf(call.input).messages).findLast(({ role }) => role === "user");
  if (trace.input === null && question) trace.input = question.content;
  const { content } = objectOf(call.output);
  if (content !== undefined) trace.output = content;
}

/** A program that ends well on one tool call and no words has taken that call as its answer. */
function structuredAnswerOf({ trace }: Recorder): Json | undefined {
  const { content, toolCalls } = objectOf(trace.spans.findLast(({ kind }) => kind === "llm_call")?.output);
  const [call, ...others] = objectsOf(toolCalls);
  return content || others.length > 0 ? undefined : call?.arguments;
}

function endingOf(recorder: Recorder, code: number, crash: unknown): SpanEnding {
  if (code === 0) return { output: structuredAnswerOf(recorder) };
  if (INTERRUPTED.has(code)) return { status: "cancelled" };
  return { error: crash ?? { type: "ExitCode", message: `The program exited with code ${code}.` } };
}

/** A request's run ends with its last step, and fails if that did. */
function requestEndingOf(recorder: Recorder): SpanEnding {
  const { spans } = recorder.trace;
  const endTime = spans.reduce((latest, span) => Math.max(latest, span.endTime ?? 0), 0);
  const last = spans.findLast(({ kind }) => kind === "llm_call");
  return { endTime, output: structuredAnswerOf(recorder), error: last?.status === "error" ? last.error : undefined };
}

function traceProcess(folder: string): void {
  configureRedaction(JSON.parse(process.env[REDACTION_VARIABLE] ?? "{}"));
  /** For the runs that are started here, and not by the program. */
  const steps = new WeakMap<object, ToolSteps>();
  const unfinished = new Set<Recorder>();
  const sink = singleton(DEFAULT_SINK, () =>
    spoolSink(folder, steps, (changed) => {
      if (!changed.finished) unfinished.add(changed);
      requests.heardFrom(changed);
    }),
  );
  function start(): Recorder {
    const started = new Recorder(process.env[NAME_VARIABLE] || basename(process.argv[1] ?? "node"), { sink });
    steps.set(started, new ToolSteps(started.context));
    return started;
  }
  function finish(ended: Recorder, ending: SpanEnding): void {
    steps.get(ended)?.finish();
    ended.finish(ending);
    unfinished.delete(ended);
  }
  const recorder = start();
  const requests: RequestRuns = new RequestRuns({
    start: () => (steps.has(currentContext().recorder ?? recorder) ? start() : undefined),
    awaitsTool: (served) => steps.get(served)?.awaitsResult === true,
    finish: (served) => finish(served, requestEndingOf(served)),
  });
  addContextSource("process", () => requests.current ?? recorder);
  instrumentFetch();

  let crash: unknown;
  process.on("uncaughtExceptionMonitor", (error) => {
    crash = error;
    // A program that lives on has handled it.
    setImmediate(() => (crash = undefined)).unref();
  });
  process.on("exit", (code) =>
    guarded(() => {
      for (const open of new Set([recorder, ...unfinished])) {
        const isOver = open !== recorder && requests.isOver(open);
        finish(open, isOver ? requestEndingOf(open) : endingOf(open, Number(code), crash));
      }
    }),
  );
}

const folder = process.env[SPOOL_VARIABLE];
if (folder) traceProcess(folder);
