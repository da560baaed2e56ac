import type { Stage } from "../pack.js";

/** Each stage with its words in a record, its words in a reply, and the stages in which a record cannot be said to be in it. */
const STAGES: [name: string, recorded: string, said: string, excludedBy: string][] = [
  [
    "waiting",
    "pending|processing|preparing|queued|in review|under review|pending review|pending approval|awaiting \\w+|on hold|unfulfilled|backordered|draft",
    "pending|processing|being (?:processed|prepared|reviewed)|under review|in review|on hold",
    "shipped delivered cancelled rejected approved failed",
  ],
  [
    "shipped",
    "shipped|in transit|dispatched|out for delivery",
    "shipped|dispatched|in transit|out for delivery|on (?:its|the) way",
    "waiting cancelled",
  ],
  ["delivered", "delivered", "delivered", "waiting shipped cancelled failed"],
  ["cancelled", "cancell?ed|void(?:ed)?", "cancell?ed", "waiting shipped delivered confirmed active approved punctual"],
  ["confirmed", "confirmed", "confirmed", "cancelled rejected failed waitlisted"],
  ["waitlisted", "waitlist(?:ed)?", "waitlisted", "confirmed"],
  ["paid", "paid", "paid(?: in full)?|settled", "unpaid failed rejected"],
  ["unpaid", "unpaid|overdue|past due|outstanding", "unpaid|overdue|past due", "paid"],
  ["approved", "approved|accepted", "approved", "waiting rejected cancelled"],
  // What is accepted may only have been taken in, and what has finished may have ended badly.
  ["accepted", "(?!)", "accepted", "rejected cancelled"],
  ["finished", "(?!)", "finished", "running waiting"],
  ["rejected", "rejected|denied|declined", "rejected|denied|declined", "waiting approved paid passed"],
  ["active", "active|enabled", "active|in good standing", "suspended cancelled"],
  ["suspended", "suspended|inactive|expired|disabled|frozen|lapsed", "suspended|inactive|expired", "active"],
  [
    "passed",
    "passed|success|succeeded|successful|completed?",
    "passed|succeeded|successful|completed?|green",
    "failed running waiting cancelled",
  ],
  ["failed", "failed|failure|error(?:ed)?", "failed", "passed"],
  ["running", "running|in progress", "(?!)", ""],
  ["open", "open|reopened", "open", "closed"],
  ["closed", "closed|resolved", "closed|resolved", "open running"],
  ["punctual", "on time", "on time|on schedule", "delayed cancelled"],
  ["delayed", "delayed", "delayed", "punctual"],
];

const RECORDED = STAGES.map(([name, recorded]) => [name, new RegExp(`^(?:${recorded})$`)] as const);
const SAID = STAGES.map(([name, , said]) => [name, new RegExp(`^(?:${said})$`)] as const);
const STATEMENT = new RegExp(
  `(?:\\b(?:is|are|was|were|has|have|been|status:)|'s)(?: (?:now|already|still|currently|successfully|fully|been))* (${STAGES.map(([, , said]) => said).join("|")})\\b|\\b(shipped|succeeded|passed)\\b(?=\\W*$| (?:on|yesterday|today)\\b)`,
  "i",
);
export const MAY_STATE = new RegExp(`\\b(?:${STAGES.map(([, , said]) => said).join("|")})\\b`, "i");
const UNSAID =
  /\b(?:not|no|never|until|once|when|if|after|before|will|would|should|can|could|may|only|that|which|since|because)\b|n't\b|'ll\b/i;

export function stageOfRecord(status: string): string | undefined {
  const words = status.toLowerCase().replace(/[_-]/g, " ");
  return RECORDED.find(([, pattern]) => pattern.test(words))?.[0];
}

export function stageIn(clause: string): Stage[] {
  const match = STATEMENT.exec(clause);
  const word = (match?.[1] ?? match?.[2])?.toLowerCase();
  const subject = clause.slice(0, match?.index);
  const [name] = (word !== undefined && SAID.find(([, pattern]) => pattern.test(word))) || [];
  if (!word || !name || UNSAID.test(subject)) return [];
  const excludedBy = STAGES.find(([each]) => each === name)?.[3].split(" ") ?? [];
  return [{ name, word, subject, excludedBy }];
}
