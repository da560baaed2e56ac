import { z } from "zod";
import type { Trace } from "../../../core/model/index.js";
import { configuredFingerprintKey } from "../../../core/redaction/index.js";
import { nearestHint } from "../../formats/nearest.js";
import { costBudget, latencyBudget, maxSteps } from "./budgets.js";
import { contains } from "./contains.js";
import { custom } from "./custom.js";
import { differsFrom } from "./differs-from.js";
import { type EvalContext, type EvalResult, type Evaluator, quote, type Verdict } from "./evaluator.js";
import { exactMatch } from "./exact-match.js";
import { hallucination, noFindings } from "./findings.js";
import { hasReply } from "./has-reply.js";
import { jsonSchema } from "./json-schema.js";
import { faithfulness, llmPassFail, llmRubric } from "./llm-judges.js";
import { noError } from "./no-error.js";
import { parameterFidelity } from "./parameter-fidelity.js";
import { regex } from "./regex.js";
import { rules } from "./rules.js";
import { taskCompletion } from "./task-completion.js";
import { toolSequence } from "./tool-sequence.js";

const EVALUATORS = [
  exactMatch,
  contains,
  regex,
  jsonSchema,
  hasReply,
  noError,
  toolSequence,
  parameterFidelity,
  hallucination,
  taskCompletion,
  noFindings,
  rules,
  differsFrom,
  maxSteps,
  costBudget,
  latencyBudget,
  llmRubric,
  llmPassFail,
  faithfulness,
  custom,
] as const;

type Schema = (typeof EVALUATORS)[number]["schema"];

const BY_TYPE = new Map<string, Evaluator>(EVALUATORS.map((one) => [one.schema.shape.type.value, one as Evaluator]));

export const evaluatorSchema = z.discriminatedUnion(
  "type",
  EVALUATORS.map(({ schema }) => schema) as [Schema, ...Schema[]],
  {
    error({ code, input }) {
      if (code !== "invalid_union") return undefined;
      const { type } = input as { type?: unknown };
      if (typeof type !== "string") return `is not one of ${[...BY_TYPE.keys()].join(", ")}`;
      return `${quote(type)} is not an evaluator${nearestHint(type, BY_TYPE.keys())}`;
    },
  },
);

/** An evaluator as a suite or a test states it. */
export type EvaluatorSpec = z.input<typeof evaluatorSchema>;
/** The same with its defaults filled in. */
export type EvaluatorOptions = z.output<typeof evaluatorSchema>;

export const nameOf = ({ name, type }: { name?: string | undefined; type: string }) => name ?? type;

/** What the evaluator needs that the context lacks, such as "needs a judge model". */
export function lackOf(options: EvaluatorOptions, context: EvalContext): string | undefined {
  return BY_TYPE.get(options.type)?.lacks?.(options, context);
}

/** Never throws or rejects. Returns a promise only where the evaluator asks a model or awaits a user's function. */
export function runEvaluator(
  trace: Trace,
  options: EvaluatorOptions,
  context: EvalContext = {},
): EvalResult | Promise<EvalResult> {
  const evaluator = nameOf(options);
  const judged = ({ passed, score, reason, details = null }: Verdict): EvalResult => {
    const outcome = passed === "unknown" ? "cannot-verify" : passed ? "pass" : "fail";
    return { evaluator, outcome, passed: passed === true, score: score ?? Number(passed === true), reason, details };
  };
  const crashed = (error: unknown): EvalResult => {
    const reason = `The evaluator failed: ${error instanceof Error ? error.message : String(error)}`;
    return { evaluator, outcome: "error", passed: false, score: 0, reason, details: null };
  };
  try {
    const lack = lackOf(options, { ...context, plugins: context.plugins ?? [] });
    if (lack) throw new Error(`${options.type} ${lack}.`);
    const fingerprintKey = context.fingerprintKey ?? configuredFingerprintKey();
    const verdict = (BY_TYPE.get(options.type) as Evaluator).evaluate(trace, options, { ...context, fingerprintKey });
    return verdict instanceof Promise ? verdict.then(judged, crashed) : judged(verdict);
  } catch (error) {
    return crashed(error);
  }
}
