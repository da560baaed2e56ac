import { z } from "zod";
import type { Json } from "../../../core/model/index.js";
import { structured } from "../../../core/model/index.js";
import { answerOf, describeDifference, differencesOf } from "./differences.js";
import { defineEvaluator, jsonOption, listed, optionsOf } from "./evaluator.js";
import { pathOption, withOutput } from "./output.js";
import { TypedScalar } from "./typed-scalar.js";

export const exactMatch = defineEvaluator({
  schema: optionsOf("exact_match", {
    value: jsonOption.optional().describe("Defaults to the case's expected."),
    case_sensitive: z.boolean().default(true),
    strip: z.boolean().default(true),
    normalise_whitespace: z.boolean().default(false),
    path: pathOption,
  }),
  lacks: ({ value }, { expected }) =>
    value === undefined && expected === undefined ? "needs a value, or the case's expected" : undefined,
  evaluate(trace, options, { expected, fingerprintKey }) {
    const stated = options.value === undefined ? (expected ?? null) : options.value;
    const tidy = (value: Json): Json => {
      if (typeof value !== "string") return value;
      const spaced = options.normalise_whitespace ? value.replace(/\s+/g, " ") : value;
      return options.strip ? spaced.trim() : spaced;
    };
    const fold = (text: string) => (options.case_sensitive ? text : text.toLowerCase());
    return withOutput(trace, options.path, (output) => {
      const wanted = stated instanceof TypedScalar && typeof output === "string" ? stated.text : stated;
      // A reply of "42" answers an expected 42, and a reply that is JSON text answers an expected object.
      const asText = typeof wanted !== typeof output && typeof wanted !== "object" && typeof output !== "object";
      const [left, right] = asText
        ? [String(wanted), String(output)]
        : [wanted, typeof wanted === "object" ? structured(output) : output];
      const { differences } = differencesOf(tidy(left), tidy(right), { fingerprintKey, fold });
      const reason = listed(differences.map(describeDifference), "\n") || "The output is as expected.";
      return { passed: answerOf(differences), reason, details: { differences } };
    });
  },
});
