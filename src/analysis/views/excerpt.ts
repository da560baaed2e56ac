import type { Place } from "../../../core/conversation/index.js";
import { isJsonObject, type Json, structured, valueAt } from "../../../core/model/index.js";
import { clip } from "./clip.js";
import type { Content, SourceView } from "./types.js";

const CHARACTERS_AROUND = 220;
const FIELDS_AROUND = 5;
const FIELD_SIZE = 120;

/** What surrounds a place: the neighbouring fields of its record, or the nearby text. */
export function excerptOf(content: Content, place: Place): Pick<SourceView, "excerpt" | "excerptPlace"> {
  const root = structured(content.value);
  const inner = place.path.slice(content.path.length);
  const { value, range } = around(valueAt(root, ...inner) ?? null, place.range);
  const key = inner.at(-1);
  const record = key === undefined ? undefined : valueAt(root, ...inner.slice(0, -1));
  const { spanId, path } = place;
  if (!isJsonObject(record)) return { excerpt: { spanId, path, value }, excerptPlace: { spanId, path, range } };

  const keys = Object.keys(record);
  const at = keys.indexOf(String(key));
  const fields = keys
    .slice(Math.max(0, at - FIELDS_AROUND), at + FIELDS_AROUND + 1)
    .map((name) => [name, name === String(key) ? value : clip(record[name] ?? null, FIELD_SIZE).value]);
  return {
    excerpt: { spanId, path: path.slice(0, -1), value: Object.fromEntries(fields) },
    excerptPlace: { spanId, path, range },
  };
}

function around(value: Json, range: Place["range"]): { value: Json; range?: Place["range"] } {
  if (typeof value !== "string" || !range) return { value: clip(value, 2 * CHARACTERS_AROUND).value };
  const [start, end] = range;
  const [from, to] = [Math.max(0, start - CHARACTERS_AROUND), end + CHARACTERS_AROUND];
  // Whole words at both ends.
  const before = from > 0 ? `…${value.slice(from, start).replace(/^\S*\s/, "")}` : value.slice(0, start);
  const after = to < value.length ? `${value.slice(end, to).replace(/\s\S*$/, "")}…` : value.slice(end);
  return {
    value: `${before}${value.slice(start, end)}${after}`.toWellFormed(),
    range: [before.length, before.length + end - start],
  };
}
