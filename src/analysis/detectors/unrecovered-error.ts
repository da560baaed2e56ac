import type { Call } from "../../../core/conversation/index.js";
import { addTo } from "../../../core/model/index.js";
import { generalise } from "../issues.js";
import { admitsTrouble } from "../language/tone.js";
import { targetOf } from "./call-facts.js";
import { defineDetector } from "./detector.js";
import { about, brief, quoted } from "./evidence.js";
import { recoveryOf } from "./recovery.js";
import { sentencesIn } from "./reply-facts.js";
import { turnsOf } from "./turns.js";

export const unrecoveredError = defineDetector({
  name: "unrecovered-error",
  description: "A tool failed, by throwing or by what it returned, and was never put right.",
  waitsForEnd: true,
  *detect(run) {
    const attempts = new Map<string, Call[]>();
    for (const call of recoveryOf(run).failures()) {
      // An agent's look-ups with one guess after another are tries at one thing.
      const subject = run.isLookup(call) ? call.request?.step.thread : targetOf(call);
      if (!recoveryOf(run).remedyFor(call)) addTo(attempts, `${call.name} ${subject}`, call);
    }
    for (const calls of attempts.values()) {
      const call = calls.at(-1) as Call;
      const { how, message = "" } = call.failure ?? {};
      const answer = turnsOf(run).answersTo(call).at(-1);
      const userWasTold = answer !== undefined && sentencesIn(answer).some(admitsTrouble);
      const endedTheRun = run.trace.status === "error" && call === run.calls.at(-1);
      yield {
        severity: endedTheRun ? "error" : "warning",
        ...about(call),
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
