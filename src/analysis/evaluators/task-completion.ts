import { z } from "zod";
import { chosenCalls, mistypedTool, toolCallsMade, toolNames } from "./call-choice.js";
import { defineEvaluator, optionsOf } from "./evaluator.js";
import { compareCalls, expectedCallsOption } from "./expected-calls.js";
import { judgePassOrFail, lacksJudge } from "./judge.js";
import { unseenTools } from "./unseen-tools.js";

const COMPLETED = [
  "The agent did all that the user asked for, or rightly declined what its instructions forbid.",
  "An action counts as done only where a tool call in the run did it and succeeded; saying so is not enough.",
].join(" ");

export const taskCompletion = defineEvaluator({
  schema: optionsOf("task_completion", {
    effects: expectedCallsOption
      .optional()
      .describe("The calls that must have succeeded. Without them a judge decides."),
    writes: toolNames.default([]).describe("Tools that change something: any other successful call to one fails."),
    criteria: z.string().min(1).optional().describe("For the judge: what else counts as complete."),
  }),
  lacks({ effects, writes, criteria }, context) {
    if (!effects) return lacksJudge(context);
    if (criteria) return "takes effects or criteria, not both";
    return effects.length + writes.length === 0 ? "needs writes, to check that nothing was changed" : undefined;
  },
  evaluate(trace, { effects, writes, criteria }, context) {
    const unseen = unseenTools(trace);
    if (unseen) return unseen;
    if (!effects) return judgePassOrFail(trace, criteria ? `${COMPLETED}\n${criteria}` : COMPLETED, context);
    const only = [...writes, ...effects.map(({ tool }) => tool)];
    const done = chosenCalls(trace, toolCallsMade(trace), { only, successful_only: true });
    const verdict = compareCalls(effects, done, { partial: true, fingerprintKey: context.fingerprintKey }, false);
    return (verdict.passed === true && mistypedTool(trace, writes, only)) || verdict;
  },
});
