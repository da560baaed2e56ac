import { AssertionError } from "node:assert";
import type { Trace } from "../../../core/model/index.js";
import type { LiveTrace } from "../../../sdk/src/index.js";
import type { EvalResult } from "../../analysis/evaluators/evaluator.js";
import type { EvaluatorSpec } from "../../analysis/evaluators/index.js";
import { type Answered, andThen, type CheckOptions, evaluate, failureMessage } from "./check.js";

/** Throws an AssertionError unless the evaluator passes. Await it where the evaluator asks a judge or an async function. */
export function assertTrace<const Spec extends EvaluatorSpec>(
  trace: Trace | LiveTrace,
  spec: Spec,
  options?: CheckOptions,
): Answered<Spec, void> {
  const result: EvalResult | Promise<EvalResult> = evaluate(trace, spec, options);
  return andThen(result, (settled) => {
    if (!settled.passed) throw new AssertionError({ message: failureMessage(settled), stackStartFn: assertTrace });
  }) as Answered<Spec, void>;
}
