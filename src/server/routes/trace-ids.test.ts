import { describe, expect, test } from "vitest";
import { fragmentOf } from "../../formats/fragment.js";
import { openTables, rowsIn } from "../../store/test-support/databases.js";
import { brokenRun, found, put, toolSpan, traceOf } from "../../store/test-support/traces.js";
import { DATABASES, openTestApp } from "../test-support/app.js";
import { batchOf } from "../test-support/runs.js";

const WITH_ADDRESS = [
  "ada@example.com",
  "Ada@example.com",
  "chat-ada@example.com-42",
  "ada@example.com_17",
  "support/ada@example.com:1760000000",
  "run?user=ada%40example.com",
  "whatsapp:+14155550123",
];
const OTHERS = ["chat-17", "4155550123", "agent@1.2.3", "2026-03-01T12:00:00+0100", "q1+a/Zk==", "4bf92f3577b34da6"];

describe.each(DATABASES)("trace ids on $name", ({ location }) => {
  test("only those with an address are replaced, each by its own digest, which differs between projects", async () => {
    const app = await openTestApp(location);
    await app.store.createProject({ id: "other" });
    const batch = batchOf(...[...WITH_ADDRESS, ...OTHERS].map((id) => brokenRun(id)));
    for (const project of ["default", "default", "other"])
      await app.send("POST", `/api/v1/batches?project=${project}`, batch);
    await app.runJobs();
    const replaced = async (project: string) => {
      const ids = (await app.store.listTraces(project)).traces.map(({ id }) => id);
      expect(ids).toEqual(expect.arrayContaining(OTHERS));
      return ids.filter((id) => !OTHERS.includes(id));
    };
    const ids = await replaced("default");
    expect(ids).toEqual(WITH_ADDRESS.map(() => expect.stringMatching(/^[0-9a-f]{32}$/)));
    expect((await replaced("other")).filter((id) => ids.includes(id))).toEqual([]);
    const everything = [await rowsIn(await openTables(app.database)), (await app.get("/api/v1/export")).body];
    expect(JSON.stringify(everything)).not.toMatch(/example\.com|14155550123/);
  });

  test("the original finds the trace on every route, and addresses in span ids keep their links", async () => {
    const app = await openTestApp(location);
    const [id, spanId] = ["chat-ada@example.com", "mail:bo@example.com"];
    const path = `/api/v1/traces/${encodeURIComponent(id)}`;
    await app.send("POST", "/api/v1/scores", { scores: [{ id: "s", traceId: id, spanId, name: "helpful", value: 1 }] });
    await app.store.saveTrace(
      brokenRun(id, { spans: [toolSpan(spanId, "send"), toolSpan("c", "log", { parentId: spanId })] }),
    );

    const { trace } = (await app.get(path)).body;
    expect(JSON.stringify(trace)).not.toContain("example.com");
    const [parent, child] = ["send", "log"].map((name) => trace.spans.find((span: any) => span.name === name));
    expect([child.parentId, child.traceId]).toEqual([parent.id, trace.id]);
    expect((await app.get(`${path}/scores`)).body.scores).toMatchObject([{ traceId: trace.id, spanId: parent.id }]);
    expect((await app.get(`/api/v1/traces?q=id:${id}`)).body.traces).toMatchObject([{ id: trace.id }]);
    const requests: [string, string, object?][] = [
      ["GET", `${path}/view`],
      ["GET", `${path}/download`],
      ["GET", `/api/v1/compare?a=${id}&b=${trace.id}`],
      ["POST", `${path}/scores`, { comment: "A note" }],
      ["DELETE", `${path}/scores/s`],
      ["PUT", `${path}/false-alarms`, { detector: "unrecovered-error", spanId: "f", falseAlarm: true }],
    ];
    for (const request of requests) expect((await app.send(...request)).status, request[1]).toBeLessThan(300);
    expect((await app.get(path)).body.summary.findings).toContainEqual(expect.objectContaining({ falseAlarm: true }));
    await app.send("DELETE", path);
    expect([(await app.get(path)).status, await app.store.listScores("default", trace.id)]).toEqual([404, []]);
  });

  test("a trace stays one when the policy changes, and a refusal names the id that was sent", async () => {
    const { store } = await openTestApp(location);
    const both = store as Parameters<typeof put>[0];
    const send = (id: string, span: string) => put(both, [traceOf(id, { spans: [toolSpan(span, "find")] })]);
    await send("ada@example.com", "a");
    await store.updateSettings("default", { redaction: { mode: "secrets" } });
    await send("ada@example.com", "b");
    await send("bo@example.com", "a");
    await store.updateSettings("default", { redaction: {} });
    await send("bo@example.com", "b");
    expect((await found(both, "spans>1")).filter((id) => id.includes("@"))).toEqual(["bo@example.com"]);
    expect(await found(both, "spans>1")).toHaveLength(2);
    const other = { ...fragmentOf(traceOf("ada@example.com")), exclusive: true };
    expect((await store.ingest("default", [other])).refused).toMatchObject([{ traceId: "ada@example.com" }]);
  });
});
