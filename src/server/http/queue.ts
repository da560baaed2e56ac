import { joinBytes } from "../../formats/trace-json.js";
import { HttpError, overloaded } from "../errors.js";
import { MIB, QUEUE_BYTES, QUEUE_REQUESTS, sizeText } from "../limits.js";
import type { HttpContext } from "./site.js";

type ReadBody = (c: HttpContext, maxBytes: number) => Promise<Uint8Array<ArrayBuffer>>;

/** Counts the requests that are being worked on and their bodies, and turns away what would not fit in memory. */
export class Queue {
  requests = 0;
  bytes = 0;

  constructor(private readonly name: string) {}

  async hold<T>(work: (readBody: ReadBody) => Promise<T>): Promise<T> {
    if (this.requests >= QUEUE_REQUESTS) throw overloaded(`its ${this.name} queue holds ${QUEUE_REQUESTS} requests`);
    let reserved = 0;
    // Only others' bytes count against a request, so that one body of any allowed size always gets through.
    const reserve = (total: number) => {
      if (total <= reserved) return;
      if (this.bytes - reserved >= QUEUE_BYTES) {
        throw overloaded(`its ${this.name} queue holds ${sizeText(QUEUE_BYTES)}`);
      }
      this.bytes += total - reserved;
      reserved = total;
    };
    this.requests++;
    try {
      return await work((c, maxBytes) => readBody(c, maxBytes, reserve));
    } finally {
      this.requests--;
      this.bytes -= reserved;
    }
  }
}

async function readBody(c: HttpContext, maxBytes: number, reserve: (total: number) => void) {
  const allow = (size: number, held = size) => {
    if (size > maxBytes) throw new HttpError(413, `The request body is over the limit of ${sizeText(maxBytes)}.`);
    reserve(held);
  };
  const declared = Number(c.req.header("content-length") ?? 0);
  // The rest counts as it arrives, or one large upload that stalls would keep the queue full.
  allow(declared, Math.min(declared, MIB));
  // The socket stays open after a refusal, so that the sender can read why.
  const source = c.env?.incoming?.iterator({ destroyOnReturn: false }) ?? c.req.raw.body ?? [];
  const chunks: Uint8Array[] = [];
  let size = 0;
  try {
    for await (const chunk of source as AsyncIterable<Uint8Array>) {
      size += chunk.length;
      allow(size);
      chunks.push(chunk);
    }
  } catch (error) {
    throw error instanceof HttpError ? error : new HttpError(400, "The request ended before its body did.");
  }
  return joinBytes(chunks, size);
}
