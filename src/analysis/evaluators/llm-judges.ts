import { z } from "zod";
import type { Trace } from "../../../core/model/index.js";
import { defineEvaluator, type EvalContext, listOption, optionsOf, type Verdict } from "./evaluator.js";
import { asFarAsRead, askAbout, judgePassOrFail, lacksJudge } from "./judge.js";
import { unseenTools } from "./unseen-tools.js";

const criteria = listOption(z.string().min(1)).transform((lines) => lines.join("\n"));
const minScore = z.int().min(1).max(5).default(4).describe("The lowest rating, of 1 to 5, that passes.");

async function rate(trace: Trace, rubric: string, passMark: number, context: EvalContext): Promise<Verdict> {
  const task = "Rate one run of an AI agent from 1 (fails the criteria) to 5 (meets them fully).";
  const answer = { key: "score", schema: z.number().min(1).max(5), choices: "1, 2, 3, 4 or 5" };
  const { reasons, answer: rating, isAbridged } = await askAbout(trace, { task, criteria: rubric, answer }, context);
  const verdict = { passed: rating >= passMark, score: (rating - 1) / 4, reason: reasons, details: { rating } };
  return asFarAsRead(verdict, isAbridged);
}

export const llmRubric = defineEvaluator({
  schema: optionsOf("llm_rubric", { criteria, min_score: minScore }),
  lacks: (_options, context) => lacksJudge(context),
  evaluate: (trace, options, context) => rate(trace, options.criteria, options.min_score, context),
});

export const llmPassFail = defineEvaluator({
  schema: optionsOf("llm_pass_fail", { criteria }),
  lacks: (_options, context) => lacksJudge(context),
  evaluate: (trace, options, context) => judgePassOrFail(trace, options.criteria, context),
});

const FAITHFUL =
  "Each fact in the agent's replies follows from its instructions, the user's messages or a tool result in this run, " +
  "and none contradicts them. Courtesies and common knowledge need no source.";

export const faithfulness = defineEvaluator({
  schema: optionsOf("faithfulness", { min_score: minScore }),
  lacks: (_options, context) => lacksJudge(context),
  evaluate: (trace, options, context) => unseenTools(trace) ?? rate(trace, FAITHFUL, options.min_score, context),
});
