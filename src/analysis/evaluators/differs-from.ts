import { callChoiceOptions, chosenCalls, toolCallsMade } from "./call-choice.js";
import { answerOf, differencesOf } from "./differences.js";
import { defineEvaluator, jsonOption, optionsOf, type Verdict } from "./evaluator.js";
import { compareCalls, expectedCallsOption } from "./expected-calls.js";
import { type Answer, allOf } from "./masked-text.js";
import { unseenTools } from "./unseen-tools.js";

const OTHERWISE = "If they were right, replace this check with one of what was wrong.";

export const differsFrom = defineEvaluator({
  schema: optionsOf("differs_from", {
    calls: expectedCallsOption.optional().describe("The tool calls of a bad run."),
    reply: jsonOption.optional().describe("Its reply."),
    ...callChoiceOptions,
  }),
  lacks: ({ calls, reply }) => (!calls && reply === undefined ? "needs calls or a reply" : undefined),
  evaluate(trace, { calls, reply, ...choice }, { fingerprintKey }): Verdict {
    const unseen = calls && unseenTools(trace);
    if (unseen) return unseen;
    const made = chosenCalls(trace, toolCallsMade(trace), choice);
    const likeness: Answer[] = [
      !calls || compareCalls(calls, made, { fingerprintKey }, false).passed,
      reply === undefined || answerOf(differencesOf(reply, trace.output, { fingerprintKey }).differences),
    ];
    const isSame = allOf(likeness);
    if (!isSame) return { passed: true, reason: "The run differs from the bad one." };
    const what = calls ? "made the same calls" : "gave the same reply";
    const reason = `The agent ${what} as in the bad run${isSame === true ? "" : ", as far as masking shows"}.`;
    return { passed: isSame === "unknown" && isSame, reason: calls ? `${reason} ${OTHERWISE}` : reason };
  },
});
