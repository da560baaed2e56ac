import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { run, wrapTool } from "../../sdk/src/index.js";
import { assembleTrace } from "../formats/assemble.js";
import { decodeBatch } from "../formats/batch.js";
import { type Fragment, fragmentOf } from "../formats/fragment.js";
import { decodeTranscript } from "../formats/transcript.js";
import { DATABASES, openTables, openTestStore, testLocation } from "../store/test-support/databases.js";
import {
  chatSpans,
  found,
  modelSpan,
  put,
  running,
  spanOf,
  T0,
  toolSpan,
  traceOf,
} from "../store/test-support/traces.js";

const spansOnly = ({ id, spans }: ReturnType<typeof traceOf>): Fragment[] =>
  spans.map((span) => ({ traceId: id, spans: [span] }));

describe.each(DATABASES)("ingest on $name", ({ location }) => {
  it("gives a trace back as it came, with a summary, before and after its analysis", async () => {
    const store = await openTestStore(location);
    const trace = traceOf("t", {
      sessionId: "s",
      metadata: { a: [1] },
      spans: [modelSpan("a", "m", 0.5), toolSpan("b", "find")],
    });
    expect(await store.ingest("default", [fragmentOf(trace)])).toEqual({ spans: 2, refused: [], tables: {} });
    const before = await store.getTrace("default", "t");
    expect(before).toMatchObject({ summary: { spanCount: 2, costUsd: 0.5, toolCalls: ["find"] } });
    expect(await store.pendingCount()).toBe(1);

    expect(await store.analyseAll()).toBe(1);
    const after = await store.getTrace("default", "t");
    expect([before?.trace, after?.trace, after?.summary]).toEqual([trace, trace, before?.summary]);
    expect(after?.revision).not.toBe(before?.revision);
    expect(await store.traceRevision("default", "t")).toBe(after?.revision);
    expect(await store.getTrace("default", "other")).toBeUndefined();
    expect(await store.pendingCount()).toBe(0);
  });

  it("ends with the same trace and totals in any order, with any repeats and analyses in between", async () => {
    const store = await openTestStore(location);
    let runs = 0;
    const steps = fc.array(fc.tuple(fc.nat(5), fc.boolean()), { maxLength: 6 });
    const order = fc.shuffledSubarray([0, 1, 2, 3, 4, 5], { minLength: 6 });
    const property = fc.asyncProperty(steps, order, async (repeats, all) => {
      const trace = traceOf(`t${runs++}`, {
        spans: [modelSpan("a", "m", 0.25), toolSpan("b", "find", { parentId: "a" })],
      });
      const started = traceOf(trace.id, {
        ...running,
        spans: trace.spans.map((span) => ({ ...span, ...running, output: null })),
      });
      const parts = [trace, started].flatMap((copy) => [...spansOnly(copy), fragmentOf({ ...copy, spans: [] })]);
      for (const [part, analyse] of [...all.map((part) => [part, part % 3 === 0] as const), ...repeats]) {
        await store.ingest("default", [parts[part]!]);
        if (analyse) await store.analyseAll();
      }
      await store.analyseAll();
      expect((await store.getTrace("default", trace.id))?.trace).toEqual(trace);
      expect((await store.overview("default")).total).toMatchObject({
        runs,
        costUsd: runs / 4,
        inputTokens: runs * 100,
      });
    });
    await fc.assert(property, { seed: 2, numRuns: 8 });
  });

  it("never replaces an ended span or run with its running copy", async () => {
    const store = await openTestStore(location);
    const ended = traceOf("t", { spans: [toolSpan("a", "find")] });
    const fuller = toolSpan("a", "find", { ...running, output: "far more text than the ended copy has" });
    await put(store, [ended]);
    await put(store, [traceOf("t", { ...running, spans: [fuller] })]);
    expect(await store.getTrace("default", "t")).toMatchObject({ trace: ended, summary: { status: "ok" } });
  });

  it("has on disk what it acknowledged, for another connection to read and analyse", async () => {
    const place = await testLocation(location);
    const [store, other] = [await openTestStore(place), await openTestStore(place)];
    const good = { id: "good", kind: "tool_call", name: "find", startTime: T0, endTime: T0 + 1, status: "ok" };
    const batch = decodeBatch({ version: 1, traces: [{ id: "t", spans: [{ ...good, id: "bad", status: 7 }, good] }] });
    expect(batch.rejected).toMatchObject([{ where: "traces[0].spans[0].status" }]);
    expect(await store.ingest("default", batch.fragments)).toEqual({ spans: 1, refused: [], tables: {} });

    expect(await other.analyseAll()).toBe(1);
    expect((await other.getTrace("default", "t"))?.trace.spans).toMatchObject([good]);
  });

  it("derives a header anew as spans arrive", async () => {
    const store = await openTestStore(location);
    const parts = spansOnly(
      traceOf("t", { spans: [toolSpan("c", "c", { parentId: "b" }), spanOf("b", { parentId: "a" }), spanOf("a")] }),
    );
    for (const [at, part] of parts.entries()) {
      await store.ingest("default", [part]);
      await store.analyseAll();
      expect((await store.getTrace("default", "t"))?.trace).toEqual(assembleTrace(parts.slice(0, at + 1)));
    }
    expect((await store.listTraces("default")).traces).toMatchObject([{ name: "a", spanCount: 3 }]);
  });

  it("takes a transcript twice, and refuses another under its id by name", async () => {
    const store = await openTestStore(location);
    const transcript = (content: string, now: number) => ({
      ...fragmentOf(
        decodeTranscript(
          {
            id: "chat",
            messages: [
              { role: "user", content },
              { role: "assistant", content: "Yes" },
            ],
          },
          { now },
        ),
      ),
      exclusive: true,
    });
    const result = await store.ingest("default", [
      transcript("One?", T0),
      transcript("One?", T0 + 5),
      transcript("Two?", T0),
    ]);
    expect(result).toMatchObject({
      spans: 2,
      refused: [{ traceId: "chat", cause: "conflict", where: 'trace "chat"' }],
    });

    const stored = (await store.getTrace("default", "chat"))!.trace;
    expect(stored).toMatchObject({ input: "One?", startTime: T0 });
    const later = await store.ingest("default", [
      fragmentOf(stored),
      fragmentOf(traceOf("chat")),
      fragmentOf(traceOf("other")),
    ]);
    expect(later.refused).toMatchObject([{ traceId: "chat", cause: "conflict" }]);
    expect((await store.ingest("default", [{ ...transcript("One?", T0), traceId: "other" }])).refused).toHaveLength(1);
    expect((await store.getTrace("default", "chat"))?.trace).toEqual(stored);
  });

  it("keeps NUL, mends lone surrogates, and is not confused by any key", async () => {
    const store = await openTestStore(location);
    const odd = "a\0behind\ufdd00";
    const input = JSON.parse('{"__proto__":{"messages":[{"role":"user"}]},"constructor":"\\\\ud800 \\ud800 😀"}');
    const spans = [toolSpan(odd, odd, { input, output: { [odd]: odd } }), toolSpan("p", "__proto__")];
    await put(store, [traceOf(odd, { name: odd, sessionId: odd, userId: "u\udc00", spans })]);

    const { trace } = (await store.getTrace("default", odd))!;
    expect(JSON.stringify(trace.spans[0]?.input)).toBe(
      '{"__proto__":{"messages":[{"role":"user"}]},"constructor":"\\\\ud800 \ufffd 😀"}',
    );
    expect(trace).toMatchObject({ name: odd, userId: "u\ufffd", spans: [{ name: odd, output: { [odd]: odd } }, {}] });
    expect(await found(store, `behind tool:${JSON.stringify(odd)}`)).toEqual([odd]);
    expect((await store.listGroups("default", "session")).groups).toMatchObject([{ id: odd, agents: [odd] }]);
    expect((await store.overview("default")).tools.map((tool) => tool.name)).toEqual(["__proto__", odd]);
  });

  it("takes names of any length and times of any size, and refuses only an unusable id", async () => {
    const store = await openTestStore(location);
    const long = Array.from({ length: 4000 }, (_, at) => String.fromCodePoint(0x4e00 + ((at * 7919) % 20000))).join("");
    const usage = { inputTokens: 1e300, outputTokens: 0.5, costUsd: 1e300 };
    const spans = [toolSpan("a", long), modelSpan("b", long, 0, { usage })];
    const { refused } = await put(store, [
      traceOf("long", { name: long, sessionId: long, userId: long, metadata: { [long]: long, version: long }, spans }),
      traceOf("early", { startTime: -5 }),
      traceOf("late", { startTime: 1.7e18 }),
      traceOf("x".repeat(257)),
    ]);
    expect(refused).toMatchObject([{ cause: "invalid", reason: "a trace id must have 1 to 256 characters" }]);
    expect(await found(store, "hello")).toEqual(["late", "long", "early"]);
    const [conversation] = (await store.listGroups("default", "session")).groups;
    expect(await found(store, `session:${conversation?.id}`)).toEqual(["long"]);
  });

  it("stops at the limit of spans, which repeats do not count towards", async () => {
    const store = await openTestStore(location, { maxSpansPerTrace: 3 });
    const send = (ids: string[], fields = {}) =>
      store.ingest("default", [fragmentOf(traceOf("t", { ...fields, spans: ids.map((id) => spanOf(id, fields)) }))]);
    for (let repeat = 0; repeat < 3; repeat++) expect((await send(["a", "b"], running)).refused).toEqual([]);
    expect(await send(["c", "d", "e", "a", "b"])).toMatchObject({
      spans: 3,
      refused: [{ cause: "limit", spans: 2, reason: "2 of its spans are past the limit of 3 spans per trace" }],
    });
    const { trace } = (await store.getTrace("default", "t"))!;
    expect([trace, ...trace.spans].map(({ id, status }) => `${id} ${status}`)).toEqual([
      "t ok",
      "a ok",
      "b ok",
      "c ok",
    ]);
  });

  it("stores each message once, even when every call arrives by itself, and shares it again when read", async () => {
    const place = await testLocation(location);
    const store = await openTestStore(place);
    const trace = traceOf("t", { spans: chatSpans(40) });
    await store.ingest("default", [fragmentOf({ ...trace, spans: [] }), ...spansOnly(trace)]);
    for (const step of [() => {}, store.analyseAll]) {
      await step();
      const read = (await store.getTrace("default", "t"))!.trace as any;
      expect(read).toEqual(trace);
    }
    const { spans } = (await store.getTrace("default", "t"))!.trace as any;
    expect(spans[39].input.messages[3]).toBe(spans[5].input.messages[3]);
    const chunks = await (await openTables(place)).sql.selectFrom("chunks").selectAll().execute();
    const distinct = 40 * 800;
    expect(chunks).toHaveLength(1);
    expect(chunks[0]?.bytes).toBeLessThan(distinct * 1.6);
    expect(chunks[0]?.body.length).toBeLessThan(distinct);
  });

  it("reads the start of 10,000 spans without the rest", async () => {
    const place = await testLocation(location);
    const store = await openTestStore(place);
    const trace = traceOf("t", {
      spans: Array.from({ length: 10_000 }, (_, at) => spanOf(`s${at}`, { startTime: T0 + at })),
    });
    await put(store, [{ ...trace, spans: trace.spans.toReversed() }]);
    expect((await store.getTrace("default", "t"))?.trace.spans.map((span) => span.id)).toEqual(
      trace.spans.map((span) => span.id),
    );

    await (await openTables(place)).sql
      .updateTable("chunks")
      .set({ body: Buffer.from("unreadable") })
      .where("first_span", ">=", 400)
      .execute();
    const start = await store.getTrace("default", "t", { firstSpans: 250 });
    expect(start?.trace).toEqual({ ...trace, spans: trace.spans.slice(0, 250) });
    expect(start?.summary.spanCount).toBe(10_000);
  });

  it("redacts by the policy that the project has now, and keeps projects apart", async () => {
    const place = await testLocation(location);
    const [store, other] = [await openTestStore(place), await openTestStore(place)];
    await store.createProject({ id: "b" });
    const input = "Write to ann@example.com";
    await put(store, [traceOf("t", { input })]);
    await put(store, [traceOf("warm")], "b");
    await other.updateSettings("b", { redaction: { mode: "secrets" } });
    await put(store, [traceOf("t", { input })], "b");
    expect((await store.getTrace("default", "t"))?.trace.input).toBe("Write to [REDACTED:email]");
    expect((await store.getTrace("b", "t"))?.trace.input).toBe(input);
    expect([await found(store, "ann"), await found(store, "ann", "b")]).toEqual([[], ["t"]]);
    await expect(store.ingest("c", [])).rejects.toMatchObject({
      mistake: "not-found",
      message: 'There is no project "c".',
    });
  });

  it("is a sink with no server, and closing waits for it", async () => {
    const place = await testLocation(location);
    const store = await openTestStore(place);
    const lookup = wrapTool((order: { id: string }) => order.id, { name: "lookup" });
    await run("support", { sink: (trace) => store.saveTrace(trace) }, async () => lookup({ id: "first" }));
    await store.close();
    const { traces } = await (await openTestStore(place)).listTraces("default", { q: "first" });
    expect(traces).toMatchObject([{ name: "support", toolCalls: ["lookup"] }]);
  });

  it("makes one trace of what two servers get at once, shuffled and repeated", async () => {
    const place = await testLocation(location);
    const stores = await Promise.all([openTestStore(place), openTestStore(place)]);
    const traces = ["x", "y", "z"].map((id) =>
      traceOf(id, { spans: [0, 1, 2, 3].map((at) => modelSpan(`s${at}`, "m", 1, { startTime: T0 + at * 20 })) }),
    );
    const parts = traces.flatMap((trace) => [...spansOnly(trace), fragmentOf({ ...trace, spans: [] })]);
    const batches = fc.sample(fc.shuffledSubarray(parts, { minLength: 6 }), { seed: 1, numRuns: 11 });
    await Promise.all(
      [...batches, parts].map((batch, at) =>
        stores[at % 2]!.ingest("default", batch).then(() => stores[at % 2]!.analyseAll()),
      ),
    );
    await stores[0].analyseAll();
    for (const trace of traces) expect((await stores[1].getTrace("default", trace.id))?.trace).toEqual(trace);
    expect((await stores[1].overview("default")).total).toMatchObject({ runs: 3, costUsd: 12 });
    expect(await stores[1].readEvents("default", { types: ["trace-settled"] })).toHaveLength(3);
  });
});
