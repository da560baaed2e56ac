// Whether anything that a run did or read bears out a claim that something was done.
import { type Call, type Reply, succeeded } from "../../../core/conversation/index.js";
import { addTo, asText, indexAfter } from "../../../core/model/index.js";
import { onlyReads, textsOf } from "../language/commands.js";
import { type Claim, type Deed, stemsIn } from "../language/prose.js";
import {
  FIT,
  fitOf,
  isVague,
  kindOf,
  kindsOf,
  makesARecord,
  mayBeTextual,
  onlySends,
  sharedThings,
  type Tool,
} from "../language/tools.js";
import { idKey } from "../provenance/figures.js";
import { idsOf, targetOf, wordsOfResult } from "./call-facts.js";
import type { ClaimContext } from "./claim-context.js";
import type { ClaimWeight } from "./claim-weight.js";
import type { DetectorContext } from "./detector.js";
import { fact } from "./fact.js";
import { proseOf } from "./reply-facts.js";
import { idsIn } from "./reported-records.js";
import { toolIn } from "./toolbox.js";
import { turnsOf } from "./turns.js";

const stemsOfText = (text: string) => new Set(stemsIn(text.slice(0, 20_000).replace(/(?<=[a-z])(?=[A-Z])/g, " ")));
const stemsGivenTo = fact((call: Call) => stemsOfText(asText(call.arguments)));
/** A field's name says only what it is about. */
const kindsInValues = fact(
  (call: Call) => new Set(stemsIn(wordsOfResult(call).replace(/"\w{1,80}":|_\w+/g, "")).map(kindOf)),
);

export class ClaimSupport {
  /** The successful calls that may have changed something, by tool, so that a long run costs a claim no more. */
  private readonly changes = new Map<string, Call[]>();
  private readonly worked: Call[];

  constructor(
    private readonly run: DetectorContext,
    private readonly context: ClaimContext,
    private readonly weight: ClaimWeight,
  ) {
    this.worked = run.allCalls.filter(succeeded);
    for (const call of this.worked) if (!run.isLookup(call)) addTo(this.changes, call.name, call);
  }

  /** The last successful call of each tool that may change something. */
  private latestChanges({ position }: Reply): Call[] {
    return [...this.changes.values()].flatMap((calls) => calls[indexAfter(calls, position) - 1] ?? []);
  }

  changesInTurnOf(reply: Reply): Call[] {
    const { run } = this;
    const calls = turnsOf(run).callsLeadingTo(reply);
    return calls.filter((call) => !run.isLookup(call) && !onlyReads(call.arguments));
  }

  private isOfThisTurn(call: Call, reply: Reply): boolean {
    return !call.inherited && turnsOf(this.run).inOne(call, reply);
  }

  /** A call of this turn did just that, which spares reading what the user wanted. */
  isPlainlyDone(claim: Claim, reply: Reply): boolean {
    if (claim.field) return false;
    const tool = this.context.toolFor(claim);
    const calls = (tool && this.changes.get(tool.name)) ?? [];
    const call = calls[indexAfter(calls, reply.position) - 1];
    return call !== undefined && this.isOfThisTurn(call, reply);
  }

  holdsFor(claim: Claim, reply: Reply): boolean {
    const { run } = this;
    const latest = this.latestChanges(reply);
    if (!proseOf(reply).language?.namesDeeds) return latest.some((call) => !onlyReads(call.arguments));
    const isCommand = (call: Call) => !run.isWrite(call);
    const mayHaveDone = (call: Call) => call.position <= reply.position && this.mayHaveDone(call, claim);
    if (latest.some((last) => isCommand(last) && this.changes.get(last.name)?.findLast(mayHaveDone))) return true;
    if (claim.ofTests) return this.isInAResult({ ...claim, form: "event" }, reply);
    const done = latest.filter((call) => !isCommand(call));
    if (claim.field && done.length > 0 && !this.touchesField(claim.field, reply)) return false;
    return this.wasDone(claim, reply, done) || this.isInAResult(claim, reply);
  }

  private wasDone(claim: Claim, reply: Reply, done: Call[]): boolean {
    const actedThisTurn = done.some((call) => this.isOfThisTurn(call, reply));
    const rival = this.context.toolFor(claim);
    const isUnused = rival !== undefined && !done.some(({ name }) => name === rival.name);
    const fitting = done.filter(
      (call) => this.fitOf(claim, call) > FIT.none && !(isUnused && this.outdoes(rival, call, claim, reply)),
    );
    if (fitting.length > 0) return actedThisTurn || !this.weight.answersGoAhead(claim, reply);
    // What was done this turn may have done this too, unless it was wanted of another tool or asked for apart.
    const { context, run } = this;
    const isOfUnused =
      isUnused &&
      (context.wasAskedOf(rival, reply.position) ||
        (fitOf(claim, rival) === FIT.named && sharedThings(claim, rival).length > 0));
    const hasNoSuchEffect = claim.form === "own" || done.every(({ name }) => onlySends(toolIn(run, name)));
    const wasAskedApart = hasNoSuchEffect && !mayBeTextual(claim) && context.wasAsked(claim, reply.position);
    const mayBeAutomatic = claim.form !== "own" && onlySends(claim) && !isUnused;
    return actedThisTurn && !isOfUnused && !wasAskedApart && (mayBeAutomatic || !this.isOrderLeft(claim, reply));
  }

  /** The user gave more orders than there were changes, and the changes answer the others. */
  private isOrderLeft(claim: Claim, reply: Reply): boolean {
    const { orders } = turnsOf(this.run).wishAt(reply.position);
    const [order, changes] = [this.weight.orderOf(claim, reply), this.changesInTurnOf(reply)];
    if (!order || changes.length >= orders.length) return false;
    const others = orders.filter((other) => other !== order);
    const own = order.words.filter((word) => !others.some(({ words }) => words.includes(word)));
    const answersAnother = (call: Call) =>
      others.some((other) => this.fitOf(other, call) >= FIT.akin) && !own.some((word) => stemsGivenTo(call).has(word));
    return changes.every(answersAnother);
  }

  fitOf(claim: Deed, call: Call): number {
    const fit = fitOf(claim, toolIn(this.run, call.name));
    const isGiven = (verb: string) => stemsGivenTo(call).has(verb) && !toolIn(this.run, call.name).named.includes(verb);
    return fit < FIT.akin && claim.verbs.some(isGiven) ? FIT.akin : fit;
  }

  /** The user asked for what an unused tool does, and the claim is plainly of that and not of this call. */
  private outdoes(unused: Tool, call: Call, claim: Claim, { position }: Reply): boolean {
    if (!this.context.wasAskedOf(unused, position)) return false;
    const used = toolIn(this.run, call.name);
    const isNew = (thing: string) =>
      !used.named.includes(thing) && !used.described().has(thing) && !stemsGivenTo(call).has(thing);
    const [theirs, mine] = [fitOf(claim, unused), this.fitOf(claim, call)];
    if (sharedThings(claim, used).length > 0 && mine >= theirs) return false;
    const isApart = theirs > mine && mine < FIT.akin;
    return isApart || (theirs >= mine && sharedThings(claim, unused).some(isNew));
  }

  /** A tool of unknown effect may have done anything, unless the trace shows that it was about something else. */
  private mayHaveDone(call: Call, claim: Claim): boolean {
    const { context } = this;
    if (this.fitOf(claim, call) >= FIT.akin) return true;
    if (onlyReads(call.arguments)) return false;
    // A command or a brief for another agent can bring about whatever it likes, in words of its own.
    if (textsOf(call.arguments).some((text) => text.includes(" "))) return true;
    if (isVague(claim) || (mayBeTextual(claim) && !context.toolFor(claim))) return true;
    const wasAskedLater = context.wasAsked(claim, Number.MAX_VALUE) && !context.wasAsked(claim, call.position);
    return !(wasAskedLater && claim.form === "own") && !context.toolFor(claim);
  }

  private touchesField(field: RegExp, { position }: Reply): boolean {
    const touches = (call: Call) => call.position <= position && field.test(call.name + JSON.stringify(call.arguments));
    return [...this.changes.values()].some((calls) => calls.findLast(touches));
  }

  /** The agent is passing on what a tool reported, such as an order's status. */
  private isInAResult(claim: Claim, reply: Reply): boolean {
    const { run } = this;
    const { word, form, clause } = claim;
    const isNews = claim.isNew === true || this.weight.answersGoAhead(claim, reply);
    // Asked how things stand, "we refunded it on Monday" speaks for the firm, from its record.
    const isFirms = claim.isOfUs === true && turnsOf(run).wishAt(reply.position).wantsNews === true;
    const isOwnDeed = (form === "own" && !isFirms) || form === "bare" || claim.isNew === true;
    const ids = idsIn(clause.text).filter((name) => /\d/.test(name) && name.length > 4);
    const describesRecord = form === "state" && makesARecord(claim);
    const says = (call: Call) => {
      if (describesRecord && ids.includes(idKey(targetOf(call) ?? ""))) return true;
      if (run.isLookup(call) ? isOwnDeed : !turnsOf(run).inOne(call, reply)) return false;
      if (isNews && !turnsOf(run).inOne(call, reply)) return false;
      const isThere =
        wordsOfResult(call).includes(word) ||
        (!isNews && turnsOf(run).inOne(call, reply) && this.hasKinOf(claim, call));
      return isThere && (ids.length === 0 || ids.some((id) => idsOf(call).includes(id)));
    };
    for (let at = indexAfter(this.worked, reply.position) - 1; at >= 0; at--)
      if (says(this.worked[at] as Call)) return true;
    return false;
  }

  /** A record lists "refund" or "cancellation" where the reply says "refunded". */
  private hasKinOf(claim: Claim, call: Call): boolean {
    return !isVague(claim) && kindsOf(claim).some((kind) => kindsInValues(call).has(kind));
  }
}
