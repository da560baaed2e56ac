import type { Place } from "../../../core/conversation/index.js";

export type ValueKind = "id" | "amount" | "number" | "date" | "url" | "quotation" | "text";

/** Where a value was first given to the agent. */
export interface Source {
  /** `context` is a text that the caller supplied; its place is `["context", index]`, with no span. */
  type: "user" | "system" | "schema" | "tool" | "context";
  place: Place;
  /** As it is spelled there. */
  text: string;
  /** The tool whose result or schema holds it. */
  tool?: string;
  /** The field of that result, such as `orders[0].id`, also where the result is JSON in a string. */
  field?: string;
}

/**
 * `count` is a small whole number that the agent could have counted, such as of passengers. It has no operands.
 * `zone` is the day of a moment in another time zone.
 */
export type Operation = "sum" | "difference" | "product" | "quotient" | "rounding" | "spelling" | "count" | "zone";

/**
 * Why a source is not known. `attachment`: the model saw an image, a recording or a file. `relayed`: a member of a team
 * said it, whose own tools the log does not show. `ambiguous`: it is so short that its matches may be chance.
 */
export type UnknownReason = "masked" | "cut" | "unrecorded" | "attachment" | "relayed" | "ambiguous";

export interface Derivation {
  type: "derived";
  operation: Operation;
  /** In the order of the operation. An operand may itself be derived. */
  operands: Operand[];
}

export type Operand = Source | (Derivation & { text: string });

export type Origin =
  | Source
  | Derivation
  /** All that the model saw is recorded, and lacks it. `nearest` is a real value that it nearly matches. */
  | { type: "nowhere"; nearest?: Source }
  | { type: "unknown"; reason: UnknownReason };

export interface Link {
  in: "argument" | "reply";
  kind: ValueKind;
  text: string;
  /** An argument stands on its tool's span or, when the tool has none, in the response that asked for it. */
  place: Place;
  /** For an argument that has both: its place in the response that asked for it. */
  requestPlace?: Place;
  /** For an argument: the tool's name. */
  tool?: string;
  origin: Origin;
}

export interface ProvenanceOptions {
  /** Texts that the agent was given and that the trace does not hold, such as a test case's messages. */
  context?: { text: string; type?: "user" | "system" | "context" }[];
  /** The trace and `context` hold all that the agent saw, even where no model call is recorded. */
  complete?: boolean;
}
