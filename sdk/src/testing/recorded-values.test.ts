import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { z } from "zod";
import type { Trace } from "../../../core/model/index.js";
import { createRedactor, type Redactor } from "../../../core/redaction/index.js";
import { run, span, wrapLLM, wrapTool } from "../index.js";
import { type Cassette, cassetteFromTrace, withCassette } from "./index.js";

const folder = mkdtempSync(join(tmpdir(), "values-"));
const file = join(folder, "cassette.json");
afterAll(() => rmSync(folder, { recursive: true }));

const toolOf = (name: string, result: unknown) => wrapTool(async (_args?: unknown): Promise<any> => result, { name });
const record = (agent: () => unknown) => withCassette(file, { mode: "record" }, agent);

async function traceOf(agent: () => unknown, redactor?: Redactor): Promise<Trace> {
  const traces: Trace[] = [];
  await run("test", { sink: (trace) => void traces.push(trace), redactor }, () => agent());
  return traces[0]!;
}

async function replayed(result: unknown) {
  await record(toolOf("read", result));
  return withCassette(file, toolOf("read", "The tool ran."));
}

const noise = (seed: number, length = 400) =>
  Buffer.from(Array.from({ length }, (_, at) => (at * at * 31 + at * seed + 200) % 256));

describe("bytes", () => {
  test.each([
    ["text", Buffer.from("héllo wörld")],
    ["a picture", noise(17, 30_000)],
    ["none", Buffer.alloc(0)],
    ["Latin-1", Buffer.from("Grüße aus Hamburg", "latin1")],
    ["UTF-16", Buffer.from("\ufeffhello", "utf16le")],
    ["a part of an array", new Uint8Array([1, 2, 3, 255]).subarray(1)],
    ["numbers", new Float32Array([0.5, -1])],
    ["an ArrayBuffer", new Uint8Array([0, 255]).buffer],
    ["some among other things", { name: "a.png", pages: [{ data: noise(3) }] }],
  ])("come back as they were: %s", async (_name, bytes) => {
    expect(await replayed(bytes)).toStrictEqual(bytes);
  });

  test("come back in a File, from a generator and from a span's callback", async () => {
    const report = await replayed({ file: new File([noise(5)], "a.pdf", { type: "application/pdf" }) });
    expect([report.file.name, report.file.type]).toEqual(["a.pdf", "application/pdf"]);
    expect(Buffer.from(await report.file.arrayBuffer())).toEqual(noise(5));

    const chunks = wrapTool(function* chunks() {
      const reused = Buffer.from("ab");
      yield reused;
      yield reused.fill("c");
    });
    const agent = () => [Array.from(chunks(), String), span("read", { kind: "tool" }, () => noise(7))];
    await record(agent);
    expect(await withCassette(file, agent)).toEqual([["ab", "cc"], noise(7)]);
  });

  test.each<[string, (bytes: Buffer) => unknown, Buffer, Buffer]>([
    ["text", (bytes) => bytes, Buffer.from("hello world"), Buffer.from("hello there")],
    ["a picture", (bytes) => ({ image: bytes }), noise(1), noise(2)],
    ["a Blob", (bytes) => ({ image: new Blob([bytes]) }), noise(1), noise(2)],
  ])("in arguments are met by the same bytes alone: %s", async (_name, argument, recorded, other) => {
    const upload = toolOf("upload", "Sent.");
    await record(() => upload(argument(recorded)));
    expect(await withCassette(file, () => upload(argument(Buffer.from(recorded))))).toBe("Sent.");
    await expect(withCassette(file, () => upload(argument(other)))).rejects.toThrow("the call to upload changed");
  });

  test("in a request to a model are compared too", async () => {
    const llm = wrapLLM({ complete: async () => ({ content: "A cat.", toolCalls: [], usage: null }) });
    const ask = (image: any) => () =>
      llm.complete({ messages: [{ role: "user", content: "What?", attachments: [{ image }] }] });
    await record(ask(noise(1)));
    expect((await withCassette(file, ask(noise(1)))).content).toBe("A cat.");
    await expect(withCassette(file, ask(noise(2)))).rejects.toThrow("the request to the model changed");
  });

  test.each(["utf8", "latin1", "utf16le"] as const)(
    "that are text in %s are redacted, and still match",
    async (encoding) => {
      const upload = toolOf("upload", "Sent.");
      const agent = (read: () => any) => async () => {
        const { data } = await read();
        return [data.toString(encoding), await upload({ data })];
      };
      await record(agent(toolOf("read", { data: Buffer.from("name,émail\nAnn,annabel@corp.io", encoding) })));
      expect(readFileSync(file, "utf8")).toContain("Ann,[REDACTED:email]");
      expect(readFileSync(file, "utf8")).not.toMatch(/annabel|base64/);
      expect(await withCassette(file, agent(toolOf("read", null)))).toEqual([
        "name,émail\nAnn,masked@example.net",
        "Sent.",
      ]);
    },
  );

  test("under a secret's name are masked, and those under a masked key are kept", async () => {
    const result = await replayed({ privateKey: noise(9), auth: Buffer.from("hunter2"), "ann@corp.io": noise(4) });
    expect(result).toEqual({
      privateKey: Buffer.from("[REDACTED:private_key]"),
      auth: Buffer.from("[REDACTED:token]"),
      "masked@example.net": noise(4),
    });
  });

  test("are not in a trace, so a cassette made from one stops at them and takes a stand-in", async () => {
    const [read, upload] = [toolOf("read", Buffer.from("hello world")), toolOf("upload", "Sent.")];
    const trace = await traceOf(() => record(read));
    expect(JSON.stringify(trace)).not.toContain("hello");
    await expect(withCassette(cassetteFromTrace(trace), read)).rejects.toThrow(/only their size.*stand_ins/s);
    const standIns = [{ tool: "read", result: { $js: "Buffer", value: "hi" } }];
    expect(await withCassette(cassetteFromTrace(trace), { standIns }, read)).toEqual(Buffer.from("hi"));

    const sent = cassetteFromTrace(await traceOf(() => upload(noise(1))));
    await expect(withCassette(sent, () => upload(noise(2)))).rejects.toThrow("only their size");
  });

  test("match by their size in a cassette that was recorded with nothing else", async () => {
    const calls: Cassette["calls"] = [
      { kind: "tool", name: "upload", input: { data: "[Buffer: 400 bytes]" }, output: "Sent." },
    ];
    const upload = (data: Buffer) => withCassette({ metadata: {}, calls }, () => toolOf("upload", null)({ data }));
    expect(await upload(noise(1))).toBe("Sent.");
    await expect(upload(noise(1, 9))).rejects.toThrow("changed");
  });
});

test("types that JSON lacks come back, from a cassette and from a trace", async () => {
  const result = {
    rows: [
      { at: new Date(0), total: 12n },
      { at: null, total: 5n },
    ],
    byId: new Map([[7, new Set([new Date(5)])]]),
    byName: new Map([["a", Number.NaN]]),
    link: new URL("https://example.org/a"),
    pattern: /a\/b/gi,
    attempts: [Object.assign(new TypeError("No such row"), { code: "E1" }), { name: "row", message: "Saved" }],
    text: "1970-01-01T00:00:00.000Z",
    own: { $js: "Mine", value: 1 },
  };
  expect(await replayed(result)).toStrictEqual(result);
  const trace = await traceOf(toolOf("read", result));
  expect(trace.spans[0]!.output).toMatchObject({ rows: [{ at: result.text, total: "12" }, {}] });
  expect(await withCassette(cassetteFromTrace(trace), toolOf("read", null))).toStrictEqual(result);
});

describe("a masked value", () => {
  const person = z.object({
    email: z.email(),
    phone: z.e164(),
    card: z.string().regex(/^\d{16}$/),
    cvv: z.string().regex(/^\d{3}$/),
    iban: z.string().regex(/^[A-Z]{2}\d\d[A-Z\d]{11,30}$/),
    ssn: z.string().regex(/^\d{3}-\d\d-\d{4}$/),
    address: z.ipv4(),
    password: z.string().min(8),
  });
  const ann = {
    email: "annabel@corp.io",
    phone: "+14155550123",
    card: "4242424242424242",
    cvv: "123",
    iban: "DE89370400440532013000",
    ssn: "536-22-8145",
    address: "203.0.113.9",
    password: "correct horse",
  };

  test.each([undefined, "a key"])(
    "replays well-formed, and is traced as its marker (fingerprint key: %s)",
    async (fingerprintKey) => {
      const notify = toolOf("notify", "Sent.");
      const agent = (lookup: () => any) => async () => notify(person.parse(await lookup()));
      const recorded = await traceOf(
        agent(toolOf("lookup", ann)),
        createRedactor({ fingerprintKey, ipAddresses: true }),
      );
      expect(Object.values(recorded.spans[0]!.output!).filter((value) => !value.startsWith("[REDACTED"))).toEqual([]);

      const again = await traceOf(() => withCassette(cassetteFromTrace(recorded), agent(toolOf("lookup", null))));
      expect(again.output).toBe("Sent.");
      expect(again.spans.map(({ input, output }) => [input, output])).toEqual(
        recorded.spans.map(({ input, output }) => [input, output]),
      );
    },
  );

  test("of one person is the same each time, and not another's", async () => {
    const people = ["ann@corp.io", "bo@corp.io", "ann@corp.io", "+14155550123", "+14155550124"];
    const trace = await traceOf(toolOf("list", people), createRedactor({ fingerprintKey: "a key" }));
    const given = await withCassette(cassetteFromTrace(trace), toolOf("list", null));
    expect(given.map((one: string) => given.indexOf(one))).toEqual([0, 1, 0, 3, 4]);
  });
});
