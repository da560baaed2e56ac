export * from "../sdk/src/testing/index.js";
export type { CustomEvaluator } from "./analysis/evaluators/custom.js";
export type { EvalResult } from "./analysis/evaluators/evaluator.js";
export type { EvaluatorSpec } from "./analysis/evaluators/index.js";
export { judgePair, type PairwiseResult } from "./analysis/evaluators/pairwise.js";
export { assertTrace } from "./evals/assertions/assert.js";
export { type CheckOptions, evaluate } from "./evals/assertions/check.js";
export {
  type DetectorExample,
  type DetectorExamples,
  type ExpectedFinding,
  testDetector,
} from "./evals/assertions/detector-examples.js";
export { type TraceMatchers, traceMatchers } from "./evals/assertions/matchers.js";
export type { Report } from "./evals/report.js";
export { type RunSuiteOptions, runSuite } from "./evals/run-suite.js";
export type { Agent, AgentContext } from "./evals/runner/agent.js";
export { defineSuite, type SuiteDefinition } from "./evals/suite/schema.js";
