import type { Status } from "../../core/model/index.js";
import type { Finding, Severity } from "./summary.js";

/** The share of a run's remaining health that one finding takes away. */
const DAMAGE: Record<Severity, number> = { error: 0.6, warning: 0.25, info: 0.05 };

/**
 * 1 for a run with no findings, falling towards 0. Each further finding of one detector counts half as much as the
 * one before, and a run that itself ended in an error starts as if it had an `error` finding.
 */
export function healthOf(findings: readonly Finding[], status: Status = "ok"): number {
  const counts = new Map<string, number>();
  let health = status === "error" ? 1 - DAMAGE.error : 1;
  for (const finding of findings.toSorted((a, b) => DAMAGE[b.severity] - DAMAGE[a.severity])) {
    const earlier = counts.get(finding.detector) ?? 0;
    counts.set(finding.detector, earlier + 1);
    health *= 1 - DAMAGE[finding.severity] / 2 ** earlier;
  }
  return Math.round(health * 1000) / 1000;
}
