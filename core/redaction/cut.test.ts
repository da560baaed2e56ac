import fc from "fast-check";
import { describe, expect, it } from "vitest";
import type { Json } from "../model/index.js";
import { cutOversized } from "./index.js";

const bytesOf = (value: Json) => Buffer.byteLength(JSON.stringify(value));

describe("cutOversized", () => {
  it("returns a value that fits as it is", () => {
    const value = { text: "x".repeat(989) };
    expect(cutOversized(value, 1000)).toBe(value);
    expect(cutOversized(value, 999)).not.toBe(value);
  });

  it("keeps small members whole and says how large the others were", () => {
    const result = cutOversized({ page: "x".repeat(50_000), status: "ok", id: 7 }, 1000);
    expect(result).toEqual({
      page: expect.stringMatching(/^x{800,}\[TRUNCATED: 50000 characters\]$/),
      status: "ok",
      id: 7,
    });
  });

  it("keeps the start of a long list and counts the rest", () => {
    const result = cutOversized(Array(10_000).fill({ id: 1 }), 1000) as Json[];
    expect(result).toEqual([...Array(105).fill({ id: 1 }), "[TRUNCATED: 9895 more items]"]);
  });

  it("splits neither a character nor a mask", () => {
    for (let limit = 100; limit < 140; limit++) {
      expect(cutOversized("😀".repeat(500), limit)).toMatch(/^(?:😀)+\[TRUNCATED: 1000 characters\]$/u);
      expect(cutOversized("[REDACTED:email]".repeat(50), limit)).toMatch(/^(?:\[REDACTED:email\])+\[TRUNCATED/);
    }
  });

  it("always fits the limit, and leaves its input alone", () => {
    const value = fc.array(fc.jsonValue({ stringUnit: "binary" }) as fc.Arbitrary<Json>, {
      maxLength: 30,
      size: "max",
    });
    const property = fc.property(value, fc.integer({ min: 64, max: 2000 }), (original, limit) => {
      const before = JSON.stringify(original);
      const result = cutOversized(original, limit);
      expect(bytesOf(result)).toBeLessThanOrEqual(limit);
      expect(result === original || JSON.stringify(result).includes("[TRUNCATED: ")).toBe(true);
      expect(JSON.stringify(original)).toBe(before);
    });
    fc.assert(property, { seed: 6, numRuns: 300 });
  });
});
