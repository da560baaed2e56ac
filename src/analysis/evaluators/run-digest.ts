import type { Step } from "../../../core/conversation/index.js";
import type { Json, JsonObject, Trace } from "../../../core/model/index.js";
import { cutMarker, valueAt } from "../../../core/model/index.js";
import { cutOversized } from "../../../core/redaction/index.js";
import { conversationOf } from "../conversation.js";

const MAX_EVENTS = 300;
const MAX_BYTES = 80_000;

function eventsOf(step: Step): JsonObject[] {
  if (step.kind === "tool") {
    const { name, arguments: args, result = null, failure } = step.call;
    return [{ tool: name, arguments: args, result, ...(failure && { failed: failure.message }) }];
  }
  const { name, input, output, error } = step.span;
  const failed = error && { failed: error.message };
  if (step.kind === "other" || !step.request) {
    return input === null && output === null && !error ? [] : [{ step: name, input, output, ...failed }];
  }
  const told = step.newMessages
    .filter(({ call }) => !call?.span)
    .map(({ message: { role, content, toolCalls } }) => ({ role, content, ...(toolCalls && { toolCalls }) }));
  const notSeenRunning = step.calls
    .filter(({ span }) => !span)
    .map((call) => ({ name: call.name, arguments: call.arguments }));
  const said = { role: "assistant", content: step.response?.content ?? null, ...failed };
  if (notSeenRunning.length > 0) return [...told, { ...said, toolCalls: notSeenRunning }];
  return said.content || failed ? [...told, said] : told;
}

/** The run as a judge or a report shows it: each message once, cut to fit a model's context, with the ending kept. */
export function digestOf(trace: Trace): Json {
  const events = conversationOf(trace).steps.flatMap(eventsOf);
  const leftOut = events.length - MAX_EVENTS;
  if (leftOut > 0) events.splice(MAX_EVENTS / 2, leftOut, { note: cutMarker(`${leftOut} events`) });
  const failed = trace.error && { failed: trace.error.message };
  return cutOversized({ input: trace.input, events, output: trace.output, ...failed }, MAX_BYTES);
}

/** Whether whole steps were left out of a digest, rather than parts of long values. */
export function lacksSteps(digest: Json): boolean {
  const events = valueAt(digest, "events");
  return !Array.isArray(events) || events.some((event) => typeof event === "string" || valueAt(event, "note"));
}
