import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { describe, expect, it, vi } from "vitest";
import { flush, run, span, type Trace, wrapTool } from "../index.js";
import { nextTurn, outline, record } from "./test-support/record.js";

describe("a generator", () => {
  it("is one span that holds its items, with the work of each step under it", async () => {
    const count = wrapTool(function* count(to: number): Generator<number, string, number> {
      for (let n = 1; n <= to; n += yield span("make", () => n));
      return "done";
    });
    const trace = await record(() => {
      const numbers = count(3);
      expect(numbers[Symbol.toStringTag]).toBe("Generator");
      expect(numbers.next().value).toBe(1);
      span("between", () => 0);
      expect([numbers.next(2).value, numbers.next(1)]).toEqual([3, { value: "done", done: true }]);
    });
    expect(outline(trace)).toEqual(["count", "count > make", "between", "count > make"]);
    expect(trace.spans[0]).toMatchObject({ status: "ok", output: [1, 3], attributes: { return_value: "done" } });
  });

  const words = (log: string[] = []) =>
    wrapTool(async function* words(failure?: Error) {
      try {
        for (const word of ["a", "b"]) {
          await nextTurn();
          log.push(word);
          yield span("make", () => word);
        }
        if (failure) throw failure;
      } finally {
        log.push("closed");
      }
    });

  it("may be asynchronous, and keeps its items when it fails", async () => {
    const error = new Error("connection lost");
    const trace = await record(async () => {
      await expect(Readable.from(words()(error)).toArray()).rejects.toBe(error);
    });
    expect(outline(trace)).toEqual(["words", "words > make", "words > make"]);
    expect(trace.spans[0]).toMatchObject({ status: "error", output: ["a", "b"] });
  });

  it("is cancelled by `break`, and is not read on", async () => {
    const log: string[] = [];
    const { spans } = await record(async () => {
      for await (const _word of words(log)()) break;
    });
    expect(log).toEqual(["a", "closed"]);
    expect(spans[0]).toMatchObject({ status: "cancelled", output: ["a"], error: null });
  });

  it("is closed as incomplete with the run if it is never read, and still works", async () => {
    let unread!: AsyncGenerator<string>;
    const { spans } = await record(() => {
      unread = words()();
    });
    expect(spans).toMatchObject([{ status: "cancelled", output: [], attributes: { partial_output: true } }]);
    expect(await Readable.from(unread).toArray()).toEqual(["a", "b"]);
  });

  it("keeps a bounded number of items", async () => {
    const endless = wrapTool(function* () {
      for (let n = 0; n < 10_005; n++) yield n;
    });
    const { spans } = await record(() => [...endless()].length);
    expect((spans[0]!.output as unknown[]).slice(-2)).toEqual([9999, "[TRUNCATED: 5 items]"]);
  });
});

describe("a run that returns a stream", () => {
  async function* reply() {
    for (const word of ["a", "b"]) {
      await nextTurn();
      yield span("make", () => word);
    }
  }
  const webStream = () =>
    new ReadableStream({
      async start(controller) {
        for await (const word of reply()) controller.enqueue(Buffer.from(word));
        controller.close();
      },
    });

  it.each<[string, () => any, (result: any) => Promise<string>]>([
    ["a generator", reply, text],
    ["a web stream", webStream, text],
    ["a streamed Response", () => new Response(webStream()), (response) => response.text()],
    ["a Node stream", () => Readable.fromWeb(webStream() as any), text],
  ])("lasts to the end of %s, which it hands on as it is", async (_kind, open, read) => {
    const traces: Trace[] = [];
    let opened: unknown;
    const result = await run("agent", { sink: (trace) => traces.push(trace) }, async () => (opened = open()));
    expect(result).toBe(opened);
    expect(traces).toEqual([]);
    const reading = read(result);
    await flush();
    expect(traces).toMatchObject([{ status: "ok", spans: [{ output: "a" }, { output: "b" }] }]);
    expect(await reading).toBe("ab");
  });

  it("fails when the stream does", async () => {
    const traces: Trace[] = [];
    const broken = () => new ReadableStream({ pull: (controller) => controller.error(new Error("cut off")) });
    await expect(text(run("agent", { sink: (trace) => traces.push(trace) }, broken) as any)).rejects.toThrow("cut off");
    await flush();
    expect(traces).toMatchObject([{ status: "error", error: { message: "cut off" } }]);
  });

  it("waits for a reader who starts late", async () => {
    const traces: Trace[] = [];
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    const late = run("agent", { sink: (trace) => traces.push(trace) }, reply);
    vi.advanceTimersByTime(30_000);
    vi.useRealTimers();
    await Readable.from(late).toArray();
    expect(traces).toMatchObject([{ output: ["a", "b"], spans: [{ name: "make" }, { name: "make" }] }]);
  });

  it("ends by itself if nobody reads it, so that a flush before the reply is sent does not hang", async () => {
    const traces: Trace[] = [];
    const response = run("agent", { sink: (trace) => traces.push(trace) }, () => new Response(webStream()));
    await flush();
    expect(traces).toHaveLength(1);
    expect(await response.text()).toBe("ab");
  });

  it("ends at once for a Response that is already whole", async () => {
    for (const response of [Response.json({ a: 1 }), new Response("text"), new Response(null, { status: 204 })]) {
      expect(await record(() => response)).toMatchObject({ status: "ok", output: "[Response]" });
    }
  });
});
