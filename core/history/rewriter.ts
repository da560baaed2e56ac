import { type Json, type JsonObject, membersBefore, setMember, TextMap } from "../model/index.js";
import {
  isReference,
  mapItems,
  payloadsOf,
  piecesOf,
  REFERENCE_KEY,
  referenceTo,
  type SharedValues,
  type Step,
} from "./encoding.js";

/** `value` with each part for which `replace` has something in its place. */
function replacing(value: Json, replace: (part: Json) => Json | undefined): Json {
  const replacement = replace(value);
  if (replacement !== undefined) return replacement;
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return mapItems(value, (item) => replacing(item, replace));
  let copy: JsonObject | undefined;
  for (const key in value) {
    const member = replacing(value[key] as Json, replace);
    if (!copy && member === value[key]) continue;
    copy ??= membersBefore(key, value);
    setMember(copy, key, member);
  }
  return copy ?? value;
}

/** A shared text, or a shared item with its texts in their places. */
export function openItem(item: Json, lookUp: (index: number) => Json): Json {
  return replacing(item, (part) => (isReference(part) ? lookUp(part[REFERENCE_KEY] as number) : undefined));
}

/**
 * Redacts packed steps without unpacking their histories, and keeps the numbers of their shared values. `rewrite` sees
 * each text where it stands, because the key above it may be what gives it away, and each message once. It must return
 * what it does not change as it is. The steps must have passed an `Unpacker`.
 */
export class Rewriter {
  /** By the text that they become. */
  readonly #texts = new TextMap<{ index: number; isKept: boolean }>();
  readonly #rewritten = new Map<number, string>();
  /** An empty list stands in for a shared one, and for a value that an earlier part brought. */
  readonly #standIns = new Map<Json, number>();
  readonly #needed = new Set<number>();
  /** A shared value may refer only to lower numbers. */
  #below = Number.POSITIVE_INFINITY;

  constructor(
    private readonly shared: SharedValues,
    private readonly rewrite: (value: Json) => Json,
  ) {
    for (const key in shared) {
      if (typeof shared[key] !== "string") continue;
      const text = String(rewrite(shared[key]));
      this.#rewritten.set(Number(key), text);
      if (!this.#texts.get(text)) this.#texts.set(text, { index: Number(key), isKept: false });
    }
  }

  /** `rewriteStep` applies `rewrite` to the step's payloads, and may change its other fields. */
  step<Record extends Step>(step: Record, rewriteStep: (step: Record) => Record): Record {
    const rewritten = rewriteStep({ ...step, ...(replacing(payloadsOf(step), this.#open) as JsonObject) });
    return { ...rewritten, ...(replacing(payloadsOf(rewritten), this.#close) as JsonObject) };
  }

  /**
   * The shared values, once every step has been rewritten. A text that is left nowhere becomes `hidden`. Any other such
   * value is dropped, and then the table `isWhole` no more.
   */
  finish(hidden: string): { shared: SharedValues; isWhole: boolean } {
    const shared: SharedValues = {};
    const indexes = Object.keys(this.shared).map(Number);
    for (const index of indexes.toReversed()) {
      if (!this.#needed.has(index) || this.#rewritten.has(index)) continue;
      const value = this.shared[index] as Json;
      const pieces = piecesOf(value);
      for (const piece of pieces ?? []) this.#needed.add(Array.isArray(piece) ? piece[0] : piece);
      this.#below = index;
      shared[index] = pieces ? referenceTo(pieces) : replacing(this.rewrite(replacing(value, this.#open)), this.#close);
    }
    for (const [index, text] of this.#rewritten) shared[index] = this.#texts.get(text)?.isKept ? text : hidden;
    return { shared, isWhole: indexes.every((index) => index in shared) };
  }

  readonly #open = (part: Json): Json | undefined => {
    if (!isReference(part)) return undefined;
    const index = part[REFERENCE_KEY] as number;
    const value = this.shared[index];
    if (value !== undefined && !piecesOf(value)) return replacing(value, this.#open);
    const standIn: Json = [];
    this.#standIns.set(standIn, index);
    return standIn;
  };

  readonly #close = (part: Json): Json | undefined => {
    if (typeof part === "string") {
      const text = this.#texts.get(part);
      if (!text || text.index >= this.#below) return part;
      text.isKept = true;
      return referenceTo(text.index);
    }
    const index = Array.isArray(part) && part.length === 0 ? this.#standIns.get(part) : undefined;
    if (index === undefined) return undefined;
    this.#needed.add(index);
    return referenceTo(index);
  };
}
