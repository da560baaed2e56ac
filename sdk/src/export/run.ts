import type { TraceSink } from "../../../core/model/index.js";
import type { LiveTrace, RunOptions } from "../tracing/live.js";
import { Recorder } from "../tracing/recorder.js";
import { callInRun } from "../tracing/run-call.js";
import { optionsAndCallback } from "../tracing/span.js";
import { singleton, state } from "../tracing/state.js";
import { type ScoreOptions, Tellwatch } from "./client.js";
import { environmentVariable } from "./settings.js";

/** The client for TELLWATCH_ENDPOINT. The variables are read for each run, since an app may load them late. */
function environmentClient(): Tellwatch | undefined {
  const endpoint = environmentVariable("TELLWATCH_ENDPOINT");
  if (!endpoint) return undefined;
  return singleton(`client ${endpoint} ${environmentVariable("TELLWATCH_API_KEY")}`, () => new Tellwatch());
}

/** The shared value by which `tellwatch run` collects the runs that name no sink. */
export const DEFAULT_SINK = "default-sink";

const defaultSink = () => (state.singletons.get(DEFAULT_SINK) as TraceSink | undefined) ?? environmentClient()?.sink;

/** Opens a run that the caller must finish. */
export function startRun(name: string, options: RunOptions = {}): Recorder {
  return new Recorder(name, options.sink === undefined ? { ...options, sink: defaultSink() } : options);
}

/**
 * Records one run of an agent as a trace, and returns what the callback returns. A redacted copy goes to the sink, or
 * to TELLWATCH_ENDPOINT when there is none. A run inside another is a trace of its own.
 */
export function run<T>(name: string, fn: (trace: LiveTrace) => T): T;
export function run<T>(name: string, options: RunOptions | undefined, fn: (trace: LiveTrace) => T): T;
export function run<T>(name: string, second?: RunOptions | ((trace: LiveTrace) => T), third?: (trace: LiveTrace) => T) {
  const [options, fn] = optionsAndCallback<RunOptions, (trace: LiveTrace) => T>(second, third);
  if (!fn) throw new TypeError("run() needs a callback.");
  return callInRun(startRun(name, options), fn);
}

/** As `client.score`, for runs that go to TELLWATCH_ENDPOINT. It does nothing when that is not set. */
export function score(options: ScoreOptions): void {
  environmentClient()?.score(options);
}
