import type { LLMClient, LLMRequest, LLMResponse, Message, ToolCall } from "../../../core/model/index.js";
import { hasMethod } from "../tracing/promises.js";
import { isError } from "../tracing/span-error.js";
import { toJson } from "../tracing/to-json.js";

/** The reply's text, an error to throw, or as much of a response as matters. */
export type MockReply =
  string | Error | (Partial<Omit<LLMResponse, "toolCalls">> & { toolCalls?: (Partial<ToolCall> & { name: string })[] });

/** A request as the mock keeps it: a copy, with a bare string turned into one user message. */
export type MockRequest = LLMRequest & { messages: Message[] };

/** Replies in order, a function, or patterns that are tried in order on the last user message. */
export type MockScript =
  | readonly MockReply[]
  | ((request: MockRequest) => MockReply | Promise<MockReply>)
  | ReadonlyMap<RegExp | string, MockReply>
  | Readonly<Record<string, MockReply>>;

export interface MockLLMOptions {
  /** Start the list again when it runs out. */
  cycle?: boolean | undefined;
  /** The reply when the list has run out or no pattern matches. */
  default?: MockReply | undefined;
  model?: string | undefined;
}

/** A model that plays scripted replies. Tokens are word counts and calls cost nothing. */
export class MockLLM implements LLMClient {
  readonly provider = "mock";
  readonly model: string;
  readonly requests: MockRequest[] = [];
  readonly #script: MockScript;
  readonly #options: MockLLMOptions;
  #repliesGiven = 0;
  #toolCallsMade = 0;

  constructor(script: MockScript = [], options: MockLLMOptions = {}) {
    if (typeof script === "string") throw new TypeError("MockLLM takes a list of replies: put this one in brackets.");
    this.model = options.model ?? "mock";
    this.#script = script;
    this.#options = options;
  }

  complete(given: LLMRequest | string): LLMResponse {
    const request = this.#keep(given);
    const reply = this.#replyTo(request);
    if (hasMethod(reply, "then")) throw new TypeError("MockLLM's function returned a promise. Call `acomplete`.");
    return this.#respond(request, reply as MockReply);
  }

  async acomplete(given: LLMRequest | string): Promise<LLMResponse> {
    const request = this.#keep(given);
    return this.#respond(request, await this.#replyTo(request));
  }

  #keep(given: LLMRequest | string): MockRequest {
    const asked = typeof given === "string" ? { messages: given } : given;
    const messages = typeof asked.messages === "string" ? [{ role: "user", content: asked.messages }] : asked.messages;
    if (!Array.isArray(messages)) throw new TypeError("MockLLM takes a request with `messages`: a list or a string.");
    const request = toJson({ ...asked, messages }) as unknown as MockRequest;
    this.requests.push(request);
    return request;
  }

  #respond(request: MockRequest, reply: MockReply): LLMResponse {
    if (isError(reply)) throw reply;
    const { content = null, toolCalls: calls = [], ...rest } = typeof reply === "string" ? { content: reply } : reply;
    const toolCalls = calls.map((call) => ({
      id: call.id ?? `call_${++this.#toolCallsMade}`,
      name: call.name,
      arguments: toJson(call.arguments ?? {}),
    }));
    const inputTokens = request.messages.reduce((sum, message) => sum + wordCount(message.content), 0);
    const usage = { inputTokens, outputTokens: wordCount(content), costUsd: 0 };
    return { content, toolCalls, usage, model: request.model ?? this.model, ...rest };
  }

  #replyTo(request: MockRequest): MockReply | Promise<MockReply> {
    const script = this.#script;
    if (typeof script === "function") return script(request);
    if (Array.isArray(script)) {
      const turn = this.#repliesGiven++;
      const reply = script[this.#options.cycle ? turn % script.length : turn];
      return reply ?? this.#default(`has no reply for call ${turn + 1}: its list holds ${script.length}`);
    }
    const question = request.messages.findLast((message) => message.role === "user")?.content ?? "";
    const rules: [RegExp | string, MockReply][] = script instanceof Map ? [...script] : Object.entries(script);
    const rule = rules.find(([pattern]) => String(question).search(pattern) >= 0);
    return rule?.[1] ?? this.#default("has no pattern that matches the last user message");
  }

  #default(problem: string): MockReply {
    if (this.#options.default !== undefined) return this.#options.default;
    throw new Error(`MockLLM ${problem}. Add a reply, or set the option \`default\` or \`cycle\`.`);
  }
}

function wordCount(text: unknown): number {
  return typeof text === "string" ? (text.match(/\S+/g)?.length ?? 0) : 0;
}
