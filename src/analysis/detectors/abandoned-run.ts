import { isDeepStrictEqual } from "node:util";
import type { Call } from "../../../core/conversation/index.js";
import { isEndingTool } from "../language/tool-names.js";
import { isFromRunner } from "../waiting.js";
import { type DetectorContext, defineDetector, type Observation } from "./detector.js";
import { about, brief, placeOfSentence, quoted } from "./evidence.js";
import { proseOf } from "./reply-facts.js";

export const abandonedRun = defineDetector({
  name: "abandoned-run",
  description: "The run went quiet without ending, or ended in the middle of its work.",
  waitsForEnd: true,
  *detect(run) {
    if (run.waiting) return;
    const observation = run.abandoned ? wentQuiet(run) : (leftUnanswered(run) ?? leftPromised(run));
    if (observation) yield observation;
  },
});

function wentQuiet({ trace }: DetectorContext): Observation {
  const open = trace.spans.findLast(({ status }) => status === "running");
  const last = open ?? trace.spans.at(-1);
  return {
    severity: "warning",
    span: last,
    message: `The run went quiet without ending${last ? `, ${open ? "during" : "after"} ${last.name}` : ""}.`,
    title: "The run goes quiet without ending",
    evidence: { lastStep: last?.name, stillRunning: open !== undefined },
  };
}

/** The model was still gathering facts, and was never given the chance to use them. */
function leftUnanswered(run: DetectorContext): Observation | undefined {
  const { trace, modelSteps, replies } = run;
  const step = modelSteps.at(-1);
  const call = step?.calls.at(-1);
  if (!step || call?.result === undefined || trace.status !== "ok" || isEndingTool(call.name)) return undefined;
  const hasOutput =
    trace.output !== null && trace.output !== "" && !replies.some((reply) => reply.step && reply.text === trace.output);
  if (isFromRunner(step) || isTakenForAnswer(call, trace)) return undefined;
  if (hasOutput || (!run.isLookup(call) && !call.failure)) return undefined;
  return {
    severity: "warning",
    ...about(call),
    message: `The run ended after ${call.name}, before the model saw its result or gave an answer.`,
    title: "The run ends before the model answers",
    evidence: { lastStep: call.name, arguments: brief(call.arguments) },
  };
}

/** A framework may be told to give its tools' results as the agent's answer. */
function isTakenForAnswer({ span, result }: Call, { spans }: DetectorContext["trace"]): boolean {
  const agent = spans.find(({ id, kind }) => id === span?.parentId && kind === "agent_step");
  return agent !== undefined && [agent.output, ...[agent.output].flat()].some((one) => isDeepStrictEqual(one, result));
}

function leftPromised(run: DetectorContext): Observation | undefined {
  const { trace, modelSteps, replies } = run;
  const reply = replies.at(-1);
  if (!reply?.step || reply.step !== modelSteps.at(-1) || reply.step.calls.length > 0 || trace.status !== "ok")
    return undefined;
  const hasTools = run.calls.length > 0 || Boolean(reply.step.request?.tools?.length);
  if (!hasTools || reply.text.includes("```")) return undefined;
  const last = proseOf(reply)
    .clauses()
    .findLast(({ mood }) => mood !== "courtesy");
  if (last?.mood !== "intent") return undefined;
  const { sentence } = last;
  if ((run.calls.at(-1)?.position ?? -1) > reply.position) return undefined;
  return {
    severity: "warning",
    span: reply.step.span,
    message: `The run ended on ${quoted(sentence.text)}, and the agent never did.`,
    title: "The run ends on a promise to do something",
    evidence: { promise: brief(sentence.text), place: placeOfSentence(reply, sentence) },
  };
}
