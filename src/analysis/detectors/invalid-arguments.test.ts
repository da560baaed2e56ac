import { expect, it } from "vitest";
import { decodeTranscript } from "../../formats/transcript.js";
import { chat, chatWithTools, messagesOf, testing, user, uses } from "../test-support/chat.js";

const { found, severities, gap } = testing("invalid-arguments");
const refund = {
  type: "object",
  properties: {
    id: { type: "string", pattern: "^A-\\d+$" },
    amount: { type: "number" },
    to: { enum: ["card", "credit"] },
  },
  required: ["id"],
  additionalProperties: false,
};
const calling = (name: string, args: unknown, result: unknown = "Error: no", schema: object = refund) =>
  chatWithTools({ refund: schema }, user("Go."), uses(name, args, result));

it.each([
  ['{"id": "A-1', "with arguments that are not JSON"],
  [{}, "with arguments against its schema: they must have required property 'id'"],
  [{ id: "A-1", amount: "lots" }, "with arguments against its schema: amount must be number"],
  [
    { id: "A-1", to: "cash" },
    "with arguments against its schema: to must be equal to one of the allowed values: card, credit",
  ],
  [{ id: "A-1", tip: 1 }, "with arguments against its schema: they must NOT have additional properties: tip"],
  [{ id: "1" }, 'with arguments against its schema: id must match pattern "^A-\\d+$"'],
])("reports %j", (args, what) => {
  expect(found(calling("refund", args))).toMatchObject([
    { severity: "error", message: `The model asked for refund ${what}.` },
  ]);
});

it("reports a tool that was not offered, or that the runtime does not know", () => {
  const unknown = [{ severity: "error", evidence: { reason: "unknown-tool" } }];
  expect(found(calling("repay", {}))).toMatchObject(unknown);
  expect(found(calling("repay", {}, "ok"))).toMatchObject([{ severity: "warning" }]);
  expect(found(chat(user("Go."), uses("repay", {}, "Error: Unknown tool repay")))).toMatchObject(unknown);
});

it("needs no schema to see broken JSON", () => {
  expect(severities(chat(user("Go."), uses("refund", "{id: 1", "Error: no")))).toEqual(["error"]);
});

it("is only a warning when no harm came of it", () => {
  expect(severities(calling("refund", {}, "ok"))).toEqual(["warning"]);
});

it("accepts valid and masked arguments, and free text for a tool that takes it", () => {
  expect(found(calling("refund", { id: "A-1", amount: 2 }))).toEqual([]);
  expect(found(calling("refund", { id: "A-1", amount: "[REDACTED:card_number]" }))).toEqual([]);
  expect(found(chat(user("Go."), uses("python", "print(1)", "1")))).toEqual([]);
});

it.each([
  [{ properties: { id: { pattern: "^(a+)+$" } } }],
  [{ $ref: "#" }],
  [{ $ref: "other.json" }],
  [{ type: "no such type" }],
])("passes over the schema %j, which is slow or unusable", (schema) => {
  expect(found(calling("refund", { id: `${"a".repeat(60)}!` }, "ok", schema))).toEqual([]);
});

it("says which schema it could not use, and uses one whose prose alone is long or masked", () => {
  const huge = { enum: Array.from({ length: 9000 }, (_, n) => `value ${n}`) };
  expect(gap(calling("refund", {}, "ok", huge))).toBe("the schema of refund is too large, cut or not usable");
  const wordy = calling("refund", {}, "ok", { ...refund, description: "Ask [REDACTED:email]. ".repeat(3000) });
  expect([severities(wordy), gap(wordy)]).toEqual([["warning"], undefined]);
  expect(gap(chat(user("Go."), uses("refund", {}, "ok")))).toBeUndefined();
});

it("takes the tools of a namespace, and those that a search loaded, for offered", () => {
  const tool = (parameters: object) => ({ type: "function", name: "refund", parameters });
  const namespace = (name: string, parameters: object) => ({ type: "namespace", name, tools: [tool(parameters)] });
  const reasons = (tools: object[], args: object, ...before: object[]) => {
    const messages = [user("Go."), ...before, ...messagesOf([uses("refund", args, "ok")])];
    return found(decodeTranscript({ tools, messages } as any)).map(({ evidence }: any) => evidence.reason);
  };
  const both = [namespace("shop", refund), namespace("bank", { required: ["iban"] })];
  expect([{ id: "A-1" }, { iban: "x" }, {}].map((args) => reasons(both, args))).toEqual([[], [], ["schema"]]);
  const loaded = { type: "tool_search_output", call_id: "s", tools: [tool(refund)] };
  expect(reasons([{ type: "tool_search" }], {}, loaded)).toEqual(["schema"]);
});
