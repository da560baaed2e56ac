import type { Call, Conversation } from "../../../core/conversation/index.js";
import { asText } from "../../../core/model/index.js";
import type { DetectorContext } from "./detector.js";

/** A call, with its trace where that is known, or what the user said. */
export type Happening = { call: Call; traceId?: string; said?: undefined } | { said: string; call?: undefined };

/** What the conversation held before this run did anything, oldest first. Its last words are this run's request. */
export function earlierTurns(run: DetectorContext): Happening[] {
  return [...run.earlierRuns.flatMap(storedRun), ...shownHistory(run)];
}

function storedRun(run: Conversation): Happening[] {
  const calls = run.calls.filter(({ inherited }) => !inherited).map((call) => ({ call, traceId: run.trace.id }));
  return [
    ...shownHistory(run)
      .filter(({ call }) => !call)
      .slice(-1),
    ...calls,
  ];
}

function shownHistory({ trace, modelSteps, calls }: Pick<DetectorContext, "trace" | "modelSteps" | "calls">) {
  const [first] = modelSteps;
  if (!first?.request) return [{ said: asText(trace.input) }] as Happening[];
  const { newMessages, index } = first;
  const lastRequest = newMessages.findLast(({ message }) => message.role === "user")?.index ?? -1;
  // After the request, a history may also tell of what this run's code did before it called a model.
  const mayBeOwn = calls.some(({ span, position, resumedIn }) => span && position < index && !resumedIn);
  return newMessages.flatMap((entry): Happening[] => {
    const { message, call } = entry;
    if (call) return call.inherited && !(mayBeOwn && entry.index > lastRequest) ? [{ call }] : [];
    return message.role === "user" ? [{ said: message.content ?? "" }] : [];
  });
}
