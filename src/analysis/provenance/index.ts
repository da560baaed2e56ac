import type { Call, Conversation, Place } from "../../../core/conversation/index.js";
import type { Trace } from "../../../core/model/index.js";
import { conversationOf } from "../conversation.js";
import { excerpt } from "../language/shorten.js";
import type { Known } from "./numbers.js";
import { locate, sourceOf, spellingOf } from "./passages.js";
import { type Grounding, requestPlaceOf, type Traced, traceValues } from "./tracer.js";
import type { Link, Operand, Origin, ProvenanceOptions } from "./types.js";

export type { Place } from "../../../core/conversation/index.js";
export type * from "./types.js";

/** A running total would otherwise repeat its whole history in every link. */
const DEEPEST_OPERAND = 3;

/** Where each tool argument, and each figure and quotation in a reply, came from. In the order of the run. */
export function provenanceOf(run: Trace | Conversation, options: ProvenanceOptions = {}): Link[] {
  const conversation = "steps" in run ? run : conversationOf(run);
  return traceValues(conversation, options, "links").filter(isWorthShowing).map(linkOf);
}

/** A word in capitals is an id only if the sources have it, or have one like it, in a field for ids. */
function isWorthShowing({ value, grounding }: Traced): boolean {
  if (value.isWhole || value.figure.kind !== "id" || /\d/.test(value.figure.key)) return true;
  return "found" in grounding || ("missing" in grounding && grounding.nearest !== undefined);
}

function linkOf({ value, owner, grounding }: Traced): Link {
  const { place } = locate(value);
  const { kind } = value.figure;
  const text = spellingOf(value);
  const link = {
    kind: kind === "mask" ? "id" : kind,
    text: kind === "text" ? excerpt(text, 200) : text,
    place,
    origin: originOf(grounding),
  };
  if (!("call" in owner)) return { in: "reply", ...link };
  const requestPlace = placeInRequest(owner.call, place);
  return { in: "argument", ...link, tool: owner.call.name, ...(requestPlace && { requestPlace }) };
}

function placeInRequest(call: Call, { path, range }: Place): Place | undefined {
  const base = path[0] === "input" ? requestPlaceOf(call) : undefined;
  if (!base) return undefined;
  const inner = path.slice(1);
  const at = (root: unknown) => inner.reduce((value, key) => Object(value)[key], root);
  if (at(call.request?.arguments) !== at(call.arguments)) return undefined;
  return { spanId: base.spanId, path: [...base.path, ...inner], ...(range && { range }) };
}

function originOf(grounding: Grounding): Origin {
  if ("found" in grounding) return sourceOf(grounding.found);
  if ("spelled" in grounding)
    return { type: "derived", operation: grounding.operation ?? "spelling", operands: grounding.spelled.map(sourceOf) };
  if ("unknown" in grounding) return { type: "unknown", reason: grounding.unknown };
  if ("missing" in grounding)
    return { type: "nowhere", ...(grounding.nearest && { nearest: sourceOf(grounding.nearest) }) };
  const operand = operandOf(grounding.known, 0);
  return operand.type === "derived"
    ? { type: "derived", operation: operand.operation, operands: operand.operands }
    : operand;
}

function operandOf(known: Known, depth: number): Operand {
  if ("mention" in known) return sourceOf(known.mention);
  const operands = depth < DEEPEST_OPERAND ? known.operands.map((operand) => operandOf(operand, depth + 1)) : [];
  return { type: "derived", operation: known.operation, operands, text: `${Number(known.value.toFixed(4))}` };
}
