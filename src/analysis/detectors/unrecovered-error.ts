import { type Call, spanOfCall } from "../../../core/conversation/index.js";
import { addTo } from "../../../core/model/index.js";
import { generalise } from "../issues.js";
import { admitsTrouble } from "../language/tone.js";
import { detector } from "./detector.js";
import { brief, quoted } from "./evidence.js";

export const unrecoveredError = detector({
  name: "unrecovered-error",
  description: "A tool failed, by throwing or by what it returned, and was never put right.",
  english: false,
  waitsForEnd: true,
  *detect(run) {
    const attempts = new Map<string, Call[]>();
    for (const call of run.recovery.failures()) {
      // An agent's look-ups with one guess after another are tries at one thing.
      const subject = run.isLookup(call) ? call.request?.step.thread : run.targetOf(call);
      if (!run.recovery.remedyFor(call)) addTo(attempts, `${call.name} ${subject}`, call);
    }
    for (const calls of attempts.values()) {
      const call = calls.at(-1) as Call;
      const { how, message = "" } = call.failure ?? {};
      const answer = run.turns.answersTo(call).at(-1);
      const userWasTold = answer !== undefined && run.sentencesOf(answer).some(admitsTrouble);
      const endedTheRun = run.conversation.trace.status === "error" && call === run.calls.at(-1);
      yield {
        severity: endedTheRun ? "error" : "warning",
        span: spanOfCall(call),
        tool: call.name,
        message: `${call.name} failed${calls.length > 1 ? ` ${calls.length} times, last` : ""} with ${quoted(message)} and was never put right.`,
        title: `${call.name} fails and is never put right: ${generalise(message)}`,
        evidence: {
          tool: call.name,
          arguments: brief(call.arguments),
          error: message,
          how,
          attempts: calls.length,
          userWasTold,
        },
      };
    }
  },
});
