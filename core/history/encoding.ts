import { isJsonObject, type Json, type JsonObject } from "../model/index.js";

// Every model call repeats the conversation so far. Batches, the database, archives and the files of `tellwatch run`
// all hold it once, in this encoding:
//
// - A table numbers the shared values. Each refers only to lower numbers.
// - In a payload, `{ "$": n }` stands for value n, and a key that is all dollar signs has one more than it really has.
// - A shared value is a long text; or an item, such as a message, which refers only to texts; or a list of items.
// - A list is `{ "$": [7, [5, 0, 40], 8, 9] }`: item 7, then 40 items of list 5 from its first, then items 8 and 9.
//   It has at most one such slice, so a history costs what it adds to an earlier one.

/** Some or all of a table. */
export type SharedValues = Record<number, Json>;

export type Slice = [list: number, from: number, count: number];
export type ListPiece = number | Slice;

export const REFERENCE_KEY = "$";
export const SHORTEST_SHARED_TEXT = 128;
export const LONGEST_SHARED_LIST = 100_000;

export const referenceTo = (target: number | ListPiece[]): JsonObject => ({ [REFERENCE_KEY]: target });

export function isReference(value: Json): value is JsonObject {
  return isJsonObject(value) && Object.hasOwn(value, REFERENCE_KEY);
}

/** The pieces of a shared value that is a list. */
export function piecesOf(shared: Json | undefined): ListPiece[] | undefined {
  const pieces = isJsonObject(shared) ? shared[REFERENCE_KEY] : undefined;
  return Array.isArray(pieces) ? (pieces as ListPiece[]) : undefined;
}

export function isAllDollars(key: string): boolean {
  return key.startsWith(REFERENCE_KEY) && /^\$+$/.test(key);
}

/** A span, or a trace's header. */
export type Step = { input: Json; output: Json } & ({ attributes: JsonObject } | { metadata: JsonObject });

/** The fields of a step in which shared values may stand. */
export function payloadsOf(step: Step): JsonObject {
  const { input, output } = step;
  return "attributes" in step
    ? { input, output, attributes: step.attributes }
    : { input, output, metadata: step.metadata };
}

/** `items` itself where `map` changes none of them. */
export function mapItems(items: Json[], map: (item: Json) => Json): Json[] {
  let copy = items;
  for (let index = 0; index < items.length; index++) {
    const item = items[index] as Json;
    const mapped = map(item);
    if (mapped === item) continue;
    if (copy === items) copy = items.slice();
    copy[index] = mapped;
  }
  return copy;
}
