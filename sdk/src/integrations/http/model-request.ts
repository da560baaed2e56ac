import { ATTRIBUTE, firstText, isJsonObject, type JsonObject, parseJson } from "../../../../core/model/index.js";
import { defined, objectOf, objectsOf } from "../fields.js";
import { EMBEDDINGS } from "../model-span.js";
import { anthropicMessages } from "../protocols/anthropic-messages.js";
import { openaiChat } from "../protocols/openai-chat.js";
import { openaiResponses } from "../protocols/openai-responses.js";
import { isMadeUpId, type Protocol } from "../protocols/protocol.js";
import { recordedRequest } from "../recorded-request.js";

const PROTOCOLS = [openaiChat, openaiResponses, anthropicMessages];

const MODEL_PATH = /(?:\/(?:chat\/completions|responses|embeddings|messages)|:(?:streamR|r)awPredict)$/;

/** By the end of the host, port included. These are the names by which prices are looked up. */
const PROVIDERS_BY_HOST = Object.entries({
  ".azure.com": "azure",
  ".googleapis.com": "google",
  "api.deepseek.com": "deepseek",
  "api.fireworks.ai": "fireworks",
  "api.groq.com": "groq",
  "api.mistral.ai": "mistral",
  "api.together.xyz": "together",
  "api.x.ai": "x-ai",
  "openrouter.ai": "openrouter",
  ":11434": "ollama",
});

/** An HTTP request that is a call to a model. It holds no header, and of the URL only who serves it. */
export interface ModelRequest {
  /** Undefined for embeddings. */
  protocol: Protocol | undefined;
  body: JsonObject;
  signal: AbortSignal | undefined;
  provider: string;
  model: string | undefined;
  /** What the span records. */
  input: JsonObject;
  attributes: JsonObject;
}

/** The URL of a request that may be a model call: a quick test, made before its body is looked at. */
export function modelUrlOf(target: string | URL | Request, init: RequestInit | undefined): URL | undefined {
  const request = typeof target === "object" && "url" in target ? target : undefined;
  if ((init?.method ?? request?.method)?.toUpperCase() !== "POST") return undefined;
  const address = request?.url ?? String(target);
  const url = URL.canParse(address) ? new URL(address) : undefined;
  return url && MODEL_PATH.test(url.pathname) ? url : undefined;
}

const isReference = (item: unknown) => objectOf(item).type === "item_reference";

function chatFields(body: JsonObject): Pick<ModelRequest, "input" | "attributes"> {
  const items = Array.isArray(body.input) ? body.input : [];
  const hasReferences = items.some(isReference);
  // The ids of items that the provider keeps differ in every run.
  const input = hasReferences
    ? items.map((item) => (isReference(item) ? { type: "item_reference" } : item))
    : body.input;
  const isPartial = hasReferences || body.previous_response_id || body.conversation || body.prompt;
  return {
    input: recordedRequest(defined({ ...body, input })),
    attributes: isPartial ? { [ATTRIBUTE.partialInput]: true } : {},
  };
}

export function modelRequestOf(url: URL, text: string, signal: AbortSignal | undefined): ModelRequest | undefined {
  const body = parseJson(text);
  if (!isJsonObject(body)) return undefined;
  const protocol = PROTOCOLS.find((candidate) => candidate.accepts(url.pathname, body));
  const isEmbedding = url.pathname.endsWith("/embeddings") && body.input !== undefined;
  if (!protocol && !isEmbedding) return undefined;

  const model = firstText(body.model) ?? /\/(?:deployments|models)\/([^/:]+)/.exec(url.pathname)?.[1];
  const provider = PROVIDERS_BY_HOST.find(([end]) => url.host.endsWith(end))?.[1] ?? protocol?.provider ?? "openai";
  const fields = protocol ? chatFields(body) : EMBEDDINGS.call(model, body.input ?? null);
  const attributes = defined({ ...fields.attributes, [ATTRIBUTE.dialect]: protocol?.name });
  return { protocol, body, signal, provider, model, input: fields.input, attributes };
}

/** Whether it refers to what the provider keeps by an id that a replay had to make up. */
export function hasMadeUpId({ body }: ModelRequest): boolean {
  return [
    body.previous_response_id,
    ...objectsOf(body.input)
      .filter(isReference)
      .map(({ id }) => id),
  ].some(isMadeUpId);
}

/** The MCP servers that OpenAI or Anthropic is asked to call while it answers. */
export function remoteServersOf({ body }: ModelRequest): string[] {
  const servers = [...objectsOf(body.tools).filter(({ type }) => type === "mcp"), ...objectsOf(body.mcp_servers)];
  return servers.map(({ server_label, name }) => firstText(server_label, name) ?? "mcp");
}
