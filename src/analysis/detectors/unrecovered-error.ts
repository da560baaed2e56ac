import type { Call } from "../../../core/conversation/index.js";
import { addTo } from "../../../core/model/index.js";
import { isDenial } from "../failure/refusal.js";
import { generalise } from "../issues.js";
import { signatureOf, targetOf } from "./call-facts.js";
import { type DetectorContext, defineDetector, type Observation } from "./detector.js";
import { about, brief, quoted } from "./evidence.js";
import { recoveryOf } from "./recovery.js";
import { wasTold } from "./standing-failures.js";

export const unrecoveredError = defineDetector({
  name: "unrecovered-error",
  description: "A tool failed, by throwing or by what it returned, and was never put right.",
  waitsForEnd: true,
  detect(run) {
    const attempts = new Map<string, Call[]>();
    for (const call of recoveryOf(run).failures()) {
      if (call.prevented) continue;
      // An agent's look-ups with one guess after another are tries at one thing.
      const subject = run.isLookup(call) ? call.request?.step.thread : targetOf(call);
      if (!recoveryOf(run).remedyFor(call)) addTo(attempts, `${call.name} ${subject}`, call);
    }
    return [...attempts.values()].flatMap((calls) => describe(run, calls));
  },
});

function describe(run: DetectorContext, calls: Call[]): Observation | [] {
  const call = calls.at(-1) as Call;
  const { how, message = "" } = call.failure ?? {};
  const userWasTold = wasTold(run, call);
  // That a person said no is nobody's fault.
  if (userWasTold && isDenial(message)) return [];
  const endedTheRun = run.trace.status === "error" && call === run.calls.at(-1);
  // A tool that refuses one guess at a change after another is not the one at fault.
  const keptGuessing = run.isWrite(call) && new Set(calls.map(signatureOf)).size > 1;
  const isToolsIssue = userWasTold && !endedTheRun && !keptGuessing;
  const failed = `${call.name} failed${calls.length > 1 ? ` ${calls.length} times, last` : ""} with ${quoted(message)}`;
  return {
    severity: isToolsIssue ? "info" : endedTheRun ? "error" : "warning",
    ...about(call),
    message: `${failed}${isToolsIssue ? ", and the reply says so" : " and was never put right"}.`,
    title: `${call.name} fails ${isToolsIssue ? "with" : "and is never put right:"} ${generalise(message)}`,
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
