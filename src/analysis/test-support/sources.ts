import type { Json, Message } from "../../../core/model/index.js";
import { MockLLM, span, type Trace, wrapLLM, wrapTool } from "../../../sdk/src/index.js";
import { record } from "../../../sdk/src/tracing/test-support/record.js";
import { assembleTrace } from "../../formats/assemble.js";
import { decodeSpans, otlpSpan, spanId } from "../../formats/test-support/builders.js";
import { decodeWebhookResponse } from "../../formats/webhook.js";
import { asText, chat, type Part, type Use } from "./chat.js";

const toolUses = (parts: Part[]) => parts.filter((part) => Array.isArray(part)).flat();
const said = (parts: Part[], role: string) =>
  parts.flatMap((part) => (!Array.isArray(part) && part.role === role ? [part.content] : []));

async function runTool({ name, args, result }: Use): Promise<unknown> {
  const tool = wrapTool(async (_args: unknown) => (result instanceof Error ? Promise.reject(result) : result), {
    name,
  });
  return tool(args).catch((error) => `Error: ${error.message}`);
}

/** An agent loop on the real SDK, whose model plays the script. */
function throughSdk(parts: Part[], { tracesTools = true } = {}): Promise<Trace> {
  const script = parts.flatMap((part): any[] => {
    if (Array.isArray(part)) return [{ toolCalls: part.map(({ name, args }) => ({ name, arguments: args })) }];
    return part.role === "assistant" ? [{ content: part.content, finishReason: part.finish_reason }] : [];
  });
  const llm = wrapLLM(new MockLLM(script));
  const messages: Message[] = [];
  async function agent() {
    for (const part of parts) {
      if (!Array.isArray(part) && part.role !== "assistant") {
        messages.push(part);
        continue;
      }
      const { content, toolCalls } = await llm.complete({ messages });
      messages.push({ role: "assistant", content, ...(toolCalls.length > 0 && { toolCalls }) });
      for (const [nth, { id }] of toolCalls.entries()) {
        const use = (part as Use[])[nth]!;
        const result = tracesTools ? await span("step", () => runTool(use)) : use.result;
        messages.push({ role: "tool", toolCallId: id, content: asText(result), isError: result instanceof Error });
      }
    }
    return messages.at(-1)?.content;
  }
  return record(agent, { input: said(parts, "user")[0] });
}

/** Spans in OpenTelemetry's GenAI convention. */
function throughOtlp(parts: Part[]): Trace {
  const history: object[] = [];
  const spans: object[] = [];
  const add = (attributes: object, fields = {}) =>
    spans.push(otlpSpan(spans.length + 2, attributes, { parentSpanId: spanId(1), ...fields }));
  const answer = (message: object) => {
    add({
      "gen_ai.operation.name": "chat",
      "gen_ai.input.messages": JSON.stringify(history),
      "gen_ai.output.messages": JSON.stringify([message]),
    });
    history.push(message);
  };
  for (const [at, part] of parts.entries()) {
    if (!Array.isArray(part)) {
      const message = { ...part, content: undefined, parts: [{ type: "text", content: part.content }] };
      if (part.role === "assistant") answer(message);
      else history.push(message);
      continue;
    }
    const calls = part.map(({ name, args }, nth) => ({
      type: "tool_call",
      id: `c${at}-${nth}`,
      name,
      arguments: args,
    }));
    answer({ role: "assistant", parts: calls });
    for (const [nth, { name, args, result }] of part.entries()) {
      const { id } = calls[nth]!;
      const failed = result instanceof Error;
      const attributes = {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": name,
        "gen_ai.tool.call.id": id,
        "gen_ai.tool.call.arguments": asText(args),
        ...(!failed && { "gen_ai.tool.call.result": asText(result) }),
      };
      add(attributes, failed ? { status: { code: 2, message: result.message } } : {});
      history.push({ role: "tool", parts: [{ type: "tool_call_response", id, response: asText(result) }] });
    }
  }
  const root = otlpSpan(1, { "gen_ai.operation.name": "invoke_agent" }, { endTimeUnixNano: "1770000000000000000" });
  return assembleTrace(decodeSpans(root, ...spans).fragments);
}

function toolsOnly(parts: Part[]): Promise<Trace> {
  async function agent() {
    for (const use of toolUses(parts)) await runTool(use);
    return said(parts, "assistant").at(-1);
  }
  return record(agent, { input: said(parts, "user")[0] });
}

function throughWebhook(parts: Part[]): Trace {
  const traces = toolUses(parts).map(({ name, args, result }) => ({
    tool_name: name,
    input: args,
    ...(result instanceof Error ? { status: "error", error: result.message } : { status: "ok", output: result }),
  }));
  return decodeWebhookResponse({ reply: said(parts, "assistant").at(-1) ?? null, traces } as Json);
}

type Source = (parts: Part[]) => Trace | Promise<Trace>;

/** Ways to record a conversation that keep all that the model saw. */
export const WHOLE_SOURCES: Record<string, Source> = {
  "a transcript": (parts) => chat(...parts),
  "the SDK": throughSdk,
  "the SDK with only the model traced": (parts) => throughSdk(parts, { tracesTools: false }),
  OTLP: throughOtlp,
};

/** Ways that keep only the tools and the last reply. */
export const TOOL_SOURCES: Record<string, Source> = {
  "the SDK with only tools traced": toolsOnly,
  "a webhook's response": throughWebhook,
};
