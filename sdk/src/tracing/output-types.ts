import { isJsonObject, type Json, mapMembers } from "../../../core/model/index.js";
import { isBytesType } from "./bytes.js";
import { isTagged } from "./exact-json.js";

// What a trace keeps of exact JSON: a list such as `[["Date", "rows", "*", "createdAt"]]`, of a type and then a path.

const EVERY_ITEM = "*";
const MOST_TYPES = 20;

/** Inner parts come before the part that holds them. */
export function typesIn(exact: Json): string[][] {
  const found = new Map<string, string[]>();
  const visit = (part: Json, path: string[]): void => {
    if (found.size >= MOST_TYPES) return;
    if (isTagged(part)) {
      visit(part.value ?? null, path);
      if (!isBytesType(part.$js)) found.set(JSON.stringify(path), [part.$js, ...path]);
    } else if (Array.isArray(part)) for (const item of part) visit(item, [...path, EVERY_ITEM]);
    else if (isJsonObject(part)) for (const [key, member] of Object.entries(part)) visit(member, [...path, key]);
  };
  visit(exact, []);
  return [...found.values()];
}

export function withTypes(output: Json, types: Json | undefined): Json {
  const tag = (part: Json, $js: Json, [step, ...rest]: Json[]): Json => {
    if (step === undefined) return part === null ? part : { $js, value: part };
    if (isTagged(part)) return { ...part, value: tag(part.value ?? null, $js, [step, ...rest]) };
    const isOnPath = (key: string) => step === (Array.isArray(part) ? EVERY_ITEM : key);
    return mapMembers(part, (member, key) => (isOnPath(key) ? tag(member, $js, rest) : member));
  };
  const entries = Array.isArray(types) ? types.filter((entry) => Array.isArray(entry)) : [];
  return entries.slice(0, MOST_TYPES).reduce<Json>((tagged, [$js = null, ...path]) => tag(tagged, $js, path), output);
}
