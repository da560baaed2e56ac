import { describe, expect, test } from "vitest";
import type { Json, Span, Trace } from "../../../core/model/index.js";
import { structured, valueAt } from "../../../core/model/index.js";
import { chat, findings, says, system, together, user, uses } from "../test-support/chat.js";
import { contentsOf } from "./entries.js";
import { holds } from "./places.js";
import { TraceView } from "./trace-view.js";
import type { Content, Entry, SourceView } from "./types.js";

const viewOf = (trace: Trace) => new TraceView(trace, findings(trace));
const labelOf = (entry: Entry) =>
  "  ".repeat(entry.depth) + (entry.kind === "message" ? entry.role : entry.kind === "reply" ? "reply" : entry.name);
const transcriptOf = (trace: Trace) => viewOf(trace).page(0, 100).map(labelOf);

/** A run of spans in this order, each written as `[id, parent, fields]`. */
function runOf(...rows: [string, string | null, Partial<Span>?][]): Trace {
  const blank = { input: null, output: null, error: null, usage: null, attributes: {}, status: "ok" } as const;
  const spans = rows.map(
    ([id, parentId, fields], at): Span => ({
      ...{ id, parentId, traceId: "t", kind: "custom", name: id, startTime: at * 10, endTime: at * 10 + 5 },
      ...blank,
      ...fields,
    }),
  );
  return { ...blank, id: "t", name: "agent", startTime: 0, endTime: 1000, metadata: {}, spans };
}
const model = (question: string): Partial<Span> => ({
  kind: "llm_call",
  input: { messages: [{ role: "user", content: question }] },
  output: { content: "Done" },
  usage: { inputTokens: 10, outputTokens: 2, costUsd: 0.5 },
});
const tool: Partial<Span> = { kind: "tool_call", input: {}, output: "fine" };
const agent: Partial<Span> = { kind: "agent_step" };
const threw: Partial<Span> = { status: "error", error: { type: "TypeError", message: "no" } };

/** What the web app would underline for a place. */
function textAt(content: Content, { path, range }: SourceView["place"]) {
  const value = valueAt(structured(content.value), ...path.slice(content.path.length));
  return range && typeof value === "string" ? value.slice(...range) : value;
}

const refund = chat(
  system("Be brief."),
  user("Refund order A-1042."),
  uses("lookup", { order: "A-1042" }, { note: 'He said "hi"\n', payment: "pay_7Hq2Lm", total: 129.5, shipping: 4.25 }),
  uses("refund", { payment: "pay_7Hq2Lm", why: "the customer asked for it" }, "Refunded"),
  says("I refunded $133.75, and added a voucher of $777.77."),
);

describe("the transcript", () => {
  test("shows each message once, however many calls resend it", () => {
    expect(transcriptOf(refund)).toEqual(["system", "user", "reply", "lookup", "reply", "refund", "reply"]);
    expect(viewOf(refund).span(refund.spans.at(-1)!.id)?.newMessages).toEqual([5]);
  });

  test("nests sub-agents and what a tool ran, but not an agent that is the whole run", () => {
    const trace = runOf(
      ["main", null, agent],
      ["m1", "main", model("one")],
      ["delegate", "main", tool],
      ["helper", "delegate", agent],
      ["m2", "helper", model("two")],
      ["after", "main", tool],
    );
    expect(transcriptOf(trace)).toEqual(["user", "reply", "delegate", "  helper", "    user", "    reply", "after"]);
  });

  test("leaves out empty steps beside calls, unless they went wrong or are all there is", () => {
    const trace = runOf(["GET", null], ["POST", null, threw], ["rank", null, { output: 3 }], ["find", null, tool]);
    expect(transcriptOf(trace)).toEqual(["POST", "rank", "find"]);
    expect(transcriptOf(runOf(["GET", null], ["POST", null]))).toEqual(["GET", "POST"]);
  });

  test("shows an error where it began, and not on the spans that it passed through", () => {
    const entries = viewOf(runOf(["outer", null, threw], ["inner", "outer", threw])).page(0, 9);
    expect(entries).toMatchObject([{ name: "inner", failure: { message: "TypeError: no" } }]);
  });

  test("opens and closes with the run's own input and output when no model call holds them", () => {
    const trace = { ...runOf(["find", null, tool]), input: "Question", output: "Answer" };
    expect(transcriptOf(trace)).toEqual(["user", "find", "assistant"]);
    const prompted = { ...runOf(["find", null, tool], ["m", null, model("Prompt")]), input: "Question" };
    expect(transcriptOf(prompted)).toEqual(["user", "find", "user", "reply"]);
  });

  test.each<[string, Json]>([
    ["one long text", "word ".repeat(200_000)],
    ["many small records", Array.from({ length: 50_000 }, (_, at) => ({ at }))],
  ])("holds only the start of %s, and the span all of it", (_, output) => {
    const view = viewOf(runOf(["big", null, { ...tool, output }]));
    expect(view.page(0, 1)).toMatchObject([{ output: { cut: true } }]);
    expect(JSON.stringify([view.outline, view.page(0, 1)]).length).toBeLessThan(20_000);
    expect(view.span("big")?.span.output).toEqual(output);
  });
});

describe("the tree", () => {
  test("is depth first, with tokens and cost summed upwards, and keeps an orphan", () => {
    const trace = runOf(["a", null, agent], ["lost", "gone"], ["m1", "a", model("one")], ["m2", "a", model("two")]);
    expect(viewOf(trace).outline.spans).toMatchObject([
      { id: "a", depth: 0, descendants: 2, tokens: 24, costUsd: 1 },
      { id: "m1", depth: 1, tokens: 12 },
      { id: "m2", depth: 1 },
      { id: "lost", depth: 0, orphan: true },
    ]);
  });

  test("takes spans nested thousands deep, and parents that form a ring", () => {
    const chain = Array.from({ length: 8000 }, (_, at): [string, string] => [`s${at}`, `s${(at + 7999) % 8000}`]);
    const { spans } = new TraceView(runOf(...chain, ["find", "s7999", tool]), []).outline;
    expect([spans[0]?.descendants, spans.at(-1)?.depth]).toEqual([8000, 8000]);
  });
});

describe("the graph", () => {
  function arrowsOf(trace: Trace) {
    const { nodes, edges } = viewOf(trace).outline.graph;
    return edges.map(({ from, to, count }) => `${nodes[from]?.name} > ${nodes[to]?.name} ${count}`).sort();
  }

  test("counts how often one step followed another, with calls of one reply side by side", () => {
    const trace = chat(user("Go"), together(uses("a", {}, 1), uses("b", {}, 2)), uses("a", { n: 2 }, 3), says("Done"));
    const m = trace.spans[0]!.name;
    const expected = [`Start > ${m} 1`, `${m} > a 2`, `${m} > b 1`, `a > ${m} 2`, `b > ${m} 1`, `${m} > End 1`];
    expect(arrowsOf(trace)).toEqual(expected.sort());
  });

  test("passes over plumbing once it would crowd the picture, and has no end while the run goes on", () => {
    const plumbing = Array.from({ length: 20 }, (_, at): [string, string] => [`hook${at}`, "server"]);
    const trace = runOf(["server", null], ["first", "server", tool], ...plumbing, ["second", "hook19", tool]);
    expect(arrowsOf({ ...trace, status: "running", endTime: null })).toEqual(["Start > first 1", "first > second 1"]);
  });
});

describe("values", () => {
  const view = viewOf(refund);
  const marked = view.page(0, 100).flatMap((entry) =>
    entry.marks.map((mark) => {
      const content = contentsOf(entry).find((one) => holds(one, mark))!;
      return { text: textAt(content, mark), origin: mark.origin, detail: view.values.detail(mark.value)! };
    }),
  );
  const originOf = (text: string) => marked.find((one) => one.text === text)!.detail.origin;

  test("are marked where they stand, with the kind of their origin", () => {
    expect(marked.map(({ text, origin }) => [text, origin])).toEqual([
      ["A-1042", "user"],
      ["pay_7Hq2Lm", "tool"],
      ["the customer asked for it", "composed"],
      ["$133.75", "derived"],
      ["$777.77", "nowhere"],
    ]);
  });

  test("lead to their source, also inside JSON text with escapes", () => {
    const source = originOf("pay_7Hq2Lm") as SourceView;
    const entry = view.page(source.entry!, 1)[0]!;
    expect(entry).toMatchObject({ kind: "tool", name: "lookup" });
    expect(textAt(contentsOf(entry)[1]!, source.place)).toBe("pay_7Hq2Lm");
    expect(textAt(source.excerpt, source.excerptPlace)).toBe("pay_7Hq2Lm");
  });

  test("that were worked out lead to each operand", () => {
    const { operands } = originOf("$133.75") as { operands: SourceView[] };
    expect(operands.map(({ excerpt, excerptPlace }) => textAt(excerpt, excerptPlace)).sort()).toEqual([129.5, 4.25]);
  });

  test("get an excerpt of a long source, with the value still in its place", () => {
    const filler = "and so on ".repeat(500);
    const long = viewOf(chat(user(`${filler}order A-1042 ${filler}`), uses("lookup", { order: "A-1042" }, "ok")));
    const { excerpt, excerptPlace } = long.values.detail(0)!.origin as SourceView;
    expect(textAt(excerpt, excerptPlace)).toBe("A-1042");
    expect(excerpt.value).toMatch(/^….{100,600}…$/);
  });

  test("say when their source is a field's name, or lies past what the transcript shows", () => {
    const sourceIn = (result: unknown) =>
      viewOf(chat(user("Go"), uses("list", {}, result), uses("pick", { id: "card_4421486" }, "ok"))).values.detail(0)
        ?.origin;
    expect(sourceIn({ card_4421486: 5 })).toMatchObject({ entry: 2, place: { isName: true } });
    expect(sourceIn(`${"and so on ".repeat(2000)}card_4421486`)).toMatchObject({ type: "tool", entry: null });
  });

  test("anchor the finding that is about them", () => {
    const anchor = view.outline.anchors[findings(refund).findIndex(({ detector }) => detector === "ungrounded-claim")]!;
    expect([anchor.entry, view.values.detail(anchor.value!)?.text]).toEqual([6, "$777.77"]);
  });
});

test("text is found in any letter case, in the entry that shows it and not in each call that resent it", () => {
  expect(viewOf(refund).matches("PAY_7hq")).toEqual({
    entries: [3, 5],
    spanIds: refund.spans.filter(({ kind }) => kind === "tool_call").map(({ id }) => id),
  });
  expect(viewOf(refund).matches("nowhere at all")).toEqual({ entries: [], spanIds: [] });
});
