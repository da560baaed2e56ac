import type { Json, Trace } from "../../../core/model/index.js";
import { ATTRIBUTE } from "../../../core/model/index.js";
import type { Cassette } from "../../../sdk/src/internal.js";
import { cassetteFromTrace } from "../../../sdk/src/testing/index.js";
import { conversationOf } from "../../analysis/conversation.js";
import { toolCallsMade } from "../../analysis/evaluators/call-choice.js";
import type { EvalContext, EvalResult } from "../../analysis/evaluators/evaluator.js";
import { type EvaluatorSpec, evaluatorSchema, runEvaluator } from "../../analysis/evaluators/index.js";
import type { Finding } from "../../analysis/summary.js";
import { messagesOf } from "../runner/conduct.js";

/** What the agent was given: the run's input or, where the run is a whole chat, each thing that the user said. */
function turnsOf(trace: Trace): Json[] {
  const ofExperiment =
    trace.metadata.experiment === undefined
      ? []
      : trace.spans.filter(({ kind, name }) => kind === "custom" && /^turn \d+$/.test(name));
  if (ofExperiment.length > 0) return ofExperiment.map(({ input }) => input);
  const isTranscript = trace.spans.some(({ attributes }) => ATTRIBUTE.messageIndex in attributes);
  if (trace.input !== null && !isTranscript) return [trace.input];
  const { modelSteps } = conversationOf(trace);
  const said = modelSteps
    .filter(({ thread }) => thread === modelSteps[0]?.thread)
    .flatMap(
      ({ newMessages }) => newMessages.findLast(({ message }) => message.role === "user")?.message.content ?? [],
    );
  return said.length > 0 ? said : [trace.input];
}

/** Where the run is a later turn of a chat: what its first model call saw of the earlier ones. */
function historyOf(trace: Trace, [input = null]: Json[]): Json[] | undefined {
  if (messagesOf(input).length > 1) return undefined;
  const seen = conversationOf(trace).modelSteps[0]?.request?.messages ?? [];
  const asked = seen.findLastIndex(({ role }) => role === "user");
  const earlier = seen.filter(({ role }, index) => index < asked && role !== "system");
  return earlier.some(({ role }) => role === "assistant") ? (earlier as Json[]) : undefined;
}

/** A cassette that also says what to give the agent. */
export function replayOf(trace: Trace): Cassette & { metadata: { turns: Json[]; history?: Json[] } } {
  const { metadata, calls } = cassetteFromTrace(trace);
  const turns = turnsOf(trace);
  const history = historyOf(trace, turns);
  const given = { ...(trace.userId && { userId: trace.userId }), ...(history && { history }), turns };
  return { metadata: { ...metadata, ...given }, calls };
}

/** A bad run must not go wrong that way again. A good one must keep calling the same tools. */
export function assertionsOf(trace: Trace, findings: Finding[]): EvaluatorSpec[] {
  // Outliers are judged against stored history, which a test does not have.
  const wrong = findings.filter(({ severity, detector }) => severity !== "info" && detector !== "outlier");
  const detectors = new Set(wrong.map(({ detector }) => detector));
  // The recorded tool will fail again whatever the agent does. What a fix can change is how the agent takes it.
  const hasThrown = trace.status === "error";
  if (detectors.size > 1 || hasThrown) detectors.delete("unrecovered-error");
  if (detectors.size > 0) return [{ type: "no_findings", detectors: [...detectors] }];
  if (hasThrown) {
    return [
      { type: "no_error", include_spans: false },
      { type: "no_findings", ignore: ["unrecovered-error"] },
    ];
  }
  return [
    { type: "tool_sequence", tools: toolCallsMade(trace).map(({ name }) => name), mode: "strict" },
    { type: "no_findings" },
  ];
}

/** Whether the trace meets its own assertions, as it does when a finding came from rules that a test is not given. */
export function isGreenAlready(
  trace: Trace,
  findings: Finding[],
  rules: Pick<EvalContext, "settings" | "plugins" | "prices">,
): boolean {
  return assertionsOf(trace, findings).every(
    (spec) => (runEvaluator(trace, evaluatorSchema.parse(spec), rules) as EvalResult).passed,
  );
}
