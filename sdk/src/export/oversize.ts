import { cutMarker, isJsonObject, type Json, weightOf } from "../../../core/model/index.js";

const SHORT_TEXT = 1000;

/** Without a last word that may be half of one. Copied, because a slice would keep the whole text in memory. */
function startOf(text: string, length: number): string {
  const lastWord = /\S*$/.exec(text.slice(Math.max(length - SHORT_TEXT, 0), length))?.[0] ?? "";
  return structuredClone(text.slice(0, length - lastWord.length));
}

/**
 * Shortens a payload that is far over the limit of a span, so that it neither fills the queue nor has to be redacted
 * whole. A text that is cut here stays over that limit, so the cut that follows redaction takes away its new end, where
 * half a secret could no longer be recognised.
 */
function shortened(payload: Json, maxSpanBytes: number, isHistory: boolean): Json {
  let room = 2 * maxSpanBytes;
  const shorten = (value: Json): Json => {
    // A history counts by what it adds, so each of its texts has the room to itself.
    if (isHistory) room = 2 * maxSpanBytes;
    if (typeof value === "string") {
      const left = room;
      room -= value.length;
      if (value.length <= Math.max(left, SHORT_TEXT)) return value;
      return (left < 1.5 * maxSpanBytes ? "" : startOf(value, left)) + cutMarker(`${value.length} characters`);
    }
    if (isJsonObject(value))
      return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, shorten(member)]));
    return Array.isArray(value) ? shortenList(value) : value;
  };
  const shortenList = (items: Json[]): Json[] => {
    const kept: Json[] = [];
    for (const item of items) if (isHistory || room > 0) kept.push(shorten(item));
    return kept.length < items.length ? [...kept, cutMarker(`${items.length - kept.length} more items`)] : kept;
  };
  return shorten(payload);
}

/** What a step counts for in the queue, once any huge payload of it has been shortened in place. */
export function queuedBytesOf(
  step: { input: Json; output: Json; kind?: string },
  bytes: number,
  maxSpanBytes: number,
): number {
  if (bytes <= 3 * maxSpanBytes) return bytes;
  step.input = shortened(step.input, maxSpanBytes, step.kind === "llm_call");
  step.output = shortened(step.output, maxSpanBytes, false);
  return Math.min(bytes, weightOf(step.input) + weightOf(step.output) + SHORT_TEXT);
}
