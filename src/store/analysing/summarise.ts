import { latencyOf, type Trace } from "../../../core/model/index.js";
import { type Analysis, analyse } from "../../analysis/analyse.js";
import { healthOf } from "../../analysis/health.js";
import type { History } from "../../analysis/history.js";
import type { Finding } from "../../analysis/summary.js";
import { totalsOf } from "../../analysis/totals.js";
import { shortName } from "../hash.js";
import type { Settings } from "../settings.js";
import type { StoredSummary } from "../types.js";

export interface Circumstances {
  settings: Settings;
  history: History | undefined;
  quiet: boolean;
  /** The keys of the findings that were marked as false alarms. */
  falseAlarms: Set<string>;
}

export interface Verdict extends Analysis {
  summary: StoredSummary;
  /** Why the detectors gave no verdict. */
  failure?: string;
}

/** Names each finding by its detector, its span and its place among those alike, which outlasts a change of wording. */
export function findingKeys(findings: Finding[]): string[] {
  const seen = new Map<string, number>();
  return findings.map(({ detector, spanId }) => {
    const kind = `${detector} ${shortName(spanId ?? "")}`;
    seen.set(kind, (seen.get(kind) ?? 0) + 1);
    return `${seen.get(kind)} ${kind}`;
  });
}

/** Keeps a trace in the lists, and says that nothing is known of it. */
export function failedVerdict(trace: Trace, failure: string): Verdict {
  const totals = totalsOf({ spans: [] });
  const { id, name, status, startTime } = trace;
  const summary: StoredSummary = {
    ...{ id, name, status, startTime, latencyMs: latencyOf(trace), spanCount: trace.spans.length },
    ...{ llmCalls: 0, toolCalls: [], models: [], inputTokens: null, outputTokens: null, costUsd: null },
    ...{ health: 1, findings: [], analysisFailed: true },
  };
  return { summary, settled: false, occurrences: [], totals, failedTools: [], failure };
}

function withFalseAlarms(summary: StoredSummary, falseAlarms: Set<string>): StoredSummary {
  if (falseAlarms.size === 0) return summary;
  const keys = findingKeys(summary.findings);
  const findings = summary.findings.map((finding, at) =>
    falseAlarms.has(keys[at] as string) ? { ...finding, falseAlarm: true } : finding,
  );
  return {
    ...summary,
    findings,
    health: healthOf(
      findings.filter((finding) => !finding.falseAlarm),
      summary.status,
    ),
  };
}

/** Never throws. */
export function summarise(trace: Trace, { settings, history, quiet, falseAlarms }: Circumstances): Verdict {
  try {
    const analysis = analyse(trace, {
      settings: settings.analysis,
      prices: settings.prices,
      quiet,
      history,
    });
    return { ...analysis, summary: withFalseAlarms(analysis.summary, falseAlarms) };
  } catch (error) {
    // The message could quote a payload; the place in our code cannot.
    const place = /^ {4}at .*/m.exec((error as Error).stack ?? "")?.[0].trim();
    return failedVerdict(trace, `${(error as Error).name} ${place}`);
  }
}
