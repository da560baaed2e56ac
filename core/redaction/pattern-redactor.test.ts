import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { DEFAULT_PATTERNS, DEFAULT_SENSITIVE_KEYS, PatternRedactor, REDACTED, redactionModeOf } from "./index.js";
import { agentlensRedact, nearSecrets } from "./test-support/agentlens.js";
import { JWT, KEYS, PEM } from "./test-support/samples.js";

const redactor = new PatternRedactor();

describe("PatternRedactor", () => {
  it("is a function that returns a new value with plain markers", () => {
    const input = { list: [{ note: `use ${KEYS.openai}`, count: 3, mail: "ada@example.com" }] };
    const before = structuredClone(input);
    expect(redactor(input)).toEqual({ list: [{ note: "use [REDACTED]", count: 3, mail: "ada@example.com" }] });
    expect(input).toEqual(before);
    expect(redactor).toBeInstanceOf(PatternRedactor);
    expect(redactor.call(undefined, [JWT, PEM])).toEqual([REDACTED, REDACTED]);
    expect(redactionModeOf(redactor)).toBe("custom");
  });

  it("masks the values of sensitive keys whatever their type", () => {
    for (const key of DEFAULT_SENSITIVE_KEYS) {
      const spelled = key.toUpperCase().replaceAll("_", "-");
      for (const value of [1, null, true, ["a"], { a: 1 }]) {
        expect(redactor({ [spelled]: value })).toEqual({ [spelled]: REDACTED });
      }
    }
    expect(DEFAULT_SENSITIVE_KEYS.size).toBe(20);
  });

  it("tells sensitive keys by name and by ending", () => {
    const keys = [
      "openai_api_key",
      "DB-PASSWORD",
      "app_secret",
      "accessToken",
      "max_tokens",
      "secretary",
      "constructor",
    ];
    expect(keys.filter((key) => redactor.isSensitiveKey(key))).toEqual(keys.slice(0, 4));
  });

  it("takes patterns, keys and a replacement", () => {
    const patterns = [...DEFAULT_PATTERNS, /\bINTERNAL-[0-9]{6}\b/y, String.raw`(?i)pin (?P<secret>\d+)`];
    const options = { keys: [...DEFAULT_SENSITIVE_KEYS, "session_id"], replacement: "$&*" };
    for (const custom of [new PatternRedactor(patterns, options), new PatternRedactor({ patterns, ...options })]) {
      expect(custom({ "Session-Id": 7, text: "a INTERNAL-123456, PIN 12, pin 3, Bearer abcdefgh" })).toEqual({
        "Session-Id": "$&*",
        text: "a $&*, PIN $&*, pin $&*, Bearer $&*",
      });
    }
    expect(new PatternRedactor([], { keys: [] })({ token: KEYS.openai })).toEqual({ token: KEYS.openai });
    expect(() => new PatternRedactor(["("])).toThrow(/Invalid regular expression/);
  });

  it("keeps a key named __proto__ as data", () => {
    const json = '{"__proto__":{"token":"x"}}';
    expect(JSON.stringify(redactor(JSON.parse(json)))).toBe(json.replace("x", REDACTED));
  });

  it("gives the same text as agentlens's own expressions", () => {
    let changed = 0;
    const property = fc.property(nearSecrets, (text) => {
      const expected = agentlensRedact(text);
      if (expected !== text) changed++;
      return redactor.redactText(text) === expected;
    });
    fc.assert(property, { seed: 2, numRuns: 20_000 });
    expect(changed).toBeGreaterThan(3000);
  });

  // At this size a quadratic search takes many minutes.
  it.each(["a-", "eyJ-", "-----BEGIN PRIVATE KEY-----", "token "])("gets through 2 MB of %j", (unit) => {
    const text = unit.repeat(2e6 / unit.length);
    expect(redactor.redactText(`${text} ${JWT}`) === `${text} ${REDACTED}`).toBe(true);
  });
});
