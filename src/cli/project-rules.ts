import { configureRedaction, type RedactionSettings } from "../../core/redaction/index.js";
import type { Settings } from "../pipeline/index.js";
import type { Config } from "./config-file.js";

/**
 * The rules that a test runs under. Detectors and prices come from the config file alone, so that a result does not
 * depend on whose database is at hand. What either says to mask is masked, here and in the agent's process.
 */
export function adoptRules(
  { settings, plugins, prices, redaction: own }: Config,
  stored?: Pick<Settings, "redaction">,
) {
  const { patterns = [], keys = [], ipAddresses = false } = stored?.redaction ?? {};
  const redaction: RedactionSettings = {
    ...(own.mode === "fingerprint" && own.fingerprintKey && { fingerprintKey: own.fingerprintKey }),
    redaction: {
      patterns: [...own.patterns, ...patterns],
      keys: [...own.keys, ...keys],
      allow: own.allow,
      allowKeys: own.allowKeys,
      ipAddresses: own.ipAddresses || ipAddresses,
    },
  };
  configureRedaction(redaction);
  return { settings, plugins, prices, redaction };
}
