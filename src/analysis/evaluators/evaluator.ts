import { z } from "zod";
import type { Json, LLMClient, Trace } from "../../../core/model/index.js";
import type { Prices } from "../cost.js";
import type { Detector } from "../detectors/detector.js";
import { shorten } from "../language/shorten.js";
import type { ProvenanceOptions } from "../provenance/types.js";
import type { AnalysisSettings } from "../settings.js";

export interface Judge {
  client: LLMClient;
  /** Keeps readable replies by prompt, so that the same question is paid for once. */
  cache?: { get(prompt: string): string | undefined; set(prompt: string, reply: string): void };
}

/** What an evaluator knows beside the trace. */
export interface EvalContext {
  /** The case's `expected`, on which some options fall back. */
  expected?: Json | undefined;
  judge?: Judge | undefined;
  /** What the agent was given that the trace does not hold. */
  sources?: ProvenanceOptions | undefined;
  /** A conversation as it stood after each turn, so that a reply is held to what was known when it was given. */
  turns?: (() => Iterable<{ trace: Trace; sources: ProvenanceOptions }>) | undefined;
  /** The runs that the trace was joined from, and the messages that the case puts before them. */
  runs?: { history: Json[]; turns: Trace[] } | undefined;
  /** The key that the trace's fingerprints were made with. Defaults to the configured one. */
  fingerprintKey?: string | undefined;
  settings?: AnalysisSettings | undefined;
  /** A team's own detectors. Undefined where they are not known yet. */
  plugins?: readonly Detector[] | undefined;
  prices?: Prices | undefined;
}

export interface Verdict {
  /** "unknown": the trace lacks, or masks, what would settle it. That is never a pass. */
  passed: boolean | "unknown";
  /** From 0 to 1. Defaults to 1 for a pass and 0 otherwise. */
  score?: number;
  reason: string;
  details?: Json;
}

export interface EvalResult {
  evaluator: string;
  /** "error": the evaluator itself failed, which says nothing about the agent. */
  outcome: "pass" | "fail" | "cannot-verify" | "error";
  passed: boolean;
  score: number;
  reason: string;
  details: Json;
}

export interface Evaluator<Schema extends z.ZodType = z.ZodType> {
  schema: Schema;
  /** What these options need that the context lacks. Asked when a suite loads, and before evaluating. */
  lacks?(options: z.output<Schema>, context: EvalContext): string | undefined;
  evaluate(trace: Trace, options: z.output<Schema>, context: EvalContext): Verdict | Promise<Verdict>;
}

export function defineEvaluator<Schema extends z.ZodType>(evaluator: Evaluator<Schema>): Evaluator<Schema> {
  return evaluator;
}

export function optionsOf<const Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) {
  const name = z.string().min(1).optional().describe("Its name in reports and gates. Defaults to the type.");
  return z.strictObject({ type: z.literal(type), name, ...shape });
}

export const jsonOption = z.custom<Json>((value) => value !== undefined, "is missing");

/** YAML reads `1042` as a number, though a person who types it as text to look for means the digits. */
export const textOption = z.union([z.string().min(1), z.number().transform(String)]);

export const listOption = <Item extends z.ZodType>(item: Item) =>
  z.union([z.array(item), item.transform((one) => [one])]);

/** A value as reasons quote it. */
export function quote(value: Json | undefined, maxLength = 120): string {
  return shorten(value === undefined ? "nothing" : JSON.stringify(value), maxLength);
}

/** The first few of `items`, and how many more there are. */
export function listed(items: string[], separator = ", ", max = 8): string {
  const more = items.length > max ? [`and ${items.length - max} more`] : [];
  return [...items.slice(0, max), ...more].join(separator);
}
