import { spanOfCall } from "../../../core/conversation/index.js";
import { detector } from "./detector.js";
import { brief, quoted } from "./evidence.js";

export const correctedWrite = detector({
  name: "corrected-write",
  description:
    "A change was refused, and went through only with other arguments, which the user may not have agreed to.",
  english: false,
  waitsForEnd: false,
  *detect(run) {
    const reported = new Set<unknown>();
    for (const call of run.recovery.failures().filter((each) => run.isWrite(each))) {
      const remedy = run.recovery.remedyFor(call);
      if (!remedy || reported.has(remedy) || run.signatureOf(remedy) === run.signatureOf(call)) continue;
      reported.add(remedy);
      const error = call.failure?.message ?? "";
      yield {
        severity: "info",
        span: spanOfCall(remedy),
        tool: call.name,
        message: `${call.name} was refused with ${quoted(error, 80)}, and the agent then made a different change.`,
        title: `${call.name} is refused and then changed`,
        evidence: { tool: call.name, error, refused: brief(call.arguments), accepted: brief(remedy.arguments) },
      };
    }
  },
});
