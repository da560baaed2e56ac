import type { TraceSink } from "../../../../core/model/index.js";
import type { RunOptions } from "../../tracing/live.js";

/** For the runs that an integration starts by itself. A call made inside an open run joins that run instead. */
export interface FrameworkOptions extends Omit<RunOptions, "input" | "signal" | "guard"> {
  /** The name of each run. By default the framework's own name for the chain, function or workflow. */
  sessionName?: string | undefined;
}

/** A `Tellwatch` client and options, or just options. */
export type FrameworkArguments =
  [options?: FrameworkOptions] | [client: { sink: TraceSink }, options?: FrameworkOptions];

export function optionsOf([first, second]: FrameworkArguments): FrameworkOptions {
  const isClient = first !== undefined && "flush" in first;
  const options = { ...(isClient ? { sink: first.sink } : first), ...second };
  // A run that a callback starts does not enclose the framework's tools, so they would run unguarded.
  if ("guard" in options) throw new TypeError('Give the guard to a run around the call: run("agent", { guard }, …).');
  return options;
}
