import { expect, it } from "vitest";
import { defineDetector } from "../../analysis/detectors/detector.js";
import { chat, messagesOf, says, user } from "../../analysis/test-support/chat.js";
import { testDetector } from "./detector-examples.js";

const promises = defineDetector({
  name: "promises",
  description: "The reply promises something.",
  detect: ({ replies }) =>
    replies.filter(({ text }) => /promise/.test(text)).map(({ text }) => ({ severity: "warning", message: text })),
});
const fine = messagesOf([user("Hi."), says("Hello.")]);
const rash = chat(user("Hi."), says("I promise, ada@example.com."));

it("passes examples given as transcripts or traces, which it masks first", () => {
  const findings = [{ severity: "warning" as const, message: "I promise, [REDACTED:email]." }];
  const examples = { valid: [{ run: fine }], invalid: [{ run: rash }, { run: rash, findings }] };
  expect(() => testDetector(promises, examples)).not.toThrow();
});

it.each([
  [{ valid: [{ run: fine }, { name: "rash", run: rash }] }, /valid\[1\] \(rash\): expected no finding.*I promise/s],
  [{ invalid: [{ run: fine }] }, /invalid\[0\]: expected a finding/],
  [{ invalid: [{ run: fine, findings: [] }] }, /invalid\[0\]: expected a finding/],
  [{ invalid: [{ run: rash, findings: [{ message: /swear/ }] }] }, /invalid\[0\]: expected .*swear/],
  [{ invalid: [{ run: rash, findings: [{}, {}] }] }, /invalid\[0\]: expected/],
  [{ valid: [{ run: { what: 1 } }] }, /valid\[0\]: .*not a known format/],
  [{ valid: [{ run: fine, options: { most: 1 } }] }, /promises\.most: is not a known setting/],
  [{}, /at least one/],
])("names what is wrong with examples %#", (examples, message) => {
  expect(() => testDetector(promises, examples)).toThrow(message);
});

it("shows the whole error of a detector that throws", () => {
  const detect = () => JSON.parse("nonsense");
  expect(() => testDetector({ ...promises, detect }, { valid: [{ run: fine }] })).toThrow(/SyntaxError.*nonsense/);
});
