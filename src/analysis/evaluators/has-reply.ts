import { z } from "zod";
import { REPLY_KEYS } from "../../../core/conversation/index.js";
import { isJsonObject, type Json, type Trace } from "../../../core/model/index.js";
import { conversationOf } from "../conversation.js";
import { defineEvaluator, listOption, optionsOf, quote } from "./evaluator.js";

/** White space, and what JavaScript makes of a missing value that is put into a text. */
const NOTHING = /^[\s\p{Cf}]*(?:(?:undefined|null|\{\}|\[object \w+\])\s*)?$/u;

export function saysSomething(output: Json): boolean {
  if (typeof output === "string") return !NOTHING.test(output);
  if (output === null || typeof output !== "object") return output !== null;
  const words = isJsonObject(output) ? REPLY_KEYS.filter((key) => key in output).map((key) => output[key] ?? null) : [];
  return (words.length > 0 ? words : Object.values(output)).some(saysSomething);
}

export function modelAnswered(trace: Trace): boolean {
  return conversationOf(trace).modelSteps.some(
    ({ span, response, calls }) => !span.error && (calls.length > 0 || saysSomething(response?.content ?? null)),
  );
}

export const hasReply = defineEvaluator({
  schema: optionsOf("has_reply", {
    from: listOption(z.enum(["output", "model"]))
      .default(["output"])
      .describe("output: the agent returns something. model: a model answers during the run."),
  }),
  lacks: ({ from }) => (from.length === 0 ? "needs output or model in from" : undefined),
  evaluate(trace, { from }) {
    if (from.includes("output") && !saysSomething(trace.output)) {
      return { passed: false, reason: `The agent gave no reply. Its output is ${quote(trace.output)}.` };
    }
    if (from.includes("model") && !modelAnswered(trace)) {
      return { passed: false, reason: "No model answered during the run." };
    }
    return { passed: true, reason: "There is a reply." };
  },
});
