import { z } from "zod";
import type { Trace } from "../../../core/model/index.js";
import { analyse } from "../analyse.js";
import { type Link, provenanceOf } from "../provenance/index.js";
import { DEFAULT_SETTINGS, DETECTOR_CATALOG } from "../settings.js";
import { type Finding, SEVERITIES } from "../summary.js";
import { defineEvaluator, type EvalContext, listed, listOption, optionsOf, type Verdict } from "./evaluator.js";

function findingsOf(trace: Trace, { settings, prices, sources }: EvalContext): Finding[] {
  return analyse(trace, { settings, prices, provenance: sources, quiet: true }).summary.findings;
}

function failedBy(findings: Finding[]): Verdict {
  const lines = findings.map(
    ({ detector, spanName, message }) => `${detector}${spanName ? ` at ${spanName}` : ""}: ${message}`,
  );
  return { passed: false, reason: listed(lines, "\n"), details: { findings: findings.map((one) => ({ ...one })) } };
}

const detectorNames = listOption(z.enum(DETECTOR_CATALOG.map(({ name }) => name)));

export const noFindings = defineEvaluator({
  schema: optionsOf("no_findings", {
    severity: z.enum(SEVERITIES).default("warning").describe("The mildest severity that counts."),
    detectors: detectorNames.optional().describe("Count these detectors alone."),
    ignore: detectorNames.default([]),
  }),
  evaluate(trace, { severity, detectors, ignore }, context) {
    const findings = findingsOf(trace, context).filter(
      (finding) =>
        SEVERITIES.indexOf(finding.severity) <= SEVERITIES.indexOf(severity) &&
        (detectors?.includes(finding.detector) ?? true) &&
        !ignore.includes(finding.detector),
    );
    return findings.length > 0 ? failedBy(findings) : { passed: true, reason: "Nothing was found." };
  },
});

const INVENTIONS = ["ungrounded-argument", "ungrounded-claim", "phantom-action"];

export const hallucination = defineEvaluator({
  schema: optionsOf("hallucination", {}),
  evaluate(trace, _options, context) {
    const found = new Map<string, Finding>();
    const linked = new Map<string, Link>();
    // A project that silences these detectors has not asked for this check to pass, but its tools are what it says.
    const settings = { ...DEFAULT_SETTINGS, tools: (context.settings ?? DEFAULT_SETTINGS).tools };
    for (const turn of context.turns?.() ?? [{ trace, sources: context.sources }]) {
      for (const finding of findingsOf(turn.trace, { settings, sources: turn.sources })) {
        if (INVENTIONS.includes(finding.detector)) found.set(finding.message, finding);
      }
      for (const link of provenanceOf(turn.trace, turn.sources)) linked.set(`${link.origin.type} ${link.text}`, link);
    }
    const [findings, links] = [[...found.values()], [...linked.values()]];
    if (findings.length > 0) {
      return { ...failedBy(findings), score: Math.max(0, 1 - findings.length / Math.max(links.length, 1)) };
    }
    const unrecorded = links.filter(({ origin }) => origin.type === "unknown" && origin.reason !== "masked");
    if (unrecorded.length === 0) return { passed: true, reason: `None of ${links.length} values was invented.` };
    const values = listed([...new Set(unrecorded.map(({ text }) => text))]);
    return { passed: "unknown", reason: `Cannot verify ${values}: not all that the model saw is recorded.` };
  },
});
