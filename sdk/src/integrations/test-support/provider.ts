import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import type { RecordedResponse, Usage } from "../../../../core/model/index.js";
import { anthropicMessages } from "../protocols/anthropic-messages.js";
import { openaiChat } from "../protocols/openai-chat.js";
import { openaiResponses } from "../protocols/openai-responses.js";
import { frameOf } from "../protocols/sse.js";

export interface ProviderRequest {
  path: string;
  headers: IncomingHttpHeaders;
  body: any;
}

export type ScriptedReply =
  | string
  /** A model's reply, in the protocol and form that the request asks for. `usage: null` reports none. */
  | (Partial<RecordedResponse> & { usage?: Usage | null; extras?: any[] })
  | { status: number; body?: unknown; headers?: Record<string, string> }
  | { handle(response: ServerResponse, request: ProviderRequest): unknown };

type Script = ScriptedReply[] | ((request: ProviderRequest) => ScriptedReply | Promise<ScriptedReply>);

const DEFAULT_USAGE = { inputTokens: 12, outputTokens: 5 };
export const EMBEDDING = [0.5, -0.25, 1];

function sendJson(response: ServerResponse, status: number, body: unknown, headers = {}) {
  response.writeHead(status, { "content-type": "application/json", "x-request-id": "req_1", ...headers });
  response.end(typeof body === "string" ? body : JSON.stringify(body));
}

function embeddings({ model, input, encoding_format }: any) {
  const base64 = Buffer.from(new Float32Array(EMBEDDING).buffer).toString("base64");
  const embedding = encoding_format === "base64" ? base64 : EMBEDDING;
  const data = [input].flat().map((_, index) => ({ object: "embedding", index, embedding }));
  return { object: "list", model, data, usage: { prompt_tokens: 4, total_tokens: 4 } };
}

function answer(reply: ScriptedReply, request: ProviderRequest, response: ServerResponse) {
  const fields = typeof reply === "string" ? { content: reply } : reply;
  if ("handle" in fields) return fields.handle(response, request);
  if ("status" in fields) {
    const { status, body = { error: { type: "scripted_error", message: "Scripted failure." } }, headers } = fields;
    return sendJson(response, status, body, { "retry-after-ms": "1", ...headers });
  }
  const protocol = [openaiChat, openaiResponses, anthropicMessages].find((p) => p.accepts(request.path, request.body));
  if (!protocol) return sendJson(response, 404, { error: { message: `Nothing is served at ${request.path}.` } });
  const {
    usage = DEFAULT_USAGE,
    extras,
    ...said
  } = fields as Exclude<ScriptedReply, string | { status: number } | { handle: unknown }>;
  const body = protocol.render(
    { response: { content: null, ...said }, usage: usage ?? undefined, extras },
    request.body,
  );
  if (!request.body.stream) return sendJson(response, 200, body);
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const event of protocol.events(body, request.body)) response.write(frameOf(event));
  return response.end();
}

/**
 * A model provider on loopback that speaks OpenAI's chat, Responses and embeddings protocols and Anthropic's messages.
 * It plays its script in order, and answers 400 when that has run out. Embeddings take no reply from the script.
 */
export async function startProvider(script: Script = []) {
  const requests: ProviderRequest[] = [];
  const queue = Array.isArray(script) ? [...script] : [];
  const usedUp = { status: 400, body: { error: { message: "The provider's script has run out." } } };

  const server = createServer(async (incoming, response) => {
    const body = await json(incoming).catch(() => ({}));
    const request = { path: incoming.url!.split("?")[0]!, headers: incoming.headers, body };
    requests.push(request);
    if (request.path.endsWith("/embeddings")) return sendJson(response, 200, embeddings(body));
    return answer(queue.shift() ?? (Array.isArray(script) ? usedUp : await script(request)), request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    /** The base URL for Anthropic's client. */
    url,
    openaiUrl: `${url}/v1`,
    requests,
    /** Replaces what is left of the script, and forgets the requests so far. */
    script(...replies: ScriptedReply[]) {
      queue.splice(0, queue.length, ...replies);
      requests.length = 0;
    },
    async close() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

export type Provider = Awaited<ReturnType<typeof startProvider>>;
