import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { onTestFinished } from "vitest";
import type { Trace } from "../../../../core/model/index.js";
import { decodeBatch } from "../../../../src/formats/batch.js";
import { unpackTrace } from "../../../../src/pipeline/unpack-trace.js";

export interface Received {
  path: string;
  headers: IncomingHttpHeaders;
  text: string;
  at: number;
  response: ServerResponse;
  /** Settles when the connection is done with, whether or not it was answered. */
  closed: Promise<unknown>;
}

/** A status, or "hold" to leave the request unanswered. */
type ScriptedAnswer = number | "hold" | { status: number; headers?: Record<string, string>; body?: unknown };

/** A loopback server that keeps what it is sent, and reads it with the real decoder. */
export async function startCollector(judge: (request: Received, index: number) => ScriptedAnswer = () => 200) {
  const requests: Received[] = [];
  const server = createServer(async (request, response) => {
    const closed = once(response, "close");
    const bytes = await buffer(request).catch(() => undefined);
    if (!bytes) return;
    const text = String(request.headers["content-encoding"] === "gzip" ? gunzipSync(bytes) : bytes);
    const received = { path: request.url!, headers: request.headers, text, at: performance.now(), response, closed };
    const verdict = judge(received, requests.push(received) - 1);
    if (verdict === "hold") return;
    const { status, headers, body = {} } = typeof verdict === "number" ? { status: verdict } : verdict;
    response.writeHead(status, headers).end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  onTestFinished(close);

  const accepted = (path: string) =>
    requests.filter((it) => it.path.endsWith(path) && it.response.headersSent && it.response.statusCode === 200);
  const traces = (): Trace[] => {
    const fragments = accepted("/api/v1/batches").flatMap(({ text }) => {
      const decoded = decodeBatch(JSON.parse(text));
      if (decoded.rejected.length > 0) throw new Error(JSON.stringify(decoded.rejected));
      return decoded.fragments;
    });
    const byTrace = new Map<string, typeof fragments>();
    for (const fragment of fragments)
      byTrace.set(fragment.traceId, [...(byTrace.get(fragment.traceId) ?? []), fragment]);
    return [...byTrace.values()].map((parts) => unpackTrace(parts as any));
  };
  const endpoint = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { endpoint, requests, accepted, traces, close };
}
