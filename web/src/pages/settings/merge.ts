import { canonicalJson, isJsonObject, type Json } from "../../../../core/model/index.js";

type Part = Json | undefined;

const same = (a: Part, b: Part) => canonicalJson(a ?? null) === canonicalJson(b ?? null);
const lacking = (items: Json[], list: Json[]) => items.filter((item) => !list.some((other) => same(item, other)));
const keysOf = (...objects: object[]) => [...new Set(objects.flatMap(Object.keys))];
const memberOf = (object: Record<string, Json>, key: string) => (Object.hasOwn(object, key) ? object[key] : undefined);

/** Both people's changes to `base`. Lists take what either added and lose what either removed. Otherwise mine wins. */
export function merged(base: Part, mine: Part, theirs: Part): Part {
  if (same(theirs, base)) return mine;
  if (same(mine, base)) return theirs;
  if (Array.isArray(base) && Array.isArray(mine) && Array.isArray(theirs)) {
    return [...lacking(mine, lacking(base, theirs)), ...lacking(theirs, [...base, ...mine])];
  }
  // The fields of two kinds of condition make no valid one together.
  if (!isJsonObject(base) || !isJsonObject(mine) || !isJsonObject(theirs) || !same(mine.type, theirs.type)) return mine;
  const members = keysOf(mine, theirs).map((key) => [
    key,
    merged(memberOf(base, key), memberOf(mine, key), memberOf(theirs, key)),
  ]);
  return Object.fromEntries(members.filter(([, member]) => member !== undefined));
}

const shown = (value: Json) => (typeof value === "string" ? value : JSON.stringify(value));

/** What differs, a line for each, such as `redaction, patterns: added EMP-\d{6}`. */
export function changesBetween(before: Part, after: Part, path: string[] = []): string[] {
  if (same(before, after)) return [];
  if (isJsonObject(before) && isJsonObject(after)) {
    return keysOf(before, after).flatMap((key) =>
      changesBetween(memberOf(before, key), memberOf(after, key), [...path, key]),
    );
  }
  const line = (change: string) => `${path.join(", ")}: ${change}`;
  if (!Array.isArray(before) || !Array.isArray(after)) return [line(after == null ? "removed" : `now ${shown(after)}`)];
  return [
    ...lacking(after, before).map((item) => line(`added ${shown(item)}`)),
    ...lacking(before, after).map((item) => line(`removed ${shown(item)}`)),
  ];
}
