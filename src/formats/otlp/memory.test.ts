import fc from "fast-check";
import { expect, it } from "vitest";
import { structured } from "../../../core/model/index.js";
import { TraceMemory } from "./memory.js";

const padding = "p".repeat(1100);

it("parses any series of texts as each would be parsed alone", () => {
  const piece = fc.constantFrom(
    '{"a":"]}\\"{"}',
    '{"n":0}',
    '{"n":7,"b":[{"c":NaN}]}',
    "{}",
    '[{"d":12345678901234567890}]',
    "4",
    '"{"',
    "{",
    '{"e":}',
    '{"__proto__":1}',
  );
  const list = fc.array(piece).map((pieces) => `[${[`{"p":"${padding}"}`, ...pieces].join(", ")}]`);
  const text = fc
    .tuple(list, fc.nat(3), fc.nat(40))
    .map(
      ([items, form, cut]) =>
        [items, `{"n":1,"messages":${items}}`, `{"o":{"__proto__":${items}}}`, items.slice(0, -cut)][form]!,
    );
  fc.assert(
    fc.property(fc.array(text), (texts) => {
      const memory = new TraceMemory();
      for (const each of texts) expect(JSON.stringify(memory.parse(each))).toBe(JSON.stringify(structured(each)));
    }),
    { seed: 4 },
  );
});

it("gives the same object for a message that comes again, wherever it has moved to", () => {
  const [first, second, third] = ["a", "b", "c"].map((letter) => ({ role: "user", content: letter + padding }));
  const memory = new TraceMemory();
  const before: any = memory.parse(JSON.stringify({ messages: [first, second] }));
  for (let result = 0; result < 6; result++) memory.parse(JSON.stringify([{ result, padding }]));
  const after: any = memory.parse(JSON.stringify({ messages: [{ role: "system", content: "new" }, second, third] }));
  expect(after.messages[1]).toBe(before.messages[1]);
});
