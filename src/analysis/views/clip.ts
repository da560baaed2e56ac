import { type Json, structured } from "../../../core/model/index.js";
import { shorten } from "../language/shorten.js";
import type { Content } from "./types.js";

/** Characters of one payload in the transcript. The rest is read on its span. */
export const CONTENT_SIZE = 12_000;
/** What a member costs beyond its text, so that many tiny ones are cut too. */
const MEMBER_COST = 8;

/** The start of a value, of about `size` characters. What is kept stays at its own path. */
export function clip(value: Json, size: number): { value: Json; cut?: true } {
  let left = size;
  let cut = false;
  const take = (part: Json): Json => {
    left -= MEMBER_COST;
    if (typeof part === "string") {
      const room = Math.max(left, 0);
      left -= part.length;
      if (part.length <= room) return part;
      cut = true;
      return shorten(part, room);
    }
    if (part === null || typeof part !== "object") return part;
    const kept: [string, Json][] = [];
    for (const key of Array.isArray(part) ? part.keys() : Object.keys(part)) {
      if (left <= 0) {
        cut = true;
        break;
      }
      left -= String(key).length;
      kept.push([String(key), take((part as Record<string, Json>)[key] ?? null)]);
    }
    return Array.isArray(part) ? kept.map(([, item]) => item) : Object.fromEntries(kept);
  };
  const start = take(value);
  return cut ? { value: start, cut } : { value: start };
}

/** A content as the transcript has it. */
export const shown = (content: Content): Content => ({ ...content, ...clip(structured(content.value), CONTENT_SIZE) });
