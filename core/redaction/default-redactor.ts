import { engineFor, type RedactionRules, type RedactorOptions, warnOfTestMode } from "./create-redactor.js";
import { compilePattern, listOf, type Pattern } from "./patterns.js";
import { type Engine, type Redactor, redactorFor } from "./redactor.js";

/** A setting that is left out stays as it was; one given as undefined goes back to the environment's. */
export interface RedactionSettings extends Pick<RedactorOptions, "fingerprintKey" | "testMode"> {
  redaction?: RedactionRules;
}

const SETTINGS = Symbol.for("tellwatch.redaction.settings.v1");
const shared = globalThis as { [SETTINGS]?: RedactionSettings };

function variable(name: string): string | undefined {
  try {
    return process.env[`TELLWATCH_${name}`] || process.env[`QAGENT_${name}`] || undefined;
  } catch {
    // Deno throws without --allow-env.
    return undefined;
  }
}

export function configuredFingerprintKey(): string | undefined {
  const key = shared[SETTINGS]?.fingerprintKey;
  return key === undefined ? variable("FINGERPRINT_KEY") : key || undefined;
}

const isOn = (setting: unknown) => /^\s*(?:true|1|yes|on)\s*$/i.test(String(setting));

/** Throws on a pattern that is not a valid expression, and then changes nothing. */
export function configureRedaction(settings: RedactionSettings = {}): void {
  const next = { ...shared[SETTINGS] };
  if ("fingerprintKey" in settings) next.fingerprintKey = settings.fingerprintKey;
  if ("testMode" in settings) next.testMode = settings.testMode;
  if ("redaction" in settings) next.redaction = settings.redaction && snapshot(settings.redaction);
  shared[SETTINGS] = next;
  if (isOn(next.testMode)) warnOfTestMode();
}

// An iterable may be good for one reading, and the engine is built again whenever the mode changes.
function snapshot(rules: RedactionRules): RedactionRules {
  return {
    patterns: listOf<Pattern>(rules.patterns).map(compilePattern),
    keys: listOf<string>(rules.keys),
    allow: listOf<Pattern>(rules.allow),
    allowKeys: listOf<string>(rules.allowKeys),
    ipAddresses: rules.ipAddresses,
  };
}

let built: (RedactionSettings & { engine: Engine }) | undefined;

function currentEngine(): Engine {
  const redaction = shared[SETTINGS]?.redaction;
  const testMode = isOn(shared[SETTINGS]?.testMode ?? variable("TEST_MODE"));
  const fingerprintKey = configuredFingerprintKey();
  if (
    !built ||
    built.redaction !== redaction ||
    built.testMode !== testMode ||
    built.fingerprintKey !== fingerprintKey
  ) {
    built = { redaction, testMode, fingerprintKey, engine: engineFor({ ...redaction, testMode, fingerprintKey }) };
    if (testMode) warnOfTestMode();
  }
  return built.engine;
}

/** Masks secrets and personal data with typed markers, in the mode set by `configure` or the environment. */
export const DEFAULT_REDACTOR: Redactor = redactorFor(currentEngine);
