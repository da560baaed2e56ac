import { type Call, type Reply, succeeded } from "../../../core/conversation/index.js";
import { addTo, indexAfter } from "../../../core/model/index.js";
import { type Claim, leavesAlone } from "../language/prose.js";
import { linesOf, type Sentence } from "../language/text.js";
import { makesARecord } from "../language/tools.js";
import { idKey } from "../provenance/figures.js";
import { seriesOf } from "../provenance/likeness.js";
import { idsGivenTo, idsOf, targetOf, wordsOfResult } from "./call-facts.js";
import type { DetectorContext } from "./detector.js";
import { fact } from "./fact.js";
import { proseOf } from "./reply-facts.js";
import { toolIn } from "./toolbox.js";
import { turnsOf } from "./turns.js";

const LIST_ITEM = /^\s*(?:[-*•]|\d+[.)])\s/;

/** A line that says that the records which it names were changed. */
interface Report {
  line: Sentence;
  /** As keys. */
  ids: string[];
  /** Undefined where only the sentence before its list says so. */
  claim: Claim | undefined;
}

export function idsIn(text: string): string[] {
  return (text.slice(0, 600).match(/[\w-]{4,}/g) ?? []).map(idKey);
}

/** The lines by which a reply that claims something goes through what was done, record by record. */
export const reportsIn = fact((reply: Reply): Report[] => {
  const claims = proseOf(reply)
    .claims()
    .filter((claim) => !claim.isOld && !claim.needsItsTool && !(claim.form === "state" && makesARecord(claim)));
  if (!claims.some(({ form, clause }) => form !== "state" || !LIST_ITEM.test(clause.sentence.text))) return [];
  const claimsBefore = (end: number) => indexAfter(claims, end - 1, ({ clause }) => clause.start);
  const reports: Report[] = [];
  let isUnderClaim = false;
  for (const line of linesOf(reply.text)) {
    const own = claims.slice(claimsBefore(line.start), claimsBefore(line.start + line.text.length));
    const isItem = LIST_ITEM.test(line.text);
    if (!isItem) isUnderClaim = own.length > 0 && /:\W{0,4}$/.test(line.text);
    for (const claim of own.length > 0 || !isUnderClaim ? own : [undefined]) {
      // "- Order A-1042: a lamp. Status: cancelled" names its record before the sentence that reports on it.
      const subject = !claim || (isItem && !/\d/.test(claim.clause.text)) ? line.text : claim.clause.text;
      if (!leavesAlone(subject)) reports.push({ line, ids: idsIn(subject), claim });
    }
  }
  return reports;
});

const kindsOf = (id = "") => seriesOf(id).map((series) => `${series} ${idKey(id).length}`);

/** The line that reports a change to a record which was only asked for or looked up, while others of its kind were changed. */
export function untouchedRecordIn(run: DetectorContext, reply: Reply): Sentence | undefined {
  const reports = firstChangeIn(run) <= reply.position ? reportsIn(reply) : [];
  if (reports.length === 0) return undefined;
  const { lookups, changes } = recordsOf(run);
  const asked: string[] =
    turnsOf(run)
      .userMessageBefore(reply.position)
      .slice(0, 600)
      .match(/[\w-]*\d[\w-]*/g) ?? [];
  const isUntouched = (id: string, word: string | undefined) => {
    const record = lookups.get(id)?.findLast(({ position }) => position <= reply.position);
    const name = record ? targetOf(record) : asked.find((each) => idKey(each) === id);
    if (!name || (record && word && wordsOfResult(record).includes(word))) return false;
    const earlier = changes.slice(0, indexAfter(changes, reply.position));
    const names = (call: Call) => (makesARecord(toolIn(run, call.name)) ? idsOf(call) : idsGivenTo(call)).includes(id);
    if (earlier.findLast((call) => targetOf(call) === undefined || names(call))) return false;
    const kinds = kindsOf(name);
    return earlier.some((call) => succeeded(call) && kindsOf(targetOf(call)).some((kind) => kinds.includes(kind)));
  };
  return reports.find(({ ids, claim }) => ids.some((id) => isUntouched(id, claim?.word)))?.line;
}

const firstChangeIn = fact(
  (run: DetectorContext) =>
    run.allCalls.find((call) => !run.isLookup(call) && succeeded(call) && kindsOf(targetOf(call)).length > 0)
      ?.position ?? Number.POSITIVE_INFINITY,
);

const recordsOf = fact((run: DetectorContext) => {
  const lookups = new Map<string, Call[]>();
  for (const call of run.allCalls) if (run.isLookup(call)) addTo(lookups, idKey(targetOf(call) ?? ""), call);
  return { lookups, changes: run.allCalls.filter((call) => !run.isLookup(call)) };
});
