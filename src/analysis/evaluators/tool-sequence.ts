import { z } from "zod";
import { isJsonObject, type Trace } from "../../../core/model/index.js";
import {
  callChoiceOptions,
  callsOfUnknownFate,
  chosenCalls,
  mistypedTool,
  toolCallsMade,
  toolNames,
} from "./call-choice.js";
import { defineEvaluator, type EvalContext, listed, optionsOf, type Verdict } from "./evaluator.js";
import { unseenTools } from "./unseen-tools.js";

function longestCommonSubsequence(left: string[], right: string[]): number {
  let above = new Array<number>(right.length + 1).fill(0);
  for (const name of left) {
    const row = [0];
    for (const [j, other] of right.entries()) {
      row.push(name === other ? (above[j] ?? 0) + 1 : Math.max(above[j + 1] ?? 0, row[j] ?? 0));
    }
    above = row;
  }
  return above[right.length] ?? 0;
}

/** `names` less one occurrence for each of `taken`. */
function without(names: string[], taken: string[]): string[] {
  const counts = new Map<string, number>();
  for (const name of taken) counts.set(name, (counts.get(name) ?? 0) + 1);
  return names.filter((name) => {
    const left = counts.get(name) ?? 0;
    counts.set(name, left - 1);
    return left <= 0;
  });
}

function expectedTools(tools: string[] | undefined, { expected }: EvalContext): string[] | undefined {
  return tools ?? (isJsonObject(expected) ? toolNames.safeParse(expected.tools).data : undefined);
}

function askedFor(trace: Trace, forbidden: string[]): Verdict | undefined {
  const call = callsOfUnknownFate(trace).find(({ name }) => forbidden.includes(name));
  const reason = `The model asked for the forbidden ${call?.name}, and the trace does not show whether it ran.`;
  return call && { passed: "unknown", reason };
}

const sequence = (names: string[]) => listed(names, " → ", 30) || "(none)";

export const toolSequence = defineEvaluator({
  schema: optionsOf("tool_sequence", {
    tools: toolNames.optional().describe("Defaults to the case's expected.tools."),
    mode: z.enum(["strict", "ordered", "subset", "any_order"]).default("ordered"),
    allow_extra: z.boolean().default(true).describe("Whether other calls may occur. Strict mode allows none."),
    forbidden: toolNames.default([]),
    ...callChoiceOptions,
  }),
  lacks: ({ tools, forbidden }, context) =>
    expectedTools(tools, context) || forbidden.length > 0
      ? undefined
      : "needs tools or forbidden, or the case's expected.tools",
  evaluate(trace, options, context) {
    const made = toolCallsMade(trace);
    const actual = chosenCalls(trace, made, options).map(({ name }) => name);
    // An attempt is enough, whatever `only` and `successful_only` leave out.
    const forbidden = options.forbidden.filter((name) => made.some((call) => call.name === name));
    if (forbidden.length > 0) {
      return { passed: false, reason: `Called the forbidden ${listed(forbidden)}.`, details: { forbidden, actual } };
    }
    const unseen = unseenTools(trace);
    if (unseen) return unseen;
    const expected = expectedTools(options.tools, context);
    const doubt =
      askedFor(trace, options.forbidden) ??
      mistypedTool(trace, [...options.forbidden, ...(options.only ?? [])], expected ?? []);
    if (!expected) return doubt ?? { passed: true, reason: "No forbidden tool was called." };

    const [missing, extra] = [without(expected, actual), without(actual, expected)];
    const inOrder = options.mode === "strict" || options.mode === "ordered";
    const matched = inOrder ? longestCommonSubsequence(expected, actual) : expected.length - missing.length;
    const allowsExtra = options.mode !== "strict" && options.allow_extra;
    const outOf = allowsExtra ? expected.length : Math.max(expected.length, actual.length);
    const details = { expected, actual, missing, extra };
    if (matched === outOf) return doubt ?? { passed: true, reason: `Called ${sequence(actual)}.`, details };
    const faults = [
      missing.length > 0 && `Did not call ${listed(missing)}.`,
      !allowsExtra && extra.length > 0 && `Also called ${listed(extra)}.`,
      matched < expected.length - missing.length && "The calls are out of order.",
    ].filter(Boolean);
    const reason = `${faults.join(" ")}\n- expected: ${sequence(expected)}\n+ called:   ${sequence(actual)}`;
    return { passed: false, score: matched / outOf, reason, details };
  },
});
