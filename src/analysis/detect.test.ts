import { inspect } from "node:util";
import { expect, it, vi } from "vitest";
import { analyse, prepare } from "./analyse.js";
import type { Detector, DetectorContext } from "./detectors/detector.js";
import { DETECTORS } from "./detectors/index.js";
import { loop } from "./detectors/loop.js";
import { evaluatorSchema, runEvaluator } from "./evaluators/index.js";
import { readOnly } from "./read-only.js";
import { optionValues } from "./settings.js";
import { chat, findings, says, settings, user, uses } from "./test-support/chat.js";
import { FAULTY } from "./test-support/scenarios.js";
import { WHOLE_SOURCES } from "./test-support/sources.js";

const trace = chat(user("Refund A-1042."), uses("refund", { id: "A-1042" }, "Error: no"), says("Done!"));
const clean = chat(user("Hello."), says("Hello."));
const mine = (detect: (run: any, options: any) => unknown, more = {}) =>
  [{ name: "mine", description: "Ours.", detect, ...more }] as Detector[];
const note = { severity: "warning", message: "Order A-1042 is odd." };

it("gives a plugin's findings the settings and issues that any other's get", () => {
  const plugins = mine(({ calls: [{ span, name }] }, { most }) => [{ ...note, span, tool: name, evidence: { most } }], {
    options: { most: { description: "", default: 1 } },
  });
  const own = (given: unknown) =>
    findings(trace, { plugins, ...settings({ detectors: { mine: given } }) }).filter((one) => one.detector === "mine");
  expect(own("on")).toMatchObject([{ ...note, spanName: "refund", evidence: { most: 1 } }]);
  expect(own({ severity: "error", most: 2 })).toMatchObject([{ severity: "error", evidence: { most: 2 } }]);
  expect([own("off"), own({ ignoreTools: ["ref*"] })]).toEqual([[], []]);
  expect(analyse(trace, { plugins }).occurrences).toContainEqual(expect.objectContaining({ title: "Order … is odd" }));
});

it("keeps a plugin's evidence small, and its health in range", () => {
  const plugins = mine((run) => [
    { ...note, severity: "info", evidence: { run, list: Array(1e5).fill(1), text: "x".repeat(1e6), weight: 70 } },
  ]);
  const { summary } = analyse(chat(user("Where is A-1042?"), uses("get_order", {}, "open"), says("Open.")), {
    plugins,
  });
  const leftOut = expect.stringMatching(/left out/);
  expect(summary).toMatchObject({ health: 0.95, findings: [{ evidence: { run: leftOut, list: leftOut } }] });
  expect(JSON.stringify(summary).length).toBeLessThan(6000);
});

const READ_ONLY = /^it tried to change the run, which is read-only \(detect\.test\.ts:\d+\)$/;
const PAYLOAD = "secret\n    at leak (/secret/secret.js:1:1)";

it.each<[string, (run: any) => unknown, RegExp]>([
  ["throws", () => JSON.parse(PAYLOAD), /^it threw SyntaxError \(detect\.test\.ts:\d+\)$/],
  [
    "names its error",
    () => {
      throw Object.assign(new Error(PAYLOAD), { name: PAYLOAD });
    },
    /^it threw Error \(detect\.test/,
  ],
  [
    "throws text",
    () => {
      throw PAYLOAD;
    },
    /not an Error/,
  ],
  [
    "throws midway",
    function* () {
      yield note;
      throw new RangeError();
    },
    /RangeError/,
  ],
  ["returns nothing", () => {}, /must yield/],
  ["returns a promise", () => Promise.reject(new Error(PAYLOAD)), /must yield/],
  ["yields null", () => [null], /no valid fields/],
  ["makes up a severity", () => [{ ...note, severity: PAYLOAD }], /no valid severity/],
  ["gives a step for a span", (run) => [{ ...note, span: run.steps[0] }], /no valid span/],
  ["makes up a span", () => [{ ...note, span: { id: PAYLOAD, name: "" } }], /not one of the run's/],
  [
    "never stops",
    function* () {
      for (;;) yield note;
    },
    /without end/,
  ],
  ["sorts", (run) => run.steps.reverse(), READ_ONLY],
  ["assigns", (run) => Object.assign(run.calls[0].arguments, { id: 1 }), READ_ONLY],
  ["deletes", (run) => delete run.trace.spans[0].input, READ_ONLY],
  ["freezes", (run) => Object.freeze(run.trace), READ_ONLY],
  ["changes a copy's member", (run) => ({ ...run.trace }).spans.pop(), READ_ONLY],
  ["changes the rules", (run) => run.rules.push({}), READ_ONLY],
])("names a detector that %s, quotes nothing, and changes nothing else", (_, detect, reason) => {
  const before = structuredClone(trace);
  const { unchecked, ...summary } = analyse(trace, { plugins: mine(detect) }).summary;
  expect(unchecked).toEqual([{ detector: "mine", reason: expect.stringMatching(reason), failed: true }]);
  expect(unchecked?.[0]?.reason).not.toContain("secret");
  expect([summary, trace]).toEqual([analyse(before).summary, before]);
});

it("does the same for a built-in detector", () => {
  const spy = vi.spyOn(loop, "detect").mockImplementationOnce(() => JSON.parse(""));
  expect(analyse(trace).summary).toMatchObject({ findings: findings(trace), unchecked: [{ detector: "loop" }] });
  spy.mockRestore();
});

it("passes no test that counts a detector which failed, or one that does not exist", async () => {
  const outcome = async (options: object) => {
    const evaluator = evaluatorSchema.parse({ type: "no_findings", ...options });
    return (await runEvaluator(clean, evaluator, { plugins: mine(() => JSON.parse("")) })).outcome;
  };
  const options = [{}, { detectors: "mine" }, { detectors: "loop" }, { ignore: "mine" }, { detectors: "mien" }];
  expect(await Promise.all(options.map(outcome))).toEqual(["cannot-verify", "cannot-verify", "pass", "pass", "error"]);
});

it("holds the built-in detectors to the view that a plugin gets", async () => {
  const rules = [{ tool: "*", after: "get_*", same: "id" }, { neverSay: "done" }];
  const observed = (run: DetectorContext) =>
    JSON.stringify(DETECTORS.map((one) => [...one.detect(run, optionValues(one))]));
  for (const { parts } of Object.values(FAULTY)) {
    for (const record of Object.values(WHOLE_SOURCES)) {
      const { context } = prepare(await record(parts), { ...settings({ rules }), quiet: true });
      expect(observed(readOnly(context))).toBe(observed(context));
    }
  }
});

it("makes a view that reads as its value does, frozen or not, and only as far as it is read", () => {
  const build = vi.fn(() => Object.freeze([Object.freeze({ content: ["Hi."] })]));
  const value = { input: Object.defineProperty({} as any, "messages", { get: build, enumerable: true }) };
  const view = readOnly(value);
  expect(view.input).toBe(view.input);
  expect([Object.keys(view.input), build.mock.calls.length]).toEqual([["messages"], 0]);
  expect(JSON.stringify(view)).toBe(JSON.stringify(value));
  expect(inspect(view.input.messages)).toBe("[ { content: [ 'Hi.' ] } ]");
  expect(Object.entries(view.input.messages[0].content)).toEqual([["0", "Hi."]]);
});

it("keeps the findings of a detector that could not judge all of a run, and its first reason", () => {
  const plugins = mine(() => [{ unchecked: "no\nprices" }, { severity: "info", message: "Seen." }, { unchecked: "b" }]);
  const { findings, unchecked } = analyse(trace, { plugins }).summary;
  expect(findings).toContainEqual(expect.objectContaining({ detector: "mine", message: "Seen." }));
  expect(unchecked).toEqual([{ detector: "mine", reason: "no prices" }]);
});
