import { once } from "node:events";
import { serve } from "@hono/node-server";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Tellwatch, wrapLLM, wrapTool } from "../../sdk/src/index.js";
import { warnings } from "../../sdk/src/tracing/test-support/record.js";
import { decodeDocument } from "../formats/document.js";
import { otlpRequest, otlpSpan, spanId, TRACE_ID } from "../formats/test-support/builders.js";
import { openTables } from "../store/test-support/databases.js";
import { DATABASES, openTestApp, type TestApp } from "./test-support/app.js";
import { batchOf } from "./test-support/runs.js";

const textOf = (step: number, size = 20_000) => `Report ${step} says that all is well. `.repeat(size / 32);
const historyOf = (steps: number, text = textOf) => [
  { role: "user", content: "Read the reports." },
  ...Array.from({ length: steps }, (_, step) => [
    { role: "assistant", content: null, toolCalls: [{ id: `c${step}`, name: "read", arguments: { step } }] },
    { role: "tool", toolCallId: `c${step}`, content: text(step) },
  ]).flat(),
];

/** The apps in turn behind one port, as behind a load balancer. `answer` may stand in for them. */
async function listen(apps: TestApp[], answer?: (body: string, count: number) => Response | undefined) {
  const bodies: string[] = [];
  const fetch = async (request: Request) => {
    const body = await request.text();
    const app = apps[bodies.push(body) % apps.length]!;
    const init = { method: "POST", body, headers: { "content-type": "application/json" } };
    return answer?.(body, bodies.length) ?? app.request(new URL(request.url).pathname, init);
  };
  const server = serve({ fetch, port: 0, hostname: "127.0.0.1" });
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return { endpoint: `http://127.0.0.1:${(server.address() as any).port}`, bodies };
}

/** Sends each step in a batch of its own. */
async function streamRun(client: Tellwatch, steps: number, afterStep?: (step: number, id: string) => unknown) {
  const model = wrapLLM({ complete: async () => ({ content: "Next.", toolCalls: [], usage: null }) });
  const read = wrapTool(async (step: number) => textOf(step), { name: "read" });
  const id = await client.session("reader", async (trace) => {
    for (let step = 0; step < steps; step++) {
      await read(step);
      await model.complete({ messages: historyOf(step + 1) as any });
      await client.flush();
      await afterStep?.(step, trace.id);
    }
    return trace.id;
  });
  await client.flush();
  return id;
}

async function historiesIn(app: TestApp, id: string) {
  const { trace } = (await app.get(`/api/v1/traces/${id}`)).body;
  return trace.spans.filter(({ kind }: any) => kind === "llm_call").map(({ input }: any) => input.messages);
}

const tablesOpenIn = (body: string) =>
  Object.fromEntries(JSON.parse(body).traces.flatMap(({ table }: any) => (table ? [[table.id, "open"]] : [])));
const storedBytes = async (app: TestApp, id: string) => (await app.store.traceRows("default", [id]))[0]!.bytes;
const steps = (from: number, to: number) => Array.from({ length: to - from + 1 }, (_, at) => historyOf(from + at));

describe.each(DATABASES)("a long run on $name", ({ location }) => {
  test("is sent and stored once through two servers, and a history past the limit of a span is not cut", async () => {
    const first = await openTestApp(location);
    const { endpoint, bodies } = await listen([first, await openTestApp(first.database)]);
    const client = new Tellwatch({ endpoint, maxSpanBytes: 100_000 });
    const id = await streamRun(client, 40, first.runJobs);
    const distinct = JSON.stringify(historyOf(40)).length;
    expect(bodies.join("").length).toBeLessThan(distinct * 1.1);
    expect(await storedBytes(first, id)).toBeLessThan(distinct * 1.1);
    expect(client.stats).toMatchObject({ sentSpans: 80, truncatedSpans: 0, droppedSpans: 0 });
    expect(await historiesIn(first, id)).toEqual(steps(1, 40));
    await first.runJobs();
    expect(await historiesIn(first, id)).toEqual(steps(1, 40));
  });

  test("keeps its history when its last batch arrives while the earlier ones are being merged", async () => {
    const app = await openTestApp(location);
    const { endpoint, bodies } = await listen([app], () => Response.json({ tables: tablesOpenIn(bodies.at(-1)!) }));
    const id = await streamRun(new Tellwatch({ endpoint }), 4);
    const send = (body: string) => app.send("POST", "/api/v1/batches", JSON.parse(body));
    for (const body of bodies.slice(0, 2)) await send(body);
    // An ended header from another sender lets the merge begin.
    await app.send("POST", "/api/v1/batches", {
      version: 1,
      traces: [{ id, header: { name: "reader", startTime: 0, endTime: 1, status: "ok" }, spans: [] }],
    });
    const commit = app.pipeline.store.commitAnalyses;
    vi.spyOn(app.pipeline.store, "commitAnalyses").mockImplementationOnce(async (project, analyses) => {
      expect(analyses[0]?.merge).toBeDefined();
      for (const body of bodies.slice(2)) await send(body);
      return commit(project, analyses);
    });
    await app.runJobs();
    expect(await historiesIn(app, id)).toEqual(steps(1, 4));
  });

  test("has its history sent again when the trace was deleted under it", async () => {
    const app = await openTestApp(location);
    const client = new Tellwatch(await listen([app]));
    const id = await streamRun(client, 6, (step, id) => step === 2 && app.store.deleteTrace("default", id));
    expect(await historiesIn(app, id)).toEqual(steps(4, 6));
    expect(client.stats).toMatchObject({ sentSpans: 12, droppedSpans: 0 });
  });

  test.each(["OTLP", "a released SDK"])(
    "from %s is stored once across requests, masked, and again after a deletion",
    async (way) => {
      const app = await openTestApp(location);
      const text = (step: number) => `${textOf(step)} ada@example.com`;
      const send = (step: number) => {
        const messages = historyOf(step, text);
        const attributes = { "openinference.span.kind": "LLM", "input.value": JSON.stringify({ messages }) };
        if (way === "OTLP")
          return app.send(
            "POST",
            "/v1/traces",
            otlpRequest([otlpSpan(step, attributes, { parentSpanId: spanId(999) })]),
          );
        const span = {
          id: `s${step}`,
          kind: "llm_call",
          name: "chat",
          startTime: step,
          status: "ok",
          input: { messages },
        };
        const header = { name: "reader", startTime: 0, status: "running" };
        return app.send("POST", "/api/v1/batches", { version: 1, traces: [{ id: TRACE_ID, header, spans: [span] }] });
      };
      const masked = (count: number) => historyOf(count, (step) => `${textOf(step)} [REDACTED:email]`);
      for (let step = 1; step <= 20; step++) expect((await send(step)).status).toBe(200);
      expect(await storedBytes(app, TRACE_ID)).toBeLessThan(JSON.stringify(masked(20)).length * 1.2);
      expect((await historiesIn(app, TRACE_ID)).at(-1)).toEqual(masked(20));
      await app.store.deleteTrace("default", TRACE_ID);
      await send(21);
      expect(await historiesIn(app, TRACE_ID)).toEqual([masked(21)]);
    },
  );
});

test("a batch that is lost costs its own spans, and no later history", async () => {
  const app = await openTestApp();
  const { endpoint } = await listen([app], (_, count) =>
    count === 3 ? new Response("{}", { status: 400 }) : undefined,
  );
  const id = await streamRun(new Tellwatch({ endpoint }), 5);
  expect(await historiesIn(app, id)).toEqual([...steps(1, 2), ...steps(4, 5)]);
});

test("a history larger than a proxy takes gets through it whole", async () => {
  const app = await openTestApp();
  const { endpoint } = await listen([app], (body) =>
    body.length > 100_000 ? new Response("", { status: 413 }) : undefined,
  );
  const client = new Tellwatch({ endpoint });
  const model = wrapLLM({ complete: async () => ({ content: "Next.", toolCalls: [], usage: null }) });
  const id = await client.session("reader", async (trace) => {
    for (const messages of steps(1, 30)) await model.complete({ messages: messages as any });
    return trace.id;
  });
  await client.flush();
  expect(await historiesIn(app, id)).toEqual(steps(1, 30));
});

test("a run past the server's limit of spans is refused once a batch, and neither halved nor cut", async () => {
  const logged = warnings();
  const { endpoint, bodies } = await listen([await openTestApp(undefined, { limits: { maxSpansPerTrace: 2 } })]);
  const client = new Tellwatch({ endpoint });
  await streamRun(client, 3);
  expect([bodies.length, client.stats]).toMatchObject([
    4,
    { sentSpans: 2, droppedSpans: 4, truncatedSpans: 0, sentTraces: 1 },
  ]);
  expect(logged).toEqual([expect.stringContaining("past the limit")]);
});

test("a shared text that stands under one of the project's keys is stored nowhere", async () => {
  const app = await openTestApp();
  await app.store.updateSettings("default", { redaction: { keys: ["diagnosis"] } });
  const client = new Tellwatch(await listen([app]));
  await client.session("clinic", { input: { diagnosis: textOf(7, 400) } }, async () => client.flush());
  await client.flush();
  const { brotliDecompressSync } = await import("node:zlib");
  const chunks = await (await openTables(app.database)).sql.selectFrom("chunks").select("body").execute();
  expect(chunks.map(({ body }) => `${brotliDecompressSync(body)}`.includes("Report 7"))).toEqual([false, false]);
});

test("the download holds each message once, and gives back what the plain reply and export hold", async () => {
  const app = await openTestApp();
  const id = await streamRun(new Tellwatch(await listen([app])), 40);
  await app.runJobs();
  const { trace } = (await app.get(`/api/v1/traces/${id}`)).body;
  const archive = (await app.get(`/api/v1/traces/${id}/download`)).body;
  expect(archive.split(textOf(3))).toHaveLength(2);
  expect((await app.get("/api/v1/export?format=archive")).body).toBe(archive);
  const [{ header, spans }] = decodeDocument(JSON.parse(archive)).fragments as any;
  expect({ ...header, spans }).toEqual(trace);
  expect((await app.get("/api/v1/export")).body).toBe(`${JSON.stringify(trace)}\n`);
});

test.each(["jsonl", "archive", "csv"])(
  "a run that cannot be read is named at the end of a %s export, which goes on",
  async (format) => {
    const app = await openTestApp();
    const run = (id: string, startTime: number): any => ({
      id,
      name: "n",
      startTime,
      endTime: 9,
      status: "ok",
      spans: [],
    });
    await app.send("POST", "/api/v1/batches", batchOf(run("older", 1), run("damaged", 2), run("newer", 3)));
    await app.runJobs();
    const { sql } = await openTables(app.database);
    await sql
      .updateTable("chunks")
      .set({ body: Buffer.from("x") })
      .where("trace_id", "=", "damaged")
      .execute();
    const { status, body } = await app.get(`/api/v1/export?format=${format}`);
    expect([status, body.trimEnd().split("\n").slice(-3)]).toEqual([
      200,
      [/newer/, /older/, /unwrittenTrace/].map((part) => expect.stringMatching(part)),
    ]);
    expect(app.logged).toContainEqual(expect.objectContaining({ level: "error", traceId: "damaged" }));
  },
);
