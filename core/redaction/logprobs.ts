import { type Json, MASK_PREFIX, mapMembers } from "../model/index.js";
import type { Redactor } from "./redactor.js";

const LOGPROBS = /^logprobs(?:_?result)?$/i;
const ALTERNATIVES = /^top_?(?:logprobs|candidates)$/i;
/** Well past where any provider puts them, also inside a result of the app's own. */
const DEEPEST = 16;

const isLogprobs = (key: string, value: Json) =>
  typeof value === "object" && value !== null && LOGPROBS.test(key) && Object.keys(value).length > 0;

/** Asked of every output, so it copies nothing. */
function hasLogprobs(value: Json, depth = 0): boolean {
  if (typeof value !== "object" || value === null || depth > DEEPEST) return false;
  if (Array.isArray(value)) return value.some((item) => hasLogprobs(item, depth + 1));
  for (const key in value) {
    const member = value[key] as Json;
    if (isLogprobs(key, member) || hasLogprobs(member, depth + 1)) return true;
  }
  return false;
}

/** `value` with its logprobs emptied, as a provider gives them when none were asked for. They are added to `taken`. */
export function withoutLogprobs(value: Json, taken: Json[] = []): Json {
  if (!hasLogprobs(value)) return value;
  return mapMembers(value, (member, key) => {
    if (!isLogprobs(key, member)) return withoutLogprobs(member, taken);
    taken.push(member);
    return Array.isArray(member) ? [] : null;
  });
}

/** The text that the chosen tokens spell. Tokens that were not chosen are added to `others`. */
function spelling(value: Json, others: Set<string>, isChosen = true): string {
  if (typeof value === "string" && !isChosen) others.add(value);
  if (typeof value !== "object" || value === null) return typeof value === "string" && isChosen ? value : "";
  return Object.entries(value)
    .map(([key, member]) => spelling(member, others, isChosen && !ALTERNATIVES.test(key)))
    .join("");
}

/**
 * Redacts an output and what else is kept of it. Logprobs spell a reply out in pieces that no rule recognises, so they
 * are dropped if anything is masked, and are otherwise kept whole, though their key is `token`.
 */
export function redactReply(output: Json, beside: Json, redact: Redactor): [output: Json, beside: Json] {
  if (!hasLogprobs(output) && !hasLogprobs(beside)) return [redact(output), redact(beside)];
  const taken: Json[] = [];
  const bare = [withoutLogprobs(output, taken), withoutLogprobs(beside, taken)] as const;
  const masked: [Json, Json] = [redact(bare[0]), redact(bare[1])];
  const others = new Set<string>();
  const spelled = [...taken.map((logprobs) => spelling(logprobs, others)), ...others];
  const text = JSON.stringify([masked, redact(spelled)]);
  const isUntouched = text === JSON.stringify([bare, spelled]) && !text.includes(MASK_PREFIX);
  return isUntouched ? [output, beside] : masked;
}
