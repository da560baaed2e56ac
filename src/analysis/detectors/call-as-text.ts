import { type ModelStep, ownName } from "../../../core/conversation/index.js";
import { CUT_PREFIX, cached, indexAfter, type ToolSpec } from "../../../core/model/index.js";
import { asksForExample } from "../language/templates.js";
import { type DetectorContext, defineDetector } from "./detector.js";
import { brief } from "./evidence.js";
import { CUT_REPLY, lacksReply, UNRECORDED_REPLY } from "./stop-reasons.js";
import { turnsOf } from "./turns.js";
import { writtenCallIn } from "./written-calls.js";

const RESULT_AS_TEXT = /^\W{0,3}(?:observation|tool[_ ]?(?:response|result|output)|function_results?)/i;

const namesOf = (tools: readonly { name: string }[] = []) => new Set(tools.map(({ name }) => ownName(name)));

export const callAsText = defineDetector({
  name: "call-as-text",
  description: "The model wrote a tool call out as text, and nothing ran it.",
  waitsForEnd: true,
  *detect(run) {
    const { replies, calls, modelSteps } = run;
    const used = namesOf(calls);
    const offered = cached((tools: ToolSpec[] | undefined) => namesOf(tools));
    const asksForTools = calls.some(({ request }) => request);
    // The run's output stands for the model's words only where those are not recorded.
    const answers = replies.some(({ step }) => step) ? replies.filter(({ step }) => step?.calls.length === 0) : replies;
    if (modelSteps.some(lacksReply)) yield UNRECORDED_REPLY;
    for (const { text, step, place, position } of answers) {
      const written = writtenCallIn(text, offered(step?.request?.tools), used);
      if (!written && text.includes(CUT_PREFIX)) yield CUT_REPLY;
      if (!written || (step && wasRun(run, step))) continue;
      const { tool, start, end, isMarkup } = written;
      if (!isMarkup && asksForExample(turnsOf(run).userMessageBefore(position))) continue;
      yield {
        severity: asksForTools || step?.request?.tools?.length ? "error" : "warning",
        span: step?.span,
        tool,
        message: `The model wrote a call${tool ? ` to ${tool}` : ""} out as text, so it never ran.`,
        title: "The model writes a tool call out as text",
        evidence: { tool, text: brief(text.slice(start)), place: { ...place, range: [start, end] } },
      };
    }
  },
});

/** Some agents are built to write their calls as text, which their code then runs. */
function wasRun(run: DetectorContext, step: ModelStep): boolean {
  const following = run.calls[indexAfter(run.calls, step.index)];
  const result = turnsOf(run).stepAfter(step)?.newMessages.at(-1)?.message;
  const isByCode = following !== undefined && !following.request && !following.builtIn;
  return isByCode || result?.role === "tool" || RESULT_AS_TEXT.test(result?.content ?? "");
}
