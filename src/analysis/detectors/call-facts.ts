import type { Call } from "../../../core/conversation/index.js";
import { asText, canonicalJson, isJsonObject, type Json, structured, valueAt } from "../../../core/model/index.js";
import { surelyWrites } from "../language/commands.js";
import { isHidden, wordsOfName } from "../language/text.js";
import { idKey } from "../provenance/figures.js";
import { isIdField, looksLikeId } from "../provenance/likeness.js";
import type { DetectorContext } from "./detector.js";
import { fact } from "./fact.js";

const NOTHING_FOUND =
  /^\W{0,3}(?:$|null$|none$|0 results?\b|nothing (?:was )?found|no (?:\w+ ){0,3}(?:found|results?|match\w*|documents?|hits)\b)/i;
/** Fields that a search returns whatever it found. */
const BOOKKEEPING =
  /^(?:query|total|count|page|per_page|limit|offset|took|took_ms|timed_out|_shards|response_time|request_id|usage|included)$/;
const ANSWER = /^(?:answer|text|content|summary|result|output)$/;

export function argumentsOf({ arguments: args }: Call): [string, Json][] {
  const value = structured(args);
  return isJsonObject(value) ? Object.entries(value) : [];
}

/** A call of a tool that changes something, or a command that does. */
export const isChange = (run: DetectorContext, call: Call) =>
  run.isWrite(call) || (!run.isLookup(call) && surelyWrites(call.arguments));

/** What a call acts on: the id argument that its name mentions, as `order_id` for `cancel_order`, or else the first. */
export const targetOf = fact((call: Call): string | undefined => {
  const named = wordsOfName(call.name);
  const ids = argumentsOf(call).filter(([name, value]) => {
    if (typeof value !== "string" && typeof value !== "number") return false;
    const isCode = typeof value === "string" && value.length <= 128 && (looksLikeId(value) || /^#\w+$/.test(value));
    return isCode || isIdField(name) || /(?:^|_)(?:path|to|url)$/.test(name);
  });
  const target =
    ids.find(([name]) => wordsOfName(name).some((word) => named.includes(word) && word !== "id")) ?? ids[0];
  return target && String(target[1]);
});

/** Equal for calls known to be the same. Undefined where the arguments are masked, cut or not recorded. */
export const signatureOf = fact((call: Call): string | undefined => {
  if (call.arguments === null) return undefined;
  const args = canonicalJson(structured(call.arguments));
  return isHidden(args) ? undefined : `${call.name} ${args}`;
});

const startOf = (value: Json | undefined) => asText(value ?? "").slice(0, 20_000);

/** A call's arguments, as a text in which an id's key can be looked for. */
export const idsGivenTo = fact((call: Call) => idKey(startOf(call.arguments)));
/** The same, with the start of its result. */
export const idsOf = fact((call: Call) => `${idsGivenTo(call)} ${idKey(startOf(call.result))}`);
/** The start of a call's result in lower case, without the fields that are false or empty. */
export const wordsOfResult = fact((call: Call) =>
  startOf(call.result)
    .toLowerCase()
    .replace(/"\w{1,80}": ?(?:false|null)/g, ""),
);

/** The result is recorded and holds nothing: `[]`, `{ "results": [], "total": 0 }`, "No results found". */
export function isEmptyResult(result: Json | undefined): boolean {
  const value = result === undefined ? null : structured(result);
  if (typeof value === "string") return value.length < 200 && NOTHING_FOUND.test(value.trim());
  // A list for each query, or MCP's list of parts.
  if (Array.isArray(value))
    return value.every((item) => (Array.isArray(item) || valueAt(item, "type") === "text") && isEmptyResult(item));
  if (!isJsonObject(value)) return false;
  if (value.type === "text") return isEmptyResult(value.text);
  const members = Object.entries(value).filter(([key, member]) => member !== null && !BOOKKEEPING.test(key));
  const lists = members.filter(([, member]) => typeof member === "object");
  if (lists.length === 0) return Object.keys(value).length === 0;
  const hasText = members.some(
    ([key, member]) =>
      typeof member === "string" && (member.length > 200 || (ANSWER.test(key) && !isEmptyResult(member))),
  );
  return !hasText && members.length <= 4 && lists.every(([, list]) => isEmptyResult(list));
}
