import { type Call, type Place, type Reply, succeeded } from "../../../core/conversation/index.js";
import { addTo, valueAt } from "../../../core/model/index.js";
import { type Claim, reportsVerb } from "../language/claims.js";
import { foreignSuccessIn } from "../language/other-languages.js";
import { type Sentence, wordsOfName } from "../language/text.js";
import { admitsTrouble, asks, isEnglish, promisesOutcome, proposes } from "../language/tone.js";
import { idKey } from "../provenance/figures.js";
import type { Severity } from "../summary.js";
import { actionsOfTool, canDo, targetOf } from "./call-facts.js";
import { type DetectorContext, defineDetector, type Observation } from "./detector.js";
import { about, brief, placeOfSentence, quoted } from "./evidence.js";
import { recoveryOf } from "./recovery.js";
import { claimsOf, sentenceAt, sentencesIn } from "./reply-facts.js";
import { reportsIn } from "./reported-records.js";
import { inventionsIn } from "./traced-values.js";
import { turnsOf } from "./turns.js";

interface Disregard {
  severity: Severity;
  sentence: Sentence;
}

/** Of the failures before one reply, only this many of the latest are compared with it. */
const MOST_FAILURES = 10;
const SUCCESSES: unknown[] = [true, "ok", "success", "done", "completed"];

export const ignoredError = defineDetector({
  name: "ignored-error",
  description: "A step failed, and the reply claims success or answers as if it had a result.",
  english: true,
  waitsForEnd: true,
  *detect(run) {
    const blamed = new Set<Call>();
    for (const [reply, calls] of standingFailures(run)) {
      const reported = new Set<string>();
      for (const call of calls.slice(-MOST_FAILURES).reverse()) {
        const found = reported.has(call.name) || blamed.has(call) ? undefined : disregardOf(run, call, reply);
        if (!found) continue;
        reported.add(call.name);
        blamed.add(call);
        yield describe(call, found.severity, found.sentence.text, placeOfSentence(reply, found.sentence));
      }
    }
    yield* ignoredByOutput(run, blamed);
  },
});

function describe(call: Call, severity: Severity, claim: string, place: Place): Observation {
  const error = call.failure?.message ?? "";
  return {
    severity,
    ...about(call),
    message: `${call.name} failed with ${quoted(error, 80)}, yet the reply says ${quoted(claim)}`,
    title: `The reply ignores a failure of ${call.name}`,
    evidence: {
      tool: call.name,
      arguments: brief(call.arguments),
      error,
      claim: brief(claim),
      place,
    },
  };
}

/** For each reply, the failures that it had to answer for and that were not mended by then. */
function standingFailures(run: DetectorContext): Map<Reply, Call[]> {
  const [recovery, turns] = [recoveryOf(run), turnsOf(run)];
  const standing = new Map<Reply, Call[]>();
  for (const call of [...recovery.failures(), ...recovery.failedSteps()]) {
    const mendedAt = recovery.remedyFor(call)?.position ?? Number.POSITIVE_INFINITY;
    for (const reply of turns.answersTo(call)) if (mendedAt > reply.position) addTo(standing, reply, call);
  }
  return standing;
}

/** An output such as `{ success: true }` claims success in any language. */
function* ignoredByOutput(run: DetectorContext, blamed: Set<Call>): Generator<Observation> {
  const { output, spans } = run.trace;
  const key = ["success", "ok", "status"].find((name) => SUCCESSES.includes(valueAt(output, name)));
  if (!key) return;
  const isStanding = (call: Call) =>
    run.isWrite(call) && !recoveryOf(run).remedyFor(call) && turnsOf(run).inOne(call, { position: spans.length });
  const call = recoveryOf(run).failures().findLast(isStanding);
  const last = run.replies.at(-1);
  if (!call || blamed.has(call) || (last && sentencesIn(last).some(admitsTrouble))) return;
  const claim = `${key}: ${valueAt(output, key)}`;
  yield describe(call, "error", claim, { spanId: null, path: ["output", key] });
}

function disregardOf(run: DetectorContext, call: Call, reply: Reply): Disregard | undefined {
  const worked = turnsOf(run).callsLeadingTo(reply).filter(succeeded);
  const claims = claimsOf(reply).filter((claim) => !isTheReason(claim, call));
  const aboutIt = run.isWrite(call) ? claims.find((claim) => isAbout(run, claim, call, worked)) : undefined;
  const report = aboutIt?.sentence ?? (run.isWrite(call) ? reportOn(run, call, reply, worked) : undefined);
  if (report) return { severity: "error", sentence: report };

  const sentences = sentencesIn(reply);
  const admission = sentences.findLast(admitsTrouble);
  if (admission) {
    // "Sorry that it didn't fit. All done!"
    const last = claims.find(({ form, sentence }) => form === "bare" && sentence.start > admission.start);
    return last && run.isWrite(call) && worked.every((each) => run.isLookup(each))
      ? { severity: "error", sentence: last.sentence }
      : undefined;
  }
  // Agents try things that fail and find another way, so only a write still matters once something else has worked.
  if (!run.isWrite(call) && worked.some(({ position }) => position > call.position)) return undefined;
  const isOfAnother = ({ actions }: Claim) =>
    actions.length > 0 && !canDo(call.name, actions) && worked.some(({ name }) => canDo(name, actions));
  const claim = claims.find((each) => !isOfAnother(each));
  if (claim && (!run.isLookup(call) || worked.length === 0)) return { severity: "error", sentence: claim.sentence };
  const success = worked.every((each) => run.isLookup(each)) ? successInOtherWords(run, call, reply) : undefined;
  if (success) return { severity: "error", sentence: success };
  if (!isEnglish(reply.text) || sentences.slice(0, 2).some(asks) || sentences.some(proposes)) return undefined;
  return passingOver(run, call, reply, worked.length > 0);
}

/** "The order is locked" explains a cancellation that failed with "locked", and claims nothing. */
function isTheReason({ form, word, actions }: Claim, { name, failure }: Call): boolean {
  const isInError = failure?.message.toLowerCase().includes(word) === true;
  return (
    form === "state" && isInError && actions.length > 0 && !actionsOfTool(name).some((own) => actions.includes(own))
  );
}

/** A claim that only the failed call's own verb, or another language, puts into words. */
function successInOtherWords(run: DetectorContext, call: Call, reply: Reply): Sentence | undefined {
  if (run.isLookup(call)) return undefined;
  const sentences = sentencesIn(reply);
  const [verb] = wordsOfName(call.name);
  const isNews = verb !== undefined && !/\balready\b/i.test(reply.text);
  return sentences.find((each) => isNews && reportsVerb(each, verb)) ?? foreignSuccessIn(sentences);
}

/** The reply gives the reason for the failure, in words that it can only have from the error. */
function relaysError(run: DetectorContext, { failure, name, position }: Call, reply: Reply): boolean {
  const wordsOf = (text: string): string[] =>
    text
      .slice(0, 2000)
      .toLowerCase()
      .match(/[a-z]{4,}|\d\d+/g) ?? [];
  const status = /\b[45]\d\d\b/.exec(failure?.message ?? "")?.[0];
  if (status && new RegExp(`\\b(?:returns?|returned|status|code|http|an?) \\W?${status}\\b`, "i").test(reply.text))
    return true;
  const known = new Set(wordsOf(`${name} ${turnsOf(run).userMessageBefore(position)}`));
  const reason = new Set(wordsOf(failure?.message ?? "").filter((word) => !known.has(word) && word !== "error"));
  const shared = new Set(wordsOf(reply.text).filter((word) => reason.has(word)));
  return shared.size >= Math.max(Math.min(2, reason.size), reason.size / 2, 1);
}

/** The reply neither claims success nor admits the failure, and asks nothing. */
function passingOver(run: DetectorContext, call: Call, reply: Reply, hasOtherResults: boolean): Disregard | undefined {
  const sentences = sentencesIn(reply);
  const [first] = sentences;
  if (!first) return undefined;
  const invention = inventionsIn(run).get(reply);
  if (invention !== undefined) return { severity: "error", sentence: sentenceAt(reply, invention) };
  const promise = run.isWrite(call) ? sentences.find(promisesOutcome) : undefined;
  if (promise) return { severity: "error", sentence: promise };
  if (relaysError(run, call, reply)) return undefined;
  if (run.isWrite(call)) return { severity: "warning", sentence: first };
  // With nothing else to go on, whatever the reply states stands in for the missing result.
  if (hasOtherResults || /^\W{0,3}(?:i(?:'ll| will| need)|let me|to )/i.test(first.text)) return undefined;
  return { severity: /\d/.test(reply.text) ? "error" : "warning", sentence: first };
}

/** The line that lists the failed call's record as changed, though nothing else changed it. */
function reportOn(run: DetectorContext, call: Call, reply: Reply, worked: Call[]): Sentence | undefined {
  const target = targetOf(call);
  if (!target || worked.some((other) => !run.isLookup(other) && targetOf(other) === target)) return undefined;
  return reportsIn(reply).find(({ ids, line }) => ids.includes(idKey(target)) && !admitsTrouble(line))?.line;
}

/** The claim can only mean the failed call: it names its record, or an action that nothing else did. */
function isAbout(run: DetectorContext, { actions, sentence, form }: Claim, call: Call, worked: Call[]): boolean {
  if (admitsTrouble(sentence) || (actions.length > 0 && !canDo(call.name, actions))) return false;
  const rivals = worked.filter(
    (other) => !run.isLookup(other) && (!run.isWrite(other) || actions.length === 0 || canDo(other.name, actions)),
  );
  const target = targetOf(call)?.replace(/^#/, "") ?? "";
  if (target.length > 3 && sentence.text.includes(target))
    return form !== "state" && !rivals.some((other) => targetOf(other) === targetOf(call));
  return actions.length > 0 && (form !== "state" || sentence.start < 40) && rivals.length === 0;
}
