import type { Json, JsonObject } from "../../../core/model/index.js";
import { isAllDollars, REFERENCE_KEY } from "../../../core/model/index.js";
import { TextMap } from "../../../core/redaction/index.js";
import { toJson } from "../tracing/to-json.js";
import { JsonWriter } from "./json-writer.js";

const MIN_SHARED_LENGTH = 96;
const REFERENCE_OPENING = `{"${REFERENCE_KEY}":`;
const WRITTEN_IN_PLACE = -1;

/**
 * Writes the inputs and outputs of one batch, and keeps its `shared` list: long strings, and the messages and tools
 * that model calls send again and again.
 */
export class PayloadWriter {
  /** The list's items, with commas between them. */
  readonly shared = new JsonWriter(0);
  #count = 0;
  readonly #strings = new TextMap<number>();
  readonly #itemsByIdentity = new Map<object, number>();
  readonly #itemsByText = new Map<string, number>();
  /** Holds an item until it is known to be new. */
  readonly #draft = new JsonWriter(0);
  #expectsRepeats = false;

  /**
   * A model's messages come again, as does a payload that is only text. Other strings seldom do, and are shared from
   * their second use.
   */
  write(out: JsonWriter, value: Json, role?: "request" | "response"): void {
    this.#expectsRepeats = role !== undefined || typeof value === "string";
    this.#value(out, value, role === "request" ? 2 : 0);
  }

  /** `listLevels`: how many levels down a list's items are still shared. */
  #value(out: JsonWriter, value: Json, listLevels: number): void {
    if (typeof value === "string") this.#string(out, value);
    else if (value === null || typeof value === "boolean" || Number.isFinite(value)) out.raw(`${value}`);
    else if (Array.isArray(value)) this.#list(out, value, listLevels);
    else if (value !== undefined && Object.getPrototypeOf(value) === Object.prototype) {
      this.#object(out, value as JsonObject, listLevels);
    }
    // A user's redactor may return anything.
    else this.#value(out, toJson(value), listLevels);
  }

  #list(out: JsonWriter, items: Json[], listLevels: number): void {
    out.raw("[");
    for (let index = 0; index < items.length; index++) {
      const item = items[index] as Json;
      if (index > 0) out.raw(",");
      if (listLevels > 0 && typeof item === "object" && item !== null) refer(out, this.#placeOfItem(item));
      else this.#value(out, item, 0);
    }
    out.raw("]");
  }

  #object(out: JsonWriter, members: JsonObject, listLevels: number): void {
    let separator = "{";
    for (const key in members) {
      const member = members[key];
      if (member === undefined || !Object.hasOwn(members, key)) continue;
      out.raw(separator);
      separator = ",";
      out.string(isAllDollars(key) ? REFERENCE_KEY + key : key);
      out.raw(":");
      this.#value(out, member, listLevels - 1);
    }
    out.raw(separator === "{" ? "{}" : "}");
  }

  #string(out: JsonWriter, text: string): void {
    const place = text.length < MIN_SHARED_LENGTH ? WRITTEN_IN_PLACE : this.#placeOfString(text);
    if (place === WRITTEN_IN_PLACE) out.string(text);
    else refer(out, place);
  }

  #placeOfString(text: string): number {
    const known = this.#strings.get(text);
    if (known !== undefined && known !== WRITTEN_IN_PLACE) return known;
    const place = known !== undefined || this.#expectsRepeats ? this.#nextPlace() : WRITTEN_IN_PLACE;
    if (place !== WRITTEN_IN_PLACE) this.shared.string(text);
    this.#strings.set(text, place);
    return place;
  }

  #placeOfItem(item: JsonObject | Json[]): number {
    let place = this.#itemsByIdentity.get(item);
    if (place !== undefined) return place;
    this.#draft.length = 0;
    this.#value(this.#draft, item, 0);
    const bytes = this.#draft.bytes();
    const text = bytes.toString("latin1");
    place = this.#itemsByText.get(text);
    if (place === undefined) {
      place = this.#nextPlace();
      this.shared.append(bytes);
      this.#itemsByText.set(text, place);
    }
    this.#itemsByIdentity.set(item, place);
    return place;
  }

  #nextPlace(): number {
    if (this.#count > 0) this.shared.raw(",");
    return this.#count++;
  }
}

function refer(out: JsonWriter, place: number): void {
  out.raw(REFERENCE_OPENING);
  out.raw(`${place}`);
  out.raw("}");
}
