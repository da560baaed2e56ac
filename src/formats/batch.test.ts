import fc from "fast-check";
import { describe, expect, it } from "vitest";
import type { Span } from "../../core/model/index.js";
import { BATCH_PROTOCOL } from "../../sdk/src/export/batch-protocol.js";
import { unpackTrace } from "../pipeline/unpack-trace.js";
import { decodeBatch } from "./batch.js";
import { FormatError } from "./fragment.js";

const wire = (fields: object = {}) => ({ id: "s", kind: "llm_call", name: "n", startTime: 1, status: "ok", ...fields });
const batch = (spans: unknown[], shared: unknown[] = []) => ({ version: 1, shared, traces: [{ id: "t", spans }] });
const full = (fields: object): Span =>
  wire({
    traceId: "t",
    parentId: null,
    endTime: 2,
    input: null,
    output: null,
    error: null,
    usage: null,
    attributes: {},
    ...fields,
  }) as Span;
function step(type: "span" | "trace", record: object, redaction: string, source: object) {
  const made: any = { type, record, redaction, source };
  BATCH_PROTOCOL.admit(made, 1e9);
  return made;
}
function encode(spans: Span[], maxBytes = 1e6) {
  const source = {};
  const { body, taken } = BATCH_PROTOCOL.encode(
    spans.map((span) => step("span", span, "strict", source)),
    maxBytes,
  );
  return { body: String(body), taken };
}
const spansIn = (body: string) => unpackTrace(decodeBatch(JSON.parse(body)).fragments as any).spans;

describe("a batch", () => {
  it("of version 1 is read as it was released", () => {
    const header = { name: "agent", startTime: 1, endTime: 3, status: "ok", input: { $: 0 }, sessionId: "c" };
    const spans = [wire({ input: { messages: [{ $: 1 }] }, output: { $$: 5, $ref: "#" } })];
    const shared = ["Hello", { role: "user", content: { $: 0 } }];
    expect(decodeBatch({ version: 1, shared, traces: [{ id: "t", redaction: "test", header, spans }] })).toEqual({
      rejected: [],
      fragments: [
        {
          traceId: "t",
          redaction: "test",
          header: { ...header, id: "t", input: "Hello", output: null, error: null, metadata: {}, redaction: "test" },
          spans: [
            full({
              endTime: null,
              input: { messages: [{ role: "user", content: "Hello" }] },
              output: { $: 5, $ref: "#" },
            }),
          ],
        },
      ],
    });
  });

  it("gives back whatever was put in", () => {
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { depthSize: "small" },
        fc.constantFrom(0, null, "a\u0000b", "x".repeat(200), "語".repeat(200)),
        fc.array(tie("value"), { maxLength: 3 }),
        fc.dictionary(fc.constantFrom("$", "$$", "$a", "__proto__", "constructor", "a\u0000b"), tie("value")),
      ),
    }));
    const span = fc.record({ kind: fc.constantFrom("llm_call", "tool_call"), input: value, output: value });
    fc.assert(
      fc.property(fc.array(span, { minLength: 1, maxLength: 4 }), fc.constantFrom(1, 1000, 1e6), (fields, maxBytes) => {
        const spans = JSON.parse(JSON.stringify(fields.map((each, at) => full({ ...each, id: `s${at}` }))));
        const { body, taken } = encode(spans, maxBytes);
        const decoded = spansIn(body);
        expect(JSON.stringify(decoded.map(({ input, output }) => [input, output]))).toBe(
          JSON.stringify(spans.slice(0, taken).map(({ input, output }: Span) => [input, output])),
        );
      }),
      { seed: 3, numRuns: 300 },
    );
  });

  it("keeps each record with its own trace and mode, in any order and wherever it is cut", () => {
    const record = fc.record({
      traceId: fc.constantFrom("t", "u"),
      redaction: fc.constantFrom("strict" as const, "test" as const),
      isHeader: fc.boolean(),
    });
    fc.assert(
      fc.property(fc.array(record, { minLength: 1 }), fc.constantFrom(1, 700, 1e6), (records, maxBytes) => {
        const sources = { t: {}, u: {} };
        const entries = records.map(({ traceId, redaction, isHeader }) =>
          isHeader
            ? step(
                "trace",
                { name: "n", startTime: 1, status: "ok", input: null, output: null, id: traceId, metadata: {} },
                redaction,
                sources[traceId],
              )
            : step("span", full({ traceId }), redaction, sources[traceId]),
        );
        const { body, taken } = BATCH_PROTOCOL.encode(entries, maxBytes);
        const decoded = decodeBatch(JSON.parse(String(body))).fragments.flatMap(
          ({ traceId, redaction, spans, header }) =>
            [...spans.map(() => false), ...(header ? [true] : [])].map(
              (isHeader) => `${traceId} ${redaction} ${isHeader}`,
            ),
        );
        const sent = records
          .slice(0, taken)
          .map(({ traceId, redaction, isHeader }) => `${traceId} ${redaction} ${isHeader}`);
        const spansOf = (list: string[]) => list.filter((each) => each.endsWith("false")).sort();
        expect([new Set(decoded), spansOf(decoded)]).toEqual([new Set(sent), spansOf(sent)]);
      }),
      { seed: 5 },
    );
  });

  it("holds a long string or a resent message once, and its spans share the message", () => {
    const result = "The order has shipped. ".repeat(10);
    const messages = () => [
      { role: "user", content: "short and resent" },
      { role: "tool", content: result },
    ];
    const { body } = encode([
      full({ id: "a", kind: "tool_call", output: result }),
      full({ id: "b", input: { messages: messages() } }),
      full({ input: { messages: [...messages(), { role: "user", content: "more" }] } }),
    ]);
    expect([body.split(result).length, body.split("short and resent").length]).toEqual([2, 2]);
    const [, first, second] = spansIn(body) as any[];
    expect(second.input.messages[1]).toBe(first.input.messages[1]);
  });

  it("loses only its bad spans, and names each with the cause", () => {
    const spans = [
      wire({ startTime: "soon" }),
      wire({ id: "good" }),
      7,
      wire({ output: [{ $: 9 }] }),
      wire({ input: { $: "length" } }),
    ];
    const { fragments, rejected } = decodeBatch({
      version: 1,
      traces: [{ spans: [] }, { id: "t", header: {}, spans }],
    });
    expect(fragments).toMatchObject([{ traceId: "t", spans: [{ id: "good" }] }]);
    expect(rejected.map(({ where }) => where)).toEqual([
      "traces[0].id",
      "traces[1].header.name",
      "traces[1].spans[0].startTime",
      "traces[1].spans[2]",
      "traces[1].spans[3].output",
      "traces[1].spans[4].input",
    ]);
    expect(rejected[4]!.reason).toBe("it refers to a shared value that is missing or not valid");
  });

  it.each([[null], [[]], [{ version: 1 }], [{ version: 3, traces: [] }]])("is refused whole when it is %j", (body) => {
    expect(() => decodeBatch(body)).toThrow(FormatError);
  });

  it("cannot refer to itself, ahead, or through layers that multiply", () => {
    const shared = [[{ $: 0 }], { $: 2 }, ["x"], [{ $: 2 }, { $: 2 }]];
    const spans = shared.map((_, index) => wire({ id: `s${index}`, input: { $: index } }));
    expect(decodeBatch(batch(spans, shared)).fragments[0]!.spans).toMatchObject([{ id: "s2", input: ["x"] }]);
  });

  it("cannot expand past its limit, in one span or over many", () => {
    const shared = ["x".repeat(10_000), Array(1000).fill({ $: 0 })];
    const bomb = wire({ input: Array(1000).fill({ $: 1 }) });
    const { fragments, rejected } = decodeBatch(batch([bomb, ...Array(10).fill(wire({ input: { $: 1 } }))], shared));
    expect([fragments[0]!.spans.length, rejected.length]).toEqual([6, 5]);
    expect(rejected[0]).toEqual({
      where: "traces[0].spans[0].input",
      reason: expect.stringContaining("limit of 64 MiB"),
    });
  });

  it("cannot nest past the limit by putting one deep value inside another", () => {
    const nested = (inner: unknown, levels: number): unknown => (levels ? nested([inner], levels - 1) : inner);
    const { rejected } = decodeBatch(batch([wire({ input: nested({ $: 0 }, 200) })], [nested(1, 200)]));
    expect(rejected).toMatchObject([{ reason: "it is nested more than 256 levels deep" }]);
  });
});
