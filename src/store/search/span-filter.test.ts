import fc from "fast-check";
import { sql } from "kysely";
import { describe, expect, it } from "vitest";
import type { Span } from "../../../core/model/index.js";
import { DATABASES, openTables, openTestStore, sharedStore, testLocation } from "../test-support/databases.js";
import { failedTool, found, modelSpan, put, running, spanOf, T0, toolSpan, traceOf } from "../test-support/traces.js";

const taking = (ms: number) => ({ endTime: T0 + ms });
const RUNS: Record<string, Span[]> = {
  slow: [toolSpan("a", "refund", taking(2500)), modelSpan("m", "gpt-4o", 0.01)],
  apart: [toolSpan("a", "refund"), toolSpan("b", "search", taking(9000)), modelSpan("m", "gpt-4o", 0.2)],
  threw: [failedTool("a"), toolSpan("b", "refund"), modelSpan("m", "claude", 0.01)],
  said: [toolSpan("a", "Rückgabe (EU)", { output: { error: "No such order" } })],
  limited: [modelSpan("m", "gpt-4o", 0, { status: "error", usage: null }), modelSpan("n", "claude", 0.01)],
  step: [spanOf("refund", { kind: "agent_step", ...running })],
  none: [],
};

describe.each(DATABASES)("a span filter on $name", ({ location }) => {
  const store = sharedStore(location, {}, async (store) => {
    await store.createProject({ id: "other" });
    await put(store, [traceOf("none", { spans: RUNS.slow! })], "other");
    await put(
      store,
      Object.entries(RUNS).map(([id, spans]) => traceOf(id, { spans })),
    );
  });

  it.each([
    ["span:(tool:refund latency>2s)", "slow"],
    ["span:(tool:refund) span:(latency>2s)", "apart slow"],
    ["SPAN:( Tool:REFUND,search AND latency >= 2500 )", "apart slow"],
    ["span:(latency:2.5s)", "slow"],
    ["span:(model:gpt-4o is:failed)", "limited"],
    ["span:(model:claude is:failed)", ""],
    ["span:(failed:refund,gpt-4o)", "limited threw"],
    ['span:(tool:"RÜCKGABE (eu)" is:failed status:ok)', "said"],
    ["span:(kind:tool is:failed -tool:refund)", "said"],
    ["span:(name:refund kind!=tool)", "step"],
    ["span:(name:refund -latency>0)", "step"],
    ["span:(-status:ok)", "limited step threw"],
    ["span:(model:gpt-4o cost>0.1 tokens:110)", "apart"],
    ["span:(kind:llm -model:gpt-4o) tool:refund", "threw"],
    ["-span:(kind:llm)", "none said step"],
    ["tool:refund -span:(tool:refund is:failed)", "apart slow"],
  ])("%s", async (line, ids) => {
    expect((await found(store(), line)).sort().join(" ")).toBe(ids);
  });

  it("finds by the index exactly what reading every span finds", async () => {
    const names = fc.constantFrom("a", "b", "c");
    const ms = fc.constantFrom(0, 0.5, 999, 1000, 1001, 1024, 5000);
    const status = fc.constantFrom("ok", "error", "cancelled" as const);
    const span = fc.record({ name: names, ms, status, kind: fc.constantFrom("tool_call", "retrieval" as const) });
    type Drawn = typeof span extends fc.Arbitrary<infer Value> ? Value : never;
    const runs = fc.sample(fc.array(span, { maxLength: 4 }), { seed: 1, numRuns: 40 });
    const store = await openTestStore(location);
    const spansOf = (run: Drawn[]) => run.map(({ ms, ...rest }, at) => spanOf(`s${at}`, { ...rest, ...taking(ms) }));
    await put(
      store,
      runs.map((run, at) => traceOf(`t${at}`, { spans: spansOf(run) })),
    );

    type Condition = [text: string, holds: (span: Drawn) => boolean];
    const plain = fc.oneof(
      names.map((name): Condition => [`name:${name}`, (span) => span.name === name]),
      names.map((name): Condition => [`tool:${name}`, (span) => span.name === name && span.kind === "tool_call"]),
      status.map((status): Condition => [`status:${status}`, (span) => span.status === status]),
      ms.map((ms): Condition => [`latency>${ms}`, (span) => span.ms > ms]),
      ms.map((ms): Condition => [`latency<=${ms}`, (span) => span.ms <= ms]),
      ms.map((ms): Condition => [`latency:${ms}`, (span) => span.ms === ms]),
      fc.constant<Condition>(["is:failed", (span) => span.status === "error"]),
      fc.constant<Condition>(["kind:retrieval", (span) => span.kind === "retrieval"]),
    );
    const negated = plain.map(([text, holds]): Condition => [`-${text}`, (span) => !holds(span)]);
    const conditions = fc.array(fc.oneof(plain, plain, negated), { minLength: 1, maxLength: 3 });
    const property = fc.asyncProperty(conditions, async (all) => {
      const ids = runs.flatMap((run, at) =>
        run.some((span) => all.every(([, holds]) => holds(span))) ? `t${at}` : [],
      );
      expect((await found(store, `span:(${all.map(([text]) => text).join(" ")})`)).sort()).toEqual(ids.sort());
      const others = await found(store, `-span:(${all.map(([text]) => text).join(" ")})`);
      expect([...others, ...ids].sort()).toEqual(runs.map((_, at) => `t${at}`).sort());
    });
    await fc.assert(property, { seed: 1, numRuns: 150 });
  });

  it("follows a growing trace, and writes only the rows that changed", async () => {
    const place = await testLocation(location);
    const [store, db] = [await openTestStore(place), await openTables(place)];
    await put(store, [
      traceOf("t", { ...running, spans: [toolSpan("a", "search"), toolSpan("b", "refund", running)] }),
    ]);
    // PostgreSQL stamps each row with the transaction that wrote it.
    const stamp = async () =>
      db.kind === "postgres" && (await sql`select xmin from span_rows where span_id = 'a'`.execute(db.sql)).rows;
    const before = await stamp();
    await put(store, [traceOf("t", { spans: [toolSpan("b", "refund", taking(3000)), failedTool("c")] })]);
    expect(await found(store, "span:(status:running)")).toEqual([]);
    expect(await found(store, "span:(tool:search) span:(tool:refund latency>2s) span:(is:failed)")).toEqual(["t"]);
    expect(await stamp()).toEqual(before);
  });
});
