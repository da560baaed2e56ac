import { findNodeAtOffset, getNodePath, type Node, parseTree } from "jsonc-parser";
import type { Conversation, Path, Place } from "../../../core/conversation/index.js";
import { type Json, structured, valueAt } from "../../../core/model/index.js";
import type { Content } from "./types.js";

export function holds(content: Pick<Content, "spanId" | "path">, place: Place): boolean {
  return content.spanId === place.spanId && content.path.every((key, depth) => key === place.path[depth]);
}

/** Finds the payload or message text that a place lies in. */
export function contentFinder({ trace, steps }: Conversation) {
  const byId = new Map(steps.map((step) => [step.span.id, step]));
  return ({ spanId, path }: Place): Content => {
    const step = spanId === null ? undefined : byId.get(spanId);
    const { input, output } = step?.span ?? trace;
    const root =
      step?.kind === "model"
        ? { input: step.request ?? input, output: step.response ?? output }
        : { input, output, ...(!step && { metadata: trace.metadata }) };
    const start = path.slice(0, step?.kind === "model" ? (MODEL_CONTENT_DEPTHS.get(path[1]) ?? 1) : 1);
    return { spanId, path: start, value: valueAt(root as Json, ...start) ?? null };
  };
}

/** How many keys lead to a content of a model call, as in `input.messages.3.content`. */
const MODEL_CONTENT_DEPTHS = new Map<Path[number] | undefined, number>([
  ["messages", 4],
  ["toolCalls", 4],
  ["attachments", 4],
  ["tools", 3],
  ["content", 2],
  ["reasoning", 2],
]);

/** Turns a range in a content that is JSON text into a place in the value that the text holds. */
export function placeResolver({ value, path }: Content): (place: Place) => Place {
  const text = typeof value === "string" && structured(value) !== value ? value : undefined;
  let tree: Node | undefined;
  return (place) => {
    if (text === undefined || !place.range || place.path.length !== path.length) return place;
    const [start, end] = place.range;
    tree ??= parseTree(text);
    const node = tree && findNodeAtOffset(tree, start);
    if (!node) return place;
    const inner = { spanId: place.spanId, path: [...path, ...getNodePath(node)] };
    const isKey = node.parent?.type === "property" && node.parent.children?.[0] === node;
    if (node.type !== "string" || isKey) return inner;
    // Escapes make the text longer than the string, so look from the left for what stands there.
    const literal = text.slice(start, end);
    const string: string = node.value;
    const offset = start - node.offset - 1;
    const at = string.startsWith(literal, offset) ? offset : string.indexOf(literal);
    return at < 0 ? inner : { ...inner, range: [at, at + literal.length] };
  };
}
