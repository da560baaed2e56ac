import { expect, test } from "vitest";
import type { Trace } from "../../../core/model/index.js";
import { openTestApp } from "../test-support/app.js";
import { agentRun, batchOf } from "../test-support/runs.js";

async function appWith(...runs: Trace[]) {
  const app = await openTestApp();
  const add = async (...more: Trace[]) => {
    expect((await app.send("POST", "/api/v1/batches", batchOf(...more))).status).toBeLessThan(300);
    await app.runJobs();
  };
  await add(...runs);
  return { ...app, add, read: async (path: string) => (await app.get(`/api/v1${path}`)).body };
}

/** The run with `count` more steps after its own. */
function longer(run: Trace, count: number): Trace {
  const step = { ...run.spans[1]!, name: "wait", input: {}, attributes: {} };
  const steps = Array.from({ length: count }, (_, at) => ({
    ...step,
    ...{
      id: `more${at}`,
      output: `result ${at}`,
      startTime: run.startTime + 50 + at,
      endTime: run.startTime + 51 + at,
    },
  }));
  return { ...run, spans: [...run.spans, ...steps] };
}

test("provenance links say where each value came from, and one can be read with its excerpt", async () => {
  const { read } = await appWith(agentRun("sourced"), agentRun("invented", { words: "Refund my order" }));
  const place = { spanId: "s1", path: ["input", "messages", 0, "content"], range: [13, 19] };
  expect((await read("/traces/sourced/provenance")).links).toMatchObject([
    { in: "argument", tool: "refund", text: "A-1042", origin: { type: "user", place } },
  ]);
  expect((await read("/traces/sourced/view/value?value=0")).origin.excerpt.value).toBe("Refund order A-1042");
  expect((await read("/traces/invented/provenance")).links).toMatchObject([{ origin: { type: "nowhere" } }]);
});

test("a long trace's start has the whole run's summary, and the rest is read in pieces", async () => {
  const { read } = await appWith(longer(agentRun("long"), 400), agentRun("short"));
  const start = await read("/traces/long/view?part=start");
  expect([start.complete, start.summary.spanCount]).toEqual([false, 403]);
  expect(start.spans.length).toBeLessThan(200);
  expect((await read("/traces/short/view?part=start")).complete).toBe(true);

  const whole = await read("/traces/long/view");
  expect([whole.complete, whole.spans.length, whole.firstEntries]).toEqual([true, 403, start.firstEntries]);
  const { entries, spanIds } = await read("/traces/long/view/matches?text=RESULT+399");
  expect(spanIds).toEqual(["more399"]);
  expect((await read(`/traces/long/view/entries?limit=1&offset=${entries[0]}`)).entries).toMatchObject([
    { name: "wait", output: { value: "result 399" } },
  ]);
  expect((await read("/traces/long/view/span?span=more399")).span.output).toBe("result 399");
});

test("a view is never older than its trace: late spans show, and so does another trace under a deleted one's id", async () => {
  const { read, add, send, get } = await appWith(agentRun("changing"));
  expect((await read("/traces/changing/view")).spans).toHaveLength(3);
  await add(longer(agentRun("changing"), 1));
  expect((await read("/traces/changing/view")).spans).toHaveLength(4);
  await send("DELETE", "/api/v1/traces/changing");
  expect((await get("/api/v1/traces/changing/view")).status).toBe(404);
  await add(agentRun("changing", { words: "Someone else's A-1042" }));
  expect((await read("/traces/changing/view")).header.input).toBe("Someone else's A-1042");
});

test("two traces are compared", async () => {
  const { read } = await appWith(agentRun("good"), agentRun("bad", { fails: true }));
  const { a, b, rows, firstDivergence } = await read("/compare?a=good&b=bad");
  expect([a.summary.id, b.summary.id]).toEqual(["good", "bad"]);
  expect(rows[firstDivergence]).toMatchObject({ a: { label: "refund" }, b: { label: "refund", failed: true } });
});

test("what is not there is named, and a bad parameter is refused", async () => {
  const { get } = await appWith(agentRun("one"));
  const answers = await Promise.all(
    [
      "traces/other/provenance",
      "traces/one/view/span?span=s9",
      "traces/one/view/value?value=9",
      "compare?a=one&b=other",
    ].map((path) => get(`/api/v1/${path}`)),
  );
  expect(answers.map(({ status, body }) => [status, body.error.match(/trace|span|value/)?.[0]])).toEqual(
    ["trace", "span", "value", "trace"].map((missing) => [404, missing]),
  );
  expect((await get("/api/v1/traces/one/view/entries?limit=100000")).status).toBe(400);
});
