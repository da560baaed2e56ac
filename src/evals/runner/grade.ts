import { readMessages } from "../../../core/dialects/index.js";
import type { Json } from "../../../core/model/index.js";
import { latencyOf, type Trace } from "../../../core/model/index.js";
import { DEFAULT_REDACTOR } from "../../../core/redaction/index.js";
import { describeDivergence } from "../../../sdk/src/internal.js";
import { stepCountOf } from "../../analysis/evaluators/budgets.js";
import type { EvalContext, EvalResult } from "../../analysis/evaluators/evaluator.js";
import { nameOf, runEvaluator } from "../../analysis/evaluators/index.js";
import type { ProvenanceOptions } from "../../analysis/provenance/index.js";
import { totalsOf } from "../../analysis/totals.js";
import type { Trial } from "../experiment.js";
import type { Case } from "../suite/suite.js";
import type { AttemptResult } from "./attempt.js";
import { messagesOf } from "./conduct.js";
import { joinedTurns, stepsOfTurns } from "./joined-turns.js";

export interface Grading extends Pick<EvalContext, "judge" | "settings" | "plugins" | "prices" | "fingerprintKey"> {
  /** The agent's model calls are out of sight, so the case's messages and the tool results are all that it knew. */
  isWebhook: boolean;
}

function sourcesOf(turns: Trace[], { context, history = [] }: Case, { isWebhook }: Grading): ProvenanceOptions {
  const before = readMessages(DEFAULT_REDACTOR(history) as Json[]) ?? [];
  const said = [...before, ...turns.flatMap(({ input }) => messagesOf(input))].flatMap(({ role, content }) =>
    content && role !== "assistant" ? { text: content, type: "user" as const } : [],
  );
  const supplied = context.map((text) => ({ text: DEFAULT_REDACTOR(text) as string }));
  return { context: [...said, ...supplied], complete: isWebhook || context.length > 0 };
}

async function evaluate(trace: Trace, turns: Trace[], testCase: Case, grading: Grading): Promise<EvalResult[]> {
  const context: EvalContext = {
    ...grading,
    expected: testCase.expected,
    sources: sourcesOf(turns, testCase, grading),
    runs: { history: DEFAULT_REDACTOR(testCase.history ?? []) as Json[], turns },
    *turns() {
      for (let count = 1; count <= turns.length; count++) {
        const soFar = turns.slice(0, count);
        yield { trace: stepsOfTurns(soFar), sources: sourcesOf(soFar, testCase, grading) };
      }
    },
  };
  const results: EvalResult[] = [];
  for (const options of testCase.evaluators) {
    const result = await runEvaluator(trace, options, context);
    // A reason quotes the case's expectations and the judge, and neither has been masked.
    const [reason, details = null] = DEFAULT_REDACTOR([result.reason, result.details]) as [string, Json];
    results.push({ ...result, reason, details });
  }
  return results;
}

export async function grade(testCase: Case, repetition: number, attempt: AttemptResult, grading: Grading) {
  const { turns, divergence, fingerprintKey } = attempt;
  const trace = joinedTurns(turns);
  const identity = { caseId: testCase.id, repetition, traceId: trace.id };
  const error = divergence
    ? describeDivergence(divergence)
    : trace.error && `${trace.error.type}: ${trace.error.message}`;
  if (error) {
    // Scored as failures, or an agent that crashes on its hard cases would see its scores rise.
    const notRun = {
      outcome: "fail",
      passed: false,
      score: 0,
      reason: "The run did not finish.",
      details: null,
    } as const;
    const results = testCase.evaluators.map((options) => ({ evaluator: nameOf(options), ...notRun }));
    const status = divergence ? "diverged" : "error";
    const trial: Trial = {
      ...identity,
      status,
      error,
      divergence,
      results,
      costUsd: null,
      latencyMs: null,
      steps: null,
    };
    return { trial, trace };
  }
  const results = await evaluate(trace, turns, testCase, { ...grading, fingerprintKey });
  const { costUsd, costIsPartial } = totalsOf(trace, grading.prices);
  const trial: Trial = {
    ...identity,
    status: results.every(({ passed }) => passed) ? "passed" : "failed",
    results,
    costUsd: costIsPartial ? null : costUsd,
    // The sum of the turns, which leaves out the time that a simulated user takes.
    latencyMs: turns.reduce((sum, turn) => sum + (latencyOf(turn) ?? 0), 0),
    steps: stepCountOf(trace),
  };
  return { trial, trace };
}
