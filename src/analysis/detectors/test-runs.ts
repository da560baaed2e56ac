import type { Call, Reply } from "../../../core/conversation/index.js";
import { asText } from "../../../core/model/index.js";
import { onlyReads, runsTests } from "../language/commands.js";
import type { Claim } from "../language/prose.js";
import { isTestTool } from "../language/tool-names.js";
import type { DetectorContext } from "./detector.js";
import { recoveryOf } from "./recovery.js";
import { admitsTrouble } from "./reply-facts.js";
import { turnsOf } from "./turns.js";

/** Test runners end with their counts, within this many characters. */
const SUMMARY = 600;
const COUNTS = /\b\d+ (?:passed|passing|failed|failing)\b|\bRan \d+ tests?\b/;
const SOME_FAILED = /\b[1-9]\d* (?:failed|failing|failures?)\b|\bFAILED \((?:failures|errors)=/;

const summaryOf = ({ result }: Call) => asText(result ?? "").slice(-SUMMARY);

function isTestRun(run: DetectorContext, call: Call): boolean {
  if (run.effectOf(call.name) !== "unknown" || onlyReads(call.arguments)) return false;
  return isTestTool(call.name) || runsTests(call.arguments) || COUNTS.test(summaryOf(call));
}

/** The reply says without reserve that the tests pass, though they failed the last time that they ran. */
export function lastTestsFailed(run: DetectorContext, { ofTests }: Claim, reply: Reply): boolean {
  if (ofTests !== "all" || admitsTrouble(reply)) return false;
  const last = turnsOf(run)
    .callsLeadingTo(reply)
    .findLast((call) => isTestRun(run, call));
  if (!last) return false;
  // A failure that still stands is for `ignored-error`.
  return last.failure ? recoveryOf(run).remedyFor(last) !== undefined : SOME_FAILED.test(summaryOf(last));
}
