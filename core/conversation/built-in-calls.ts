import { type BuiltInResult, readBuiltInPart, readMessages } from "../dialects/index.js";
import { ATTRIBUTE, type Json } from "../model/index.js";
import type { Call, FailureReader, ModelStep, NewMessage, Path, Step } from "./types.js";

/** Reads the calls of a provider's own tools out of the attachments of a run's model calls. */
export class BuiltInCalls {
  /** Those that the provider ran, or that only a history shows. The app's own are added to their step's `calls`. */
  readonly calls: Call[] = [];
  private readonly byId = new Map<string, Call>();
  private readonly spanned = new Set<Json | undefined>();

  constructor(
    steps: Step[],
    private readonly readFailure: FailureReader,
  ) {
    for (const { kind, span } of steps) if (kind === "tool") this.spanned.add(span.attributes[ATTRIBUTE.toolCallId]);
  }

  add(step: ModelStep): void {
    for (const entry of step.newMessages) {
      if (entry.message.attachments) this.addHistory(entry, step);
    }
    const attachments = step.response?.attachments;
    if (attachments) this.addReply(attachments, step);
    readMessages(step.span.attributes[ATTRIBUTE.followingMessages] ?? null)?.forEach(({ attachments = [] }, index) => {
      this.read(attachments, step, ["attributes", ATTRIBUTE.followingMessages, index]);
    });
  }

  private addHistory(entry: NewMessage, step: ModelStep): void {
    const { role, attachments = [] } = entry.message;
    // A history that continues a step of this run only repeats what that step has shown.
    if (role === "assistant" && step.previous) return;
    const { opened, answered } = this.read(attachments, step, ["input", "messages", entry.index]);
    for (const { call } of opened) {
      call.inherited = true;
      call.result ??= null;
      this.calls.push(call);
    }
    if (role !== "assistant" && answered) entry.call = answered;
  }

  private addReply(attachments: Json[], step: ModelStep): void {
    const { opened } = this.read(attachments, step, ["output"]);
    for (const [nth, { call, id, mayBeLocal }] of opened.entries()) {
      if (mayBeLocal && call.result === undefined) {
        call.request = { step, index: step.calls.length, id, arguments: call.arguments };
        step.calls.push(call);
      } else if (!this.spanned.has(id)) {
        call.position = step.index - (opened.length - nth) / (opened.length + 1);
        this.calls.push(call);
      }
    }
  }

  private read(attachments: Json[], step: ModelStep, base: Path) {
    const opened: { call: Call; id: string; mayBeLocal: boolean | undefined }[] = [];
    let answered: Call | undefined;
    for (const [index, attachment] of attachments.entries()) {
      const part = readBuiltInPart(attachment);
      if (!part) continue;
      const placeOf = (path: Path) => ({ spanId: step.span.id, path: [...base, "attachments", index, ...path] });
      const isRepeated = base[0] === "input" && part.id !== "" && this.byId.has(part.id);
      if (part.call && isRepeated) continue;
      if (part.call) {
        const { name, arguments: args, mayBeLocal } = part.call;
        const builtIn = { step, argumentsPlace: placeOf(args.path) };
        const call: Call = { name, arguments: args.value, position: step.index, builtIn };
        this.byId.set(part.id, call);
        opened.push({ call, id: part.id, mayBeLocal });
      }
      const call = this.byId.get(part.id);
      if (!call || !part.result) continue;
      answered = call;
      call.resultPlace = placeOf(part.result.path);
      this.setResult(call, part.result);
    }
    return { opened, answered };
  }

  private setResult(call: Call, { value, error }: BuiltInResult): void {
    call.result = value;
    const message = this.readFailure(call, error ?? value, error !== undefined);
    if (message !== undefined) call.failure = { how: "returned", message };
  }
}

/** Among these parts is the use of a tool whose result the model read and the record lacks. */
export function hidesAResult(attachments: Json[]): boolean {
  const partial = new Map<string | number, boolean>();
  for (const [index, attachment] of attachments.entries()) {
    const { id, result } = readBuiltInPart(attachment) ?? {};
    // A later part of the same call may bring the result.
    if (result) partial.set(id || index, result.isPartial);
  }
  return [...partial.values()].includes(true);
}
