import type { Message } from "../../../core/model/index.js";
import type { Action } from "../language/actions.js";
import { actionsAskedIn, actionsStatedIn, claimsIn } from "../language/claims.js";
import { sentencesOf } from "../language/text.js";
import { actionsOfTool } from "./call-facts.js";
import type { DetectorContext } from "./detector.js";

/** Beyond this, a message is a pasted document and not a request. */
const LONGEST_MESSAGE = 5000;

/** What a run says, outside its calls, about the things that could be done in it. Positions are the earliest. */
export class ClaimContext {
  /** The actions of the tools that were offered or used. */
  readonly offered = new Set<Action>();
  /** The actions for which there is a hand-made span. */
  readonly traced = new Set<Action>();
  readonly askedAt = new Map<Action, number>();
  /** The user said that it was done. */
  readonly toldAt = new Map<Action, number>();
  /** The agent said so in an earlier run, whose calls we may not have. `undefined` stands for no action in particular. */
  readonly reportedBefore = new Set<Action | undefined>();
  /** The system prompt, or data pasted into a message, has it as done. */
  readonly stated = new Set<Action>();
  readonly hasWriteTool: boolean;
  /** The agent can change something, or was seen to use some tool. */
  readonly hasTools: boolean;

  constructor(private readonly run: DetectorContext) {
    const { steps, modelSteps, allCalls } = run;
    const tools = new Set(allCalls.map(({ name }) => name));
    const seen = new Set<string | null | undefined>();
    for (const { request, response, previous, newMessages, index } of modelSteps) {
      if (request?.tools !== previous?.request?.tools) for (const { name } of request?.tools ?? []) tools.add(name);
      for (const { message } of newMessages) {
        if (!seen.has(message.content)) this.read(message, index);
        seen.add(message.content);
      }
      seen.add(response?.content);
    }
    const writeTools = [...tools].filter((name) => run.effectOf(name) === "write");
    this.hasWriteTool = writeTools.length > 0;
    this.hasTools = this.hasWriteTool || run.calls.length > 0;
    for (const action of writeTools.flatMap(actionsOfTool)) this.offered.add(action);
    const handMade = steps.filter(
      ({ kind, span }) => kind === "other" && span.kind === "custom" && span.status === "ok",
    );
    const writes = handMade.filter(({ span }) => run.effectOf(span.name) === "write");
    for (const action of writes.flatMap(({ span }) => actionsOfTool(span.name))) this.traced.add(action);
  }

  wasAsked(actions: Action[], position: number): boolean {
    return actions.some((action) => (this.askedAt.get(action) ?? Number.POSITIVE_INFINITY) <= position);
  }

  private read({ role, content }: Message, position: number): void {
    if (!content || role === "tool") return;
    if (role !== "assistant" && this.run.calls.length === 0)
      for (const action of actionsStatedIn(content, role === "system")) this.stated.add(action);
    if (role === "system") return;
    const text = content.slice(0, LONGEST_MESSAGE);
    const claims = sentencesOf(text).flatMap(claimsIn);
    if (role === "assistant") {
      for (const { actions } of claims) this.reportedBefore.add(actions[0]).add(undefined);
      return;
    }
    const note = (positions: Map<Action, number>, actions: Action[]) => {
      for (const action of actions) if (!positions.has(action)) positions.set(action, position);
    };
    note(this.askedAt, actionsAskedIn(text));
    note(
      this.toldAt,
      claims.flatMap(({ actions }) => actions),
    );
  }
}
