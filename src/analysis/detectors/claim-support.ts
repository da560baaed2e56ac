import { type Call, type Reply, succeeded } from "../../../core/conversation/index.js";
import { indexAfter } from "../../../core/model/index.js";
import { type Action, TESTING } from "../language/actions.js";
import { actionsAskedIn, type Claim } from "../language/claims.js";
import { onlyReads, textsOf } from "../language/commands.js";
import { asksForNews, asksForText, asksLeave, commands, isGoAhead } from "../language/tone.js";
import { idKey } from "../provenance/figures.js";
import { actionsOfTool, canDo, idsOf, targetOf, wordsOfResult } from "./call-facts.js";
import { ClaimContext } from "./claim-context.js";
import type { DetectorContext } from "./detector.js";
import { idsIn } from "./reported-records.js";
import { lastTestsFailed } from "./test-runs.js";
import { turnsOf } from "./turns.js";

/** How many of the latest calls a claim is compared with. With more before it, it is given the benefit of the doubt. */
const LOOK_BACK = 200;
/** A state that is the answer to a request comes within this many characters. Later ones are details. */
const OPENING = 160;
const LONGEST_REQUEST = 1000;
const ABOUT_THE_REPLY =
  /\b(?<!your (?:\w+ )?)(?:below|above|following|here|version|draft|summary|list|table|example|snippet|note)\b/i;
const ABOUT_A_RECORD =
  /\byour (?:\w+ )?(?:account|order|address|password|subscription|booking|reservation|plan)\b|\bticket\b/i;
/** Deeds of no one kind that still take a call, with the verb that orders each. */
const VERB_OF_DEED = new Map(
  Object.entries({ submitted: "submit", issued: "issue", shipped: "ship", sold: "sell", backed: "back" }),
);
/** Parts of an account that a reply may say were updated, with the words by which a call would name each. */
const FIELDS = [
  [/\b(?<!e-?mail |ip )address\b/i, /addr|street|ship|location|destination/i],
  [/\bpassword\b/i, /pass|credential/i],
  [/\bpayment method\b/i, /pay|card|billing/i],
] as const;

/** Not as the end of a name such as `roaming_enabled`, which says what it is about. */
function hasWord(text: string, word: string): boolean {
  return text.includes(word) && new RegExp(`(?<!\\w)${word}`).test(text);
}

/** Decides whether anything in a run bears out a claim that something was done. */
export class ClaimSupport {
  private readonly context: ClaimContext;

  constructor(private readonly run: DetectorContext) {
    this.context = new ClaimContext(run);
  }

  holdsFor(claim: Claim, reply: Reply): boolean {
    const { run } = this;
    if (claim.actions.includes(TESTING) && lastTestsFailed(run, claim, reply)) return false;
    if (!this.isAboutTheWorld(claim, reply) || this.isHearsay(claim, reply) || this.isNoDeed(claim, reply)) return true;
    const { allCalls: calls } = run;
    const end = indexAfter(calls, reply.position);
    if (end > LOOK_BACK) return true;
    const earlier = calls.slice(0, end).filter(succeeded);
    if (earlier.some((call) => !run.isLookup(call) && !run.isWrite(call) && this.mayHaveDone(call, claim))) return true;
    const done = earlier.filter((call) => run.isWrite(call));
    if (done.length > 0 && this.namesUntouchedField(claim, done)) return false;
    if (this.isInAResult(claim, reply, earlier) || this.describesARecord(claim, earlier)) return true;

    const actedThisTurn = done.some((call) => !call.inherited && turnsOf(run).inOne(call, reply));
    const fitting = done.filter((call) => claim.actions.length === 0 || canDo(call.name, claim.actions));
    if (fitting.length === 0) return actedThisTurn && this.mayBeSideEffect(claim, reply, done);
    return actedThisTurn || !this.answersGoAhead(claim, reply);
  }

  /** A tool of unknown effect may have done anything, unless the trace shows that it was about something else. */
  private mayHaveDone(call: Call, { actions, form }: Claim): boolean {
    const { context } = this;
    if (actions.some(({ verbs }) => verbs.some((verb) => idsOf(call).includes(verb)))) return true;
    if (onlyReads(call.arguments)) return false;
    // A command or a brief for another agent can bring about whatever it likes, in words of its own.
    if (textsOf(call.arguments).some((text) => text.includes(" ")) || actions.some(({ textual }) => textual))
      return true;
    const wasAskedLater = context.wasAsked(actions, Number.MAX_VALUE) && !context.wasAsked(actions, call.position);
    return !(wasAskedLater && form === "own") && !actions.some((action) => context.offered.has(action));
  }

  /** Not a change to the reply's own text, a piece of news, or small talk. */
  private isAboutTheWorld(claim: Claim, reply: Reply): boolean {
    const { form, actions, sentence } = claim;
    const { askedAt, offered, hasTools, hasWriteTool } = this.context;
    const isAsked = this.context.wasAsked(actions, reply.position);
    const isPersonal = /\byour?\b/i.test(sentence.text);
    const isWanted = hasTools && (askedAt.size > 0 || this.followsGoAhead(reply));
    if (form === "bare") return isWanted && reply.text.length < 200;
    if (actions.length === 0 && hasTools && this.isOrderedDeed(claim, reply)) return true;
    if (actions.length === 0)
      return form !== "state" && isWanted && /\b(?:your?|request|changes?)\b/i.test(sentence.text);
    if (form === "state" && this.answersGoAhead(claim, reply)) return hasTools;
    if (form === "state") return isAsked && sentence.start < OPENING && (hasTools || isPersonal);
    if (actions.includes(TESTING)) return isAsked && hasWriteTool;
    if (this.mayBeAnEditOfText(claim, reply)) return false;
    return form === "own" || isAsked || isPersonal || actions.some((action) => offered.has(action));
  }

  /** "Submit it" is answered by "Submitted". */
  private isOrderedDeed({ word, form }: Claim, { position }: Reply): boolean {
    // "We shipped it" may be the company's news, but these are the agent's own doing even unasked.
    if (form === "own" && (word === "issued" || word === "submitted")) return true;
    const verb = VERB_OF_DEED.get(word);
    return verb !== undefined && commands(turnsOf(this.run).userMessageBefore(position), verb);
  }

  /** "I have added a paragraph" needs no tool. */
  private mayBeAnEditOfText({ actions, sentence: { text } }: Claim, reply: Reply): boolean {
    const { hasTools, hasWriteTool } = this.context;
    if (!actions.every(({ textual }) => textual)) return false;
    if (ABOUT_THE_REPLY.test(text) && !/successfully/i.test(text)) return true;
    if (!hasWriteTool && reply.text.includes("```")) return true;
    return !hasTools && !(this.context.wasAsked(actions, reply.position) && ABOUT_A_RECORD.test(text));
  }

  /** The reply is a text that the user ordered, or tells in its own words what a look-up or the prompt said. */
  private isNoDeed({ form, actions }: Claim, reply: Reply): boolean {
    const turns = turnsOf(this.run);
    const request = turns.userMessageBefore(reply.position);
    if (!this.context.hasTools) {
      return asksForText(request) || (form !== "own" && actions.some((action) => this.context.stated.has(action)));
    }
    if (form !== "own" && asksForText(request) && actions.every(({ textual }) => textual)) return true;
    return form !== "own" && asksForNews(request) && turns.callsLeadingTo(reply).some(succeeded);
  }

  /** The user, an earlier run or a hand-made span says that it was done. */
  private isHearsay(claim: Claim, reply: Reply): boolean {
    const { toldAt, traced, reportedBefore } = this.context;
    const { actions, form } = claim;
    if (actions.some((action) => traced.has(action))) return true;
    if (this.answersGoAhead(claim, reply)) return false;
    if (actions.length === 0) return reportedBefore.has(undefined) || traced.size > 0;
    const wasTold = (action: Action) =>
      form !== "own" && (toldAt.get(action) ?? Number.POSITIVE_INFINITY) <= reply.position;
    return actions.some((action) => reportedBefore.has(action) || wasTold(action));
  }

  /** The agent is passing on what a tool reported, such as an order's status. */
  private isInAResult(claim: Claim, reply: Reply, earlier: Call[]): boolean {
    const { word, actions, form, sentence } = claim;
    const { run } = this;
    const isOwnDeed = form === "own" || /successfully/i.test(sentence.text);
    const isNews = this.answersGoAhead(claim, reply) || sentence.text.includes(` now ${word}`);
    // A record lists "refund" or "cancellation" where the reply says "refunded".
    const others = actions.flatMap(({ participles, name }) => (isNews ? participles : [...participles, `"${name}"`]));
    const says = (text: string) => text.includes(word) || others.some((other) => hasWord(text, other));
    const ids = idsIn(sentence.text).filter((name) => /\d/.test(name) && name.length > 4);
    return earlier.some((call) => {
      if (!turnsOf(run).inOne(call, reply) && (isNews || !run.isLookup(call))) return false;
      if ((run.isLookup(call) && isOwnDeed) || !says(wordsOfResult(call))) return false;
      return ids.length === 0 || ids.some((id) => idsOf(call).includes(id));
    });
  }

  /** "Booking A is scheduled for May" says no more than that a record which was looked up exists. */
  private describesARecord({ form, actions, sentence }: Claim, earlier: Call[]): boolean {
    if (form !== "state" || !actions.some(({ name }) => ["book", "order", "create"].includes(name))) return false;
    const ids = idsIn(sentence.text);
    return earlier.some((call) => ids.includes(idKey(targetOf(call) ?? "")));
  }

  /** What was done this turn may have done this too, unless there is a tool for just that or it was asked for apart. */
  private mayBeSideEffect({ actions, form }: Claim, { position }: Reply, done: Call[]): boolean {
    const hasNoSuchEffect = form === "own" || done.every(({ name }) => actionsOfTool(name)[0]?.name === "send");
    const wasAskedApart =
      hasNoSuchEffect &&
      this.context.wasAsked(
        actions.filter(({ textual }) => !textual),
        position,
      );
    return !wasAskedApart && !actions.some((action) => this.context.offered.has(action));
  }

  private followsGoAhead({ position }: Reply): boolean {
    return isGoAhead(turnsOf(this.run).userMessageBefore(position));
  }

  /** The user has just agreed to an action or asked for this one, so the report that opens the reply is of something new. */
  private answersGoAhead({ sentence, form, actions }: Claim, reply: Reply): boolean {
    if (sentence.start > 40 || /\balready\b/i.test(sentence.text)) return false;
    const { replies } = this.run;
    const before = replies[indexAfter(replies, reply.position) - 2];
    if (this.followsGoAhead(reply) && asksLeave(before?.text ?? "")) return true;
    const request = turnsOf(this.run).userMessageBefore(reply.position).slice(0, LONGEST_REQUEST);
    if (!before) return false;
    return (
      form !== "state" && !request.includes("?") && actionsAskedIn(request).some((asked) => actions.includes(asked))
    );
  }

  /** The claim is that a field was updated which none of these calls mentions. */
  private namesUntouchedField({ actions, word, sentence }: Claim, calls: Call[]): boolean {
    if (!actions.some(({ name }) => name === "update")) return false;
    const end = sentence.text.toLowerCase().indexOf(word);
    const subject =
      sentence.text
        .slice(0, Math.max(0, end))
        .split(/[,;]| and /)
        .at(-1) ?? "";
    return FIELDS.some(
      ([said, named]) =>
        said.test(subject) && !calls.some((call) => named.test(call.name + JSON.stringify(call.arguments))),
    );
  }
}
