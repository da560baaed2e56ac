import type { Json } from "../../core/model/index.js";
import type { Detector, Observation } from "./detectors/detector.js";
import { DETECTORS } from "./detectors/index.js";
import type { Run } from "./detectors/run.js";
import { generaliseName } from "./issues.js";
import { matchesTool } from "./language/tool-names.js";
import type { AnalysisSettings, DetectorSettings } from "./settings.js";
import { type Finding, SEVERITIES } from "./summary.js";

/** Of each severity from each detector. More would add nothing but size to a summary. */
const MOST_FINDINGS = 25;

export interface DetectedFinding {
  finding: Finding;
  /** The title of its issue. */
  title: string;
}

/** Every detector's findings: the gravest first, and those of one severity in the order of the run. */
export function detect(run: Run, settings: AnalysisSettings): DetectedFinding[] {
  const detected = DETECTORS.flatMap((detector) => {
    const own = settings.detectors[detector.name];
    return own?.enabled === false || (detector.waitsForEnd && !run.context.settled)
      ? []
      : findingsOf(detector, run, own);
  });
  if (detected.length < 2) return detected;
  const positions = new Map<string | null, number>(run.conversation.steps.map(({ span, index }) => [span.id, index]));
  const rank = ({ finding }: DetectedFinding) => SEVERITIES.indexOf(finding.severity);
  const position = ({ finding }: DetectedFinding) => positions.get(finding.spanId) ?? positions.size;
  return detected.sort((a, b) => rank(a) - rank(b) || position(a) - position(b));
}

function findingsOf(detector: Detector, run: Run, settings: DetectorSettings | undefined): DetectedFinding[] {
  const options = Object.entries(detector.options ?? {}).map(([name, option]) => [
    name,
    Number(settings?.[name] ?? option.default),
  ]);
  const counts = { error: 0, warning: 0, info: 0 };
  const detected: DetectedFinding[] = [];
  for (const observation of detector.detect(run, Object.fromEntries(options))) {
    const { tool, span, message, evidence } = observation;
    if (tool !== undefined && settings?.ignoreTools.some((pattern) => matchesTool(pattern, tool))) continue;
    const severity = settings?.severity ?? observation.severity;
    if (++counts[severity] > MOST_FINDINGS) continue;
    const finding = {
      detector: detector.name,
      severity,
      spanId: span?.id ?? null,
      spanName: span?.name ?? null,
      message,
      // The copy drops what is undefined and shares nothing with the trace.
      evidence: JSON.parse(JSON.stringify(evidence)) as Json,
    };
    detected.push({ finding, title: titleOf(observation) });
  }
  return detected;
}

function titleOf({ title, tool }: Observation): string {
  return tool ? title.replace(tool, () => generaliseName(tool)) : title;
}
