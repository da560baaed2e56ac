import type { Histories } from "../../../core/history/index.js";
import { cutMarker, isJsonObject, type Json, type JsonObject, setMember } from "../../../core/model/index.js";
import { errorTypeOf, isError } from "./span-error.js";

const MAX_DEPTH = 100;
// Bounds the pause for a value that reaches half of the heap, or that repeats its children exponentially.
const MAX_VALUES = 500_000;
const BYTES_PER_VALUE = 24;
const UNREADABLE = "[Unreadable]";

/**
 * Copies values as JSON. Objects and lists are new, so that later changes by the app do not show; strings are shared.
 * Parts that equal the same part of `like`, an earlier copy, are taken from it: a resent history is held once.
 */
export class Copier {
  /** Roughly the memory that the copies hold and `like` did not. */
  bytes = 0;
  /** Some value had no form in JSON, and something else stands for it. */
  isInexact = false;
  #valuesLeft = MAX_VALUES;
  readonly #ancestors: object[] = [];

  /** With `histories`, a list of messages takes only the memory of what it adds to an earlier one. */
  constructor(
    private readonly histories?: Histories,
    private readonly tag?: (original: unknown, copy: Json) => Json,
  ) {}

  /** Never throws. */
  copy(value: unknown, like?: Json, depth = 0): Json {
    this.#valuesLeft--;
    this.bytes += BYTES_PER_VALUE;
    // Not a switch on `typeof`, which V8 does not optimise.
    if (typeof value === "string") {
      if (value === like) return like;
      this.bytes += value.length;
      return value;
    }
    if (typeof value === "number") return Number.isFinite(value) ? value : this.#inPlaceOf(value, String(value));
    if (typeof value === "boolean") return value;
    if (value === undefined || value === null) return null;
    if (typeof value === "bigint" || typeof value === "symbol") return this.#inPlaceOf(value, value.toString());
    try {
      return this.#reference(value, like, depth);
    } catch {
      return UNREADABLE;
    }
  }

  #reference(value: object, like: Json | undefined, depth: number): Json {
    if (typeof value === "function") return value.name ? `[Function: ${value.name}]` : "[Function]";
    for (let level = 0; level < depth; level++) if (this.#ancestors[level] === value) return "[Circular]";
    if (depth >= MAX_DEPTH) return cutMarker(`more than ${MAX_DEPTH} levels`);
    this.#ancestors[depth] = value;
    const plain = simplified(value);
    if (typeof plain !== "object" || plain === null) return this.#inPlaceOf(value, this.copy(plain, like, depth + 1));
    const copy = Array.isArray(plain)
      ? this.#list(plain, Array.isArray(like) ? like : undefined, depth + 1)
      : this.#object(plain as Record<string, unknown>, isJsonObject(like) ? like : undefined, depth + 1);
    return plain === value ? copy : this.#inPlaceOf(value, copy);
  }

  #inPlaceOf(original: unknown, copy: Json): Json {
    this.isInexact = true;
    return this.tag ? this.tag(original, copy) : copy;
  }

  #list(items: unknown[], like: Json[] | undefined, depth: number): Json[] {
    const { length } = items;
    const copies: Json[] = [];
    let same = like?.length === length;
    for (let index = 0; index < length; index++) {
      if (this.#valuesLeft <= 0) {
        copies.push(cutMarker(`${length - index} items`));
        return copies;
      }
      const earlier = like?.[index];
      const copy = this.copy(read(items, index), earlier, depth);
      same &&= copy === earlier;
      if (copy === earlier && this.histories) this.bytes -= BYTES_PER_VALUE;
      copies.push(copy);
    }
    return same && like ? like : copies;
  }

  #object(members: Record<string, unknown>, like: JsonObject | undefined, depth: number): JsonObject {
    const bytesBefore = this.bytes;
    const copies: JsonObject = {};
    let same = like !== undefined;
    let count = 0;
    // V8 reads members more quickly in this form of loop than by `Object.keys` or through `read`.
    for (const key in members) {
      if (!Object.hasOwn(members, key)) continue;
      if (this.#valuesLeft <= 0) {
        copies[cutMarker(`${Object.keys(members).length - count} keys`)] = null;
        return copies;
      }
      let member: unknown;
      try {
        member = members[key];
      } catch {
        member = UNREADABLE;
      }
      if (member === undefined) continue;
      const earlier = key === "__proto__" ? undefined : like?.[key];
      const copy = this.copy(member, earlier, depth);
      same &&= copy === earlier;
      count++;
      this.bytes += key.length;
      if (key === "messages" && this.histories && Array.isArray(copy)) this.histories.hold(copies, key, copy);
      else setMember(copies, key, copy);
    }
    if (!same || !like || Object.keys(like).length !== count) return copies;
    this.bytes = bytesBefore;
    return like;
  }
}

/** A copy of any value as JSON. Never throws. */
export function toJson(value: unknown): Json {
  return new Copier().copy(value);
}

function read(holder: object, key: string | number): unknown {
  try {
    return (holder as Record<string | number, unknown>)[key];
  } catch {
    return UNREADABLE;
  }
}

/** What stands for an object that JSON has no form for; a plain object or list stands for itself. */
function simplified(value: object): unknown {
  const prototype = Object.getPrototypeOf(value);
  const { toJSON } = value as { toJSON?: unknown };
  if (typeof toJSON !== "function" && (prototype === Object.prototype || Array.isArray(value))) return value;
  const tag = Object.prototype.toString.call(value).slice(8, -1);
  if (ArrayBuffer.isView(value) || tag.endsWith("ArrayBuffer")) {
    return `[${value.constructor.name}: ${(value as ArrayBuffer).byteLength} bytes]`;
  }
  if (isError(value)) return errorFields(value);
  if (typeof toJSON === "function") return toJSON.call(value) ?? (tag === "Date" ? "Invalid Date" : null);
  return builtIn(value, tag);
}

function builtIn(value: object, tag: string): unknown {
  switch (tag) {
    case "Map":
    case "Headers":
    case "URLSearchParams":
    case "FormData": {
      // As an object where it can be one, so that the redactor sees keys such as `authorization`.
      const entries = [...(value as Map<unknown, unknown>)];
      const keys = new Set(entries.map(([key]) => (Object(key) === key ? undefined : String(key))));
      return keys.size === entries.length && !keys.has(undefined) ? Object.fromEntries(entries) : entries;
    }
    case "Set":
      return [...(value as Set<unknown>)];
    case "RegExp":
      return String(value);
    case "String":
    case "Number":
    case "Boolean":
    case "BigInt":
      return value.valueOf();
    case "Blob":
    case "File":
      return `[${tag}: ${(value as Blob).size} bytes]`;
    default: {
      // Streams and sockets lead to the whole process; a promise or a weak map shows nothing.
      const isStream = typeof (value as { pipe?: unknown }).pipe === "function" && "_events" in value;
      const isOpaque = tag !== "Object" && Object.keys(value).length === 0;
      return isStream || isOpaque ? `[${value.constructor?.name || tag}]` : value;
    }
  }
}

function errorFields(error: Error): Record<string, unknown> {
  const fields: Record<string, unknown> = { name: errorTypeOf(error) };
  for (const key of ["message", "stack", "cause", "errors", ...Object.keys(error)]) {
    setMember(fields, key, read(error, key));
  }
  return fields;
}
