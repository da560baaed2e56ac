import {
  isJsonObject,
  type Json,
  type JsonObject,
  membersBefore,
  setMember,
  TextMap,
  WEIGHT_PER_VALUE,
} from "../model/index.js";
import {
  isAllDollars,
  type ListPiece,
  LONGEST_SHARED_LIST,
  mapItems,
  payloadsOf,
  REFERENCE_KEY,
  referenceTo,
  SHORTEST_SHARED_TEXT,
  type Step,
} from "./encoding.js";
import { type Overlap, RecentLists } from "./overlap.js";
import { SharedList } from "./shared-list.js";

/** A value in its packed form, with the shared values that it refers to. */
export interface Packed<Value> {
  value: Value;
  needs: SharedValue[];
  /** Close to its length as JSON, without the shared values. */
  weight: number;
}

export interface SharedValue extends Packed<Json> {
  index: number;
}

/** How many levels down a payload a list is still shared: `output.state.values.messages`. */
const LIST_LEVELS = 4;

/** Other lists are data, whose items may need the list's key to be understood: `phones: [{ role, number }]`. */
function isResent(key: string, [first]: Json[]): boolean {
  if (!isJsonObject(first)) return false;
  return key === "messages" || key === "tools" || ("role" in first && ("content" in first || "parts" in first));
}

/** Whether both give the same text. For a resent message that is far quicker than making the text. */
function sameJson(a: Json | undefined, b: Json | undefined): boolean {
  if (a === b) return true;
  if (Array.isArray(a))
    return Array.isArray(b) && a.length === b.length && a.every((item, at) => sameJson(item, b[at]));
  if (!isJsonObject(a) || !isJsonObject(b)) return false;
  const keys = Object.keys(a);
  const others = Object.keys(b);
  return keys.length === others.length && keys.every((key, at) => key === others[at] && sameJson(a[key], b[key]));
}

/** Packs the steps of one trace, and numbers what they share. What it is given must not change afterwards. */
export class Packer {
  /** Of all its shared values. */
  weight = 0;
  count = 0;
  readonly #texts = new TextMap<SharedValue>();
  readonly #itemsByIdentity = new WeakMap<object, SharedValue>();
  readonly #itemsByText = new TextMap<SharedValue>();
  /** The last list under each key, which the next one usually repeats item for item. */
  readonly #last = new Map<string, { items: Json[]; shared: SharedValue[] }>();
  readonly #lists = new RecentLists<{ list: SharedValue; length: number }>();
  #held = new WeakMap<SharedList, SharedValue>();

  /** Parts with nothing to share are not copied. */
  pack<Record extends Step>(step: Record): Packed<Record> {
    const packed: Packed<Record> = { value: step, needs: [], weight: 0 };
    const payloads = payloadsOf(step);
    const changed = this.#object(payloads, packed, LIST_LEVELS);
    if (changed !== payloads) packed.value = { ...step, ...changed };
    return packed;
  }

  /** No later list will need an earlier one, and so its items. */
  forgetLists(): void {
    this.#lists.clear();
    this.#held = new WeakMap();
  }

  #value(value: Json, whole: Packed<unknown>, listLevels: number): Json {
    whole.weight += WEIGHT_PER_VALUE;
    if (typeof value === "string") {
      if (value.length >= SHORTEST_SHARED_TEXT) return this.#refer(this.#text(value), whole);
      whole.weight += value.length;
    }
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return mapItems(value, (item) => this.#value(item, whole, listLevels - 1));
    return this.#object(value, whole, listLevels);
  }

  #object(object: JsonObject, whole: Packed<unknown>, listLevels: number): JsonObject {
    let copy: JsonObject | undefined;
    for (const key in object) {
      if (!Object.hasOwn(object, key)) continue;
      const list = listLevels > 0 ? this.#listAt(object, key) : undefined;
      const member = list ? undefined : (object[key] as Json);
      const packed = list ? this.#refer(list, whole) : this.#value(member as Json, whole, listLevels - 1);
      const name = isAllDollars(key) ? REFERENCE_KEY + key : key;
      whole.weight += key.length;
      if (!copy && packed === member && name === key) continue;
      copy ??= membersBefore(key, object);
      setMember(copy, name, packed);
    }
    return copy ?? object;
  }

  #refer(shared: SharedValue, whole: Packed<unknown>): Json {
    whole.needs.push(shared);
    return referenceTo(shared.index);
  }

  #share({ value, needs, weight }: Packed<Json>): SharedValue {
    this.weight += weight;
    return { index: this.count++, value, needs, weight };
  }

  #text(text: string): SharedValue {
    let shared = this.#texts.get(text);
    if (!shared) {
      shared = this.#share({ value: text, needs: [], weight: text.length });
      this.#texts.set(text, shared);
    }
    return shared;
  }

  #item(item: JsonObject): SharedValue {
    let shared = this.#itemsByIdentity.get(item);
    if (shared) return shared;
    const packed: Packed<Json> = { value: null, needs: [], weight: 0 };
    packed.value = this.#value(item, packed, 0);
    const text = JSON.stringify(packed.value);
    shared = this.#itemsByText.get(text);
    if (!shared) {
      shared = this.#share(packed);
      this.#itemsByText.set(text, shared);
    }
    this.#itemsByIdentity.set(item, shared);
    return shared;
  }

  #listAt(owner: JsonObject, key: string): SharedValue | undefined {
    const held = key === "messages" ? SharedList.at(owner, key) : undefined;
    let list = held && (this.#held.get(held) ?? this.#extension(held));
    if (!list) {
      const items = owner[key];
      list = Array.isArray(items) && isResent(key, items) ? this.#list(key, items) : undefined;
    }
    if (held && list) this.#held.set(held, list);
    return list;
  }

  /** A list that is held as a slice of one that has been packed need not be built. */
  #extension({ before, slice, after, length }: SharedList): SharedValue | undefined {
    const base = slice && this.#held.get(slice.list);
    const own = before.concat(after);
    if (!base || length > LONGEST_SHARED_LIST || !own.every(isJsonObject)) return undefined;
    return this.#shareList(
      own.map((item) => this.#item(item)),
      { tag: base, at: before.length, ...slice },
    );
  }

  #shareList(own: SharedValue[], slice: Overlap<SharedValue> | undefined): SharedValue {
    const pieces: ListPiece[] = own.map(({ index }) => index);
    if (slice) pieces.splice(slice.at, 0, [slice.tag.index, slice.from, slice.count]);
    const needs = slice ? [...own, slice.tag] : own;
    return this.#share({ value: referenceTo(pieces), needs, weight: pieces.length * WEIGHT_PER_VALUE });
  }

  #list(key: string, items: Json[]): SharedValue | undefined {
    if (items.length > LONGEST_SHARED_LIST) return undefined;
    const last = this.#last.get(key) ?? { items: [], shared: [] };
    const shared = last.shared.slice(0, items.length);
    for (let at = 0; at < items.length; at++) {
      const item = items[at];
      if (item === last.items[at] && at < last.items.length) continue;
      if (!isJsonObject(item)) return undefined;
      if (this.#itemsByIdentity.has(item) || !sameJson(item, last.items[at])) shared[at] = this.#item(item);
    }
    this.#last.set(key, { items, shared });

    const { length } = shared;
    return this.#lists.add(shared, (overlap) => {
      if (overlap?.count === length && overlap.tag.length === length) return overlap.tag;
      const own = shared.toSpliced(overlap?.at ?? 0, overlap?.count ?? 0);
      return { list: this.#shareList(own, overlap && { ...overlap, tag: overlap.tag.list }), length };
    }).list;
  }
}
