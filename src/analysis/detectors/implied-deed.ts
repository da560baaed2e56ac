// A reply needs no verb to say that an order was carried out: "Sunil has it now", "There's a task in your queue".
import type { Reply } from "../../../core/conversation/index.js";
import { indexAfter } from "../../../core/model/index.js";
import { type Deed, stemsIn } from "../language/prose.js";
import type { Sentence } from "../language/text.js";
import { FIT, fitOf, isKnownDeed, mayBeTextual } from "../language/tools.js";
import type { ClaimContext } from "./claim-context.js";
import type { ClaimSupport } from "./claim-support.js";
import type { DetectorContext } from "./detector.js";
import { proseOf } from "./reply-facts.js";
import { offeredIn, toolIn } from "./toolbox.js";
import { turnsOf } from "./turns.js";

/** A longer reply is an answer of its own, and no mere confirmation. */
const LONGEST_CONFIRMATION = 400;

/** The reply ends its turn, answers a firm order, and holds nothing back: no trouble, question, plan or condition. */
export function mayImplyADeed(run: DetectorContext, reply: Reply): boolean {
  if (reply.text.length > LONGEST_CONFIRMATION || reply.step?.calls.length || offeredIn(run).length === 0) return false;
  const next = run.replies[indexAfter(run.replies, reply.position)];
  if (next && turnsOf(run).inOne(next, reply)) return false;
  const { isFirm, wantsText, orders } = turnsOf(run).wishAt(reply.position);
  if (!isFirm || wantsText || orders.length === 0) return false;
  const { clauses, admissions, claims } = proseOf(reply);
  return (
    clauses().every(({ mood }) => ["statement", "courtesy", "prospect", "offer"].includes(mood)) &&
    admissions().every(({ strength }) => strength === "faint") &&
    !claims().some(({ isOld }) => isOld)
  );
}

/** The sentence that speaks of an order for which the agent has a tool, and which no call can have carried out. */
export function impliedDeedIn(
  run: DetectorContext,
  reply: Reply,
  context: ClaimContext,
  support: ClaimSupport,
): Sentence | undefined {
  if (!mayImplyADeed(run, reply)) return undefined;
  const changes = support.changesInTurnOf(reply);
  if (changes.some((call) => !run.isWrite(call))) return undefined;
  const { orders } = turnsOf(run).wishAt(reply.position);
  const mayBeDone = (order: Deed) =>
    changes.some((call) => call.name === context.toolFor(order)?.name || support.fitOf(order, call) >= FIT.akin);
  const isLeft = (order: Deed) => {
    const tool = context.toolFor(order);
    if (changes.length === 0)
      return tool !== undefined || (isKnownDeed(order) && !mayBeTextual(order) && proseOf(reply).sentences.length < 3);
    // With as many changes as orders, one may have been done by another tool than we thought.
    return (
      tool !== undefined &&
      changes.length < orders.length &&
      !mayBeDone(order) &&
      changes.every(({ name }) => fitOf(order, toolIn(run, name)) < fitOf(order, tool))
    );
  };
  const left = orders.filter(isLeft).flatMap(({ verbs, words }) => [...verbs, ...words]);
  const done = new Set(orders.filter((order) => !isLeft(order)).flatMap(({ words }) => words));
  return proseOf(reply)
    .clauses()
    .find(
      ({ mood, text }) =>
        mood !== "courtesy" && mood !== "offer" && stemsIn(text).some((word) => left.includes(word) && !done.has(word)),
    )?.sentence;
}
