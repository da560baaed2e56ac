import { findNodeAtLocation, type Node, parseTree } from "jsonc-parser";
import type { Path, Place } from "../../../core/conversation/index.js";
import { type Json, type JsonObject, structured } from "../../../core/model/index.js";
import { withPlainDigits } from "../language/text.js";
import { holdsMedia, isEncodedMedia } from "./media.js";
import type { Source } from "./types.js";

/** A message, a schema or a result. `agent` is the model's own words from before this run, which ground nothing. */
export interface Document {
  type: Source["type"] | "agent";
  place: Place;
  value: Json;
  tool?: string;
  /** It reports a failure, so it may only be repeating what the agent sent. */
  failed?: boolean;
  /** It comes with an image, a recording or a file. */
  hasMedia?: boolean;
}

/** A value inside a document. Paths are worked out only for the few that turn out to be sources. */
export interface Position {
  document: Document;
  parent: Position | undefined;
  key: string | number | undefined;
  /** Set where the value here is a string of JSON, whose members are the positions below. */
  json?: { text: string; tree?: Node | undefined } | undefined;
  /** Set where the value here is an object. */
  record?: JsonObject | undefined;
}

/** A string, a number or an object's key, as text. */
export interface Passage extends Position {
  text: string;
  form: "string" | "number" | "key";
}

export interface Mention {
  passage: Passage;
  start: number;
  end: number;
}

export interface Visitor {
  passage(passage: Passage): void;
  list?(length: number): void;
  /** An image, a recording or a file. Its encoded bytes are no passage. */
  media?(): void;
  /** Keys are visited only where this says so. */
  wantsKey?(name: string): boolean;
}

/** Visits every passage and list of a document, looking inside strings that hold JSON. */
export function eachPassage(document: Document, visit: Visitor): void {
  const walk = (given: Json, parent: Position | undefined, key: Position["key"]): void => {
    const value = structured(given);
    if (typeof value === "number") visit.passage({ document, parent, key, text: `${value}`, form: "number" });
    else if (typeof value === "string") {
      if (isEncodedMedia(value)) visit.media?.();
      else visit.passage({ document, parent, key, text: withPlainDigits(value), form: "string" });
    } else if (value !== null && typeof value === "object") {
      const json = typeof given === "string" ? { text: given } : undefined;
      if (Array.isArray(value)) walkList(value, { document, parent, key, json, record: undefined });
      else walkRecord(value, { document, parent, key, json, record: value });
    }
  };
  const walkList = (list: Json[], position: Position) => {
    for (let index = 0; index < list.length; index++) walk(list[index] ?? null, position, index);
    visit.list?.(list.length);
  };
  const walkRecord = (record: JsonObject, parent: Position) => {
    const isMedia = holdsMedia(record);
    if (isMedia) visit.media?.();
    for (const name of Object.keys(record)) {
      if (!isMedia || name !== "data") walk(record[name] ?? null, parent, name);
      if (visit.wantsKey?.(name)) visit.passage({ document, parent, key: name, text: name, form: "key" });
    }
  };
  walk(document.value, undefined, undefined);
}

/** The mention is all that a field holds, but for a sign. */
export function isWholeField({ passage, start, end }: Mention): boolean {
  return passage.key !== undefined && passage.form !== "key" && end - start >= passage.text.length - 1;
}

/** The name of the field that holds a value, or that holds the list that it is in. */
export function fieldNameOf(position: Position | undefined): string {
  if (!position) return "";
  return typeof position.key === "string" ? position.key : fieldNameOf(position.parent);
}

export function fieldOf(path: Path): string {
  return path.map((key, index) => (typeof key === "number" ? `[${key}]` : `${index > 0 ? "." : ""}${key}`)).join("");
}

/** A mention's place, and its path within the document, which goes on inside strings of JSON. */
export function locate({ passage, start, end }: Mention): { place: Place; path: Path } {
  const path: Path = [];
  let outermost: { json: NonNullable<Position["json"]>; below: number } | undefined;
  for (let position: Position | undefined = passage; position; position = position.parent) {
    if (position.json) outermost = { json: position.json, below: path.length };
    if (position.key !== undefined) path.unshift(position.key);
  }
  const { spanId, path: base } = passage.document.place;
  if (!outermost) {
    const isPart = passage.form === "string";
    return { place: { spanId, path: [...base, ...path], ...(isPart && { range: [start, end] }) }, path };
  }
  const depth = path.length - outermost.below;
  const range = rangeInJson(outermost.json, path.slice(depth), passage.text.slice(start, end), passage.form === "key");
  return { place: { spanId, path: [...base, ...path.slice(0, depth)], ...(range && { range }) }, path };
}

function rangeInJson(json: NonNullable<Position["json"]>, path: Path, text: string, isKey: boolean): Place["range"] {
  json.tree ??= parseTree(json.text);
  let node = json.tree;
  // The walk stops early at a string that holds yet more JSON.
  for (const key of path) {
    if (node && node.type !== "string") node = findNodeAtLocation(node, [key]);
  }
  if (isKey && node?.parent?.children?.[0]?.value === path.at(-1)) node = node?.parent;
  if (!node) return undefined;
  const offset = json.text.slice(node.offset, node.offset + node.length).indexOf(text);
  return offset < 0
    ? [node.offset, node.offset + node.length]
    : [node.offset + offset, node.offset + offset + text.length];
}

export function spellingOf({ passage, start, end }: Mention): string {
  return passage.text.slice(start, end);
}

export function sourceOf(mention: Mention): Source {
  const { type, tool } = mention.passage.document;
  const { place, path } = locate(mention);
  return {
    type: type === "agent" ? "context" : type,
    place,
    text: spellingOf(mention),
    ...(tool !== undefined && { tool }),
    ...(path.length > 0 && { field: fieldOf(path) }),
  };
}
