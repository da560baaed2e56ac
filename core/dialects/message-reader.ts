import { isJsonObject, type Json, type Message } from "../model/index.js";
import { mergeReply, type ReadEntry, readEntry } from "./message.js";

/** A message, and the index in the source's list of the entry that it starts in. */
export interface PlacedMessage {
  message: Message;
  index: number;
}

function replyOf(first: ReadEntry, pieces: Message[]): Message {
  const known = first.merged?.pieces;
  if (!first.merged || known?.length !== pieces.length || pieces.some((piece, at) => piece !== known[at])) {
    first.merged = { pieces, message: mergeReply(pieces) };
  }
  return first.merged.message;
}

/**
 * Reads the histories of one run. An entry that comes again, as the same object, is read once and gives the same
 * messages, so nothing that it is given may change afterwards.
 */
export class MessageReader {
  readonly #known = new WeakMap<object, ReadEntry>();
  /** Comparing with the last list is quicker than looking up. */
  #last: { entries: Json[]; read: ReadEntry[]; canonical: number } = { entries: [], read: [], canonical: 0 };

  /** The messages in a list of any provider's or framework's shape; undefined when it is no such list. */
  read(value: Json): Message[] | undefined {
    if (!Array.isArray(value)) return undefined;
    // LangChain batches its prompts, even a single one.
    const entries = value.length === 1 && Array.isArray(value[0]) ? value[0] : value;
    if (this.#readEntries(entries) < entries.length) return undefined;
    return this.#last.canonical === entries.length ? (entries as Message[]) : this.#join();
  }

  /** The messages of a list, or the index of the first entry that is not one. */
  place(entries: Json[]): PlacedMessage[] | number {
    const count = this.#readEntries(entries);
    if (count < entries.length) return count;
    const indexes: number[] = [];
    return this.#join(indexes).map((message, at) => ({ message, index: indexes[at] as number }));
  }

  /** Returns how many could be read. */
  #readEntries(entries: Json[]): number {
    const { entries: earlier, read, canonical } = this.#last;
    let same = 0;
    for (const most = Math.min(read.length, entries.length); same < most && entries[same] === earlier[same]; ) same++;
    read.length = same;
    this.#last = { entries, read, canonical: Math.min(canonical, same) };
    for (let index = same; index < entries.length; index++) {
      const entry = entries[index];
      const next = isJsonObject(entry) ? (this.#known.get(entry) ?? readEntry(entry)) : undefined;
      if (!next) break;
      this.#known.set(entry as object, next);
      read.push(next);
      if (this.#last.canonical === index && next.messages[0] === entry) this.#last.canonical++;
    }
    return read.length;
  }

  /** The Responses API lists the pieces of one reply as several entries. */
  #join(indexes?: number[]): Message[] {
    const messages: Message[] = [];
    let reply: { first: ReadEntry; pieces: Message[] } | undefined;
    const endReply = () => {
      if (reply && reply.pieces.length > 1) messages[messages.length - 1] = replyOf(reply.first, reply.pieces);
    };
    const { read } = this.#last;
    for (let index = 0; index < read.length; index++) {
      const entry = read[index] as ReadEntry;
      for (const message of entry.messages) {
        const isReply = message.role === "assistant";
        if (reply && isReply && (entry.isItem || read[index - 1]?.isItem)) {
          reply.pieces.push(message);
          continue;
        }
        endReply();
        reply = isReply ? { first: entry, pieces: [message] } : undefined;
        messages.push(message);
        indexes?.push(index);
      }
    }
    endReply();
    return messages;
  }
}

export const readMessages = (value: Json) => (Array.isArray(value) ? new MessageReader().read(value) : undefined);
export const placeMessages = (entries: Json[]) => new MessageReader().place(entries);
