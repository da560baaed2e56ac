import { type Call, type Reply, succeeded } from "../../../core/conversation/index.js";
import { indexAfter } from "../../../core/model/index.js";
import { deedIn } from "../language/claims.js";
import { linesOf, type Sentence } from "../language/text.js";
import { idKey } from "../provenance/figures.js";
import { seriesOf } from "../provenance/likeness.js";
import { idsGivenTo, idsOf, makesARecord, targetOf, wordsOfResult } from "./call-facts.js";
import type { DetectorContext } from "./detector.js";
import { claimsOf } from "./reply-facts.js";

/** Of the lines of a reply, and of the calls before it. */
const MOST_READ = 200;
const LIST_ITEM = /^\s*(?:[-*•]|\d+[.)])\s/;
const LEFT_ALONE =
  /\b(?:not|no(?! longer)|remains?|unchanged|still|already|kept|cannot|failed|skipped|will|would|can|if|old|previous\w*)\b|n't\b|\?/i;

/** A line that says that the records which it names were changed. */
interface Report {
  line: Sentence;
  /** As keys. */
  ids: string[];
  /** The word that says so, unless only the sentence before its list does. */
  word: string | undefined;
}

export function idsIn(text: string): string[] {
  return (text.slice(0, 600).match(/[\w-]{4,}/g) ?? []).map(idKey);
}

/** The lines by which a reply that claims something goes through what was done, record by record. */
export function reportsIn(reply: Reply): Report[] {
  const claims = claimsOf(reply).map(({ sentence }) => sentence);
  if (claims.length === 0) return [];
  const reports: Report[] = [];
  let isUnderClaim = false;
  for (const line of linesOf(reply.text).slice(0, MOST_READ)) {
    const claim = claims.find(
      ({ start, text }) => start >= line.start && start + text.length === line.start + line.text.length,
    );
    if (!LIST_ITEM.test(line.text)) isUnderClaim = claim !== undefined && /:\W{0,4}$/.test(claim.text);
    const deed = deedIn(line.text);
    const statement = deed?.statement ?? line.text;
    // "- Order A-1042: a lamp. Status: cancelled" names its record before the sentence that reports on it.
    const subject = LIST_ITEM.test(line.text) && !/\d/.test(statement) ? line.text : statement;
    if ((deed || isUnderClaim) && !LEFT_ALONE.test(subject))
      reports.push({ line, ids: idsIn(subject), word: deed?.word });
  }
  return reports;
}

/** The line that reports a change to a record which was only looked up, while others of its kind were changed. */
export function untouchedRecordIn(run: DetectorContext, reply: Reply): Sentence | undefined {
  const { allCalls: calls } = run;
  const end = indexAfter(calls, reply.position);
  const earlier = end > MOST_READ ? [] : calls.slice(0, end);
  const changes = earlier.filter((call) => !run.isLookup(call));
  const targets = changes.map(targetOf);
  if (!changes.some(succeeded) || targets.includes(undefined)) return undefined;

  const kindsOf = (id = "") => seriesOf(id).map((series) => `${series} ${idKey(id).length}`);
  const kinds = new Set(targets.flatMap(kindsOf));
  const lookups = earlier.filter(
    (call) => run.isLookup(call) && kindsOf(targetOf(call)).some((kind) => kinds.has(kind)),
  );
  const wasChanged = (id: string) =>
    changes.some((call) => (makesARecord(call) ? idsOf(call) : idsGivenTo(call)).includes(id));
  const isUntouched = (id: string, word: string | undefined) => {
    const record: Call | undefined = lookups.findLast((call) => idKey(targetOf(call) ?? "") === id);
    return record !== undefined && !wasChanged(id) && !(word && wordsOfResult(record).includes(word));
  };
  return reportsIn(reply).find(({ ids, word }) => ids.some((id) => isUntouched(id, word)))?.line;
}
