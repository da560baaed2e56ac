import { once } from "node:events";
import { describe, expect, it } from "vitest";
import { startCollector } from "../../sdk/src/export/test-support/collector.js";
import { outline } from "../../sdk/src/tracing/test-support/record.js";
import { getJson } from "../server/http.js";
import { node, startServer } from "../support/command.js";
import { createApp, startProgram, storedTrace } from "./app.js";

const { url } = await startServer();
const app = createApp(["@tellwatch/sdk", "second-copy"]);

let scripts = 0;
const NAMES = "{ currentTrace, flush, run, score, span, Tellwatch, wrapTool }";
const program = (source: string) => app.write(`${++scripts}.mjs`, `import ${NAMES} from "@tellwatch/sdk";\n${source}`);
const execute = (path: string, env = {}) => node([path], { env: { TELLWATCH_ENDPOINT: url, ...env } });

const ONE_SPAN = `run("short", (trace) => { span("step", () => 1); console.log(trace.id); });`;

describe("a short script that never flushes", () => {
  it.each([
    ["import", () => program(`${ONE_SPAN} process.exitCode = 3;`)],
    [
      "require",
      () => app.write("short.cjs", `const ${NAMES} = require("@tellwatch/sdk"); ${ONE_SPAN} process.exitCode = 3;`),
    ],
    ["import, and ended by process.exit", () => program(`${ONE_SPAN} process.exit(3);`)],
  ])("delivers in silence and keeps its exit code, loaded by %s", async (_how, write) => {
    const { code, stdout, stderr } = await execute(write());
    expect([code, stderr]).toEqual([3, ""]);
    expect((await storedTrace(url, stdout)).trace).toMatchObject({
      status: "ok",
      spans: [{ name: "step", output: 1 }],
    });
  });

  it.each([
    ["runs out of work", ""],
    ["calls process.exit", "process.exit(0);"],
    ["is kept waiting for more", "parentPort.on('message', () => {});"],
  ])("delivers from a worker thread that %s", async (_how, ending) => {
    const worker = program(`import { parentPort } from "node:worker_threads";
      parentPort.postMessage(run("short", (trace) => trace.id)); ${ending}`);
    const source = `import { Worker } from "node:worker_threads";
      new Worker(${JSON.stringify(worker)}).on("message", console.log); setInterval(() => {}, 1000);`;
    const { line } = await startProgram(app.write(`${++scripts}.mjs`, source), { TELLWATCH_ENDPOINT: url });
    expect((await storedTrace(url, line)).trace.status).toBe("ok");
  });

  it("exits when the server is down, and says once what was lost", async () => {
    const collector = await startCollector();
    collector.close();
    const env = { TELLWATCH_ENDPOINT: collector.endpoint, TELLWATCH_MAX_RETRIES: "1" };
    const { code, stderr } = await execute(program(ONE_SPAN), env);
    expect(code).toBe(0);
    expect(stderr).toMatch(/^tellwatch: trace data was dropped: .* could not be reached \(ECONNREFUSED\).*\n$/);
  });

  it("exits at the flush's deadline when the server never answers, with a request already in flight", async () => {
    const collector = await startCollector(() => "hold");
    const source = `const client = new Tellwatch({ timeoutMs: 600_000, flushTimeoutMs: 1500 });
      client.session("short", () => span("step", () => 1));
      setTimeout(() => {}, 500);`;
    const { code, stderr } = await execute(program(source), { TELLWATCH_ENDPOINT: collector.endpoint });
    expect([code, stderr]).toEqual([
      0,
      expect.stringMatching(/^tellwatch: .*did not finish within flushTimeoutMs.*\n$/),
    ]);
    await Promise.all(collector.requests.map(({ closed }) => closed));
  });

  it("opens no connection when it has no sink, no client and no endpoint", async () => {
    const source = `import { subscribe } from "node:diagnostics_channel";
      for (const channel of ["net.client.socket", "http.client.request.start"]) subscribe(channel, () => console.error(channel));
      ${ONE_SPAN}`;
    expect(await execute(program(source), { TELLWATCH_ENDPOINT: undefined })).toMatchObject({ code: 0, stderr: "" });
  });
});

describe("a run that does not end", () => {
  it("shows while it runs, and its finished steps outlive a kill", async () => {
    const source = `await run("long", async (trace) => {
      span("first", () => "done");
      console.log(trace.id);
      await span("waiting", () => new Promise((resolve) => process.stdin.once("data", resolve)));
      await span("stuck", () => new Promise(() => setInterval(() => {}, 1000)));
    });`;
    const { child, line } = await startProgram(program(source), { TELLWATCH_ENDPOINT: url });
    const statuses = async (spans: number) => {
      const { trace } = await storedTrace(url, line, spans);
      return [trace.status, ...trace.spans.map(({ status }: any) => status)];
    };
    expect(await statuses(2)).toEqual(["running", "ok", "running"]);
    child.stdin.write("go");
    await statuses(3);
    child.kill("SIGKILL");
    await once(child, "exit");
    expect(await statuses(3)).toEqual(["running", "ok", "ok", "running"]);
  });

  it("leaves its steps when an uncaught error ends the process at once", async () => {
    const source = `await run("crashing", (trace) => {
      span("first", () => console.log(trace.id));
      return new Promise(() => setImmediate(() => { throw new Error("the app's own bug"); }));
    });`;
    const { code, stdout, stderr } = await execute(program(source));
    expect([code, stderr]).toEqual([1, expect.stringContaining("the app's own bug")]);
    expect((await storedTrace(url, stdout)).trace.spans).toMatchObject([{ name: "first", status: "ok" }]);
  });
});

it("delivers a run whose error nobody catches", async () => {
  const source = `await run("failing", async (trace) => { console.log(trace.id); throw new RangeError("too far"); });`;
  const { code, stdout } = await execute(program(source));
  expect([code, (await storedTrace(url, stdout)).trace.error]).toMatchObject([1, { type: "RangeError" }]);
});

it("leaves as many rejections unhandled as the untraced program does", async () => {
  const source = `let unhandled = 0;
    process.on("unhandledRejection", () => unhandled++);
    const wait = ({ signal }) => new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
    async function count(tool, inRun) {
      const controller = new AbortController();
      const { signal } = controller;
      unhandled = 0;
      inRun(() => tool({ signal })).catch(() => {});
      inRun(() => tool({ signal }));
      inRun(() => void tool({ signal }));
      controller.abort("user left");
      await new Promise((resolve) => setImmediate(resolve));
      return unhandled;
    }
    console.log(await count(wait, (fn) => fn()), await count(wrapTool(wait), (fn) => run("aborted", fn)));`;
  expect(await execute(program(source))).toEqual({ code: 0, stdout: "2 2\n", stderr: "" });
});

it("makes one trace of two installed copies, by import and by require", async () => {
  const source = `import * as second from "second-copy";
    import { createRequire } from "node:module";
    const third = createRequire(import.meta.url)("@tellwatch/sdk");
    const inner = third.wrapTool(async (id) => span("innermost", () => id), { name: "inner" });
    const outer = second.wrapTool(second.wrapTool(wrapTool(async function outer(id) { return inner(id); })));
    third.configure({ redaction: { keys: ["id"] } });
    await run("copies", () => second.span("step", () => outer("A-1")).then(() => console.log(third.currentTrace().id)));
    await second.flush();
    process.kill(process.pid, "SIGKILL");`;
  const { trace } = await storedTrace(url, (await execute(program(source))).stdout);
  expect(outline(trace)).toEqual(["step", "step > outer", "outer > inner", "inner > innermost"]);
  expect(trace.spans[1].input).toEqual({ id: "[REDACTED:secret]" });
});

it("has delivered a streamed reply when the promise given to waitUntil settles", async () => {
  const source = `const pause = () => new Promise((resolve) => setTimeout(resolve, 50));
    async function* words() {
      for (const word of ["It", "shipped"]) yield await span(word, () => pause().then(() => word));
    }
    function handler(waitUntil) {
      const reply = run("streaming", (trace) => (console.log(trace.id), words()));
      waitUntil(flush());
      return new Response(ReadableStream.from(reply).pipeThrough(new TextEncoderStream()));
    }
    await handler((promise) => promise.then(() => process.kill(process.pid, "SIGKILL"))).text();`;
  const { code, stdout } = await execute(program(source));
  const { trace } = await storedTrace(url, stdout);
  expect([code, trace.status, trace.output, outline(trace)]).toEqual([
    null,
    "ok",
    ["It", "shipped"],
    ["It", "shipped"],
  ]);
});

it("stores scores on a trace and on a span", async () => {
  const source = `const traceId = run("scored", (trace) => {
      span("answer", ({ id }) => score({ spanId: id, name: "relevance", value: 0.75 }));
      return trace.id;
    });
    new Tellwatch().score({ traceId, name: "thumbs_up", value: true, comment: "Write to ann@example.com" });
    console.log(traceId);`;
  const { trace } = await storedTrace(url, (await execute(program(source))).stdout, 1);
  const { scores } = await getJson(`${url}/api/v1/traces/${trace.id}/scores`);
  expect(scores.sort((a: any, b: any) => a.value - b.value)).toMatchObject([
    { name: "relevance", value: 0.75, spanId: trace.spans[0].id },
    { name: "thumbs_up", value: 1, spanId: null, comment: "Write to [REDACTED:email]" },
  ]);
});

it("stores awkward values: a NUL anywhere, half a character, a cycle and a key of dollars", async () => {
  const source = `const loop = { "a\\0b": "c\\0afterwards", $: 1, half: "\\ud83d", big: 10n };
    loop.self = loop;
    run("awkward", (trace) => { span("n\\0m", () => loop); console.log(trace.id); });`;
  const { trace } = await storedTrace(url, (await execute(program(source))).stdout);
  const output = { "a\0b": "c\0afterwards", $: 1, half: "\ufffd", big: "10", self: "[Circular]" };
  expect(trace.spans).toMatchObject([{ name: "n\0m", output }]);
  await expect.poll(() => getJson(`${url}/api/v1/traces?q=afterwards`)).toMatchObject({ traces: [{ id: trace.id }] });
});
