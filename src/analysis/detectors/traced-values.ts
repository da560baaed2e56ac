import type { Conversation, Reply } from "../../../core/conversation/index.js";
import { spellingOf } from "../provenance/passages.js";
import { traceValues } from "../provenance/tracer.js";
import { needsSource } from "../provenance/values.js";
import type { DetectorContext } from "./detector.js";
import { fact } from "./fact.js";

/** The values that could be findings, with their sources. */
export const tracedIn = fact(({ trace, steps, modelSteps, allCalls, replies, given }: DetectorContext) =>
  traceValues({ trace, steps, modelSteps, calls: allCalls, replies } as Conversation, given, needsSource),
);

/** Where each reply first gives a figure that has no source. */
export const inventionsIn = fact((run: DetectorContext) => {
  const offsets = new Map<Reply, number>();
  for (const { owner, grounding, value } of tracedIn(run).toReversed()) {
    const isFigure = value.figure.kind !== "quotation" && /\d/.test(spellingOf(value));
    if ("reply" in owner && "missing" in grounding && isFigure) offsets.set(owner.reply, value.start);
  }
  return offsets;
});
