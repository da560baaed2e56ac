import type { Conversation, Reply } from "../../../core/conversation/index.js";
import { sourceOf, spellingOf } from "../provenance/passages.js";
import { type Grounding, type Missing, traceValues } from "../provenance/tracer.js";
import type { UnknownReason } from "../provenance/types.js";
import type { Mismatch } from "../provenance/units.js";
import type { Abstention, DetectorContext } from "./detector.js";
import { quoted } from "./evidence.js";
import { fact } from "./fact.js";

/** The values that could be findings, with their sources. */
export const tracedIn = fact(({ trace, steps, modelSteps, allCalls, replies, given }: DetectorContext) =>
  traceValues({ trace, steps, modelSteps, calls: allCalls, replies } as Conversation, given, "findings"),
);

const GAPS: Partial<Record<UnknownReason, string>> = {
  masked: "a value may come from masked text",
  cut: "a value may come from text that was too long to keep",
  unrecorded: "a value may come from input to the model that was not recorded",
  attachment: "a value may come from an image, a recording or a file",
  relayed: "a member of the team relays values from pages or tools that the log does not show",
};

/** The value has no source in the record. With `gap`, it may have one in what the record lacks. */
export function lackOf(grounding: Grounding): { missing: Missing; gap?: Abstention } | undefined {
  if ("missing" in grounding) return { missing: grounding };
  if (!("unknown" in grounding) || !grounding.otherwise) return undefined;
  return { missing: grounding.otherwise, gap: { unchecked: GAPS[grounding.unknown] ?? "" } };
}

/** The end of a sentence about an amount in the wrong unit, the end of its issue's title, and its evidence. */
export function describeMismatch({ kind, source: mention, was, became }: Mismatch) {
  const source = sourceOf(mention);
  return {
    clause: `in ${became}, but its source, ${quoted(source.text)}${source.field ? ` at ${source.field}` : ""}, is in ${was}`,
    fault: kind === "scale" ? `${was} as ${became}` : "an amount in another currency",
    evidence: { source, was, became },
  };
}

/** Where each reply first gives a figure that has no source. */
export const inventionsIn = fact((run: DetectorContext) => {
  const offsets = new Map<Reply, number>();
  for (const { owner, grounding, value } of tracedIn(run).toReversed()) {
    const isFigure = value.figure.kind !== "quotation" && /\d/.test(spellingOf(value));
    if ("reply" in owner && "missing" in grounding && isFigure) offsets.set(owner.reply, value.start);
  }
  return offsets;
});
