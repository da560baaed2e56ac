import { leadsToEstimate } from "../language/hedges.js";
import { FEW_AMOUNTS } from "../provenance/numbers.js";
import { locate, sourceOf, spellingOf } from "../provenance/passages.js";
import type { Report } from "../provenance/teams.js";
import type { Traced } from "../provenance/tracer.js";
import type { Observation } from "./detector.js";
import { quoted } from "./evidence.js";
import { describeMismatch } from "./traced-values.js";

/** Round numbers are often one digit apart by chance. */
const isExact = (text: string) => text.replace(/\D/g, "").replace(/^0+|0+$/g, "").length >= 3;

/** A figure in a sub-agent's report that is not the one its tools gave. Its caller then repeats it in good faith. */
export function changedFigure({ value, grounding, mismatch }: Traced, report: Report): Observation | undefined {
  const { span } = report.step;
  const text = spellingOf(value);
  if (leadsToEstimate(value.passage.text.slice(Math.max(0, value.start - 40), value.start))) return undefined;
  const finding = (clause: string, evidence: object): Observation => ({
    severity: "warning",
    span,
    tool: report.step.kind === "tool" ? span.name : undefined,
    message: `${span.name} passed up ${quoted(text)}${clause}.`,
    title: `${span.name} changes a figure on its way up`,
    evidence: { kind: value.figure.kind, value: text, place: locate(value).place, ...evidence },
  });
  if (mismatch) {
    const { clause, evidence } = describeMismatch(mismatch);
    return finding(` ${clause}`, evidence);
  }
  const missing = "unknown" in grounding ? (grounding.otherwise ?? grounding.ofCode) : grounding;
  if (!missing || !("missing" in missing)) return undefined;
  // A gap that may hold the figure excuses it, but not the mere lack of the sub-agent's own model calls.
  if ("unknown" in grounding && grounding.unknown !== "unrecorded") return undefined;
  const nearest = missing.nearest && sourceOf(missing.nearest);
  if (nearest && report.holds(nearest.place.spanId) && isExact(nearest.text))
    return finding(
      `, where ${nearest.tool ? `${nearest.tool} had given it` : "it had been given"} ${quoted(nearest.text)}`,
      { nearest },
    );
  // What its model said in words has been judged as a reply.
  const isOwn = missing === grounding && !report.model?.response?.content?.includes(text);
  const isInvented = isOwn && value.figure.kind === "amount" && missing.amountsKnown <= FEW_AMOUNTS;
  return isInvented ? finding(", which was not found to follow from what it had seen", { nearest }) : undefined;
}
