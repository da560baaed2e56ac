import { matchesTool } from "../../core/conversation/index.js";
import type { Detector, DetectorContext } from "./detectors/detector.js";
import { DETECTORS } from "./detectors/index.js";
import { ContractError, type DetectedFinding, findingOf, observationsOf } from "./observations.js";
import { ReadOnlyError, readOnly } from "./read-only.js";
import { type AnalysisSettings, type DetectorSettings, optionValues } from "./settings.js";
import { SEVERITIES, type Unchecked } from "./summary.js";

/** Of each severity from each detector. More would add nothing but size to a summary. */
const MOST_FINDINGS = 25;
/** The file and line of the first frame that is neither Node's nor the read-only view's. */
const FRAME = /^ {4}at (?!.*\bnode:|.*read-only\.[jt]s:).*[\\/]([^\\/\n]+:\d+):\d+\)?$/m;

/** Every detector's findings: the gravest first, and those of one severity in the order of the run. */
export function detect(run: DetectorContext, { detectors }: AnalysisSettings, plugins: readonly Detector[]) {
  const detected: DetectedFinding[] = [];
  const unchecked: Unchecked[] = [];
  for (const detector of [...DETECTORS, ...plugins]) {
    try {
      const { found, reason } = findingsOf(detector, run, detectors[detector.name]);
      detected.push(...found);
      if (reason) unchecked.push({ detector: detector.name, reason });
    } catch (error) {
      unchecked.push({ detector: detector.name, reason: failureOf(error), failed: true });
    }
  }
  if (detected.length < 2) return { detected, unchecked };
  const positions = new Map<string | null, number>(run.steps.map(({ span, index }) => [span.id, index]));
  const rank = ({ finding }: DetectedFinding) => SEVERITIES.indexOf(finding.severity);
  const position = ({ finding }: DetectedFinding) => positions.get(finding.spanId) ?? positions.size;
  return { detected: detected.sort((a, b) => rank(a) - rank(b) || position(a) - position(b)), unchecked };
}

/** With the first reason that it gave for not judging. Throws what the detector throws, or a ContractError. */
export function findingsOf(detector: Detector, run: DetectorContext, settings: DetectorSettings = {}) {
  const found: DetectedFinding[] = [];
  let reason: string | undefined;
  if (settings.enabled === false || (detector.waitsForEnd && !run.settled)) return { found, reason };
  // The tests hold our own detectors to the same view, so that every run need not pay for it.
  const isPlugin = !DETECTORS.includes(detector);
  const result = detector.detect(isPlugin ? readOnly(run) : run, optionValues(detector, settings));
  const counts = { error: 0, warning: 0, info: 0 };
  for (const observation of observationsOf(result, run)) {
    if ("unchecked" in observation) {
      reason ??= observation.unchecked;
      continue;
    }
    const { tool } = observation;
    if (tool !== undefined && settings.ignoreTools?.some((pattern) => matchesTool(pattern, tool))) continue;
    const severity = settings.severity ?? observation.severity;
    if (++counts[severity] > MOST_FINDINGS) continue;
    found.push(findingOf(detector.name, { ...observation, severity }, isPlugin));
  }
  return { found, reason };
}

/** The kind of an error and its place in the code. Its message and its name could quote a payload, and those cannot. */
export function failureOf(error: unknown): string {
  if (!(error instanceof Error)) return "it threw something that is not an Error";
  if (error instanceof ContractError) return error.message;
  const [stack, message] = [String(error.stack), String(error.message)];
  // A tool's result may itself be a stack, so no line of the message or the name counts as a frame.
  const quoted = `${error.name}: ${message}`;
  const frames = stack.includes(message) ? stack.split("\n").filter((line) => !quoted.includes(line)) : [];
  const [, place] = FRAME.exec(frames.join("\n")) ?? [];
  const what = error instanceof ReadOnlyError ? message : `it threw ${error.constructor.name}`;
  return place ? `${what} (${place})` : what;
}
