import { readResponse } from "../dialects/index.js";
import { idsAbove, isJsonObject, isPause, type Span, type Trace, wasInterrupted } from "../model/index.js";
import { type ModelCall, modelCallsOf, toolCallsOf } from "./calls.js";
import { CallJoiner } from "./join-calls.js";
import { Threads } from "./threads.js";
import type { Call, Conversation, FailureReader, ModelStep, Reply, Step } from "./types.js";

/** The keys under which a run's output commonly holds its words to the user. */
export const REPLY_KEYS = ["reply", "answer", "response", "content", "text", "message", "output"];

/** The same view of a trace whatever its source: steps in order, with each request paired with its run and result. */
export function readConversation(
  trace: Trace,
  readFailure: FailureReader,
  modelCalls = modelCallsOf(trace),
): Conversation {
  const modelSpans = modelSpansOf(trace, modelCalls);
  const toolSpans = new Set(toolCallsOf(trace).filter((span) => !wasInterrupted(span)));
  const threads = new Threads();
  const steps = trace.spans.map((span, index): Step => {
    if (modelSpans.has(span)) return threads.add(span, index);
    if (!toolSpans.has(span) && span.kind !== "retrieval") return { kind: "other", index, span };
    return { kind: "tool", index, span, call: { name: span.name, arguments: span.input, span, position: index } };
  });
  const modelSteps = steps.filter((step) => step.kind === "model");
  const calls = new CallJoiner(readFailure).join(steps);
  return { trace, steps, modelSteps, calls, replies: repliesOf(trace, modelSteps, calls) };
}

/**
 * Some frameworks give a whole loop one LLM span, with the first request, the last reply and the tools inside it. That
 * is no single exchange: its reply came after those tools, from a history that was not recorded.
 */
function modelSpansOf(trace: Trace, modelCalls: ModelCall[]): Set<Span> {
  const aroundTools = idsAbove(trace.spans, ({ kind }) => kind === "tool_call");
  const isLoop = ({ id, output }: Span) => {
    const reply = aroundTools.has(id) ? readResponse(output) : undefined;
    return Boolean(reply?.content) && !reply?.toolCalls?.length;
  };
  const exchanges = modelCalls.filter(({ span, isEmbedding }) => !isEmbedding && !isLoop(span));
  return new Set(exchanges.map(({ span }) => span));
}

/** The call is known to have run to its end without failing. */
export function succeeded(call: Call): boolean {
  return (
    call.failure === undefined && (call.result !== undefined || (call.span?.status === "ok" && !isPause(call.span)))
  );
}

/** The span at which to show something about a call. */
export function spanOfCall(call: Call): Span | undefined {
  return call.span ?? (call.request ?? call.builtIn)?.step.span ?? call.resumedIn?.span;
}

function repliesOf(trace: Trace, modelSteps: ModelStep[], calls: Call[]): Reply[] {
  const replies: Reply[] = [];
  for (const step of modelSteps) {
    const text = step.response?.content;
    const place = { spanId: step.span.id, path: ["output", "content"] };
    if (text?.trim()) replies.push({ text, place, position: step.index, step });
  }
  const { output } = trace;
  const key = isJsonObject(output) ? REPLY_KEYS.find((name) => typeof output[name] === "string") : undefined;
  const text = key !== undefined && isJsonObject(output) ? output[key] : output;
  // Words that code returns after running more tools answer for those too, though a model wrote them earlier.
  const lastByCode =
    calls.findLast(({ request, builtIn, inherited }) => !request && !builtIn && !inherited)?.position ?? -1;
  const isSaid = (words: string) => replies.some((reply) => reply.position > lastByCode && reply.text.trim() === words);
  if (typeof text === "string" && text.trim() && !isSaid(text.trim())) {
    const path = key === undefined ? ["output"] : ["output", key];
    replies.push({ text, place: { spanId: null, path }, position: trace.spans.length });
  }
  return replies;
}
