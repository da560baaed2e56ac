import { type Call, succeeded } from "../../../core/conversation/index.js";
import { isMoneyField } from "../language/money.js";
import { FEW_AMOUNTS } from "../provenance/numbers.js";
import { fieldNameOf, fieldOf, locate, spellingOf } from "../provenance/passages.js";
import type { Grounding } from "../provenance/tracer.js";
import { defineDetector } from "./detector.js";
import { about } from "./evidence.js";
import { tracedIn } from "./traced-values.js";

/** Smaller numbers are quantities and settings that the agent is there to choose. */
const SMALLEST = 20;

export const computedArgument = defineDetector({
  name: "computed-argument",
  description:
    "A change was made with an amount that neither the user nor a tool gave, so it rests on the model's arithmetic.",
  *detect(run) {
    const reported = new Set<Call>();
    for (const { value, owner, grounding } of tracedIn(run)) {
      const { figure, passage, isWhole } = value;
      if (!("call" in owner) || !isWhole || !("value" in figure) || figure.value < SMALLEST || !isOwn(grounding))
        continue;
      const { call } = owner;
      if (reported.has(call) || !run.isWrite(call) || !succeeded(call) || !isMoneyField(fieldNameOf(passage))) continue;
      reported.add(call);
      const { place, path } = locate(value);
      const hasNoSource = "missing" in grounding;
      yield {
        severity: hasNoSource && grounding.amountsKnown <= FEW_AMOUNTS ? "warning" : "info",
        ...about(call),
        message: `${call.name} was given ${spellingOf(value)} as ${fieldOf(path)}, which ${hasNoSource ? "was not found to follow from anything that the model had seen" : "the model worked out itself"}.`,
        title: `${call.name} is given an amount with no source`,
        evidence: { tool: call.name, argument: fieldOf(path), value: figure.value, place },
      };
    }
  },
});

function isOwn(grounding: Grounding): boolean {
  return (
    "missing" in grounding ||
    ("known" in grounding &&
      "operation" in grounding.known &&
      !["spelling", "rounding"].includes(grounding.known.operation))
  );
}
