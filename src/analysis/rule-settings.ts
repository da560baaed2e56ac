import { z } from "zod";
import {
  type CompiledRule,
  compileRules,
  MOST_RULES,
  RULE_FIELDS,
  type Rule,
  ruleFaults,
  tidied,
  UNKNOWN_FIELD,
} from "../../core/rules/index.js";
import { nearestHint } from "../formats/nearest.js";
import { SEVERITIES, type Severity } from "./summary.js";

/** The engine checks a rule, so that a guard, which has no zod, refuses the same ones. */
export const ruleSchema = z
  .looseObject({ severity: z.enum(SEVERITIES).default("error") })
  .superRefine((rule, context) => {
    for (const { field, message, offset } of ruleFaults(rule)) {
      const hint = field && message === UNKNOWN_FIELD ? nearestHint(field, RULE_FIELDS) : "";
      context.addIssue({ code: "custom", path: field ? [field] : [], message: message + hint, params: { offset } });
    }
  })
  .overwrite(tidied)
  .describe(`A rule, with some of the fields ${RULE_FIELDS.join(", ")}.`) as unknown as z.ZodType<
  Rule & { severity: Severity },
  Rule
>;

export const rulesSchema = z.array(ruleSchema).max(MOST_RULES);

const compiled = new WeakMap<readonly Rule[], CompiledRule[]>();

/** Compiled once for each list. */
export function compiledRules(rules: readonly Rule[]): CompiledRule[] {
  const made = compiled.get(rules) ?? compileRules(rules);
  compiled.set(rules, made);
  return made;
}
