import {
  isJsonObject,
  type Json,
  type JsonObject,
  MAX_BATCH_WEIGHT,
  MAX_NESTING,
  membersBefore,
  setMember,
  WEIGHT_PER_VALUE,
} from "../model/index.js";
import {
  isAllDollars,
  isReference,
  type ListPiece,
  LONGEST_SHARED_LIST,
  mapItems,
  piecesOf,
  REFERENCE_KEY,
  type SharedValues,
} from "./encoding.js";
import { type ListCache, SharedList } from "./shared-list.js";

/** A payload that cannot be unpacked. The message names the cause and quotes nothing. */
export class UnpackError extends Error {
  override name = "UnpackError";
}

/** A shared value, with what it weighs and how deep it nests when its references are written out. */
interface Resolved {
  value: Json | SharedList;
  weight: number;
  depth: number;
}

const BAD_REFERENCE = "it refers to a shared value that is missing or not valid";
const isCount = (value: unknown): value is number => Number.isSafeInteger(value) && (value as number) >= 0;

/**
 * Reads what a `Packer` wrote. It walks only the packed form, never what a reference stands for, so its work is bounded
 * by its input. Steps that resend a message share one object for it.
 */
export class Unpacker {
  /** Of all that it has unpacked, with references written out. A list's items count where they are added, once. */
  weight = 0;
  /** Of its shared values as they were given. */
  tableWeight = 0;
  /** A value that is itself at fault costs only the payloads that refer to it. */
  readonly #table = new Map<number, Resolved | UnpackError>();
  readonly #cache: ListCache = new Map();
  #depth = 0;
  #borrowed = 0;
  /** The number of the shared value that is being read, if one is. */
  #index: number | undefined;

  /** `isPartial` is for checking one part of a table by itself: a value that it lacks is taken to be sound. */
  constructor(private readonly isPartial = false) {}

  add(shared: SharedValues): void {
    for (const key in shared) {
      try {
        this.#table.set(Number(key), this.#resolve(shared[key] as Json, Number(key)));
      } catch (error) {
        if (!(error instanceof UnpackError)) throw error;
        this.#table.set(Number(key), error);
      }
    }
  }

  /** Gives `target` the member `key`, unpacked. Throws an `UnpackError`. */
  unpackInto(target: object, key: string, packed: Json): void {
    this.#index = undefined;
    const { value } = this.#measured(packed);
    if (value instanceof SharedList) value.attach(target as JsonObject, key);
    else setMember(target as JsonObject, key, value);
  }

  #resolve(packed: Json, index: number): Resolved {
    this.#index = index;
    const pieces = piecesOf(packed);
    if (pieces) return this.#list(pieces);
    const resolved = this.#measured(packed);
    this.tableWeight += resolved.weight - this.#borrowed;
    return resolved;
  }

  #measured(packed: Json): Resolved {
    const before = this.weight;
    this.#depth = 0;
    this.#borrowed = 0;
    try {
      const value = this.#member(packed, 0);
      if (this.#borrowed <= MAX_BATCH_WEIGHT + this.tableWeight)
        return { value, weight: this.weight - before, depth: this.#depth };
      throw new UnpackError(`with its references written out, it is over the limit of ${MAX_BATCH_WEIGHT >> 20} MiB`);
    } catch (error) {
      this.weight = before;
      throw error;
    }
  }

  #list(pieces: ListPiece[]): Resolved {
    const [before, after]: [Json[], Json[]] = [[], []];
    let slice: { list: SharedList; from: number; count: number } | undefined;
    let depth = 0;
    for (const piece of pieces) {
      const [place, from, count] = Array.isArray(piece) ? piece : [piece];
      const target = this.#lookUp(place);
      if (!target) continue;
      const { value } = target;
      depth = Math.max(depth, target.depth + Number(from === undefined));
      if (value instanceof SharedList) {
        if (slice || !isCount(from) || !isCount(count) || (from + count > value.length && !this.isPartial)) {
          throw new UnpackError(BAD_REFERENCE);
        }
        slice = { list: value, from, count };
      } else if (from === undefined && isJsonObject(value)) (slice ? after : before).push(value);
      else throw new UnpackError(BAD_REFERENCE);
    }
    const value = new SharedList(this.#cache, before, slice, after);
    if (value.length <= LONGEST_SHARED_LIST) return { value, weight: WEIGHT_PER_VALUE, depth };
    throw new UnpackError(`a shared list is over the limit of ${LONGEST_SHARED_LIST} items`);
  }

  #lookUp(index: Json | undefined): Resolved | undefined {
    if (!isCount(index) || index >= (this.#index ?? Number.POSITIVE_INFINITY)) throw new UnpackError(BAD_REFERENCE);
    const target = this.#table.get(index);
    if (target instanceof UnpackError) throw target;
    if (target || this.isPartial) return target;
    throw new UnpackError(BAD_REFERENCE);
  }

  #member(packed: Json, depth: number): Json | SharedList {
    const target = isReference(packed) ? this.#lookUp(packed[REFERENCE_KEY]) : null;
    this.#depth = Math.max(this.#depth, depth + (target?.depth ?? 0));
    if (this.#depth > MAX_NESTING) throw new UnpackError(`it is nested more than ${MAX_NESTING} levels deep`);
    if (target === undefined) return null;
    if (target) {
      // Or each layer could multiply the one below.
      if (this.#index !== undefined && typeof target.value !== "string") throw new UnpackError(BAD_REFERENCE);
      this.weight += target.weight;
      this.#borrowed += target.weight;
      return target.value;
    }
    this.weight += WEIGHT_PER_VALUE + (typeof packed === "string" ? packed.length : 0);
    if (Array.isArray(packed)) return mapItems(packed, (item) => this.#item(item, depth + 1));
    return isJsonObject(packed) ? this.#object(packed, depth + 1) : packed;
  }

  #item(packed: Json, depth: number): Json {
    const item = this.#member(packed, depth);
    if (!(item instanceof SharedList)) return item;
    throw new UnpackError("a shared list can only be a member of an object");
  }

  #object(packed: JsonObject, depth: number): JsonObject {
    let copy: JsonObject | undefined;
    for (const key in packed) {
      const member = this.#member(packed[key] as Json, depth);
      const name = isAllDollars(key) ? key.slice(1) : key;
      this.weight += key.length;
      if (!copy && member === packed[key] && name === key) continue;
      copy ??= membersBefore(key, packed);
      if (member instanceof SharedList) member.attach(copy, name);
      else setMember(copy, name, member);
    }
    return copy ?? packed;
  }
}
