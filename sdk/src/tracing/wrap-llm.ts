import type {
  LLMClient,
  LLMRequest,
  LLMResponse,
  RecordedRequest,
  RecordedResponse,
} from "../../../core/model/index.js";
import { ATTRIBUTE, isJsonObject } from "../../../core/model/index.js";
import { currentContext, isRecording } from "./context.js";
import { fromExactJson } from "./exact-json.js";
import { callOrReplay } from "./intercepted-call.js";
import type { Outcome } from "./interceptor.js";
import type { Fields, SpanEnding } from "./live.js";
import { requestAttributes, responseAttributes } from "./llm-attributes.js";
import { hasMethod } from "./promises.js";
import { RecordingSpan } from "./recording-span.js";
import type { AnyFunction } from "./span-call.js";
import { warnOnce } from "./warn.js";

export interface WrapLLMOptions {
  /** A fixed span name in place of the model's. */
  name?: string | undefined;
  /** The client's own `provider` by default. */
  provider?: string | undefined;
  /** Also record the provider's payload, `response.raw`. */
  includeRaw?: boolean | undefined;
}

/** The `owner` of the spans that a wrapped client opens. */
export const WRAP_LLM_OWNER = "wrapLLM";

const IS_TRACED = Symbol.for("tellwatch.traced-llm.v1");

/** An LLMClient that records each call as an `llm_call` span. Members that it lacks are the wrapped client's. */
export class TracedLLM<Client extends LLMClient = LLMClient> {
  readonly [IS_TRACED] = true;
  /** The wrapped client. Calls go straight to it outside a run. */
  readonly client: Client;
  readonly complete: Client["complete"];
  /** Calls the client's `acomplete`, or its `complete` if it has none. */
  readonly acomplete: (request: LLMRequest) => Promise<LLMResponse>;

  constructor(client: Client, options: WrapLLMOptions = {}) {
    if (typeof client?.complete !== "function" && !hasMethod(client, "acomplete")) {
      throw new TypeError(
        "wrapLLM takes a client with a `complete` method. For a provider's own, use instrumentOpenAI or instrumentAnthropic.",
      );
    }
    this.client = client;
    this.complete = ((...args: unknown[]) => complete(client, "complete", args, options)) as Client["complete"];
    this.acomplete = async (...args) =>
      complete(client, hasMethod(client, "acomplete") ? "acomplete" : "complete", args, options) as LLMResponse;
    // biome-ignore lint/correctness/noConstructorReturn: only a proxy can forward members that the client gains later.
    return new Proxy(this, forwardingTo(client));
  }
}

/** Wraps a client so that its calls are recorded. A client that is already wrapped comes back as it is. */
export function wrapLLM<Client extends LLMClient>(
  client: Client,
  options?: WrapLLMOptions,
): TracedLLM<Client> & Client {
  return (IS_TRACED in Object(client) ? client : new TracedLLM(client, options)) as TracedLLM<Client> & Client;
}

function forwardingTo<Own extends object>(client: object): ProxyHandler<Own> {
  return {
    get(own, key) {
      if (key in own) return Reflect.get(own, key);
      const member = Reflect.get(client, key);
      // The client's methods may use private fields, which a proxy does not have.
      return typeof member === "function" && !Object.hasOwn(client, key) ? member.bind(client) : member;
    },
    set: (own, key, value) => Reflect.set(Object.hasOwn(own, key) ? own : client, key, value),
    has: (own, key) => key in own || key in client,
  };
}

function complete(client: LLMClient, method: string, args: unknown[], options: WrapLLMOptions): unknown {
  const fn = Reflect.get(client, method) as AnyFunction;
  const parent = currentContext();
  if (!isRecording(parent)) return Reflect.apply(fn, client, args);
  let span: RecordingSpan;
  try {
    const input = recordedRequest(args[0]);
    const model = input.model ?? textOrNothing(client.model);
    const className = client.constructor?.name ?? "Object";
    const attributes = requestAttributes(input);
    attributes.model = model;
    attributes.client = className;
    attributes[ATTRIBUTE.provider] = options.provider ?? textOrNothing(client.provider);
    const name = options.name ?? model ?? className;
    span = new RecordingSpan(
      { kind: "llm_call", name, model, input, attributes, owner: WRAP_LLM_OWNER, hashRequest: true },
      parent,
    );
  } catch {
    warnOnce("a model call was not recorded, because its request could not be read.");
    return Reflect.apply(fn, client, args);
  }
  const describe = (response: unknown) => describeResponse(response, options.includeRaw === true);
  return callOrReplay({ span, fn, self: client, args, describe, revive });
}

const textOrNothing = (value: unknown) => (typeof value === "string" ? value : undefined);

/** Settings that are left at their defaults are left out. */
function recordedRequest(request: unknown): RecordedRequest {
  const given = (typeof request === "string" ? { messages: request } : request) as Fields;
  const recorded: Fields = {};
  for (const key of Object.keys(given)) if (given[key] !== null && key !== "signal") recorded[key] = given[key];
  if (typeof given.messages === "string") recorded.messages = [{ role: "user", content: given.messages }];
  if (Array.isArray(given.tools) && given.tools.length === 0) recorded.tools = undefined;
  return recorded as RecordedRequest;
}

function describeResponse(response: unknown, includeRaw: boolean): SpanEnding {
  if (typeof response === "string") return describeResponse({ content: response }, includeRaw);
  try {
    const { usage, raw, toolCalls, ...rest } = response as LLMResponse;
    const output: RecordedResponse & Fields = rest;
    output.content ??= null;
    if (toolCalls?.length > 0) output.toolCalls = toolCalls;
    if (includeRaw) output.raw = raw;
    return { output, usage, attributes: responseAttributes(output) };
  } catch {
    return { output: response };
  }
}

function revive({ output, usage }: Outcome): unknown {
  const response = fromExactJson(output);
  return isJsonObject(response) ? { content: null, toolCalls: [], ...response, usage: usage ?? null } : response;
}
