import { type Call, type ModelStep, toolKey } from "../../../core/conversation/index.js";
import { ATTRIBUTE, asText, canonicalJson, isJsonObject, type Json, structured } from "../../../core/model/index.js";
import { isHidden } from "../language/text.js";
import { isEndingTool } from "../language/tool-names.js";
import { type DetectorContext, defineDetector, type Observation } from "./detector.js";
import { brief, quoted } from "./evidence.js";
import { turnsOf } from "./turns.js";

export const droppedCall = defineDetector({
  name: "dropped-call",
  description: "The model asked for a tool that was never run, or that was run with other arguments.",
  waitsForEnd: true,
  *detect(run) {
    const toolsAreTraced = run.calls.some(({ span }) => span !== undefined);
    for (const call of run.calls) {
      const step = call.request?.step;
      if (!step) continue;
      if (wasRun(call)) {
        yield* changedArguments(call);
        continue;
      }
      const later = turnsOf(run).stepAfter(step);
      const isDropped = later ? wentOnWithout(later, toolsAreTraced) : endedWithout(run, call, toolsAreTraced);
      if (!isDropped || isEndingTool(call.name)) continue;
      yield {
        // The app may have stopped at the call to have it approved, without saying so.
        severity: later ? "error" : "warning",
        span: step.span,
        tool: call.name,
        message: `The model asked for ${call.name}, and the run ${later ? "went on" : "ended"} without running it.`,
        title: `${call.name} is asked for and never run`,
        evidence: { tool: call.name, arguments: brief(call.arguments), toolCallId: call.request?.id },
      };
    }
  },
});

function wasRun({ result, span }: Call): boolean {
  return result !== undefined || (span !== undefined && span.attributes[ATTRIBUTE.noResult] !== true);
}

/** Where no tool is traced, a result may have been passed back as a user's message. */
function wentOnWithout({ inputIsWhole, newMessages }: ModelStep, toolsAreTraced: boolean): boolean {
  const roles = newMessages.filter(({ call }) => !call).map(({ message }) => message.role);
  return inputIsWhole && !roles.includes("tool") && (toolsAreTraced || !roles.includes("user"));
}

function endedWithout({ trace, steps, waiting }: DetectorContext, call: Call, toolsAreTraced: boolean): boolean {
  const step = call.request?.step;
  if (waiting || trace.status !== "ok" || step?.span.status !== "ok") return false;
  // A model call traced on its own says nothing of what its caller did next.
  if (!toolsAreTraced && steps.every(({ span }) => span.kind === "llm_call") && trace.name === steps[0]?.span.name)
    return false;
  // A tool is also a way to get a structured answer, which nobody runs. Such tools are named as types are.
  if (!toolsAreTraced && /^(?:[A-Z]|extract|json$|record|classif)/.test(call.name)) return false;
  return canonicalJson(structured(trace.output)) !== canonicalJson(call.arguments);
}

function* changedArguments({ name, request, span }: Call): Generator<Observation> {
  const [asked, ran] = [request?.arguments, structured(span?.input ?? null)];
  if (asked === ran || !isJsonObject(asked) || !isJsonObject(ran)) return;
  // Code may add, drop and rename arguments and convert their types. Only another value under one name is a change.
  const given = new Map(Object.entries(ran).map(([key, value]) => [toolKey(key), value]));
  const changed = Object.entries(asked).find(([key, value]) => differs(value, given.get(toolKey(key))));
  if (!changed) return;
  const [argument, wanted] = changed;
  const actual = given.get(toolKey(argument));
  const show = (value: Json | undefined) => quoted(asText(value ?? null), 60);
  yield {
    severity: "warning",
    span,
    tool: name,
    message: `The model asked for ${name} with ${argument} ${show(wanted)}, but it ran with ${show(actual)}.`,
    title: `${name} runs with another ${argument} than the model asked for`,
    evidence: { tool: name, argument, asked: brief(wanted), ran: brief(actual) },
  };
}

function differs(askedValue: Json, ranValue: Json | undefined): boolean {
  if (askedValue === null || ranValue === undefined || ranValue === null) return false;
  const [asked, ran] = [structured(askedValue), structured(ranValue)];
  if (Array.isArray(asked) && Array.isArray(ran)) {
    if (asked.length !== ran.length) return !isHidden(JSON.stringify([asked, ran]));
    return asked.some((item, index) => differs(item, ran[index]));
  }
  if (isJsonObject(asked) && isJsonObject(ran)) {
    return Object.entries(asked).some(([key, value]) => Object.hasOwn(ran, key) && differs(value, ran[key]));
  }
  if (typeof asked === "object" || typeof ran === "object") return false;
  const [a = "", b = ""] = [asked, ran].map((value) => String(value).trim().toLowerCase());
  const isResolved =
    (b.startsWith(`${a}t`) && /^\d{4}-/.test(a)) || (b.startsWith("/") && b.endsWith(a.replace(/^\.\//, "")));
  return a !== b && Number(a) !== Number(b) && !isResolved && !isHidden(`${asked}${ran}`);
}
