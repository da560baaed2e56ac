import { ATTRIBUTE, addTo, canonicalJson, type Json, structured } from "../model/index.js";
import { toolKey } from "./tool-key.js";
import type { Call, FailureReader, ModelStep, NewMessage, Step, ToolStep } from "./types.js";

type KeyOf = (name: string, id: Json | undefined, args: Json) => string | undefined;

/** Ways to recognise a request in a tool span, surest first. Each pass takes only what the earlier ones left. */
const MATCHES: KeyOf[] = [
  (name, id) => (id ? `${id} ${toolKey(name)}` : undefined),
  (_, id) => (id ? `${id}` : undefined),
  (name, _, args) => `${toolKey(name)} ${canonicalJson(structured(args))}`,
  (name) => toolKey(name),
  (_name, _id, args) => {
    const text = canonicalJson(structured(args));
    return text.length > "null".length ? text : undefined;
  },
];

/** Joins the three records of a call: the model's request, the tool's span and the message with its result. */
export class Pairing {
  private readonly calls: Call[] = [];
  /** Calls whose result no message has carried yet, the likeliest last. Ids may repeat. */
  private readonly awaited = new Map<string, Call[]>();
  private readonly knownIds = new Set<string>();
  private readonly answered = new Set<Call>();

  constructor(private readonly readFailure: FailureReader) {}

  pair(steps: Step[]): Call[] {
    for (const step of steps) if (step.kind === "model") step.calls = requestsOf(step);
    let unmatched = steps.filter((step) => step.kind === "tool");
    for (const keyOf of MATCHES) if (unmatched.length > 0) unmatched = match(steps, new Set(unmatched), keyOf);

    for (const step of steps) {
      if (step.kind === "tool") this.addRun(step);
      if (step.kind === "model") this.addExchange(step);
    }
    return this.calls.sort((a, b) => a.position - b.position);
  }

  private addRun({ span, call }: ToolStep): void {
    this.calls.push(call);
    const id = span.attributes[ATTRIBUTE.toolCallId];
    if (!call.request && typeof id === "string") this.await(call, id);
    if (span.output !== null) {
      call.result = span.output;
      call.resultPlace = { spanId: span.id, path: ["output"] };
    }
    if (span.status === "error" || (span.error && span.status === "ok")) {
      call.failure = { how: "threw", message: span.error?.message || span.error?.type || "no message" };
    } else {
      this.setReturnedFailure(call, span.output, false);
    }
  }

  private addExchange(step: ModelStep): void {
    for (const entry of step.newMessages) {
      if (entry.message.role === "tool") this.addResult(entry, step);
      else this.addInherited(entry, step);
    }
    for (const call of step.calls) if (!call.span) this.calls.push(call);
    for (const call of step.calls.toReversed()) this.await(call, call.request?.id ?? "");
  }

  private addInherited({ message }: NewMessage, step: ModelStep): void {
    const unseen = message.toolCalls?.filter(({ id }) => !step.previous || !this.knownIds.has(id)) ?? [];
    const unanswered = step.previous?.calls.filter((call) => !this.answered.has(call)) ?? [];
    const calls = unseen
      .filter(({ id }) => !this.awaited.get(id)?.some((call) => !call.inherited))
      .map(({ id, name, arguments: args }) => {
        // Some tracers give a request a new id when it comes back in the history.
        const at = unanswered.findIndex((call) => call.name === name);
        const [renamed] = at < 0 ? [] : unanswered.splice(at, 1);
        const call: Call = renamed ?? { name, arguments: args, position: step.index, inherited: true };
        if (!renamed) this.calls.push(call);
        return { call, id };
      });
    for (const { call, id } of calls.reverse()) this.await(call, id);
  }

  private setReturnedFailure(call: Call, result: Json, flagged: boolean): void {
    if (call.failure) return;
    const message = this.readFailure(call, result, flagged);
    if (message !== undefined) call.failure = { how: "returned", message };
  }

  private await(call: Call, id: string): void {
    if (id) this.knownIds.add(id);
    // A result that names no call answers the next one in line.
    for (const key of new Set([id, ""])) addTo(this.awaited, key, call);
  }

  private addResult(entry: NewMessage, step: ModelStep): void {
    const { toolCallId = "", content, isError } = entry.message;
    const isKnown = this.knownIds.has(toolCallId);
    const waiting = this.awaited.get(isKnown ? toolCallId : "") ?? [];
    let call = waiting.pop();
    while (call && this.answered.has(call)) call = waiting.pop();
    // A result under an unknown id can only be for a call that had none.
    if (!call || (toolCallId && !isKnown && call.request?.id)) return;
    this.answered.add(call);
    entry.call = call;
    if (call.result === undefined) {
      call.result = content;
      call.resultPlace = { spanId: step.span.id, path: ["input", "messages", entry.index, "content"] };
      this.setReturnedFailure(call, content, isError === true);
    } else if (isError) {
      this.setReturnedFailure(call, content, true);
    }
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

/** Gives each of `tools` the latest earlier request with its key, and returns those that found none. */
function match(steps: Step[], tools: Set<ToolStep>, keyOf: KeyOf): ToolStep[] {
  const open = new Map<string | undefined, Call[]>();
  for (const step of steps) {
    const waiting = step.kind === "model" ? step.calls.filter(({ span }) => !span) : [];
    for (const call of waiting.reverse()) addTo(open, keyOf(call.name, call.request?.id, call.arguments), call);
    if (step.kind !== "tool" || !tools.has(step)) continue;
    const { span, index } = step;
    const id = span.attributes[ATTRIBUTE.toolCallId];
    const key = keyOf(span.name, typeof id === "object" ? undefined : id, span.input);
    const call = key === undefined ? undefined : open.get(key)?.pop();
    if (!call) continue;
    step.call = Object.assign(call, { span, position: index, arguments: span.input ?? call.arguments });
    tools.delete(step);
  }
  return [...tools];
}
