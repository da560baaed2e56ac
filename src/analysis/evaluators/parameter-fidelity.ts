import { z } from "zod";
import { callChoiceOptions, chosenCalls, toolCallsMade } from "./call-choice.js";
import { defineEvaluator, listOption, optionsOf } from "./evaluator.js";
import { compareCalls, expectedCallsOption } from "./expected-calls.js";
import { unseenTools } from "./unseen-tools.js";

export const parameterFidelity = defineEvaluator({
  schema: optionsOf("parameter_fidelity", {
    calls: expectedCallsOption,
    match: z.enum(["exact", "partial"]).default("exact").describe("With partial, other arguments may be present."),
    ignore: listOption(z.string()).default([]).describe("Argument names or paths to pass over."),
    allow_extra: z.boolean().default(true).describe("Whether other calls may occur."),
    ...callChoiceOptions,
  }),
  lacks: ({ calls, allow_extra }) => (calls.length === 0 && allow_extra ? "needs at least one call" : undefined),
  evaluate(trace, options, { fingerprintKey }) {
    const comparison = { partial: options.match === "partial", ignore: options.ignore, fingerprintKey };
    const made = chosenCalls(trace, toolCallsMade(trace), options);
    return unseenTools(trace) ?? compareCalls(options.calls, made, comparison, options.allow_extra);
  },
});
