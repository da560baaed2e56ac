import type { Trace } from "../../../core/model/index.js";
import type { Expected } from "../../analysis/evaluators/differences.js";
import type { EvaluatorSpec } from "../../analysis/evaluators/index.js";
import { andThen, type CheckOptions, evaluate, failureMessage } from "./check.js";

type OptionsOf<Type> = Omit<Extract<EvaluatorSpec, { type: Type }>, "type" | "name">;

/** For Vitest's types: `declare module "vitest" { interface Matchers<T = any> extends TraceMatchers<T> {} }`. */
export interface TraceMatchers<Result = unknown> {
  /** Any evaluator. Await it where that asks a judge. */
  toPassEvaluator(spec: EvaluatorSpec, options?: CheckOptions): Result | Promise<Result>;
  toHaveCalledTools(tools: string[], options?: Omit<OptionsOf<"tool_sequence">, "tools">): Result;
  toHaveCalledToolWith(tool: string, args: Expected, options?: Omit<OptionsOf<"parameter_fidelity">, "calls">): Result;
  toHaveNoFindings(options?: OptionsOf<"no_findings">): Result;
  toBeGrounded(options?: Pick<CheckOptions, "context">): Result;
}

function match(trace: Trace, spec: EvaluatorSpec, options?: CheckOptions) {
  return andThen(evaluate(trace, spec, options), (result) => {
    // Thrown, because a mere failure would be a pass under `.not`.
    if (result.outcome === "error" || result.outcome === "cannot-verify") throw new Error(failureMessage(result));
    return { pass: result.passed, message: () => failureMessage(result) };
  });
}

/** For `expect.extend(traceMatchers)`. */
export const traceMatchers: {
  [Name in keyof TraceMatchers]: (trace: Trace, ...rest: Parameters<TraceMatchers[Name]>) => ReturnType<typeof match>;
} = {
  toPassEvaluator: match,
  toHaveCalledTools: (trace, tools, options) => match(trace, { ...options, type: "tool_sequence", tools }),
  toHaveCalledToolWith: (trace, tool, args, options) =>
    match(trace, { ...options, type: "parameter_fidelity", calls: [{ tool, arguments: args }] }),
  toHaveNoFindings: (trace, options) => match(trace, { ...options, type: "no_findings" }),
  toBeGrounded: (trace, options) => match(trace, { type: "hallucination" }, options),
};
