import { z } from "zod";
import { preventionOf } from "../../../core/conversation/index.js";
import { defineEvaluator, listed, optionsOf } from "./evaluator.js";
import { unseenTools } from "./unseen-tools.js";

export const noError = defineEvaluator({
  schema: optionsOf("no_error", {
    include_spans: z.boolean().default(true).describe("A step's error counts even when the agent caught it."),
  }),
  evaluate(trace, { include_spans }) {
    const errors = [
      { ...trace, name: "The run" },
      ...(include_spans ? trace.spans.filter((span) => !preventionOf(span)) : []),
    ]
      .filter(({ status, error }) => status === "error" || error)
      .map(({ name, error }) => `${name} failed${error ? ` with ${error.type}: ${error.message}` : "."}`);
    if (errors.length > 0) return { passed: false, reason: listed(errors, "\n") };
    return (include_spans && unseenTools(trace)) || { passed: true, reason: "Nothing failed." };
  },
});
