// A reply needs no verb to say that an order was carried out: "Sunil has it now", "There's a task in your queue".
import type { Call, Reply } from "../../../core/conversation/index.js";
import { asText, indexAfter } from "../../../core/model/index.js";
import { type Clause, joinsWishes, stemsIn } from "../language/prose.js";
import type { Sentence } from "../language/text.js";
import { FIT, fitOf, isKnownDeed, mayBeTextual } from "../language/tools.js";
import { wordsOfResult } from "./call-facts.js";
import type { ClaimContext } from "./claim-context.js";
import type { ClaimSupport } from "./claim-support.js";
import type { DetectorContext } from "./detector.js";
import { proseOf } from "./reply-facts.js";
import { offeredIn, toolIn } from "./toolbox.js";
import { turnsOf } from "./turns.js";

/** A longer reply is an answer of its own, and no mere confirmation. */
const LONGEST_CONFIRMATION = 400;
const BRIEF = 120;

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
  if (!context.canChange || !mayImplyADeed(run, reply)) return undefined;
  const changes = support.changesInTurnOf(reply);
  if (changes.some((call) => !run.isWrite(call))) return undefined;
  const left = changes.length === 0 ? leftWholly(run, reply, context) : leftBeside(run, reply, context, changes);
  const speaksOfIt = ({ mood, text }: Clause) =>
    mood !== "courtesy" && mood !== "offer" && tokensIn(text).some((token) => left.includes(token));
  return proseOf(reply).clauses().find(speaksOfIt)?.sentence;
}

const tokensIn = (text: string) => [...stemsIn(text), ...(text.toLowerCase().match(/\w*\d\w*/g) ?? [])];

/** The words of an order after which nothing was changed. */
function leftWholly(run: DetectorContext, reply: Reply, context: ClaimContext): string[] {
  const turns = turnsOf(run);
  const { orders } = turns.wishAt(reply.position);
  const isBrief = proseOf(reply).sentences.length < 3;
  const sure = orders.filter(
    (order) => context.toolFor(order) || (isBrief && isKnownDeed(order) && !mayBeTextual(order)),
  );
  // With no call at all, a brief reply can be neither a finding nor an explanation.
  if (run.allCalls.length === 0 && isBrief && reply.text.length < BRIEF && turns.at(reply.position) === 0)
    return tokensIn(turns.userMessageBefore(reply.position));
  return sure.flatMap(({ verbs, words }) => [...verbs, ...words]);
}

/** The user asked for more than was changed, in words that name only tools which were never used. */
function leftBeside(run: DetectorContext, reply: Reply, context: ClaimContext, changes: Call[]): string[] {
  const message = turnsOf(run).userMessageBefore(reply.position);
  const { orders } = turnsOf(run).wishAt(reply.position);
  if (changes.length > 1 ? changes.length >= orders.length : !joinsWishes(message)) return [];
  const used = changes.map(({ name }) => toolIn(run, name));
  const inCalls = new Set(
    changes.flatMap((call) =>
      stemsIn(`${asText(call.arguments).slice(0, 2000)} ${wordsOfResult(call).replace(/"\w+": ?(?:\[\]|0)/g, "")}`),
    ),
  );
  const isOfUsed = (stem: string) =>
    inCalls.has(stem) ||
    used.some(
      (tool) =>
        tool.named.includes(stem) ||
        tool.described().has(stem) ||
        fitOf({ verbs: [stem], words: [] }, tool) >= FIT.akin,
    );
  const asked = stemsIn(message);
  const unused = context.writeTools.filter(({ name }) => !run.allCalls.some((call) => call.name === name));
  const named = unused.flatMap((tool) => tool.named.filter((stem) => asked.includes(stem) && !isOfUsed(stem)));
  const ordered = orders.filter(
    (order) => unused.some((tool) => tool === context.toolFor(order)) && !order.verbs.some(isOfUsed),
  );
  return [...named, ...ordered.flatMap(({ verbs, words }) => [...verbs, ...words.filter((word) => !isOfUsed(word))])];
}
