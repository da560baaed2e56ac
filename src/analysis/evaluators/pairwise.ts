import { z } from "zod";
import type { LLMClient, Trace } from "../../../core/model/index.js";
import { redactTrace } from "../../../core/redaction/index.js";
import { ask } from "./judge.js";
import { digestOf } from "./run-digest.js";

export interface PairwiseResult {
  winner: "first" | "second" | "tie";
  /** 1 when the first run won in both orders, 0 when the second did. */
  score: number;
  reasons: string[];
}

/** Which of two runs is better. Asked in both orders and averaged, because judges favour a position. */
export async function judgePair(
  first: Trace,
  second: Trace,
  { criteria, judge }: { criteria: string; judge: LLMClient },
): Promise<PairwiseResult> {
  const [one = null, other = null] = [first, second].map((trace) =>
    digestOf(trace.redaction ? trace : redactTrace(trace)),
  );
  const question = {
    task: "Decide which of two runs of an AI agent, A or B, meets the criteria better.",
    criteria,
    answer: { key: "winner", schema: z.enum(["A", "B", "tie"]), choices: '"A", "B" or "tie"' },
  };
  const forwards = await ask({ client: judge }, { ...question, data: { A: one, B: other } });
  const backwards = await ask({ client: judge }, { ...question, data: { A: other, B: one } });
  const pointsOfA = { A: 1, tie: 0.5, B: 0 };
  const score = (pointsOfA[forwards.answer] + 1 - pointsOfA[backwards.answer]) / 2;
  const winner = score === 0.5 ? "tie" : score > 0.5 ? "first" : "second";
  return { winner, score, reasons: [forwards.reasons, backwards.reasons] };
}
