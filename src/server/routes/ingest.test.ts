import { gzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { ATTRIBUTE } from "../../../core/model/index.js";
import { MAX_INGEST_WAIT_MS, MIB } from "../limits.js";
import { DATABASES, openTestApp, type TestApp } from "../test-support/app.js";
import { agentdecodeSpan, agentRun, batchOf, hexId, otlpRequest, otlpSpan } from "../test-support/runs.js";

const PROTOBUF = { "content-type": "application/x-protobuf" };
const GZIP = { "content-encoding": "gzip" };

function post(app: TestApp, path: string, body: RequestInit["body"], headers = {}) {
  return app.request(path, {
    method: "POST",
    body,
    duplex: "half",
    headers: { "content-type": "application/json", ...headers },
  });
}

describe.each(DATABASES)("on $name", ({ location }) => {
  test("a batch is readable once acknowledged, whatever its order and repeats", async () => {
    const app = await openTestApp(location);
    const run = agentRun("t1");
    for (const spans of [run.spans.slice(1).reverse(), run.spans, run.spans.slice(0, 1)]) {
      const { body } = await app.send("POST", "/api/v1/batches", batchOf({ ...run, spans }));
      expect(body).toEqual({ accepted: spans.length, rejected: [] });
    }
    const { body } = await app.get("/api/v1/traces/t1");
    expect(body.trace).toMatchObject(run);
    expect(body.summary).toMatchObject({ spanCount: 3, llmCalls: 2, inputTokens: 200, toolCalls: ["refund"] });
  });

  test("a bad span is named and spares its batch", async () => {
    const app = await openTestApp(location);
    const run = agentRun("t1");
    run.spans[1]!.startTime = "soon" as any;
    const { body } = await app.send("POST", "/api/v1/batches", batchOf(run));
    expect(body).toMatchObject({
      accepted: 2,
      rejected: [{ where: expect.stringContaining("spans[1].startTime"), spans: 1 }],
    });
    expect((await app.get("/api/v1/traces/t1")).body.summary.spanCount).toBe(2);
  });

  test("OTLP reports a partial success with the whole count, and stores the rest", async () => {
    const app = await openTestApp(location);
    const bad = Array.from({ length: 150 }, (_, n) => otlpSpan(1, n + 2, {}, { traceId: "abcdef" }));
    const reply = await app.send("POST", "/v1/traces", otlpRequest([otlpSpan(1, 1), ...bad]));
    expect(reply).toMatchObject({ status: 200, body: { partialSuccess: { rejectedSpans: "150" } } });
    expect(reply.body.partialSuccess.errorMessage).toContain("traceId");
    expect((await app.get(`/api/v1/traces/${hexId(1, 16)}`)).body.summary.spanCount).toBe(1);
  });

  test("an agentdecode session is one trace: a retry adds nothing, and a later one joins its conversation", async () => {
    const app = await openTestApp(location);
    const spans = Array.from({ length: 600 }, (_, n) =>
      agentdecodeSpan(n + 1, { span_type: "my own", output: "NOT A NUMBER" }),
    );
    const request = JSON.stringify({ session_name: "support", session_id: "chat-1", spans }).replaceAll(
      '"NOT A NUMBER"',
      "NaN",
    );
    const send = async () => (await post(app, "/api/ingest", request, { authorization: "Bearer al_anything" })).json();
    const first: any = await send();
    expect(first).toMatchObject({ session_id: "chat-1", spans_ingested: 600 });
    expect(first.span_ids).toHaveLength(600);
    expect(await send()).toEqual(first);
    await app.send("POST", "/api/ingest", {
      session_id: "chat-1",
      spans: [agentdecodeSpan(700, { parent_client_span_id: "gone" })],
    });
    await app.runJobs();
    expect((await app.get("/api/v1/traces")).body.traces.map(({ spanCount }: any) => spanCount)).toEqual([1, 600]);
    expect((await app.get("/api/v1/conversations")).body.groups).toMatchObject([{ id: "chat-1", runs: 2 }]);
  });
});

test("a trace is analysed whatever its well-known attributes hold", async () => {
  const app = await openTestApp();
  const run = agentRun("t1");
  const odd = Object.fromEntries(Object.values(ATTRIBUTE).map((key) => [key, { toString: 0, valueOf: 0 }]));
  const spans = run.spans.map((span) => ({ ...span, attributes: odd }));
  await app.send("POST", "/api/v1/batches", batchOf({ ...run, metadata: odd, spans }));
  await app.runJobs();
  expect(app.logged.filter(({ level }) => level === "error")).toEqual([]);
  expect((await app.get("/api/v1/traces")).body.traces).toMatchObject([{ llmCalls: 2, toolCalls: ["refund"] }]);
  expect((await app.get("/api/v1/traces/t1/view")).status).toBe(200);
});

test("agentdecode is refused, with details, only when no span is valid", async () => {
  const app = await openTestApp();
  const bad = agentdecodeSpan(1, { started_at: "yesterday" });
  const refused = await app.send("POST", "/api/ingest", { spans: [bad] });
  expect(refused).toMatchObject({ status: 400, body: { details: [{ path: "spans[0].started_at" }] } });
  expect((await app.send("POST", "/api/ingest", { spans: [bad, agentdecodeSpan(2)] })).body.spans_ingested).toBe(1);
});

test("agentdecode's looser requests are stored as they were meant", async () => {
  const app = await openTestApp();
  const stored = async (...spans: object[]) => {
    const [first, retry] = [
      await app.send("POST", "/api/ingest", { spans }),
      await app.send("POST", "/api/ingest", { spans }),
    ];
    expect([first.status, retry.body]).toEqual([200, first.body]);
    return (await app.get(`/api/v1/traces/${first.body.trace_id}`)).body;
  };

  const failedByHand = await stored(agentdecodeSpan(1, { error_message: "ValueError: no such order" }));
  expect(failedByHand.trace.spans).toMatchObject([{ status: "error", error: { type: "ValueError" } }]);

  const withoutIds = await stored(...[2, 3].map((n) => agentdecodeSpan(n, { client_span_id: undefined })));
  expect(withoutIds.summary).toMatchObject({ name: "Unnamed Session", spanCount: 2 });

  const orphan = await stored(agentdecodeSpan(4, { parent_client_span_id: hexId(99, 8), ended_at: undefined }));
  expect(orphan.summary).toMatchObject({ status: "ok", toolCalls: ["step 4"] });

  const input = { messages: [{ role: "user", content: "Refund order A-1042" }] };
  const noOutput = await stored(agentdecodeSpan(5, { name: "openai.chat.gpt-4o", span_type: "llm", input }));
  expect(noOutput.summary).toMatchObject({ llmCalls: 1, findings: [] });
});

test("OTLP answers in the request's encoding, errors too", async () => {
  const app = await openTestApp();
  const answer = async (body: RequestInit["body"], headers = {}) => {
    const response = await post(app, "/v1/traces", body, headers);
    return [response.status, response.headers.get("content-type"), await response.text()];
  };
  expect(await answer("{}", { "content-type": "Application/JSON; charset=utf-8" })).toEqual([
    200,
    "application/json",
    "{}",
  ]);
  expect(await answer(new Uint8Array(), PROTOBUF)).toEqual([200, "application/x-protobuf", ""]);
  expect(await answer('{"resourceSpans":')).toEqual([
    400,
    "application/json",
    expect.stringMatching(/^{"message":".*line 1/),
  ]);
  // Field 2 of google.rpc.Status, its message, has the tag 0x12.
  const [status, type, text] = await answer(new Uint8Array([10, 200, 1]), PROTOBUF);
  expect([status, type, String(text).charCodeAt(0)]).toEqual([400, "application/x-protobuf", 0x12]);
  expect(await answer("{}", { "content-type": "text/plain" })).toEqual([
    415,
    "application/json",
    expect.stringContaining("x-protobuf"),
  ]);
});

describe.each(["/api/v1/batches", "/v1/traces", "/api/ingest"])("%s", (path) => {
  const valid = JSON.stringify(
    { "/v1/traces": otlpRequest([otlpSpan(1, 1)]), "/api/ingest": { spans: [agentdecodeSpan(1)] } }[path] ??
      batchOf(agentRun("t1")),
  );

  test("takes gzip, and names each limit that a body passes", async () => {
    const app = await openTestApp(undefined, { limits: { maxBodyBytes: MIB } });
    const answer = async (body: RequestInit["body"], headers = {}) => {
      const response = await post(app, path, body, headers);
      return `${response.status} ${await response.text()}`;
    };
    expect(await answer(gzipSync(valid), GZIP)).toMatch(/^200/);
    expect(await answer(valid.padEnd(MIB))).toMatch(/^200/);
    expect(await answer(valid.padEnd(MIB + 1))).toMatch(/^413 .*limit of 1 MiB\./);
    expect(await answer(gzipSync(valid.padEnd(MIB + 1)), GZIP)).toMatch(/^413 .*1 MiB after gzip/);
    const endless = new ReadableStream({ pull: (controller) => controller.enqueue(new Uint8Array(65_536)) });
    expect(await answer(endless)).toMatch(/^413/);
    expect(await answer("[".repeat(100_000) + "]".repeat(100_000))).toMatch(/^413 .*256 levels/);
    expect(await answer(gzipSync(valid).subarray(0, 30), GZIP)).toMatch(/^400 .*gzip/);
    expect(await answer(valid, { "content-encoding": "br" })).toMatch(/^415/);
    expect(await answer("null")).toMatch(/^400/);
  });
});

test("spans past a trace's limit get a 413, unless others in the request were stored", async () => {
  const app = await openTestApp(undefined, { limits: { maxSpansPerTrace: 2 } });
  const send = (...spans: object[]) => app.send("POST", "/v1/traces", otlpRequest(spans));
  expect((await send(otlpSpan(1, 1), otlpSpan(1, 2))).body).toEqual({});
  expect(await send(otlpSpan(1, 3))).toMatchObject({
    status: 413,
    body: { message: expect.stringContaining("2 spans") },
  });
  expect((await send(otlpSpan(1, 3), otlpSpan(2, 1))).body.partialSuccess.rejectedSpans).toBe("1");
});

test("spans that waited too long behind others are turned away to be sent again", async () => {
  const app = await openTestApp();
  const { takeBody } = app.pipeline;
  let release = () => {};
  const held = new Promise<void>((resolve) => (release = resolve));
  vi.spyOn(app.pipeline, "takeBody").mockImplementation((...args) => held.then(() => takeBody(...args)));
  const sizeable = (trace: number) => otlpRequest([otlpSpan(trace, 1, { page: "word ".repeat(40_000) })]);
  const replies = Array.from({ length: 6 }, (_, n) => app.send("POST", "/v1/traces", sizeable(n + 1)));
  const queuedBytes = 6 * JSON.stringify(sizeable(1)).length;
  await expect.poll(async () => (await app.get("/metrics")).body).toContain(`queue_bytes ${queuedBytes}`);
  await vi.waitFor(() => expect(app.pipeline.takeBody).toHaveBeenCalledTimes(4), { timeout: 30_000 });
  vi.setSystemTime(Date.now() + MAX_INGEST_WAIT_MS + 1);
  onTestFinished(() => void vi.useRealTimers());
  release();
  expect((await Promise.all(replies)).map(({ status }) => status).sort()).toEqual([200, 200, 200, 200, 503, 503]);
});

test("an OTLP trace is found by its id as the sender spelled it", async () => {
  const app = await openTestApp();
  const traceId = "AB".repeat(16);
  const spans = [{ traceId, spanId: "CD".repeat(8), name: "step", startTimeUnixNano: "1760000000000000000" }];
  await app.send("POST", "/v1/traces", { resourceSpans: [{ scopeSpans: [{ spans }] }] });
  expect((await app.get(`/api/v1/traces/${traceId}`)).body.trace.id).toBe(traceId.toLowerCase());
});
