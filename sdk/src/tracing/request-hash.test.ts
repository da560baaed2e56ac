import { createHash } from "node:crypto";
import fc from "fast-check";
import { expect, it } from "vitest";
import { canonicalJson, type Json } from "../../../core/model/index.js";
import { RequestHasher } from "./request-hash.js";

it("gives each request the hash of its whole text, whatever was hashed before it", () => {
  const message = fc.constantFrom<Json>({ role: "user", content: "é" }, { role: "tool", content: null }, "text", null);
  const request = fc.record(
    {
      maxTokens: fc.constantFrom(1, 2),
      messages: fc.oneof({ weight: 9, arbitrary: fc.array(message, { maxLength: 3 }) }, fc.constant("Hi")),
      model: fc.constantFrom("a", "b"),
      tools: fc.constant([{ name: "lookup" }]),
    },
    { requiredKeys: ["messages"] },
  );
  fc.assert(
    fc.property(fc.array(request), (requests) => {
      const hasher = new RequestHasher();
      expect(requests.map((it) => hasher.hash(it))).toEqual(
        requests.map((it) => createHash("sha256").update(canonicalJson(it)).digest("hex")),
      );
    }),
    { seed: 7, numRuns: 300 },
  );
});
