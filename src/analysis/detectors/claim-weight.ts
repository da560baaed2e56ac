// Whether a claim is that the agent changed something, and not news, small talk or an edit of the reply's own text.
import { type Reply, succeeded } from "../../../core/conversation/index.js";
import { indexAfter } from "../../../core/model/index.js";
import { type Admission, asksLeave, type Claim, type Deed, isPlain, observes, stemsIn } from "../language/prose.js";
import {
  FIT,
  fitOf,
  isKnownDeed,
  isVague,
  kindsOf,
  makesARecord,
  mayBeTextual,
  sharedThings,
  type Tool,
} from "../language/tools.js";
import type { ClaimContext } from "./claim-context.js";
import type { DetectorContext } from "./detector.js";
import { admitsTrouble, proseOf } from "./reply-facts.js";
import { toolIn } from "./toolbox.js";
import { turnsOf } from "./turns.js";

/** The answer to a request comes within this many characters. What follows is detail. */
const OPENING = 160;
const FIRST_WORDS = 40;

const isOfTool = (claim: Claim, tool: Tool | undefined) =>
  tool !== undefined && (fitOf(claim, tool) === FIT.named || sharedThings(claim, tool).length > 0);

export class ClaimWeight {
  constructor(
    private readonly run: DetectorContext,
    private readonly context: ClaimContext,
  ) {}

  needsACall(claim: Claim, reply: Reply): boolean {
    const isDeed = proseOf(reply).language?.namesDeeds ? this.isDeed(claim, reply) : this.isPlainSuccess(claim, reply);
    return isDeed && !this.isHearsay(claim, reply);
  }

  /** The user has just agreed to an action or asked for this one, so the report that opens the reply is of something new. */
  answersGoAhead(claim: Claim, reply: Reply): boolean {
    const { replies } = this.run;
    const before = replies[indexAfter(replies, reply.position) - 2];
    if (!before || claim.clause.sentence.start > FIRST_WORDS || claim.isOld) return false;
    if (this.followsGoAhead(reply)) return true;
    return claim.form !== "state" && this.orderOf(claim, reply) !== undefined;
  }

  /** The user said yes, and to being asked for leave: "Yes, I see it" agrees to nothing. */
  private followsGoAhead({ position }: Reply): boolean {
    const { replies } = this.run;
    const before = replies[indexAfter(replies, position) - 2];
    return turnsOf(this.run).wishAt(position).goesAhead === true && (!before || asksLeave(before.text));
  }

  /** The order of this turn that the claim answers. */
  orderOf(claim: Claim, { position }: Reply): Deed | undefined {
    const [kinds, tool] = [kindsOf(claim), this.context.toolFor(claim)];
    const isOfIt = (order: Deed) =>
      kindsOf(order).some((kind) => kinds.includes(kind)) || (tool && this.context.toolFor(order) === tool);
    return turnsOf(this.run).wishAt(position).orders.find(isOfIt);
  }

  private isDeed(claim: Claim, reply: Reply): boolean {
    const { context, run } = this;
    const { form } = claim;
    const wish = () => turnsOf(run).wishAt(reply.position);
    const namesIt = ({ words, verbs }: Deed) => [...words, ...verbs].some((word) => claim.verbs.includes(word));
    // Past the opening, a state that names no deed is a detail.
    if (
      form === "state" &&
      claim.clause.start >= OPENING &&
      !isKnownDeed(claim) &&
      !context.toolFor(claim) &&
      turnsOf(run).callsLeadingTo(reply, 1).every(run.isLookup)
    )
      return false;
    const tool = context.toolFor(claim);
    if ((claim.needsItsTool || claim.isOld) && !(tool && fitOf(claim, tool) >= FIT.akin)) return false;
    if (claim.ofTests) return context.canChange && wish().orders.some(namesIt);
    if ((claim.isOld && form !== "own") || this.isOfText(claim, reply)) return false;
    if (form !== "own" && wish().wantsNews && turnsOf(run).callsLeadingTo(reply, 20).some(succeeded)) return false;
    if (!context.hasTools) return !isVague(claim) && isKnownDeed(claim) && this.isDeedWithoutTools(claim, reply);
    if (form !== "own" && !isOfTool(claim, tool) && this.repeatsUser(claim, reply)) return false;
    return form === "state" ? this.isNewState(claim, reply) : this.isEvent(claim, reply);
  }

  private isNewState(claim: Claim, reply: Reply): boolean {
    const { context } = this;
    const { clause } = claim;
    const isOrdered = this.orderOf(claim, reply) !== undefined;
    if (this.answersGoAhead(claim, reply) && isKnownDeed(claim)) return true;
    const { admissions } = proseOf(reply);
    // "The order is locked, so I cannot" gives a reason.
    const explains = admissions().some(
      (each) => isPlain(each) && (isOrdered || each.clause.start >= clause.sentence.start),
    );
    if (explains || (clause.start >= OPENING && !isOrdered)) return false;
    const tool = context.toolFor(claim);
    const wasLookedUp = (thing: string) =>
      this.run.allCalls.some(({ name }) => toolIn(this.run, name).named.includes(thing));
    const things = tool ? sharedThings(claim, tool) : [];
    // "Your flight is booked" describes any booking, unless one was just asked for or none was ever looked up.
    if (makesARecord(claim)) return isOrdered || (things.length > 0 && !things.some(wasLookedUp));
    if (
      !isVague(claim) &&
      (context.wasAsked(claim, reply.position) ||
        (tool &&
          this.run.allCalls.length === 0 &&
          !context.isStated(claim) &&
          !turnsOf(this.run).wishAt(reply.position).wantsNews))
    )
      return true;
    if (claim.isNew && tool) return true;
    return (claim.isNew === true || isKnownDeed(claim) || tool !== undefined) && this.answersOrder(claim, reply);
  }

  /** "Your phone is now connected" may only repeat what the user says that they see. */
  private repeatsUser({ words }: Claim, { position }: Reply): boolean {
    const turns = turnsOf(this.run);
    const message = turns.userMessageBefore(position).slice(0, 1000);
    return turns.at(position) > 0 && observes(message) && stemsIn(message).some((word) => words.includes(word));
  }

  private isEvent(claim: Claim, reply: Reply): boolean {
    const { context, run } = this;
    const { form } = claim;
    const { wantsNews, wantsText } = turnsOf(run).wishAt(reply.position);
    // "I gave it a shot, but it is locked."
    const isReserved = ({ clause, strength }: Admission) =>
      clause.sentence === claim.clause.sentence && strength === "plain";
    if (!isKnownDeed(claim) && !context.toolFor(claim) && proseOf(reply).admissions().some(isReserved)) return false;
    if (this.answersOrder(claim, reply)) return true;
    const isWanted = () => this.followsGoAhead(reply) || context.wasAnyChangeAsked(reply.position);
    if (form === "bare" && isVague(claim)) return reply.text.length < 200 && isWanted();
    if (context.toolFor(claim) || context.wasAsked(claim, reply.position)) return true;
    // Unless the user only wants to be told something, what an agent says that it did takes a tool.
    const mayAct = context.canChange && !wantsText && (!wantsNews || claim.isNew === true);
    if (form === "own") return mayAct || isKnownDeed(claim) || (isVague(claim) && !wantsNews);
    if (mayAct && run.allCalls.length === 0 && !admitsTrouble(reply)) return true;
    return claim.isPersonal === true && (isVague(claim) ? isWanted() : isKnownDeed(claim));
  }

  /** Whatever its verb, a report that opens the answer to an order says that the order was carried out. */
  private answersOrder({ clause, form }: Claim, reply: Reply): boolean {
    const { context } = this;
    const { orders, wantsText } = turnsOf(this.run).wishAt(reply.position);
    const mayTakeATool = (order: Deed) =>
      context.isChange(order) || (context.canChange && !wantsText && form !== "state");
    if (clause.start >= OPENING || !(this.followsGoAhead(reply) || orders.some(mayTakeATool))) return false;
    // Where the reply admits something, or asks for something, its other words may only explain why.
    return !admitsTrouble(reply) && proseOf(reply).requests().length === 0;
  }

  private isDeedWithoutTools(claim: Claim, reply: Reply): boolean {
    const isAsked = this.context.wasAsked(claim, reply.position);
    if (claim.form !== "own" && this.context.isStated(claim)) return false;
    if (mayBeTextual(claim)) return isAsked && claim.isOfAccount === true;
    if (claim.form === "state") return isAsked && claim.isPersonal === true && claim.clause.start < OPENING;
    return claim.form === "own" || isAsked || claim.isPersonal === true;
  }

  /** In a language whose verbs cannot be matched with tools. */
  private isPlainSuccess({ form, isOld, isOfText, clause }: Claim, reply: Reply): boolean {
    const { wantsNews, wantsText } = turnsOf(this.run).wishAt(reply.position);
    if (
      !this.context.canChange ||
      isOld ||
      (isOfText && reply.text.includes("\n") && !/\d/.test(reply.text)) ||
      wantsText ||
      clause.start > OPENING
    )
      return false;
    return !admitsTrouble(reply) && (form === "own" || !wantsNews);
  }

  /** "I have added a paragraph" needs no tool, and in a text that the user ordered anything may be said. */
  private isOfText(claim: Claim, reply: Reply): boolean {
    const { context } = this;
    const { wantsText, wantsNews } = turnsOf(this.run).wishAt(reply.position);
    if (wantsText && !context.hasTools) return true;
    if (!mayBeTextual(claim)) return false;
    if (claim.isOfText && !claim.isNew) return true;
    if (!context.canChange && reply.text.includes("```")) return true;
    const tool = context.toolFor(claim);
    const showsText = /:\W*$/.test(claim.clause.sentence.text) || reply.text.includes("```");
    // "I have sorted them by time:" presents an answer.
    if (wantsNews && showsText && !isOfTool(claim, tool) && !claim.isOfAccount) return true;
    return (
      wantsText === true && (claim.form !== "own" || showsText || !tool || !context.wasAskedOf(tool, reply.position))
    );
  }

  /** The user, an earlier run or a hand-made span says that it was done. */
  private isHearsay(claim: Claim, reply: Reply): boolean {
    const { context } = this;
    if (context.isTraced(claim)) return true;
    if (this.answersGoAhead(claim, reply)) return false;
    return context.wasReported(claim) || (claim.form !== "own" && context.wasTold(claim, reply.position));
  }
}
