import { z } from "zod";
import { type Call, spanOfCall, succeeded, toolCallsOf } from "../../../core/conversation/index.js";
import type { Span, Trace } from "../../../core/model/index.js";
import { distanceOf } from "../../formats/nearest.js";
import { conversationOf } from "../conversation.js";
import { listOption, textOption, type Verdict } from "./evaluator.js";

export const toolNames = listOption(textOption);

export const callChoiceOptions = {
  only: toolNames.optional().describe("Look at calls to these tools alone."),
  successful_only: z.boolean().default(false).describe("Pass over calls that threw or returned an error."),
  top_level: z.boolean().default(false).describe("Pass over calls made inside another tool, such as a sub-agent."),
};

interface CallChoice {
  only?: string[] | undefined;
  successful_only?: boolean;
  top_level?: boolean;
}

const wasMade = ({ span, result }: Call) => (span ? span.kind === "tool_call" : result !== undefined);

/** The tool calls that this run made, in order. A call that the model asked for and nothing ran is not one. */
export function toolCallsMade(trace: Trace): Call[] {
  return conversationOf(trace).calls.filter((call) => !call.inherited && wasMade(call));
}

/** Calls that a model asked for, of which nothing more is recorded. A tool that is not traced may have run them. */
export function callsOfUnknownFate(trace: Trace): Call[] {
  return conversationOf(trace).calls.filter((call) => !call.inherited && !call.span && !wasMade(call));
}

/** For the id of each span that lies inside a tool call: the outermost such call. */
export function enclosingTools(trace: Trace): Map<string, Span> {
  const tools = new Map<string | null, Span>(toolCallsOf(trace).map((span) => [span.id, span]));
  const enclosing = new Map<string, Span>();
  for (const { id, parentId } of trace.spans) {
    const tool = enclosing.get(parentId ?? "") ?? tools.get(parentId);
    if (tool) enclosing.set(id, tool);
  }
  return enclosing;
}

export function chosenCalls(trace: Trace, calls: Call[], { only, successful_only, top_level }: CallChoice): Call[] {
  const nested = top_level ? enclosingTools(trace) : undefined;
  return calls.filter(
    (call) =>
      (only?.includes(call.name) ?? true) &&
      (!successful_only || succeeded(call)) &&
      !nested?.has(spanOfCall(call)?.id ?? ""),
  );
}

/** `get_user` and `set_user` are two tools, so the first letter must agree. */
const looksMistyped = (typed: string, name: string) =>
  typed[0]?.toLowerCase() === name[0]?.toLowerCase() && distanceOf(typed, name) <= Math.min(2, name.length / 4);

/**
 * A check that a tool was not called passes for ever if its name is mistyped. That shows when the run calls a tool of
 * nearly that name, which `others`, the rest of the check's names, do not account for.
 */
export function mistypedTool(trace: Trace, names: string[], others: string[]): Verdict | undefined {
  const { calls, modelSteps } = conversationOf(trace);
  const isOffered = (name: string) =>
    modelSteps.some(({ request }) => request?.tools?.some((one) => one.name === name));
  const called = new Set(calls.map(({ name }) => name));
  const candidates = [...called].filter((name) => !names.includes(name) && !others.includes(name));
  for (const typed of names) {
    const meant = !called.has(typed) && candidates.find((name) => looksMistyped(typed, name));
    if (meant && !isOffered(typed)) {
      return { passed: "unknown", reason: `"${typed}" is no tool of this run, which called ${meant}. Is that meant?` };
    }
  }
  return undefined;
}
