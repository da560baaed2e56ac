import { inspect } from "node:util";
import { describe, expect, it } from "vitest";
import { currentSpan, span, wrapTool } from "../index.js";
import { nextTurn, outline, record, warnings } from "./test-support/record.js";

describe("span", () => {
  it("records a block with its kind, input, attributes and result", async () => {
    const options = { kind: "retrieval", input: "refunds", attributes: { top_k: 5 } } as const;
    const { spans } = await record(async () =>
      expect(await span("search", options, async () => ["d1"])).toEqual(["d1"]),
    );
    expect(spans).toMatchObject([{ ...options, name: "search", output: ["d1"], status: "ok", parentId: null }]);
  });

  it("is custom by default, takes the short kinds, and warns of an unknown one without throwing", async () => {
    const logged = warnings();
    const { spans } = await record(() => {
      for (const kind of [undefined, "agent", "llm", "tool", "tol"]) span("s", { kind: kind as any }, () => 1);
    });
    expect(spans.map(({ kind }) => kind)).toEqual(["custom", "agent_step", "llm_call", "tool_call", "custom"]);
    expect(logged).toEqual([expect.stringContaining('"tol" is not a span kind')]);
  });

  it("prefers an output that was set, as it was when it was set", async () => {
    const { spans } = await record(() =>
      span("search", (live) => {
        const ids = ["d1"];
        live.output = ids;
        ids.push("d2");
        return "documents";
      }),
    );
    expect(spans[0]!.output).toEqual(["d1"]);
  });

  it("may have its payloads added to in place, with any value, and no other span's change", async () => {
    const trace = await record(() => {
      span("earlier", { input: { page: 1 } }, () => 1);
      span("later", { input: { page: 1 } }, (live: any) => {
        live.input.next = new URL("https://ann:hunter2hunter2@example.com/");
        live.output = { items: [] };
        live.output.items.push(10n, live.output);
      });
    });
    expect(trace.spans.map(({ input, output }) => [input, output])).toEqual([
      [{ page: 1 }, 1],
      [{ page: 1, next: "https://ann:[REDACTED:password]@example.com/" }, { items: ["10", "[Circular]"] }],
    ]);
  });

  it("shows its payloads when it is printed", async () => {
    await record((trace) => {
      span("search", { input: "parcels" }, () => "found");
      expect(inspect(trace)).toMatch(/input: 'parcels',\s+output: 'found'/);
    });
  });

  it("fills the trace model from agentdecode's properties", async () => {
    const { spans } = await record(() =>
      span("classify", { attributes: { first: 1 } }, (live) => {
        Object.assign(live, { model: "gpt-4o", input: { a: 1 }, inputTokens: 24, outputTokens: 8, costUsd: 0.0001 });
        live.metadata = { second: 2 };
        (live.metadata as any).third = new Set([3n]);
        live.errorMessage = "low confidence";
        expect([live.inputTokens, live.outputTokens, live.errorMessage]).toEqual([24, 8, "low confidence"]);
      }),
    );
    expect(spans[0]).toMatchObject({
      model: "gpt-4o",
      input: { a: 1 },
      usage: { inputTokens: 24, outputTokens: 8, costUsd: 0.0001 },
      attributes: { first: 1, second: 2, third: ["3"] },
      status: "error",
      error: { message: "low confidence" },
    });
  });

  it("keeps a message that was set when the block then throws", async () => {
    const { spans } = await record(() =>
      span("call", (live) => {
        live.errorMessage = "the bank said no";
        throw new TypeError("x is undefined");
      }),
    );
    expect(spans[0]!.error).toMatchObject({ type: "TypeError", message: "the bank said no" });
  });

  it("leaves out figures that cannot be true", async () => {
    const figures = { inputTokens: Number.NaN, outputTokens: -1, costUsd: undefined };
    expect((await record(() => span("s", (live) => void Object.assign(live, figures)))).spans[0]!.usage).toBeNull();
  });

  it("nests under the open span, under a given parent, or under none", async () => {
    const trace = await record(async () => {
      const first = span("first", (live) => ({ live })).live;
      await span("second", async () => {
        await Promise.all([span("a", nextTurn), span("b", nextTurn)]);
        span("adopted", { parent: first }, () => span("below", () => 1));
        span("root", { parent: null }, () => 1);
      });
    });
    expect(outline(trace)).toEqual([
      "first",
      "second",
      "second > a",
      "second > b",
      "first > adopted",
      "adopted > below",
      "root",
    ]);
    const starts = trace.spans.map(({ startTime }) => startTime);
    expect(starts).toEqual([...new Set(starts)].sort((a, b) => a - b));
  });

  it("gives an inert span outside a run, and reads nothing", () => {
    const input = {
      get field() {
        throw new Error("was read");
      },
      toJSON: () => expect.unreachable(),
    };
    const result = span("search", { input }, (live) => {
      live.output = input;
      live.inputTokens = 3;
      return [live.isRecording, currentSpan()];
    });
    expect(result).toEqual([false, undefined]);
    expect(span("open").isRecording).toBe(false);
  });
});

describe("span with using", () => {
  const lookup = wrapTool(async function lookup() {
    await nextTurn();
  });

  it("is the parent until its block is left", async () => {
    const trace = await record(async () => {
      {
        using outer = span("outer", { input: 1 });
        await lookup();
        {
          using _inner = span("inner");
          await lookup();
        }
        expect(currentSpan()).toBe(outer);
        outer.output = 2;
      }
      await lookup();
    });
    expect(outline(trace)).toEqual(["outer", "outer > lookup", "outer > inner", "inner > lookup", "lookup"]);
    expect(trace.spans[0]).toMatchObject({ input: 1, output: 2, status: "ok" });
  });

  it("does not stay the parent in the caller of an async function", async () => {
    async function step(name: string) {
      using _step = span(name);
      await lookup();
    }
    const trace = await record(async () => {
      await step("one");
      await step("two");
      await lookup();
    });
    expect(outline(trace)).toEqual(["one", "one > lookup", "two", "two > lookup", "lookup"]);
  });

  describe("beside others", () => {
    const tick = () => new Promise((resolve) => setImmediate(resolve));
    const step = (name: string) => span(name, () => {});
    const begin = (name: string) => span(name);
    async function research(name: string, gate?: Promise<unknown>) {
      using _step = span(name);
      step(`${name}1`);
      await gate;
      await new Promise((resolve) => setImmediate(() => resolve(step(`${name}2`))));
      step(`${name}3`);
    }
    const whole = (name: string) => [name, ...[1, 2, 3].map((n) => `${name} > ${name}${n}`)];
    const shapeOf = async (work: () => Promise<unknown>) => outline(await record(work)).sort();

    it("is their sibling, and keeps its own children", async () => {
      async function other() {
        using _step = begin("c");
        step("c1");
        await tick();
        using _inner = begin("d");
        step("d1");
      }
      const expected = [...whole("a"), ...whole("b"), "c", "c > c1", "c > d", "d > d1", "e"];
      expect(await shapeOf(() => Promise.all([...["a", "b"].map((n) => research(n)), other(), step("e")]))).toEqual(
        expected,
      );
      const tasks = [() => research("a"), () => research("b"), other, () => step("e")];
      expect(await shapeOf(() => Promise.all(tasks.map((task) => task())))).toEqual(expected);
    });

    it("is not the parent of what its caller does while it runs", async () => {
      const shape = await shapeOf(async () => {
        let release!: (value?: unknown) => void;
        const gate = new Promise((resolve) => (release = resolve));
        const running = [];
        for (const name of ["a", "b"]) {
          running.push(research(name, gate));
          await tick();
        }
        release(step("c"));
        await Promise.all(running);
      });
      expect(shape).toEqual([...whole("a"), ...whole("b"), "c"]);
    });

    it("nests in a recursion, and where both are in one block", async () => {
      async function walk(name: string) {
        using _outer = span(name);
        await (name.length < 3 ? Promise.all(["x", "y"].map((child) => walk(name + child))) : tick());
        using _first = span(`${name}1`);
        using _second = span(`${name}2`);
      }
      const expected = ["r", "rx", "ry", "rxx", "rxy", "ryx", "ryy"].flatMap((name) => [
        name === "r" ? name : `${name.slice(0, -1)} > ${name}`,
        `${name} > ${name}1`,
        `${name}1 > ${name}2`,
      ]);
      expect(await shapeOf(() => walk("r"))).toEqual(expected.sort());
    });

    it("is their sibling when it is ended by hand, too", async () => {
      async function byHand(name: string) {
        const live = begin(name);
        const inner = begin(`${name}1`);
        inner.end();
        await tick();
        live.end();
      }
      expect(await shapeOf(() => Promise.all(["a", "b"].map(byHand)))).toEqual(["a", "a > a1", "b", "b > b1"]);
    });
  });

  it("can be ended by hand, once", async () => {
    const { spans } = await record(() => {
      const live = span("call");
      live.end({ error: new Error("first") });
      live.end({ output: "second" });
    });
    expect(spans).toMatchObject([{ status: "error", output: null }]);
  });
});
