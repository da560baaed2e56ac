import { isEmbedding, pairResults } from "../../core/conversation/index.js";
import { readRequest, readResponse } from "../../core/dialects/index.js";
import type { Message, Span, ToolSpec, Trace } from "../../core/model/index.js";
import { ATTRIBUTE, asText, cached, canonicalJson, type Json, type JsonObject } from "../../core/model/index.js";

interface Exchange {
  /** The history that a model was sent, then its reply. */
  messages: Message[];
  tools: ToolSpec[] | undefined;
}

/** A call that failed, or that was not recorded whole, would teach a model something that never happened. */
function exchangeOf(span: Span): Exchange | undefined {
  const { kind, status, input, output, attributes } = span;
  const isPartial = attributes[ATTRIBUTE.partialInput] === true || attributes[ATTRIBUTE.partialOutput] === true;
  if (kind !== "llm_call" || status !== "ok" || isPartial || isEmbedding(span)) return undefined;
  const [request, response] = [readRequest(input), readResponse(output)];
  if (!request?.messages.length || !response || (!response.content && !response.toolCalls?.length)) return undefined;
  const reply: Message = { role: "assistant", content: response.content, toolCalls: response.toolCalls };
  return { messages: [...request.messages, reply], tools: request.tools };
}

const keyOf = ({ role, content, toolCalls = [] }: Message) =>
  canonicalJson([role, content || null, toolCalls.map((call) => [call.name, call.arguments])]);

type Branches = Map<string, Branches>;

/** The exchanges that no other one continues: each conversation once, at its longest. */
function longestExchanges(exchanges: Exchange[]): Exchange[] {
  const keyOfMessage = cached(keyOf);
  const root: Branches = new Map();
  const ends = new Map<Branches, Exchange>();
  for (const exchange of exchanges) {
    let node = root;
    for (const message of exchange.messages) {
      const key = keyOfMessage(message);
      const next: Branches = node.get(key) ?? new Map();
      node.set(key, next);
      node = next;
    }
    ends.set(node, exchange);
  }
  return [...ends].flatMap(([node, exchange]) => (node.size === 0 ? [exchange] : []));
}

/** The format needs every result to name its call, by an id that no other call has. */
function chatMessages(messages: Message[]): Json[] {
  const results = pairResults(messages);
  const answers = new Map<Message | undefined, string>();
  const taken = new Set([""]);
  return messages.map((message) => {
    const calls = (message.toolCalls ?? []).map((call) => {
      const id = taken.has(call.id) ? `${call.id || "call"}_${taken.size}` : call.id;
      taken.add(id);
      answers.set(results.get(call), id);
      return { id, type: "function", function: { name: call.name, arguments: asText(call.arguments) } };
    });
    const { role, content } = message;
    return {
      role,
      content: calls.length > 0 ? content : (content ?? ""),
      ...(calls.length > 0 && { tool_calls: calls }),
      ...(role === "tool" && { tool_call_id: answers.get(message) ?? message.toolCallId ?? "" }),
    };
  });
}

/** A trace's conversations as OpenAI-style fine-tuning examples: `{ messages, tools? }`. */
export function chatExamplesOf({ spans }: Trace): JsonObject[] {
  return longestExchanges(spans.flatMap((span) => exchangeOf(span) ?? [])).map(({ messages, tools }) => ({
    messages: chatMessages(messages),
    ...(tools?.length && { tools: tools.map((tool) => ({ type: "function", function: tool })) }),
  }));
}
