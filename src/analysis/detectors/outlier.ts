import { ATTRIBUTE, wasInterrupted } from "../../../core/model/index.js";
import { HISTORY_MEASURES } from "../history.js";
import { defineDetector } from "./detector.js";

const MEASURES = {
  costUsd: { noun: "cost", show: (usd: number) => `$${Number(usd.toPrecision(3))}`, leastExcess: 0.001 },
  latencyMs: { noun: "latency", show: (ms: number) => `${Number((ms / 1000).toPrecision(3))} s`, leastExcess: 1000 },
  spanCount: { noun: "step count", show: (count: number) => `${Math.round(count)}`, leastExcess: 5 },
};

export const outlier = defineDetector({
  name: "outlier",
  description: "The run's cost, latency or step count is far outside that agent's own history.",
  waitsForEnd: true,
  options: {
    factor: { description: "How many times the 95th percentile a run must reach", default: 3, min: 1 },
    minRuns: { description: "How many earlier runs it takes to judge", default: 20, min: 1 },
  },
  *detect({ trace, measures, history }, { factor, minRuns }) {
    const hasWaited = trace.spans.some((span) => span.attributes[ATTRIBUTE.waitingFor] || wasInterrupted(span));
    for (const measure of HISTORY_MEASURES) {
      // The time that a person took is not the agent's.
      if (measure === "latencyMs" && hasWaited) continue;
      const [value, usual] = [measures[measure], history[measure]];
      const { noun, show, leastExcess } = MEASURES[measure];
      if (value === null || !usual || usual.count < minRuns) continue;
      if (value < usual.p95 * factor || value - usual.p95 < leastExcess) continue;
      yield {
        severity: "warning",
        message: `The run's ${noun} is ${show(value)}, where this agent's median is ${show(usual.median)} and 95% of its runs stay within ${show(usual.p95)}.`,
        title: `The run's ${noun} is far above the agent's usual`,
        evidence: { measure, value, ...usual },
      };
    }
  },
});
