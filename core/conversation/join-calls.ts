import { ATTRIBUTE, type Json, lazy, type ToolCall } from "../model/index.js";
import { BuiltInCalls } from "./built-in-calls.js";
import { BY_ARGUMENTS, BY_ARGUMENTS_ALONE, BY_ID, BY_NAME, cluesOf, Requests, type Rule } from "./pairing.js";
import { preventionIn, preventionOf } from "./prevention.js";
import type { Call, FailureReader, ModelStep, NewMessage, Step, ToolStep } from "./types.js";

type Asked = ToolCall & { call: Call };

const asked = (call: Call, id = call.request?.id ?? ""): Asked => ({
  id,
  name: call.name,
  arguments: call.arguments,
  call,
});

/** Joins the three records of a call: the model's request, the tool's span and the message with its result. */
export class CallJoiner {
  private readonly calls: Call[] = [];
  /** Calls whose result no message has carried yet. */
  private readonly awaited = new Requests<Asked>();
  /** Tools that ran with no request in this trace, and no id by which a history could name them. */
  private readonly unasked = new Requests<Asked>();
  private readonly turns = new Map<ModelStep | undefined, number | undefined>();
  private readonly knownIds = new Set<string>();
  private readonly answered = new Set<Call>();

  constructor(private readonly readFailure: FailureReader) {}

  join(steps: Step[]): Call[] {
    const builtIn = new BuiltInCalls(steps, this.readFailure);
    for (const step of steps) {
      if (step.kind !== "model") continue;
      step.calls = requestsOf(step);
      builtIn.add(step);
    }
    let unmatched = steps.filter((step) => step.kind === "tool");
    // Each rule gets a pass of its own, so that a guess takes only what surer rules have left.
    for (const rule of [...BY_ID, ...BY_ARGUMENTS, ...BY_NAME, ...BY_ARGUMENTS_ALONE]) {
      if (unmatched.length > 0) unmatched = matchRuns(steps, new Set(unmatched), rule);
    }

    for (const step of steps) {
      if (step.kind === "tool") this.addRun(step);
      if (step.kind === "model") this.addExchange(step);
    }
    // A model call that was traced on its own and asks for more is the middle of its caller's loop.
    const first = steps.find((step) => step.kind === "model");
    if (first && (steps.length > 1 || first.calls.length === 0)) markResumed(first);
    return builtIn.calls.concat(this.calls).sort((a, b) => a.position - b.position);
  }

  private addRun({ span, call }: ToolStep): void {
    this.calls.push(call);
    const id = span.attributes[ATTRIBUTE.toolCallId];
    if (!call.request && typeof id === "string") this.await([asked(call, id)]);
    else if (!call.request) this.unasked.ask([asked(call)]);
    if (span.output !== null) {
      call.result = span.output;
      call.resultPlace = { spanId: span.id, path: ["output"] };
    }
    const prevented = preventionOf(span);
    if (prevented) call.prevented = prevented;
    if (span.status === "error" || (span.error && span.status === "ok")) {
      call.failure = { how: "threw", message: span.error?.message || span.error?.type || "no message" };
    } else {
      this.setReturnedFailure(call, span.output, false);
    }
  }

  private addExchange(step: ModelStep): void {
    const unanswered = lazy(() => {
      const requests = new Requests<Asked>();
      requests.ask(step.previous?.calls.filter((call) => !this.answered.has(call)).map((call) => asked(call)) ?? []);
      return requests;
    });
    let turn = this.turns.get(step.previous);
    for (const entry of step.newMessages) {
      if (entry.message.role === "tool") this.addResult(entry, step, turn);
      else if (entry.message.toolCalls) turn = this.await(this.inheritedIn(entry, step, unanswered)) ?? turn;
    }
    for (const call of step.calls) if (!call.span) this.calls.push(call);
    this.turns.set(step, this.await(step.calls.map((call) => asked(call))));
  }

  private inheritedIn({ message }: NewMessage, step: ModelStep, unanswered: () => Requests<Asked>): Asked[] {
    const mayBeResumed = !step.previous && message.toolCalls && message === lastSpoken(step)?.message;
    return (message.toolCalls ?? []).flatMap((request) => {
      const { id, name, arguments: args } = request;
      const awaited = this.awaited.find(request, id ? BY_ID : BY_NAME);
      if (awaited) awaited.call.arguments ??= args;
      if ((step.previous && this.knownIds.has(id)) || (awaited && !awaited.call.inherited)) return [];
      // Some tracers give a request a new id when it comes back in the history.
      const renamed = (mayBeResumed ? this.unasked : unanswered()).take(request, [...BY_ARGUMENTS, ...BY_NAME])?.call;
      if (renamed) renamed.arguments ??= args;
      const call: Call = renamed ?? { name, arguments: args, position: step.index, inherited: true };
      if (!renamed) this.calls.push(call);
      return asked(call, id);
    });
  }

  private setReturnedFailure(call: Call, result: Json, flagged: boolean): void {
    if (call.failure) return;
    const message = this.readFailure(call, result, flagged || call.prevented !== undefined);
    if (message !== undefined) call.failure = { how: "returned", message };
  }

  private await(requests: Asked[]): number | undefined {
    for (const { id } of requests) if (id) this.knownIds.add(id);
    return this.awaited.ask(requests);
  }

  private addResult(entry: NewMessage, step: ModelStep, turn: number | undefined): void {
    const { content, isError } = entry.message;
    const clues = cluesOf(entry.message, turn);
    let call: Call | undefined;
    // One that was given a new id waits under both.
    do call = this.awaited.take(clues)?.call;
    while (call && this.answered.has(call));
    if (!call) return;
    this.answered.add(call);
    entry.call = call;
    if (call.result === undefined) {
      call.result = content;
      call.resultPlace = { spanId: step.span.id, path: ["input", "messages", entry.index, "content"] };
      const prevented = preventionIn(content, call.name, call.arguments);
      if (prevented) call.prevented ??= prevented;
      this.setReturnedFailure(call, content, isError === true);
    } else if (isError) {
      this.setReturnedFailure(call, content, true);
    }
  }
}

const lastSpoken = ({ newMessages }: ModelStep) => newMessages.findLast(({ message }) => message.role !== "tool");

/** A run whose history ends in results takes up where another stopped. */
function markResumed(first: ModelStep): void {
  const start = lastSpoken(first)?.index ?? -1;
  for (const { index, call } of first.newMessages) {
    if (index < start || !call || (call.inherited && !call.failure)) continue;
    call.resumedIn = first;
    // Before the reply, and before any tool that the provider ran for it.
    if (call.inherited) call.position = first.index - 0.999;
  }
}

function requestsOf(step: ModelStep): Call[] {
  return (step.response?.toolCalls ?? []).map(({ id, name, arguments: args }, index) => ({
    name,
    arguments: args,
    request: { step, index, id, arguments: args },
    position: step.index,
  }));
}

/** Gives each of `tools` an earlier request that meets the rule, and returns those that found none. */
function matchRuns(steps: Step[], tools: Set<ToolStep>, rule: Rule): ToolStep[] {
  const open = new Requests<Asked>();
  for (const step of steps) {
    if (step.kind === "model" && step.calls.length > 0)
      open.ask(step.calls.filter(({ span }) => !span).map((call) => asked(call)));
    if (step.kind !== "tool" || !tools.has(step)) continue;
    const { span, index } = step;
    const id = span.attributes[ATTRIBUTE.toolCallId];
    const clues = { id: id && typeof id !== "object" ? `${id}` : undefined, name: span.name, arguments: span.input };
    const call = open.take(clues, [rule])?.call;
    if (!call) continue;
    step.call = Object.assign(call, { span, position: index, arguments: span.input ?? call.arguments });
    tools.delete(step);
  }
  return [...tools];
}
