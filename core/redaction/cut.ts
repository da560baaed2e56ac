import { cutMarker, isJsonObject, type Json } from "../model/index.js";
import { findMarkers } from "./markers.js";

/** Room for a cut marker with its quotes, key and comma. */
const MARKER_BYTES = 48;
/** A member that would get less than this is left out instead. */
const SMALLEST_SHARE = 256;
const LONGEST_MASK = 48;

/**
 * `value` itself if its JSON takes at most `maxBytes`, or else a copy that does, given room for one marker. Small
 * members stay whole and large ones share the rest. Cut after redacting: half a secret is no longer recognised.
 */
export function cutOversized(value: Json, maxBytes: number): Json {
  return mostBytes(value) <= maxBytes ? value : new Cutter().cut(value, maxBytes);
}

/** A bound that reads no text, which settles nearly every value. */
function mostBytes(value: Json): number {
  if (typeof value === "string") return value.length * 6 + 2;
  let bytes = 26;
  if (Array.isArray(value)) for (const item of value) bytes += mostBytes(item) + 1;
  else if (isJsonObject(value)) for (const key in value) bytes += key.length * 6 + 4 + mostBytes(value[key] as Json);
  return bytes;
}

const jsonBytes = (scalar: Json) => Buffer.byteLength(JSON.stringify(scalar) ?? "");

interface Member {
  key: string;
  value: Json;
  /** The bytes of its key and comma. */
  overhead: number;
}

function membersOf(value: Json[] | Record<string, Json>): Member[] {
  if (Array.isArray(value)) return value.map((item) => ({ key: "", value: item, overhead: 1 }));
  return Object.entries(value).map(([key, item]) => ({ key, value: item, overhead: jsonBytes(key) + 2 }));
}

class Cutter {
  readonly #sizes = new Map<object, number>();

  cut(value: Json, budget: number): Json {
    if (this.#size(value) <= budget) return value;
    if (typeof value === "string") return cutText(value, budget);
    if (typeof value !== "object" || value === null) return value;

    const members = membersOf(value);
    const sizes = members.map((member) => this.#size(member.value));
    let room = budget - MARKER_BYTES;
    let needed = 0;
    let count = 0;
    for (const { overhead } of members) {
      const least = Math.min(sizes[count] as number, SMALLEST_SHARE);
      if (needed + least + overhead > room) break;
      needed += least;
      room -= overhead;
      count++;
    }

    const share = fairShare(sizes.slice(0, count), room);
    const kept = members.slice(0, count).map(({ key, value }): [string, Json] => [key, this.cut(value, share)]);
    const left = members.length - count;
    if (left > 0) kept.push(["…", cutMarker(`${left} more ${Array.isArray(value) ? "items" : "keys"}`)]);
    return Array.isArray(value) ? kept.map(([, item]) => item) : Object.fromEntries(kept);
  }

  #size(value: Json): number {
    if (typeof value !== "object" || value === null) return jsonBytes(value);
    let size = this.#sizes.get(value);
    if (size === undefined) {
      size = 1;
      for (const member of membersOf(value)) size += member.overhead + this.#size(member.value);
      size = Math.max(size, 2);
      this.#sizes.set(value, size);
    }
    return size;
  }
}

/** The largest limit on each size that keeps their sum within `room`. */
function fairShare(sizes: number[], room: number): number {
  let left = room;
  for (const [index, size] of sizes.sort((a, b) => a - b).entries()) {
    const share = Math.floor(left / (sizes.length - index));
    if (size > share) return share;
    left -= size;
  }
  return room;
}

function cutText(text: string, budget: number): string {
  // A text that was cut before keeps its first size.
  const note =
    /\[TRUNCATED: \d+ characters\]$/.exec(text.slice(-MARKER_BYTES))?.[0] ?? cutMarker(`${text.length} characters`);
  const room = Math.max(budget - note.length, 2);
  let end = Math.min(text.length, room - 2);
  for (let bytes = jsonBytes(text.slice(0, end)); bytes > room; bytes = jsonBytes(text.slice(0, end))) {
    end = Math.floor(end * Math.min(room / bytes, 0.98));
  }
  // Neither half a mask nor half a character is left.
  const from = Math.max(end - LONGEST_MASK, 0);
  const split = findMarkers(text.slice(from, end + LONGEST_MASK)).find((mask) => from + mask.end > end);
  if (split) end = Math.min(end, from + split.start);
  if ((text.codePointAt(end - 1) ?? 0) > 0xffff) end--;
  return text.slice(0, end).toWellFormed() + note;
}
