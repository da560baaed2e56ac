import type { Place } from "../../../../core/conversation/index.js";
import { isJsonObject, type JsonObject } from "../../../../core/model/index.js";
import { isProblem, POINTS_AT_STEPS } from "../../traces/outcome.js";
import type { PlacedFinding } from "./trace-model.js";

/** A finding's evidence, parted into what is read and the other steps that it points at. */
export function evidenceOf({ evidence, spanId }: PlacedFinding): { facts: JsonObject; spanIds: string[] } {
  const fields = Object.entries(isJsonObject(evidence) ? evidence : {});
  const spanIds = fields
    .filter(([name]) => POINTS_AT_STEPS.test(name))
    .flatMap(([, value]) => (isJsonObject(value) ? value.spanId : value))
    .filter((id) => typeof id === "string");
  return {
    facts: Object.fromEntries(fields.filter(([name]) => !POINTS_AT_STEPS.test(name))),
    spanIds: [...new Set(spanIds)].filter((id) => id !== spanId),
  };
}

/** The sentences that findings quote. One that is about a single value marks that value instead. */
export function quotesOf(findings: PlacedFinding[]): Place[] {
  return findings.flatMap((finding) => {
    const place = isJsonObject(finding.evidence) ? finding.evidence.place : undefined;
    const isQuote = isProblem(finding) && finding.value === null && isJsonObject(place) && place.range;
    return isQuote ? [place as unknown as Place] : [];
  });
}
