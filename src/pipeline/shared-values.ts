import type { Span } from "../../core/model/index.js";
import { isJsonObject, type Json, type JsonObject } from "../../core/model/index.js";

// Every model call repeats the conversation so far. So the items of such lists are kept once, in a table, and a span
// holds only ranges of that table. Items are added in the order they appear, so a history is usually one range.

/** Where in a span a list was taken from, and its items as pairs of a first index and a count. */
type ListReference = [path: string[], ranges: number[]];
export type PackedSpan = [span: JsonObject, lists: ListReference[]];

const LIST_DEPTH = 4;

const isRepeatedList = (key: string, [first]: Json[]) =>
  first !== undefined && (key === "messages" || key === "tools" || (isJsonObject(first) && "role" in first));

/** Whether both give the same text. For the usual case of a resent message it is far quicker than making that text. */
function sameJson(a: Json | undefined, b: Json | undefined): boolean {
  if (a === b) return true;
  if (Array.isArray(a))
    return Array.isArray(b) && a.length === b.length && a.every((item, at) => sameJson(item, b[at]));
  if (!isJsonObject(a) || !isJsonObject(b)) return false;
  const keys = Object.keys(a);
  const others = Object.keys(b);
  return keys.length === others.length && keys.every((key, at) => key === others[at] && sameJson(a[key], b[key]));
}

function rangesOf(indexes: number[]): number[] {
  const ranges: number[] = [];
  for (let start = 0, at = 1; at <= indexes.length; at++) {
    if (indexes[at] === (indexes[at - 1] as number) + 1) continue;
    ranges.push(indexes[start] as number, at - start);
    start = at;
  }
  return ranges;
}

export class SpanPacker {
  /** The JSON of the items that were added to the table since this was last emptied. */
  readonly added: string[] = [];
  addedLength = 0;
  readonly #byText = new Map<string, number>();
  readonly #byIdentity = new Map<Json, number>();
  readonly #previous = new Map<string, { items: Json[]; indexes: number[] }>();

  pack(span: Span): PackedSpan {
    const lists: ListReference[] = [];
    return [this.#withoutLists(span as unknown as JsonObject, [], lists), lists];
  }

  #withoutLists(object: JsonObject, path: string[], lists: ListReference[]): JsonObject {
    let copy = object;
    for (const key in object) {
      const value = object[key];
      if (typeof value !== "object" || value === null) continue;
      let packed: Json = value;
      if (!Array.isArray(value)) {
        if (path.length < LIST_DEPTH - 1) packed = this.#withoutLists(value, [...path, key], lists);
      } else if (isRepeatedList(key, value)) {
        lists.push([[...path, key], rangesOf(this.#indexesOf(key, value))]);
        packed = null;
      }
      if (packed === value) continue;
      if (copy === object) copy = { ...object };
      copy[key] = packed;
    }
    return copy;
  }

  #indexesOf(key: string, items: Json[]): number[] {
    const previous = this.#previous.get(key);
    const indexes = items.map((item, at) =>
      previous && at < previous.items.length && sameJson(item, previous.items[at])
        ? (previous.indexes[at] as number)
        : this.#indexOf(item),
    );
    this.#previous.set(key, { items, indexes });
    return indexes;
  }

  #indexOf(item: Json): number {
    let index = this.#byIdentity.get(item);
    if (index !== undefined) return index;
    const text = JSON.stringify(item) ?? "null";
    index = this.#byText.get(text);
    if (index === undefined) {
      index = this.#byText.size;
      this.#byText.set(text, index);
      this.added.push(text);
      this.addedLength += text.length;
    }
    this.#byIdentity.set(item, index);
    return index;
  }
}

/** Puts the lists back. Spans that resend a message then share one object. */
export function unpackSpan([span, lists]: PackedSpan, table: Json[]): Span {
  for (const [path, ranges] of lists) {
    const items: Json[] = [];
    for (let range = 0; range < ranges.length; range += 2) {
      const first = ranges[range] as number;
      const end = first + (ranges[range + 1] as number);
      for (let index = first; index < end; index++) items.push(table[index] as Json);
    }
    const owner = path.slice(0, -1).reduce((object, key) => object[key] as JsonObject, span);
    owner[path.at(-1) as string] = items;
  }
  return span as unknown as Span;
}
