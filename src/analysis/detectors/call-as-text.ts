import { type ModelStep, toolKey } from "../../../core/conversation/index.js";
import { indexAfter } from "../../../core/model/index.js";
import { type DetectorContext, defineDetector } from "./detector.js";
import { brief } from "./evidence.js";
import { turnsOf } from "./turns.js";

/** The markup in which models write calls. The first group is the tool's name, where the pattern has it. */
const MARKUP =
  /<(?:tool_call|function_call|tool_use)s?>(?:\s*\{\s*"name":\s*"([\w.-]+)")?|<(?:function=|invoke name=")([\w.-]+)|\[TOOL_CALLS\]|<\|python_tag\|>|\bto=functions\.([\w-]+)|\bAction: ?([\w.-]{1,80})\nAction Input:/;
const JSON_CALL = /"(?:name|tool|function|tool_name)":\s*"([\w.-]+)",\s*"(?:arguments|parameters|args|input)":/;
const CODE_CALL = /^[ \t]{0,8}(?:Action: ?([\w.-]+)|`?(?:functions\.)?([\w-]{1,80})\((?:\{|\w+ ?[=:]|"))/m;
const RESULT_AS_TEXT = /^\W{0,3}(?:observation|tool[_ ]?(?:response|result|output)|function_results?)/i;

export const callAsText = defineDetector({
  name: "call-as-text",
  description: "The model wrote a tool call out as text, and nothing ran it.",
  waitsForEnd: true,
  *detect(run) {
    const { replies, calls } = run;
    const used = new Set(calls.map(({ name }) => toolKey(name)));
    const asksForTools = calls.some(({ request }) => request);
    for (const { text, step, place } of replies) {
      const match = step?.calls.length === 0 ? writtenCall(text, step, used) : undefined;
      if (!step || !match || wasRun(run, step)) continue;
      const tool = toolOf(match);
      yield {
        severity: asksForTools || step.request?.tools?.length ? "error" : "warning",
        span: step.span,
        tool,
        message: `The model wrote a call${tool ? ` to ${tool}` : ""} out as text, so it never ran.`,
        title: "The model writes a tool call out as text",
        evidence: {
          tool,
          text: brief(text.slice(match.index)),
          place: { ...place, range: [match.index, match.index + match[0].length] },
        },
      };
    }
  },
});

const toolOf = (match: RegExpExecArray) => match.slice(1).find(Boolean);

function writtenCall(text: string, step: ModelStep, used: Set<string>): RegExpExecArray | undefined {
  const markup = MARKUP.exec(text);
  // In inline code, markup is being talked about.
  if (markup && !/(?<!`)`$/.test(text.slice(0, markup.index).slice(-2))) return markup;
  const json = JSON_CALL.exec(text);
  if (json && /^\W{0,12}(?:json\W{0,12})?$/.test(text.slice(0, json.index))) return json;
  const match = json ?? CODE_CALL.exec(text);
  const tool = match && toolOf(match);
  if (!match || !tool) return undefined;
  // A program may call a function that is another agent's tool.
  const isProgram = !json && text.slice(0, match.index).split("```").length % 2 === 0;
  const isOffered = step.request?.tools?.some(({ name }) => name === tool);
  return isOffered || (!isProgram && used.has(toolKey(tool))) ? match : undefined;
}

/** Some agents are built to write their calls as text, which their code then runs. */
function wasRun(run: DetectorContext, step: ModelStep): boolean {
  const following = run.calls[indexAfter(run.calls, step.index)];
  const result = turnsOf(run).stepAfter(step)?.newMessages.at(-1)?.message;
  return (following && !following.request) || result?.role === "tool" || RESULT_AS_TEXT.test(result?.content ?? "");
}
