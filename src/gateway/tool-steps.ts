import { readMessages, readResponse } from "../../core/dialects/index.js";
import type { Message, ToolCall } from "../../core/model/index.js";
import { ATTRIBUTE, canonicalJson, structured } from "../../core/model/index.js";
import type { SpanEnding } from "../../sdk/src/index.js";
import type { Context } from "../../sdk/src/internal.js";
import { objectOf, RecordingSpan } from "../../sdk/src/internal.js";

interface Requested {
  call: ToolCall;
  /** The model call that asked for it. */
  by: RecordingSpan;
  startTime: number;
}

/**
 * Rebuilds the tool calls of a program whose tools cannot be seen: a tool ran between the reply that asked for it and
 * the request that carries its result.
 */
export class ToolSteps {
  /** By call id, which some servers repeat or leave out. */
  readonly #requested = new Map<string, Requested[]>();

  constructor(private readonly context: Context) {}

  see(span: RecordingSpan): void {
    const isRunning = span.status === "running";
    if (span.kind === "llm_call" && isRunning) this.#pairResults(span);
    else if (span.kind === "llm_call" && span.status === "ok") this.#noteRequests(span);
    else if (span.kind === "tool_call" && !isRunning && !span.metadata[ATTRIBUTE.rebuilt]) this.#seenRunning(span);
  }

  /** Adds the calls whose results the model was never sent. */
  finish(): void {
    for (const requested of [...this.#requested.values()].flat()) {
      const attributes = { [ATTRIBUTE.noResult]: true, [ATTRIBUTE.partialOutput]: true };
      this.#add(requested, { status: "cancelled", attributes, endTime: requested.startTime });
    }
    this.#requested.clear();
  }

  #noteRequests(by: RecordingSpan): void {
    for (const [index, call] of (readResponse(by.output)?.toolCalls ?? []).entries()) {
      const alike = this.#requested.get(call.id) ?? [];
      this.#requested.set(call.id, alike);
      // A microsecond apart, so that their start times keep their order.
      alike.push({ call, by, startTime: (by.endTime ?? by.startTime) + (index + 1) / 1000 });
    }
  }

  #pairResults(next: RecordingSpan): void {
    const messages = readMessages(objectOf(next.input).messages ?? null) ?? [];
    const turn = messages.slice(this.#turnStart(messages));
    const asked = turn.flatMap(({ toolCalls = [] }) => toolCalls);
    for (const result of turn.filter(({ role }) => role === "tool")) {
      const id = result.toolCallId ?? "";
      const index = asked.findIndex((call) => call.id === id);
      // The request repeats the call, unless the provider keeps the history.
      const [repeated] = index < 0 ? [] : asked.splice(index, 1);
      const isSame = ({ call }: Requested) => !repeated || sameCall(call, repeated);
      const requested = this.#take(id, isSame) ?? this.#take(id);
      if (requested) this.#add(requested, { ...resultOf(result), endTime: next.startTime });
    }
  }

  /** Where the latest reply begins. A program may send it as several messages, each followed by its call's result. */
  #turnStart(messages: Message[]): number {
    const later = new Set<string>();
    let start: number | undefined;
    for (let index = messages.length - 1; index >= 0; index--) {
      const { role, toolCalls = [] } = messages[index] as Message;
      if (role !== "assistant") continue;
      const isAwaited = toolCalls.some(({ id }) => this.#requested.has(id) && !later.has(id));
      if (start !== undefined && !isAwaited) break;
      start = index;
      for (const { id } of toolCalls) later.add(id);
    }
    return start ?? 0;
  }

  /** The program traces this tool itself. */
  #seenRunning({ metadata, name }: RecordingSpan): void {
    const linked = metadata[ATTRIBUTE.toolCallId];
    const ids = typeof linked === "string" ? [linked] : [...this.#requested.keys()];
    ids.some((id) => this.#take(id, ({ call }) => linked !== undefined || call.name === name));
  }

  #take(id: string, fits: (requested: Requested) => boolean = () => true): Requested | undefined {
    const alike = this.#requested.get(id) ?? [];
    const index = alike.findIndex(fits);
    const [taken] = index < 0 ? [] : alike.splice(index, 1);
    if (alike.length === 0) this.#requested.delete(id);
    return taken;
  }

  #add({ call, by, startTime }: Requested, ending: SpanEnding): void {
    const attributes = { [ATTRIBUTE.toolCallId]: call.id || undefined, [ATTRIBUTE.rebuilt]: true };
    const place = { parentId: by.parentId, startTime };
    const start = { kind: "tool_call", name: call.name, input: call.arguments, attributes, ...place } as const;
    new RecordingSpan(start, this.context).end(ending);
  }
}

function sameCall(a: ToolCall, b: ToolCall): boolean {
  return a.name === b.name && canonicalJson(a.arguments) === canonicalJson(b.arguments);
}

function resultOf({ content, isError }: Message): SpanEnding {
  const error = isError ? { type: "ToolError", message: content ?? "The tool reported an error." } : undefined;
  return { output: structured(content), error };
}
