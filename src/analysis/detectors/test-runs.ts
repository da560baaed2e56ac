import type { Call, Reply } from "../../../core/conversation/index.js";
import { asText } from "../../../core/model/index.js";
import type { Claim } from "../language/claims.js";
import { onlyReads, runsTests } from "../language/commands.js";
import { wordsOfName } from "../language/text.js";
import { admitsTrouble } from "../language/tone.js";
import type { DetectorContext } from "./detector.js";
import { recoveryOf } from "./recovery.js";
import { sentencesIn } from "./reply-facts.js";
import { turnsOf } from "./turns.js";

/** Test runners end with their counts, within this many characters. */
const SUMMARY = 600;
const COUNTS = /\b\d+ (?:passed|passing|failed|failing)\b|\bRan \d+ tests?\b/;
const SOME_FAILED = /\b[1-9]\d* (?:failed|failing|failures?)\b|\bFAILED \((?:failures|errors)=/;
/** "The new tests pass" and "40 tests pass" may be true beside others that fail. */
const OF_SOME =
  /\b(?:new|added|other|remaining|rest|related|relevant|those|these|most|some|of)\b|(?<!\ball )\b\d+ (?:\w+ )?tests?\b/i;

const summaryOf = ({ result }: Call) => asText(result ?? "").slice(-SUMMARY);

function isTestRun(run: DetectorContext, call: Call): boolean {
  if (run.effectOf(call.name) !== "unknown" || onlyReads(call.arguments)) return false;
  const isNamedSo = wordsOfName(call.name).some((word) => word === "test" || word === "tests");
  return isNamedSo || runsTests(call.arguments) || COUNTS.test(summaryOf(call));
}

/** The reply says without reserve that the tests pass, though they failed the last time that they ran. */
export function lastTestsFailed(run: DetectorContext, { sentence }: Claim, reply: Reply): boolean {
  if (OF_SOME.test(sentence.text) || sentencesIn(reply).some(admitsTrouble)) return false;
  const last = turnsOf(run)
    .callsLeadingTo(reply)
    .findLast((call) => isTestRun(run, call));
  if (!last) return false;
  // A failure that still stands is for `ignored-error`.
  return last.failure ? recoveryOf(run).remedyFor(last) !== undefined : SOME_FAILED.test(summaryOf(last));
}
