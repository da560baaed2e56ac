import type { StoredFinding, StoredSummary } from "../../../src/store/types.js";
import { type Look, SEVERITY_LOOKS, STATUS_LOOKS } from "../ui/badge.js";

const RANKS = { error: 0, warning: 1, info: 2 };
const rankOf = ({ severity, falseAlarm }: StoredFinding) => (falseAlarm ? 3 : RANKS[severity]);

export const worstFirst = <T extends StoredFinding>(findings: T[]) =>
  findings.toSorted((a, b) => rankOf(a) - rankOf(b));

/** An error or a warning that nobody has called a false alarm. */
export const isProblem = ({ severity, falseAlarm }: StoredFinding) => severity !== "info" && !falseAlarm;

/** The problems among some findings, worst first. */
export const problemsOf = (findings: StoredFinding[]) => worstFirst(findings.filter(isProblem));

/** How a run went, from its status and its findings together: a run that ended well may still have failed. */
export function outcomeOf({ status, abandoned, waiting, findings, analysisFailed, unchecked }: StoredSummary): Look {
  if (abandoned) return STATUS_LOOKS.abandoned;
  // A pause must not hide what went wrong before it.
  if (waiting && (status !== "ok" || !findings.some(isProblem))) return STATUS_LOOKS.waiting;
  if (status !== "ok") return STATUS_LOOKS[status];
  if (analysisFailed) return { ...SEVERITY_LOOKS.info, label: "Not analysed" };
  const worst = problemsOf(findings)[0]?.severity;
  if (worst === "error") return { ...SEVERITY_LOOKS.error, label: "Failed silently" };
  if (worst === "warning") return { ...SEVERITY_LOOKS.warning, label: "Suspect" };
  if (unchecked?.length) return { ...SEVERITY_LOOKS.info, label: "Not fully checked" };
  return { ...STATUS_LOOKS.ok, label: "No problems found" };
}

/** Input and output together. Null where neither is known. */
export const tokensOf = ({ inputTokens, outputTokens }: Pick<StoredSummary, "inputTokens" | "outputTokens">) =>
  inputTokens === null && outputTokens === null ? null : (inputTokens ?? 0) + (outputTokens ?? 0);

/** The fields of a finding's evidence that point at steps, and mean something only on the trace's page. */
export const POINTS_AT_STEPS = /^(place|spanIds?|\w+SpanIds?)$/;
