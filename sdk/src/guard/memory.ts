import { preventionIn, toolKey } from "../../../core/conversation/index.js";
import type { ToolCall, ToolSpec } from "../../../core/model/index.js";
import { canonicalJson, type Json, type Message, structured } from "../../../core/model/index.js";
import { type Entry, Ledger } from "../../../core/rules/index.js";
import { returnedFailure } from "../../../src/analysis/failure/failure.js";

const MOST_CONVERSATIONS = 1000;
const MOST_BYTES = 64 * 1024 * 1024;

type Call = Pick<ToolCall, "name" | "arguments">;

export const callKey = ({ name, arguments: args }: Call) => `${toolKey(name)} ${canonicalJson(structured(args))}`;
export const textKey = (role: string, text: string) => `${role}\n${text.trim()}`;

/** What a guard knows of one conversation. It counts what it is given, so that a history does not add it again. */
export class Memory {
  readonly ledger = new Ledger();
  /** Those of the latest model request, whose descriptions tell a look-up from a change. */
  tools: ToolSpec[] | undefined;
  /** Roughly what it holds. */
  bytes = 0;
  readonly #counts = new Map<string, number>();
  /** Their keys are written out only once a history asks. */
  #uncounted: Call[] = [];

  countOf(key: string): number {
    for (const call of this.#uncounted) this.#count(callKey(call));
    this.#uncounted = [];
    return this.#counts.get(key) ?? 0;
  }

  /** `call` is spelled as a history will show it. */
  expect(call: Call): void {
    this.#uncounted.push(call);
  }

  say(role: "user" | "assistant", text: string): void {
    this.#count(textKey(role, text));
    this.bytes += 2 * text.length;
    if (role === "user") this.ledger.addUser(text);
    else this.ledger.addReply(text);
  }

  /** Adds a call that is known only from messages. One that a guard refused never happened. */
  recall(call: Call, { content, isError = false }: Message, isEarlier: boolean): void {
    this.expect(call);
    if (preventionIn(content, call.name, call.arguments)) return;
    this.bytes += 2 * (content?.length ?? 0);
    const entry = this.ledger.start(call.name, call.arguments ?? undefined, isEarlier ? { earlier: true } : {});
    this.finish(entry, content, isError);
  }

  finish(entry: Entry, result: Json, hasFailed: boolean): void {
    const call = { name: entry.view.name, arguments: entry.view.args, request: { step: { request: this } } };
    this.ledger.finish(entry, result, !hasFailed && returnedFailure(call, result, false) === undefined);
  }

  #count(key: string): void {
    this.#counts.set(key, (this.#counts.get(key) ?? 0) + 1);
  }
}

/** The latest conversations of this process, by session id. */
export class Memories {
  readonly #kept = new Map<string, { memory: Memory; bytes: number }>();
  #bytes = 0;

  of(sessionId: string): Memory {
    const memory = this.#kept.get(sessionId)?.memory ?? new Memory();
    this.keep(sessionId, memory);
    return memory;
  }

  /** Weighs it anew, and forgets those that have been quiet longest. */
  keep(sessionId: string, memory: Memory): void {
    this.#forget(sessionId);
    for (const oldest of this.#kept.keys()) {
      if (this.#kept.size < MOST_CONVERSATIONS && this.#bytes + memory.bytes <= MOST_BYTES) break;
      this.#forget(oldest);
    }
    this.#kept.set(sessionId, { memory, bytes: memory.bytes });
    this.#bytes += memory.bytes;
  }

  #forget(sessionId: string): void {
    this.#bytes -= this.#kept.get(sessionId)?.bytes ?? 0;
    this.#kept.delete(sessionId);
  }
}
