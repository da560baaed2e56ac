import { type Context, createContext, Script } from "node:vm";

let caller: { script: Script; context: Context } | undefined;

/** Stops even a regular expression that would backtrack for hours, and then gives undefined. Promises are not timed. */
export function withinTime<Result>(timeoutMs: number, work: () => Result): Result | undefined {
  caller ??= { script: new Script("work()"), context: createContext() };
  caller.context.work = work;
  try {
    return caller.script.runInContext(caller.context, { timeout: timeoutMs });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return undefined;
    throw error;
  } finally {
    caller.context.work = undefined;
  }
}
