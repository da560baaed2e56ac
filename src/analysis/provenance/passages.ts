import { findNodeAtLocation, type Node, parseTree } from "jsonc-parser";
import type { Path, Place } from "../../../core/conversation/index.js";
import { isJsonObject, type Json, structured } from "../../../core/model/index.js";
import { withPlainDigits } from "../language/text.js";
import type { Source } from "./types.js";

/** A message, a schema or a result. `agent` is the model's own words from before this run, which ground nothing. */
export interface Document {
  type: Source["type"] | "agent";
  place: Place;
  value: Json;
  tool?: string;
  /** It reports a failure, so it may only be repeating what the agent sent. */
  failed?: boolean;
}

/** A value inside a document. Paths are worked out only for the few that turn out to be sources. */
export interface Position {
  document: Document;
  parent: Position | undefined;
  key: string | number | undefined;
  /** Set where the value here is a string of JSON, whose members are the positions below. */
  json?: { text: string; tree?: Node | undefined };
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

/** Visits every passage and list of a document, looking inside strings that hold JSON. */
export function eachPassage(
  document: Document,
  visit: (passage: Passage) => void,
  visitList?: (length: number) => void,
): void {
  const walk = (given: Json, parent: Position | undefined, key: Position["key"]): void => {
    const value = structured(given);
    if (typeof value === "string" || typeof value === "number") {
      const form = typeof value === "string" ? "string" : "number";
      visit({ document, parent, key, text: withPlainDigits(String(value)), form });
      return;
    }
    const position: Position = { document, parent, key };
    if (typeof given === "string") position.json = { text: given };
    if (Array.isArray(value)) {
      for (const [index, item] of value.entries()) walk(item, position, index);
      visitList?.(value.length);
    } else if (isJsonObject(value)) {
      for (const name of Object.keys(value)) {
        walk(value[name] ?? null, position, name);
        visit({ document, parent: position, key: name, text: name, form: "key" });
      }
    }
  };
  walk(document.value, undefined, undefined);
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
