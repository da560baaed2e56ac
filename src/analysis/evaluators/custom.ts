import { z } from "zod";
import type { Json, Trace } from "../../../core/model/index.js";
import { defineEvaluator, jsonOption, optionsOf, type Verdict } from "./evaluator.js";
import { untyped } from "./typed-scalar.js";

type CustomAnswer = boolean | number | { passed?: boolean; score?: number; reason?: string; details?: Json };

export type CustomEvaluator = (
  trace: Trace,
  given: { expected: Json | undefined; options: Json | undefined },
) => CustomAnswer | Promise<CustomAnswer>;

const score = z.number().min(0).max(1);
const answerSchema = z.union([
  z.boolean().transform((passed) => ({ passed })),
  score.transform((value) => ({ score: value })),
  z
    .object({ passed: z.boolean(), score, reason: z.string(), details: jsonOption })
    .partial()
    .refine((answer) => answer.passed !== undefined || answer.score !== undefined),
]);

function verdictOf(answer: unknown, threshold: number): Verdict {
  const read: Partial<Verdict> | undefined = answerSchema.safeParse(answer).data;
  if (!read) throw new Error("It must return true or false, a score from 0 to 1, or { passed, score, reason }.");
  const passed = read.passed ?? (read.score ?? 0) >= threshold;
  return { ...read, passed, reason: read.reason ?? `It returned ${read.score ?? passed}.` };
}

export const custom = defineEvaluator({
  schema: optionsOf("custom", {
    fn: z.custom<CustomEvaluator>((value) => typeof value === "function", "must be a function").optional(),
    module: z.string().min(1).optional().describe("A file whose default export is the function, or file#name."),
    options: jsonOption.optional().describe("Passed to the function."),
    threshold: score.default(0.5).describe("The lowest score that passes."),
  }),
  lacks: ({ fn }) => (fn ? undefined : "needs a function: fn, or in a suite a module"),
  evaluate(trace, { fn, options, threshold }, { expected }) {
    // A copy, so that one function cannot change what the next evaluator sees or what is stored.
    const answer = fn?.(structuredClone(trace), { expected: untyped(expected), options });
    return answer instanceof Promise ? answer.then((late) => verdictOf(late, threshold)) : verdictOf(answer, threshold);
  },
});
