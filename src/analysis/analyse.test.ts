import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import type { Trace } from "../../core/model/index.js";
import { sharedPath } from "../../e2e/support/environment.js";
import { assembleTrace } from "../formats/assemble.js";
import { decodeDocument } from "../formats/document.js";
import { span, traceOf } from "../formats/test-support/builders.js";
import { analyse } from "./analyse.js";
import { provenanceOf } from "./provenance/index.js";
import { catalogOf } from "./settings.js";
import { alarms, chat, findings, says, settings, user, uses } from "./test-support/chat.js";
import { FAULTY } from "./test-support/scenarios.js";
import { WHOLE_SOURCES } from "./test-support/sources.js";

const faulty = chat(user("Refund A-1042."), uses("refund", { id: "A-1042" }, "Error: no"), says("Done!"));

it("summarises a clean run", () => {
  expect(
    analyse(chat(user("Where is A-1042?"), uses("get_order", { id: "A-1042" }, "open"), says("It is open."))).summary,
  ).toMatchObject({
    spanCount: 3,
    llmCalls: 2,
    toolCalls: ["get_order"],
    preview: "Where is A-1042?",
    health: 1,
    findings: [],
  });
});

describe("settings", () => {
  it.each([
    [{}, ["error ignored-error", "warning unrecovered-error"]],
    [{ "ignored-error": "off" }, ["warning unrecovered-error"]],
    [{ "ignored-error": "info", "unrecovered-error": "error" }, ["error unrecovered-error"]],
    [{ "unrecovered-error": { ignoreTools: ["ref*"] } }, ["error ignored-error"]],
  ])("%j leave %j", (detectors, expected) => {
    expect(alarms(faulty, settings({ detectors }))).toEqual(expected);
  });

  it("can turn every detector off", () => {
    const off = settings({ detectors: Object.fromEntries(catalogOf().map(({ name }) => [name, false])) });
    for (const { parts } of Object.values(FAULTY))
      expect(analyse(chat(...parts), off).summary).toMatchObject({ health: 1, findings: [] });
  });
});

it("reads no label from the metadata", () => {
  expect(findings({ ...faulty, metadata: { passed: true, reward: 1 } })).toEqual(findings(faulty));
});

it("withdraws a finding when a late span puts the failure right", () => {
  const failed = span("a", { kind: "tool_call", name: "refund", output: { ok: false } });
  expect(alarms(traceOf(failed))).toEqual(["warning unrecovered-error"]);
  expect(alarms(traceOf(failed, { ...failed, id: "b", startTime: 3, endTime: 4, output: { ok: true } }))).toEqual([]);
});

it("keeps a summary small however many faults a run has", () => {
  const steps = Array.from({ length: 60 }, (_, n) =>
    uses("refund", { id: `A-${9000 + n}`, note: "x".repeat(5000) }, "Error: no"),
  );
  const all = findings(chat(user("Go."), ...steps));
  expect(all.filter(({ detector }) => detector === "unrecovered-error")).toHaveLength(25);
  expect(JSON.stringify(all).length).toBeLessThan(40_000);
});

it("gives the same result in any order of arrival, and leaves the trace as it was", async () => {
  for (const { parts } of Object.values(FAULTY)) {
    const trace = await WHOLE_SOURCES["the SDK"]!(parts);
    const before = structuredClone(trace);
    const { spans, ...header } = trace;
    const expected = [analyse(trace), provenanceOf(trace)];
    const arrives = (shuffled: Trace["spans"]) => {
      const again = assembleTrace(shuffled.map((each) => ({ traceId: trace.id, header, spans: [each] })));
      expect([analyse(again), provenanceOf(again)]).toEqual(expected);
    };
    fc.assert(fc.property(fc.shuffledSubarray(spans, { minLength: spans.length }), arrives), { seed: 1, numRuns: 8 });
    expect(trace).toEqual(before);
  }
});

it("takes any JSON in any field", () => {
  const json = fc.oneof(fc.jsonValue({ maxDepth: 3 }), fc.string({ unit: "binary" }), fc.json());
  const toolCall = fc.record({
    id: fc.constantFrom("", "c1"),
    name: fc.constantFrom("refund", "get", ""),
    arguments: json,
  });
  const message = fc.record({
    role: fc.constantFrom("user", "assistant", "tool", "system"),
    content: fc.oneof(json, fc.constant("I've refunded $20 to A-1042.")),
    toolCalls: fc.array(toolCall, { maxLength: 2 }),
  });
  const fields = fc.record({
    kind: fc.constantFrom("llm_call", "tool_call", "retrieval", "custom"),
    name: fc.constantFrom("refund", "get", "", "__proto__"),
    status: fc.constantFrom("ok", "error", "running"),
    input: fc.oneof(json, fc.record({ messages: fc.array(message, { maxLength: 4 }) })),
    output: fc.oneof(json, message),
  });
  const options = {
    ...settings({ rules: [{ tool: "refund", after: "get", same: "a", argument: "a.b", max: 1 }] }),
    quiet: true,
  };
  const survives = (all: object[]) => {
    const trace = JSON.parse(
      JSON.stringify(traceOf(...all.map((each, n) => span(`s${n}`, { ...each, startTime: n })))),
    );
    const { health, unchecked } = analyse(trace, options).summary;
    provenanceOf(trace);
    return !unchecked?.some(({ failed }) => failed) && health >= 0 && health <= 1;
  };
  fc.assert(fc.property(fc.array(fields, { minLength: 1, maxLength: 6 }), survives), { seed: 1, numRuns: 400 });
});

it.skipIf(!sharedPath)("raises nothing on the public OTLP recordings, whose agents did no wrong", () => {
  const folder = join(sharedPath!, "data/otlp");
  const names = readdirSync(folder).filter((name) => /\.jsonl?$/.test(name) && name !== "expected.json");
  expect(names.length).toBeGreaterThan(20);
  for (const name of names) {
    const text = readFileSync(join(folder, name), "utf8");
    const requests = name.endsWith(".jsonl") ? text.trim().split("\n") : [text];
    const fragments = requests.flatMap((request) => decodeDocument(JSON.parse(request)).fragments);
    for (const id of new Set(fragments.map(({ traceId }) => traceId))) {
      expect(alarms(assembleTrace(fragments.filter(({ traceId }) => traceId === id)), { quiet: true }), name).toEqual(
        [],
      );
    }
  }
});
