import { createReadStream } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { Unpacker } from "../../core/history/index.js";
import { ATTRIBUTE, type Span, type Trace, type TraceHeader } from "../../core/model/index.js";
import { unpackStep } from "../formats/unpack.js";
import type { SpoolLine } from "./spool-format.js";

const LINE_FEED = 10;

/** One trace's file, and what has been read of it. */
class SpoolFile {
  header: TraceHeader | undefined;
  readonly spans = new Map<string, Span>();
  #offset = 0;
  #unfinishedLine: Buffer[] = [];
  readonly #unpacker = new Unpacker();

  constructor(private readonly path: string) {}

  /** The spans that have changed, or undefined when nothing has. A line that is still being written waits. */
  async read(): Promise<Span[] | undefined> {
    if ((await stat(this.path)).size === this.#offset) return undefined;
    const changed = new Map<string, Span>();
    for await (const chunk of createReadStream(this.path, { start: this.#offset }) as AsyncIterable<Buffer>) {
      this.#offset += chunk.length;
      let start = 0;
      for (let end = chunk.indexOf(LINE_FEED); end >= 0; end = chunk.indexOf(LINE_FEED, start)) {
        const line = Buffer.concat([...this.#unfinishedLine.splice(0), chunk.subarray(start, end)]);
        const span = this.#take(JSON.parse(line.toString()));
        if (span) changed.set(span.id, span);
        start = end + 1;
      }
      this.#unfinishedLine.push(chunk.subarray(start));
    }
    return [...changed.values()];
  }

  /** Ends what the program left open, and returns the spans that this changed. */
  close(endTime: number): Span[] {
    if (this.header?.status === "running") this.header = { ...this.header, status: "cancelled", endTime };
    const open = [...this.spans.values()].filter(({ status }) => status === "running");
    return open.map((span) => {
      const attributes = { ...span.attributes, [ATTRIBUTE.partialOutput]: true };
      const ended: Span = { ...span, status: "cancelled", endTime: Math.max(endTime, span.startTime), attributes };
      this.spans.set(span.id, ended);
      return ended;
    });
  }

  #take({ header, span, shared }: SpoolLine): Span | undefined {
    this.#unpacker.add(shared);
    for (const step of span ? [header, span] : [header]) unpackStep(step, this.#unpacker);
    this.header = header;
    if (!span) return undefined;
    this.spans.set(span.id, span);
    return span;
  }
}

export class SpoolReader {
  readonly #files = new Map<string, SpoolFile>();

  constructor(private readonly folder: string) {}

  /** Each trace that has changed since the last call, with only the spans that have. */
  async changes(): Promise<Trace[]> {
    const parts: Trace[] = [];
    for (const name of await readdir(this.folder)) {
      const file = this.#files.get(name) ?? new SpoolFile(join(this.folder, name));
      this.#files.set(name, file);
      const spans = await file.read();
      if (spans && file.header) parts.push({ ...file.header, spans });
    }
    return parts;
  }

  /** Once the program has ended: the changes that end what it left open. */
  close(): Trace[] {
    return [...this.#files.values()].flatMap((file) => {
      const wasRunning = file.header?.status === "running";
      const spans = file.close(Date.now());
      return file.header && (wasRunning || spans.length > 0) ? [{ ...file.header, spans }] : [];
    });
  }

  /** Every trace so far, whole and in the order in which they started. */
  traces(): Trace[] {
    const byStart = (a: { startTime: number }, b: { startTime: number }) => a.startTime - b.startTime;
    return [...this.#files.values()]
      .flatMap(({ header, spans }) => (header ? [{ ...header, spans: [...spans.values()].sort(byStart) }] : []))
      .sort(byStart);
  }
}
