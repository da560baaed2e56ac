import { expect, test } from "vitest";
import { completionsOf } from "./completions.js";

const fields = (...paths: string[]) => paths.map((path) => ({ path, example: "" }));
const known = {
  tools: [
    { name: "refund", calls: 2, args: fields("order_id", "items", "items[].price"), result: [] },
    { name: "verify", calls: 1, args: fields("pin"), result: fields("verified") },
  ],
  records: [{ key: "order_id", fields: fields("status", "lines[].sku") }],
  metadata: fields("plan"),
};

test.each([
  ["tool", "VER", ["verify"]],
  ["tool", "verify", []],
  ["source", "verify, us", ["user"]],
  ["argument", "pri", ["items.price"]],
  ["condition", "la", ['latest("']],
  ["condition", "args.", ["order_id", "items"]],
  ["condition", 'latest("', ['order_id").']],
  ["condition", 'now > 0 && latest("order_id").st', ["status"]],
  ["condition", 'latest("order_id").lines.all(line, line.', ["sku"]],
  ["condition", "args.items.exists(i, i.p", ["price"]],
  ["condition", 'calls.exists(c, c.name == "v', ['verify"']],
  ["condition", 'calls.exists(c, c.name == "verify" && c.result.', ["result.verified"]],
  ["condition", "metadata.", ["plan"]],
  ["condition", 'args.note == "see args.', []],
] as const)("%s: %s", (subject, before, expected) => {
  expect(completionsOf(subject, before, "ref*", known).options.map(({ text }) => text)).toEqual(expected);
});
