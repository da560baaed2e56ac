import type { Call, Conversation, ModelStep } from "../../core/conversation/index.js";
import { ATTRIBUTE, firstText, isPause, type Span, valueAt, wasInterrupted } from "../../core/model/index.js";
import { excerpt } from "./language/shorten.js";
import { isEndingTool } from "./language/tool-names.js";
import type { Waiting } from "./summary.js";

/** The OpenTelemetry scopes of the AI SDK and the OpenAI Agents SDK. */
const RUNNER_SCOPE = /^(?:ai|gen_ai)$|openai[-_]agents/;

const isGraphNode = ({ attributes }: Span) => valueAt(attributes[ATTRIBUTE.metadata], "langgraph_node") !== undefined;

/**
 * The model call came by OpenTelemetry from a framework that runs its tools itself. These send no sign of why a run
 * stopped, but each stops short of an answer only where the app told it to.
 */
export function isFromRunner({ span }: ModelStep): boolean {
  return isGraphNode(span) || RUNNER_SCOPE.test(firstText(span.attributes["otel.scope.name"]) ?? "");
}

/** What the run has stopped for, if it is a person. */
export function waitingOf(conversation: Conversation): Waiting | undefined {
  const { trace, modelSteps } = conversation;
  if (trace.status === "error" || trace.status === "cancelled") return undefined;
  const pause = standingPause(conversation);
  if (pause) return waitingAt(pause, firstText(pause.attributes[ATTRIBUTE.waitingFor]) ?? "a person's answer");

  const last = modelSteps.at(-1);
  const remote = last?.response?.attachments?.find((part) => valueAt(part, "type") === "mcp_approval_request");
  if (last && remote) return waitingAt(last.span, `approval of ${firstText(valueAt(remote, "name")) ?? "a tool"}`);
  if (!last || !isFromRunner(last) || !hasEndedAround(last.span, trace.spans)) return undefined;
  const held = last.calls.find((call) => isUnrun(call) && !isEndingTool(call.name) && !isAnswer(call, conversation));
  return held && waitingAt(last.span, `approval of ${held.name}`);
}

const waitingAt = ({ id }: Span, reason: string): Waiting => ({ spanId: id, reason: excerpt(reason, 200) });
const isUnrun = ({ span, result }: Call) => span === undefined && result === undefined;
/** A tool is also a way to get a structured answer, which nobody runs. */
const isAnswer = ({ name }: Call, { trace }: Conversation) =>
  /^(?:[A-Z]|extract|json$)/.test(name) || trace.spans.some(({ name }) => /^ai\.\w+Object/.test(name));

/** Spans arrive as they end, so until the one around its loop has come, a call may simply be running. */
function hasEndedAround(inner: Span, spans: Span[]): boolean {
  const top = spans.reduceRight((child, span) => (span.id === child.parentId ? span : child), inner);
  return top !== inner && top.status === "ok" && !isGraphNode(top);
}

/** The last pause that the run has not gone on from. */
function standingPause({ trace, modelSteps }: Conversation): Span | undefined {
  const pauses = trace.spans.filter(isPause);
  if (pauses.length === 0) return undefined;
  const lastStarts = new Map(trace.spans.map(({ name, startTime }) => [name, startTime]));
  const lastWork = trace.spans.findLast(({ kind }) => kind !== "custom");
  const continued = new Set(modelSteps.map(({ previous }) => previous));
  const held = modelSteps.find((step) => !continued.has(step) && step.calls.some(isUnrun));
  return pauses.findLast((span) => {
    const { status, name, startTime, endTime } = span;
    if (status === "running") return true;
    const isLater = (time = startTime) => time > (endTime ?? startTime);
    // A graph's other branches go on beside the one that waits.
    if (wasInterrupted(span)) return !isLater(lastStarts.get(name));
    // So may the app, as to give the chat a title, while a call is held back.
    return !isLater(lastWork?.startTime) || (held !== undefined && held.span.startTime <= startTime);
  });
}
