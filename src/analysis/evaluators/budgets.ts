import { z } from "zod";
import { modelCallsOf, toolCallsOf } from "../../../core/conversation/index.js";
import { latencyOf, type Trace } from "../../../core/model/index.js";
import { counted } from "../language/counted.js";
import { totalsOf } from "../totals.js";
import { defineEvaluator, optionsOf, type Verdict } from "./evaluator.js";
import { unseenTools } from "./unseen-tools.js";

/** Agent steps, or model calls where there are none. */
export function stepCountOf(trace: Trace): number {
  const agentSteps = trace.spans.filter(({ kind }) => kind === "agent_step").length;
  return agentSteps || modelCallsOf(trace).filter(({ isEmbedding }) => !isEmbedding).length;
}

function within(actual: number, limit: number, show: (amount: number) => string): Verdict {
  const passed = actual <= limit;
  const reason = `${show(actual)}, ${passed ? "within" : "over"} the limit of ${show(limit)}.`;
  return { passed, score: passed ? 1 : limit / actual, reason, details: { actual, limit } };
}

// Each budget takes `limit`, or a name that says the unit.
const limit = z.number().min(0).optional();
const lacksLimit = (given: number | undefined) => (given === undefined ? "needs a limit" : undefined);

export const maxSteps = defineEvaluator({
  schema: optionsOf("max_steps", { limit, max_steps: limit }),
  lacks: (options) => lacksLimit(options.limit ?? options.max_steps),
  evaluate(trace, options) {
    const [steps, most] = [stepCountOf(trace), options.limit ?? options.max_steps ?? 0];
    const tools = toolCallsOf(trace).length;
    // A webhook reports its tools alone, and each of them may have taken a step.
    if (steps === 0 && tools > most) {
      return {
        passed: "unknown",
        reason: `No step or model call is recorded, and the tool calls (${tools}) are over the limit of ${most}.`,
      };
    }
    return unseenTools(trace) ?? within(steps, most, (n) => counted(n, "step"));
  },
});

export const latencyBudget = defineEvaluator({
  schema: optionsOf("latency_budget", { limit, max_ms: limit }),
  lacks: (options) => lacksLimit(options.limit ?? options.max_ms),
  evaluate(trace, options) {
    const latency = latencyOf(trace);
    if (latency === null) return { passed: "unknown", reason: "The trace has no times." };
    return within(latency, options.limit ?? options.max_ms ?? 0, (ms) => `${Number(ms.toFixed(1))} ms`);
  },
});

export const costBudget = defineEvaluator({
  schema: optionsOf("cost_budget", { limit, max_usd: limit, on_unknown: z.enum(["fail", "pass"]).default("fail") }),
  lacks: (options) => lacksLimit(options.limit ?? options.max_usd),
  evaluate(trace, options, { prices }) {
    const { costUsd, costIsPartial } = totalsOf(trace, prices);
    const known = within(costUsd ?? 0, options.limit ?? options.max_usd ?? 0, (usd) => `$${+usd.toPrecision(4)}`);
    if (!known.passed || (costUsd !== null && !costIsPartial)) return known;
    const reason = costUsd === null ? "The cost is unknown." : "The cost of some model calls is unknown.";
    return { passed: options.on_unknown === "pass" || "unknown", reason };
  },
});
