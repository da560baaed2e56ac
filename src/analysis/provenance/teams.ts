import { type Conversation, type ModelStep, REPLY_KEYS, type Step } from "../../../core/conversation/index.js";
import { ATTRIBUTE, addTo, firstText, structured, valueAt } from "../../../core/model/index.js";

export const speakerOf = ({ span }: ModelStep) => firstText(span.attributes[ATTRIBUTE.speaker]);

/**
 * A team's log holds what its members said to each other. Of a member with no call in it, it does not show what that
 * member read or ran. These are the steps of such members.
 */
export function relayingSteps({ modelSteps }: Conversation): Set<ModelStep> {
  const named = modelSteps.filter(speakerOf);
  if (new Set(named.map(speakerOf)).size < 2) return new Set();
  const callers = new Set(named.filter(({ calls }) => calls.length > 0).map(speakerOf));
  return new Set(named.filter((step) => !callers.has(speakerOf(step))));
}

/** For each step, the index of the last one below it, or its own. */
export function lastDescendants(steps: Step[]): number[] {
  const ends = steps.map(({ index }) => index);
  if (steps.every(({ span }) => span.parentId === null)) return ends;
  const indexes = new Map(steps.map(({ span, index }) => [span.id, index]));
  for (const { span, index } of steps.toReversed()) {
    const parent = indexes.get(span.parentId ?? "");
    if (parent !== undefined && parent < index) ends[parent] = Math.max(ends[parent] ?? 0, ends[index] ?? 0);
  }
  return ends;
}

/** What a sub-agent passed up. */
export interface Report {
  step: Step;
  /** Of its words within the span. */
  path: string[];
  /** The last model call made for it. */
  model: ModelStep | undefined;
  /** Whether a span ran below it. */
  holds(spanId: string | null): boolean;
}

/** The reports of the tools and agents that made calls of their own, innermost first, by the position after their last step. */
export function reportsOf({ steps }: Conversation, ends: number[]): Map<number, Report[]> {
  if (ends.every((end, index) => end === index)) return new Map();
  const parents = new Map(steps.map((step) => [step.span.id as string | null, step]));
  const above = (step: Step | undefined) => {
    const parent = parents.get(step?.span.parentId ?? null);
    return step && parent && parent.index < step.index ? parent : undefined;
  };
  const callers = new Set<Step>();
  const models = new Map<Step, ModelStep>();
  for (const step of steps.toReversed()) {
    const parent = above(step);
    if (!parent) continue;
    if (step.kind === "tool" || callers.has(step)) callers.add(parent);
    const model = step.kind === "model" ? step : models.get(step);
    if (model && model.index > (models.get(parent)?.index ?? -1)) models.set(parent, model);
  }

  const reports = new Map<number, Report[]>();
  for (const step of callers) {
    const end = (ends[step.index] ?? step.index) + 1;
    const model = models.get(step);
    const isWholeRun = step.kind !== "tool" && step.index === 0 && end === steps.length;
    const path = isWholeRun ? undefined : pathOfReport(step, model);
    const holds = (spanId: string | null) => {
      let below = above(parents.get(spanId));
      while (below && below.index > step.index) below = above(below);
      return below === step;
    };
    if (path) addTo(reports, end, { step, path, model, holds });
  }
  return reports;
}

function pathOfReport(step: Step, model: ModelStep | undefined): string[] | undefined {
  const { output, kind } = step.span;
  if (step.kind === "tool" ? step.call.failure : kind !== "agent_step") return undefined;
  const key = REPLY_KEYS.find((name) => typeof valueAt(output, name) === "string");
  if (key !== undefined) return ["output", key];
  // Without a model, only words tell a sub-agent from a tool that calls others and works out its own figures.
  return typeof structured(output) === "string" || (step.kind === "tool" && model) ? ["output"] : undefined;
}
