import { describe, expect, it, onTestFinished, vi } from "vitest";
import { MockLLM, span, Tellwatch, type TellwatchOptions, wrapLLM } from "../index.js";
import { warnings } from "../tracing/test-support/record.js";
import { startCollector } from "./test-support/collector.js";

type Judge = Parameters<typeof startCollector>[0];

async function deliver(
  judge: Judge,
  options: TellwatchOptions = {},
  agent: () => unknown = () => span("step", () => 1),
) {
  const logged = warnings();
  const collector = await startCollector(judge);
  const client = new Tellwatch({ endpoint: collector.endpoint, ...options });
  client.session("agent", agent);
  await client.flush();
  const { requests } = collector;
  // Timers may fire a little early by another clock, and late by any amount on a busy machine.
  const waits = requests.slice(1).map(({ at }, index) => at - requests[index]!.at + 20);
  return { collector, client, logged, waits, requests, stats: client.stats };
}

const prose = (length: number, seed: unknown) => `${seed} `.padEnd(length, "the parcel is on its way ");

describe("retries", () => {
  it("come after 0.5, 1 and 2 seconds, and then the batch is dropped with one warning", async () => {
    const { waits, stats, logged } = await deliver(() => 503);
    expect(waits.map((wait, index) => wait >= 500 * 2 ** index)).toEqual([true, true, true]);
    expect(stats).toMatchObject({ sentSpans: 0, droppedSpans: 1, droppedTraces: 1, queuedBytes: 0 });
    expect(logged).toEqual([expect.stringContaining("answered 503")]);
  });

  it.each([
    ["seconds", () => "1"],
    ["a date", () => new Date(Date.now() + 2000).toUTCString()],
  ])("honour Retry-After as %s", async (_form, header) => {
    const { waits, stats, logged } = await deliver((_request, index) =>
      index === 0 ? { status: 429, headers: { "retry-after": header() } } : 200,
    );
    expect([waits[0]! >= 1000, stats.sentSpans, logged]).toEqual([true, 1, []]);
  });

  it("follow a dropped connection, with the same body", async () => {
    const { requests, stats } = await deliver(({ response }, index) =>
      index > 0 ? 200 : response.destroy() && "hold",
    );
    expect([requests[1]!.text, stats.sentSpans]).toEqual([requests[0]!.text, 1]);
  });

  it("follow an attempt that timed out, which is really aborted", async () => {
    const { requests, logged } = await deliver(() => "hold", { timeoutMs: 700, maxRetries: 1 });
    await Promise.all(requests.map(({ closed }) => closed));
    expect([requests.length, logged]).toEqual([2, [expect.stringContaining("no answer in time")]]);
  });

  it.each([
    [401, "check the API key"],
    [400, "answered 400"],
    [301, "check the endpoint"],
  ])("are not made after %i", async (status, advice) => {
    const { requests, logged, stats } = await deliver(() => ({ status, headers: { location: "/elsewhere" } }));
    expect([requests.length, stats.droppedSpans, logged]).toEqual([1, 1, [expect.stringContaining(advice)]]);
  });
});

describe("in the background", () => {
  function quickClock() {
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    onTestFinished(() => void vi.useRealTimers());
    /** Skips the pauses between attempts, and none of an attempt's own time. */
    return async (requests: { response: { writableEnded: boolean } }[], isDone: () => boolean) => {
      while (!isDone()) {
        await new Promise((resolve) => setImmediate(resolve));
        if (requests.every(({ response }) => response.writableEnded)) await vi.advanceTimersByTimeAsync(20);
      }
    };
  }
  const patient = { timeoutMs: 1e9, flushTimeoutMs: 1e9 };

  it.each([503, 500])("an outage of many attempts that end in %i loses nothing, and is said once", async (status) => {
    const logged = warnings();
    const collector = await startCollector((_request, index) => (index < 10 ? status : 200));
    const until = quickClock();
    const client = new Tellwatch({ endpoint: collector.endpoint, ...patient });
    for (let run = 0; run < 20; run++) {
      client.session("agent", () => span("step", () => run));
      await vi.advanceTimersByTimeAsync(100);
    }
    await until(collector.requests, () => client.stats.queuedBytes === 0);
    expect([collector.traces().length, client.stats.droppedSpans]).toEqual([20, 0]);
    expect(logged).toEqual([expect.stringContaining("waiting to be sent")]);
  });

  it.each([
    ["`maxRetries` is given", { maxRetries: 2 }, 503, 3],
    ["the server keeps failing on it", {}, 500, 19],
  ])("a batch is given up when %s", async (_when, options, status, attempts) => {
    warnings();
    const collector = await startCollector(() => status);
    const until = quickClock();
    const client = new Tellwatch({ endpoint: collector.endpoint, ...patient, ...options });
    client.session("agent", () => 1);
    await until(collector.requests, () => client.stats.droppedTraces === 1);
    expect(collector.requests).toHaveLength(attempts);
  });

  it("a finished run leaves with no time passing", async () => {
    const collector = await startCollector();
    quickClock();
    const client = new Tellwatch({ endpoint: collector.endpoint });
    client.session("agent", () => 1);
    await vi.advanceTimersByTimeAsync(0);
    while (client.stats.sentTraces === 0) await new Promise((resolve) => setImmediate(resolve));
    expect(collector.traces()).toHaveLength(1);
  });
});

it("names a key that cannot be sent as the cause, without quoting it", async () => {
  const { logged } = await deliver(() => 200, { apiKey: "al_two\nlines", maxRetries: 0 });
  expect(logged).toEqual([expect.stringMatching(/^(?!.*al_two).*the API key or a header has a character/)]);
});

describe("a flush's deadline", () => {
  it.each<[string, Judge]>([
    ["a server that never answers", () => "hold"],
    ["a long Retry-After", () => ({ status: 503, headers: { "retry-after": "200" } })],
  ])("covers all batches and retries against %s", async (_case, judge) => {
    const manyBatches = () => Array.from({ length: 30 }, (_, n) => span("step", () => prose(100_000, n))).length;
    const { requests, stats, logged } = await deliver(judge, { flushTimeoutMs: 300, maxRetries: 1000 }, manyBatches);
    await Promise.all(requests.map(({ closed }) => closed));
    expect(requests.length).toBeLessThanOrEqual(1);
    expect(stats).toMatchObject({ droppedSpans: 30, droppedTraces: 1, queuedBytes: 0 });
    expect(logged).toEqual([expect.stringContaining("did not finish within flushTimeoutMs")]);
  });

  it("leaves the client working", async () => {
    let isBack = false;
    const { client, collector } = await deliver(() => (isBack ? 200 : "hold"), { flushTimeoutMs: 1500 });
    isBack = true;
    client.session("later", () => 1);
    await expect.poll(collector.traces).toMatchObject([{ name: "later" }]);
  });
});

describe("size", () => {
  it("cuts batches by their bytes, not their characters", async () => {
    const agent = () => Array.from({ length: 60 }, (_, n) => span("step", () => `${n}`.padEnd(20_000, "語"))).length;
    const { requests, collector } = await deliver(() => 200, {}, agent);
    expect(Math.max(...requests.map(({ text }) => Buffer.byteLength(text)))).toBeLessThan(1_000_000);
    expect(collector.traces()[0]!.spans).toHaveLength(60);
  });

  it("caps a span, splits on 413, keeps usage and shows what was lost", async () => {
    const agent = () => {
      for (let n = 0; n < 20; n++) span("small", () => n);
      span("huge", { kind: "llm", input: Array.from({ length: 200 }, (_, n) => prose(100_000, n)) }, (live) => {
        live.inputTokens = 5_000_000;
        live.output = `data:image/png;base64,${"QUJD".repeat(1_000_000)}`;
      });
    };
    const { collector, stats, logged } = await deliver(({ text }) => (text.length > 1e6 ? 413 : 200), {}, agent);
    const { spans } = collector.traces()[0]!;
    expect(spans.slice(0, 20).map(({ output }) => output)).toEqual([...Array(20).keys()]);
    expect(spans[20]).toMatchObject({
      usage: { inputTokens: 5_000_000 },
      output: expect.stringContaining("[TRUNCATED: "),
    });
    expect(spans[20]!.input).toHaveLength(200);
    expect(Math.max(...collector.requests.map(({ text }) => text.length))).toBeLessThan(9 * 2 ** 20);
    expect(stats).toMatchObject({ sentSpans: 21, truncatedSpans: 1, droppedSpans: 0 });
    expect(logged).toEqual([expect.stringContaining("an oversized payload was cut")]);
  });

  it("splits a refused batch without cutting its spans, and keeps later ones small", async () => {
    const agent = () => Array.from({ length: 400 }, (_, n) => span("step", () => prose(5000, n))).length;
    const { requests, stats } = await deliver(({ text }) => (text.length > 100_000 ? 413 : 200), {}, agent);
    expect(stats).toMatchObject({ sentSpans: 400, truncatedSpans: 0 });
    expect(requests.filter(({ response }) => response.statusCode === 413).length).toBeLessThan(8);
  });

  it("gives up on a server that refuses every size, and at once on a trace past its limit", async () => {
    expect((await deliver(() => 413)).stats).toMatchObject({ droppedSpans: 1, droppedTraces: 1 });
    expect((await deliver(() => ({ status: 413, body: { code: "trace-limit" } }))).requests).toHaveLength(1);
  });

  it("sends a long history once, however many calls resend it", async () => {
    const agent = () => {
      const llm = wrapLLM({ complete: () => new MockLLM(["ok"]).complete({ messages: "" }) });
      const messages = [{ role: "system" as const, content: prose(1_200_000, "rules") }];
      for (let turn = 0; turn < 20; turn++) {
        messages.push({ role: "system", content: `turn ${turn}.` });
        llm.complete({ messages });
      }
    };
    const { requests, collector } = await deliver(() => 200, {}, agent);
    expect(requests.reduce((bytes, { text }) => bytes + text.length, 0)).toBeLessThan(2_500_000);
    expect((collector.traces()[0]!.spans[19]!.input as any).messages).toHaveLength(21);
  });

  it("gzips when asked", async () => {
    const { requests, collector } = await deliver(() => 200, { compress: true });
    expect([requests[0]!.headers["content-encoding"], collector.traces().length]).toEqual(["gzip", 1]);
  });
});

describe("the queue", () => {
  it("stays at its bound, counts every drop and warns once", async () => {
    const logged = warnings();
    const collector = await startCollector();
    const client = new Tellwatch({ endpoint: collector.endpoint, maxQueueBytes: 100_000 });
    for (let n = 0; n < 500; n++) client.session("agent", () => void span("step", () => prose(1000, n)));
    expect(client.stats.queuedBytes).toBeLessThan(102_000);
    await client.flush();
    const { sentSpans, droppedSpans, sentTraces, droppedTraces } = client.stats;
    expect([sentSpans + droppedSpans, sentTraces + droppedTraces]).toEqual([500, 500]);
    expect(collector.traces()).toHaveLength(sentSpans);
    expect(logged).toEqual([expect.stringContaining("the queue is full")]);
  });

  it.each([
    ["a text", () => prose(3_000_000, "huge"), "[TRUNCATED: 3000000 characters]"],
    ["a list", () => Array.from({ length: 6000 }, (_, n) => prose(500, n)), "more items]"],
  ])("counts %s that is larger than itself as it will be cut, so that no run is lost", async (_what, huge, marker) => {
    warnings();
    const collector = await startCollector();
    const client = new Tellwatch({ endpoint: collector.endpoint, maxQueueBytes: 2_000_000, maxSpanBytes: 100_000 });
    const llm = wrapLLM(new MockLLM(["ok"]));
    const result = huge();
    const returned = client.session("huge", () => {
      const content = span("read", () => result);
      llm.complete({ messages: [{ role: "user", content: JSON.stringify(content) }] });
      return content;
    });
    for (let n = 0; n < 20; n++) client.session("agent", () => span("step", () => n));
    await client.flush();
    expect(returned).toEqual(huge());
    expect(client.stats).toMatchObject({ sentTraces: 21, droppedSpans: 0, truncatedSpans: 2 });
    expect(JSON.stringify(collector.traces()[0]!.spans[0]!.output)).toContain(marker);
  });

  it("tells in a trace how many of its spans were lost", async () => {
    warnings();
    const collector = await startCollector((_request, index) => (index === 0 ? 400 : 200));
    const client = new Tellwatch({ endpoint: collector.endpoint });
    await client.session("agent", () => {
      for (const name of ["lost", "lost too"]) span(name, () => 1);
      return client.flush();
    });
    await client.flush();
    expect(collector.traces()).toMatchObject([{ metadata: { dropped_spans: 2 }, spans: [] }]);
  });

  it("counts the spans that the server says it rejected", async () => {
    const body = { rejected: [{ where: "traces[0]", reason: "too many", spans: 2 }] };
    const agent = () => [1, 2, 3].map((n) => span("step", () => n));
    expect((await deliver(() => ({ status: 200, body }), {}, agent)).stats).toMatchObject({
      sentSpans: 1,
      droppedSpans: 2,
    });
  });
});
