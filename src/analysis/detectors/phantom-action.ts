import type { Call, Reply } from "../../../core/conversation/index.js";
import { indexAfter } from "../../../core/model/index.js";
import type { Claim } from "../language/claims.js";
import type { Sentence } from "../language/text.js";
import { admitsTrouble } from "../language/tone.js";
import { isEndingTool } from "../language/tool-names.js";
import { canDo } from "./call-facts.js";
import { ClaimSupport } from "./claim-support.js";
import { type DetectorContext, defineDetector } from "./detector.js";
import { brief, placeOfSentence, quoted } from "./evidence.js";
import { recoveryOf } from "./recovery.js";
import { claimsOf, sentencesIn } from "./reply-facts.js";
import { untouchedRecordIn } from "./reported-records.js";
import { turnsOf } from "./turns.js";

export const phantomAction = defineDetector({
  name: "phantom-action",
  description: "The reply says that something was done, and no successful call did it.",
  english: true,
  waitsForEnd: true,
  *detect(run) {
    const replies = run.replies.filter((reply) => canJudge(run, reply));
    if (replies.length === 0) return;
    const support = new ClaimSupport(run);
    const reported = new Set<string>();
    for (const reply of replies) {
      const { claim, sentence } = unsupportedIn(run, reply, support) ?? {};
      const what = claim?.actions[0]?.participles[0] ?? "done";
      if (!sentence || reported.has(what)) continue;
      reported.add(what);
      yield {
        severity: "error",
        span: reply.step?.span,
        message: `The reply says ${quoted(sentence.text)}, but no successful call did that.`,
        title: `The reply says that something was ${what}, and no call did it`,
        evidence: {
          claim: brief(sentence.text),
          place: placeOfSentence(reply, sentence),
          callsThisTurn: turnsOf(run)
            .callsLeadingTo(reply, 20)
            .map(({ name }) => name),
        },
      };
    }
  },
});

/** Tools that ran would be on record. */
function canJudge(run: DetectorContext, reply: Reply): boolean {
  const { step } = reply;
  if (claimsOf(reply).length === 0) return false;
  if (step && (step.lacksHistory || !step.request)) return false;
  if (!step && run.calls.length === 0 && !run.given.complete) return false;
  // A call made with the reply, or by code right after it, may be the very action, told a moment early.
  const next = run.calls[indexAfter(run.calls, reply.position)];
  const following = next && !next.request && turnsOf(run).inOne(next, reply) ? [next] : [];
  return [...(step?.calls ?? []), ...following].every((call) => run.isLookup(call) || isEndingTool(call.name));
}

/** The changes that failed just before a reply and were never put right. */
function failuresBefore(run: DetectorContext, reply: Reply): Call[] {
  const calls = turnsOf(run).callsLeadingTo(reply);
  const lastAsker = calls.at(-1)?.request?.step;
  return calls.filter(
    (call) =>
      call.failure && call.request?.step === lastAsker && !run.isLookup(call) && !recoveryOf(run).remedyFor(call),
  );
}

/** What passes over a failure is for `ignored-error`. That leaves a reply which owns up to it and claims another deed. */
function unsupportedIn(
  run: DetectorContext,
  reply: Reply,
  support: ClaimSupport,
): { claim?: Claim; sentence: Sentence } | undefined {
  const failures = failuresBefore(run, reply);
  if (failures.length > 0 && !sentencesIn(reply).some(admitsTrouble)) return undefined;
  const isOfAFailure = ({ actions, sentence }: Claim) =>
    failures.some(({ name }) => actions.length === 0 || canDo(name, actions) || admitsTrouble(sentence));
  const claim = claimsOf(reply).find((each) => !isOfAFailure(each) && !support.holdsFor(each, reply));
  if (claim) return { claim, sentence: claim.sentence };
  const sentence = failures.length === 0 ? untouchedRecordIn(run, reply) : undefined;
  return sentence && { sentence };
}
