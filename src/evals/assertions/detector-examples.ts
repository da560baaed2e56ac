import { AssertionError } from "node:assert";
import { inspect, isDeepStrictEqual } from "node:util";
import { prepare } from "../../analysis/analyse.js";
import { findingsOf } from "../../analysis/detect.js";
import type { Detector } from "../../analysis/detectors/detector.js";
import { checkPlugins } from "../../analysis/plugins.js";
import { analysisSettingsSchema, detectorFaults } from "../../analysis/settings.js";
import type { Finding } from "../../analysis/summary.js";
import { decodeDocument } from "../../formats/document.js";
import { createFragmentRedactor, redactionPolicySchema } from "../../pipeline/redact.js";
import { redactedTrace } from "../../pipeline/unpack-trace.js";

export interface DetectorExample {
  name?: string;
  /** A list of chat messages, a trace, or any other run that `tellwatch check` reads. */
  run: object;
  options?: Record<string, number>;
  /** As in the config file. */
  tools?: { read?: string[]; write?: string[] };
  redaction?: object;
}

/** The fields that are given must be equal, or match where they are patterns. */
export type ExpectedFinding = { [Field in keyof Finding]?: Finding[Field] | RegExp };

export interface DetectorExamples {
  /** Runs in which it must find nothing. */
  valid: DetectorExample[];
  /** Runs in which it must find something: if `findings` is given, just those, in the order that it yields them. */
  invalid: (DetectorExample & { findings?: ExpectedFinding[] })[];
}

/** The run is read and masked as it is in earnest, so a detector that relies on what gets masked fails here too. */
function findingsIn(detector: Detector, { run, options, tools, redaction = {} }: DetectorExample): Finding[] {
  const { fragments, rejected } = decodeDocument(JSON.parse(JSON.stringify(run ?? null)));
  const settings = analysisSettingsSchema.parse({ detectors: { [detector.name]: options }, tools });
  const [fault] = [
    ...rejected.map(({ where, reason }) => `${where}: ${reason}`),
    ...detectorFaults(settings.detectors, [detector]).map(({ path, message }) => `${path.join(".")}: ${message}`),
  ];
  if (fault) throw new TypeError(fault);
  if (new Set(fragments.map(({ traceId }) => traceId)).size !== 1) throw new TypeError("it must hold exactly one run");
  const trace = redactedTrace(fragments, createFragmentRedactor(redactionPolicySchema.parse(redaction)));
  const { context } = prepare(trace, { settings, quiet: true });
  return findingsOf(detector, context, settings.detectors[detector.name]).found.map(({ finding }) => finding);
}

function matches(finding: Finding | undefined, expected: ExpectedFinding): boolean {
  return Object.entries(expected).every(([field, wanted]) => {
    const value = finding?.[field as keyof Finding];
    if (!(wanted instanceof RegExp)) return isDeepStrictEqual(value, wanted);
    return (typeof value === "string" ? value : String(JSON.stringify(value))).search(wanted) >= 0;
  });
}

/** `expected` is undefined where any finding will do. */
function faultOf(detector: Detector, example: DetectorExample, expected?: ExpectedFinding[]): string | undefined {
  const shown = (list: object[]) => (list.length > 0 ? inspect(list, { depth: 5 }) : "no finding");
  try {
    const found = findingsIn(detector, example);
    if (!expected) return found.length > 0 ? undefined : "expected a finding, but got none";
    if (found.length === expected.length && expected.every((one, at) => matches(found[at], one))) return undefined;
    return `expected ${shown(expected)}, but got ${shown(found)}`;
  } catch (error) {
    return error instanceof Error ? error.stack : `it threw ${inspect(error)}`;
  }
}

/** Throws an AssertionError that names every example which the detector gets wrong. Call it in any runner's test. */
export function testDetector(detector: Detector, { valid = [], invalid = [] }: Partial<DetectorExamples>): void {
  checkPlugins([detector]);
  if (valid.length + invalid.length === 0) throw new TypeError("Give at least one valid or invalid example.");
  const line = (place: string, { name }: DetectorExample, fault: string | undefined) =>
    fault ? `${place}${name ? ` (${name})` : ""}: ${fault}` : [];
  const faults = [
    ...valid.flatMap((one, at) => line(`valid[${at}]`, one, faultOf(detector, one, []))),
    ...invalid.flatMap((one, at) =>
      line(`invalid[${at}]`, one, faultOf(detector, one, one.findings?.length ? one.findings : undefined)),
    ),
  ];
  if (faults.length === 0) return;
  throw new AssertionError({ message: `${detector.name} failed:\n${faults.join("\n")}`, stackStartFn: testDetector });
}
