import type { Json, LLMClient, Trace } from "../../../core/model/index.js";
import { createRedactor, DEFAULT_REDACTOR } from "../../../core/redaction/index.js";
import type { LiveTrace } from "../../../sdk/src/index.js";
import type { Detector } from "../../analysis/detectors/detector.js";
import type { EvalContext, EvalResult } from "../../analysis/evaluators/evaluator.js";
import { type EvaluatorSpec, evaluatorSchema, lackOf, runEvaluator } from "../../analysis/evaluators/index.js";
import { checkPlugins } from "../../analysis/plugins.js";
import { problemsOf, WITH_HINTS } from "../../formats/problems.js";
import { clientOf } from "../models.js";

export interface CheckOptions {
  expected?: Json;
  /** A client, or `provider:model`. */
  judge?: LLMClient | string;
  /** All that the agent was told besides its tools' results, for a trace that has no model calls. */
  context?: string[];
  fingerprintKey?: string;
  /** A team's own detectors, for `no_findings`. */
  plugins?: Detector[];
}

/** The evaluators that never wait, whatever their options. */
type InstantType = Exclude<
  EvaluatorSpec["type"],
  "llm_rubric" | "llm_pass_fail" | "faithfulness" | "task_completion" | "custom"
>;
export type Answered<Spec extends EvaluatorSpec, Value> = Spec["type"] extends InstantType
  ? Value
  : Value | Promise<Value>;

export function andThen<T, U>(value: T | Promise<T>, next: (value: T) => U): U | Promise<U> {
  return value instanceof Promise ? value.then(next) : next(value);
}

function plainTrace(trace: Trace | LiveTrace): Trace {
  if (!Array.isArray(trace?.spans)) {
    throw new TypeError("Expected a trace, such as the one that a run's sink is given.");
  }
  return "toJSON" in trace ? trace.toJSON() : trace;
}

/** As it is and masked, since the trace may be either and a masked value needs a masked source. */
function spellingsOf(text: string, fingerprintKey: string | undefined): { text: string }[] {
  const redact = fingerprintKey === undefined ? DEFAULT_REDACTOR : createRedactor({ fingerprintKey });
  return [...new Set([text, redact(text) as string])].map((spelling) => ({ text: spelling }));
}

/** Runs one evaluator. Throws a TypeError for bad options; an evaluator that fails while running gives an "error" result. */
export function evaluate<const Spec extends EvaluatorSpec>(
  trace: Trace | LiveTrace,
  spec: Spec,
  { judge, context, plugins = [], ...rest }: CheckOptions = {},
): Answered<Spec, EvalResult> {
  const options = evaluatorSchema.safeParse(spec, WITH_HINTS);
  if (!options.success) {
    throw new TypeError(
      problemsOf(options.error, () => "")
        .map(({ message }) => `${spec.type}: ${message}`)
        .join("\n"),
    );
  }
  checkPlugins(plugins);
  const given: EvalContext = {
    ...rest,
    plugins,
    judge: judge === undefined ? undefined : { client: clientOf(judge) },
    sources: context && { context: context.flatMap((text) => spellingsOf(text, rest.fingerprintKey)), complete: true },
  };
  const lack = lackOf(options.data, given);
  if (lack) throw new TypeError(`${spec.type} ${lack}.`);
  return runEvaluator(plainTrace(trace), options.data, given) as Answered<Spec, EvalResult>;
}

export function failureMessage({ evaluator, outcome, reason }: EvalResult): string {
  const ending = { pass: "passed", fail: "failed", "cannot-verify": "cannot be verified", error: "could not run" }[
    outcome
  ];
  return `${evaluator} ${ending}:\n${reason}`;
}
