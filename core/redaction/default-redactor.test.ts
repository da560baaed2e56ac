import { createHmac } from "node:crypto";
import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { configureRedaction, DEFAULT_REDACTOR, redactionModeOf } from "./index.js";
import { KEYS } from "./test-support/samples.js";

const TEXT = `ada@example.com 4111111111111111 ${KEYS.openai}`;
const ALWAYS = "[REDACTED:card_number] [REDACTED:api_key]";
const printed = (key: string) =>
  `[REDACTED:email:fp=${createHmac("sha256", key).update("ada@example.com").digest("hex").slice(0, 12)}] ${ALWAYS}`;

describe("DEFAULT_REDACTOR", () => {
  beforeEach(() => {
    vi.spyOn(console, "warn").mockImplementation(() => {});
    Reflect.deleteProperty(globalThis, Symbol.for("tellwatch.redaction.warned.v1"));
  });
  afterEach(() => {
    configureRedaction({ fingerprintKey: undefined, testMode: undefined, redaction: undefined });
    vi.unstubAllEnvs();
    vi.restoreAllMocks();
  });

  it("is strict with no settings", () => {
    expect(DEFAULT_REDACTOR(TEXT)).toBe(`[REDACTED:email] ${ALWAYS}`);
    expect(redactionModeOf(DEFAULT_REDACTOR)).toBe("strict");
  });

  it.each(["TELLWATCH", "QAGENT"])("follows the %s variables", (prefix) => {
    vi.stubEnv(`${prefix}_FINGERPRINT_KEY`, "k");
    vi.stubEnv(`${prefix}_TEST_MODE`, "false");
    expect([redactionModeOf(DEFAULT_REDACTOR), DEFAULT_REDACTOR(TEXT)]).toEqual(["fingerprint", printed("k")]);
    vi.stubEnv(`${prefix}_TEST_MODE`, "True");
    expect([redactionModeOf(DEFAULT_REDACTOR), DEFAULT_REDACTOR(TEXT)]).toEqual(["test", `ada@example.com ${ALWAYS}`]);
    expect(console.warn).toHaveBeenCalledOnce();
  });

  it("puts configured settings before the environment, and keeps those not named", () => {
    vi.stubEnv("TELLWATCH_TEST_MODE", "true");
    configureRedaction({ fingerprintKey: "k", redaction: { keys: new Set(["badge"]).values() } });
    expect(DEFAULT_REDACTOR({ badge: 1 })).toEqual({ badge: "[REDACTED:secret]" });
    configureRedaction({ testMode: false });
    configureRedaction();
    expect(DEFAULT_REDACTOR({ badge: 1, text: TEXT })).toEqual({ badge: "[REDACTED:secret]", text: printed("k") });
  });

  it("refuses a bad pattern when it is configured", () => {
    expect(() => configureRedaction({ testMode: true, redaction: { patterns: ["("] } })).toThrow(/regular expression/);
    expect(redactionModeOf(DEFAULT_REDACTOR)).toBe("strict");
  });

  it("shares its settings, and its one warning, with another installed copy", async () => {
    vi.resetModules();
    const copy = await import("./index.js");
    expect(copy.DEFAULT_REDACTOR).not.toBe(DEFAULT_REDACTOR);
    configureRedaction({ testMode: true });
    expect(copy.DEFAULT_REDACTOR("+1 415 555 0132")).toBe("+1 415 555 0132");
    expect(redactionModeOf(copy.DEFAULT_REDACTOR)).toBe("test");
    expect(vi.mocked(console.warn).mock.calls).toEqual([
      ["tellwatch test mode: emails and phone numbers are not masked. Do not use with real customer data."],
    ]);
  });
});
