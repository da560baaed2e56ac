import { readFileSync } from "node:fs";
import { sql } from "kysely";
import { describe, expect, it } from "vitest";
import { DATABASES, openTables, openTestStore, testLocation } from "../test-support/databases.js";
import { brokenRun, modelSpan, put, spanOf, T0, toolSpan, traceOf } from "../test-support/traces.js";

const manual = readFileSync(new URL("../../../docs/storage.md", import.meta.url), "utf8");
const EXAMPLES = /```sql\n(.*?)```/s.exec(manual)![1]!.split(";").slice(0, -1);
const DOCUMENTED = [...manual.matchAll(/^\| `(tellwatch_\w+)` \| (.*) \|$/gm)].map(([, view, columns]) => ({
  view: view!,
  columns: ["project", "trace_id", ...columns!.match(/\w+/g)!],
}));

describe.each(DATABASES)("the SQL views on $name", ({ location }) => {
  async function filled() {
    const place = await testLocation(location);
    const [store, db] = [await openTestStore(place), await openTables(place)];
    const spans = [modelSpan("m", "gpt-4o", 0.25), toolSpan("t", "refund", { endTime: T0 + 3000 })];
    await put(store, [
      traceOf("fine", { spans, metadata: { version: "1.4" } }),
      brokenRun("bad"),
      brokenRun("excused"),
    ]);
    await store.markFalseAlarm("default", "excused", { detector: "unrecovered-error", spanId: "f", falseAlarm: true });
    await store.addScores("default", [{ traceId: "fine", name: "helpful", value: 0.5 }]);
    return { store, db, query: async (text: string) => (await sql.raw<any>(text).execute(db.sql)).rows };
  }

  it("answer the manual's examples", async () => {
    const { query } = await filled();
    expect(await Promise.all(EXAMPLES.map(query))).toEqual([
      [{ tool: "refund", calls: 3, failures: 2, slow: 1 }],
      [{ day: expect.anything(), model: "gpt-4o", cost_usd: 0.25 }],
      [{ agent: "agent", detector: "unrecovered-error", findings: 2, false_alarms: 1 }],
      [{ version: "1.4", helpful: 0.5 }],
    ]);
    const runs = "select trace_id, status, llm_calls, input_tokens from tellwatch_runs";
    expect(
      await query(`${runs} where counted and not (flagged or demo or analysis_failed)
        and date(started_at) = '2026-03-01' and started_at >= '2026-03-01 12:00' order by 1`),
    ).toEqual([
      { trace_id: "excused", status: "ok", llm_calls: 0, input_tokens: null },
      { trace_id: "fine", status: "ok", llm_calls: 1, input_tokens: 100 },
    ]);
  });

  it("have the manual's columns, and refuse writes", async () => {
    const { query } = await filled();
    expect(DOCUMENTED).toHaveLength(4);
    for (const { view, columns } of DOCUMENTED) {
      expect(Object.keys((await query(`select * from ${view}`))[0])).toEqual(columns);
      for (const write of [
        `delete from ${view}`,
        `update ${view} set project = 'x'`,
        `insert into ${view} (project) values ('x')`,
      ]) {
        await expect(query(write)).rejects.toThrow(/cannot .* view/);
      }
    }
  });

  it("read text and times that the database's own functions refuse", async () => {
    const { store, db, query } = await filled();
    await put(store, [
      traceOf("odd", { startTime: 1e300, sessionId: "a\0b", spans: [spanOf("s", { startTime: -1e300 })] }),
    ]);
    const findings = [{ message: "nul \0, not \\u0000 or \\\0", evidence: { "\ud800": ["\0"] } }, { evidence: "text" }];
    const summary = JSON.stringify({ status: "ok", findings });
    await db.sql.updateTable("summaries").set({ summary }).where("trace_id", "=", "odd").execute();
    const odd = (view: string) => query(`select * from tellwatch_${view} where trace_id = 'odd'`);
    expect(await odd("runs")).toMatchObject([{ started_at: null, session_id: "a\ufffdb", status: "ok" }]);
    expect(await odd("spans")).toMatchObject([{ started_at: null }]);
    const [first, second] = await odd("findings");
    expect(first.message).toBe("nul \ufffd, not \\u0000 or \\\ufffd");
    expect([Object.values(JSON.parse(first.evidence)), second.evidence]).toEqual([[["\ufffd"]], '"text"']);
  });
});
