import type { Conversation } from "../../../core/conversation/index.js";
import { cached } from "../../../core/model/index.js";
import { type Effect, effectOf as effectByName, matchesTool } from "../language/tool-names.js";
import type { DetectorContext } from "./detector.js";

type Circumstances = Pick<DetectorContext, "settled" | "abandoned" | "measures" | "history" | "rules" | "given">;

export function contextOf(
  { trace, steps, modelSteps, calls, replies }: Conversation,
  { read, write }: Record<"read" | "write", string[]>,
  circumstances: Circumstances,
): DetectorContext {
  const effectOf = cached((tool: string): Effect => {
    if (write.some((pattern) => matchesTool(pattern, tool))) return "write";
    return read.some((pattern) => matchesTool(pattern, tool)) ? "read" : effectByName(tool);
  });
  return {
    ...{ trace, steps, modelSteps, replies, allCalls: calls, calls: calls.filter((call) => !call.inherited) },
    ...circumstances,
    effectOf,
    isLookup: ({ span, name }) => span?.kind === "retrieval" || effectOf(name) === "read",
    isWrite: ({ span, name }) => span?.kind !== "retrieval" && effectOf(name) === "write",
  };
}

/** A fact about a context or a part of one, worked out once for all the detectors that ask, and forgotten with it. */
export function fact<Subject extends object, Value>(compute: (subject: Subject) => Value): (subject: Subject) => Value {
  const values = new WeakMap<Subject, Value>();
  return (subject) => {
    if (!values.has(subject)) values.set(subject, compute(subject));
    return values.get(subject) as Value;
  };
}
