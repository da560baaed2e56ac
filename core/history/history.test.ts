import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Histories, Rewriter, SharedTable, Unpacker } from "./index.js";

const message = (n: number) => ({ role: "user", content: n % 3 ? `short ${n}` : `${n} `.repeat(80) });
const call = (messages: unknown[]): any => ({ input: { messages }, output: null, attributes: {} });

/** What agents do to their histories between two calls. */
const EDITS: Record<string, (list: object[], fresh: () => object, at: number) => object[]> = {
  grows: (list, fresh) => [...list, fresh(), fresh()],
  "gets a new system prompt": (list, fresh) => [fresh(), ...list.slice(1), fresh()],
  "slides under its system prompt": (list, fresh) => [list[0]!, ...list.slice(3), fresh(), fresh()],
  "has its last message replaced": (list, fresh) => [...list.slice(0, -1), fresh(), fresh()],
  "has an old result elided": (list, fresh) => [...list.with(-6, fresh()), fresh()],
  "repeats one message": (list) => [...list, { role: "user", content: "go on" }],
};
const RARE_EDITS: typeof EDITS = {
  compacted: (list, fresh) => [list[0]!, fresh()],
  rewound: (list, _, at) => list.slice(0, 1 + (at % list.length)),
  reversed: (list) => list.toReversed(),
};

function historiesOf(edits: { name: string; thread: number; at: number }[]) {
  let count = 0;
  const fresh = () => message(count++);
  const threads = [0, 1, 2].map(() => Array.from({ length: 70 }, fresh));
  return edits.map(({ name, thread, at }) => {
    const list = threads[thread]!;
    threads[thread] = (list.length < 6 ? EDITS.grows : (EDITS[name] ?? RARE_EDITS[name]))!(list, fresh, at) as any;
    return threads[thread]!;
  });
}

const anyEdits = fc.array(
  fc.record({ name: fc.constantFrom(...Object.keys({ ...EDITS, ...RARE_EDITS })), thread: fc.nat(2), at: fc.nat() }),
  { maxLength: 60, size: "max" },
);

function send(table: SharedTable, step: any) {
  const { value, needs } = table.pack(step);
  return JSON.stringify({ step: value, shared: table.take(needs) });
}

function receive(unpacker: Unpacker, text: string) {
  const { step, shared } = JSON.parse(text);
  unpacker.add(shared);
  unpacker.unpackInto(step, "input", step.input);
  return step;
}

describe("shared histories", () => {
  it("come back as they were, read in any order, whether or not the app reused its objects", () => {
    fc.assert(
      fc.property(anyEdits, fc.boolean(), (edits, copies) => {
        const lists = historiesOf(edits);
        const [table, unpacker] = [new SharedTable(), new Unpacker()];
        const steps = lists.map((list) => receive(unpacker, send(table, call(copies ? structuredClone(list) : list))));
        const texts = (all: unknown[]) => all.map((list) => JSON.stringify(list));
        expect(texts(steps.toReversed().map(({ input }) => input.messages))).toEqual(texts(lists.toReversed()));
      }),
      { seed: 1, numRuns: 60 },
    );
  });

  it("are held in memory, and packed from there, as they were given", () => {
    fc.assert(
      fc.property(anyEdits, (edits) => {
        const histories = new Histories();
        const held = historiesOf(edits).map((list) => {
          const owner: any = {};
          histories.hold(owner, "messages", list as any);
          return { owner, list };
        });
        const [table, unpacker] = [new SharedTable(), new Unpacker()];
        for (const each of held) each.owner = receive(unpacker, send(table, { ...call([]), input: each.owner })).input;
        for (const { owner, list } of held.toReversed())
          expect(JSON.stringify(owner)).toBe(JSON.stringify({ messages: list }));
      }),
      { seed: 2, numRuns: 60 },
    );
  });

  it.each(Object.keys(EDITS))("cost what they add, in three threads at once, when each %s", (name) => {
    const edits = Array.from({ length: 600 }, (_, at) => ({ name, thread: at % 3, at }));
    const table = new SharedTable();
    const sizes = historiesOf(edits).map((list) => send(table, call(list)).length);
    expect(Math.max(...sizes.slice(3))).toBeLessThan(1000);
  });

  it("send again what the reader has lost, and only what is still needed", () => {
    const table = new SharedTable();
    send(table, call([message(3), message(1)]));
    const { id } = table.link;
    table.restart();
    expect(table.link).toEqual({ id: expect.not.stringContaining(id), continues: false });
    const text = send(table, call([message(1), message(2)]));
    expect(receive(new Unpacker(), text).input.messages).toEqual([message(1), message(2)]);
    expect(text).not.toContain("3 3");
  });

  it.each([
    ["a list that starts from itself", { 0: { $: [[0, 0, 0]] } }],
    ["a slice past its list's end", { 0: { a: 1 }, 1: { $: [0] }, 2: { $: [[1, 0, 2]] } }],
    [
      "two slices, which could double at each level",
      {
        0: { a: 1 },
        1: { $: [0] },
        2: {
          $: [
            [1, 0, 1],
            [1, 0, 1],
          ],
        },
      },
    ],
    ["a text as a list's item", { 0: "text", 1: { $: [0] } }],
    ["a list inside an item", { 0: { a: 1 }, 1: { $: [0] }, 2: { b: { $: 1 } } }],
  ])("cannot hold %s", (_, shared) => {
    const step = { input: { messages: { $: Object.keys(shared).length - 1 } } };
    expect(() => receive(new Unpacker(), JSON.stringify({ step, shared }))).toThrow("missing or not valid");
  });
});

describe("rewriting packed steps", () => {
  const secret = "s".repeat(200);
  function rewritten(step: any, seen: unknown[] = []) {
    const rewrite = (value: any): any => {
      seen.push(value);
      return value?.password ? { ...value, password: "hidden" } : value;
    };
    const sent = JSON.parse(send(new SharedTable(), step));
    const rewriter = new Rewriter(sent.shared, rewrite);
    const result = rewriter.step(sent.step, (each: any) => ({ ...each, input: rewrite(each.input) }));
    return { step: result, ...rewriter.finish("gone") };
  }

  it("leaves no shared text that only stood under a key which hides it", () => {
    const result = rewritten({
      ...call([]),
      input: { password: secret, messages: [{ role: "user", password: secret }] },
    });
    expect(JSON.stringify(result)).not.toContain(secret);
    expect(receive(new Unpacker(), JSON.stringify(result)).input).toEqual({
      password: "hidden",
      messages: [{ role: "user", password: "hidden" }],
    });
    expect(result.isWhole).toBe(true);
  });

  it("drops a hidden history with its messages, and says that the table is not whole", () => {
    const result = rewritten({ ...call([]), input: { password: [{ role: "user", content: "private" }] } });
    expect(result).toMatchObject({ shared: {}, isWhole: false });
    expect(JSON.stringify(result)).not.toContain("private");
  });

  it("sees each message once", () => {
    const seen: unknown[] = [];
    const messages = [message(1), message(2)];
    rewritten({ ...call(messages), output: { messages: [...messages, message(4)] } }, seen);
    expect(seen.filter((value: any) => value?.role)).toHaveLength(3);
  });
});
