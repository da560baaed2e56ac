import type { Json } from "../../../core/model/index.js";
import { type Answer, wasText } from "./masked-text.js";

const digitsOf = (numeral: string) => numeral.replace(/e.*|\D/gi, "").replace(/^0+|0+$/g, "");

/** An unquoted number or boolean that does not print as it was typed, such as `12.50`, `02134` or `True`. */
export class TypedScalar {
  constructor(
    readonly text: string,
    readonly value: number | boolean,
  ) {}

  /** A double cannot hold all of its digits. */
  get #isRounded(): boolean {
    if (typeof this.value !== "number" || !/\d/.test(this.text)) return false;
    if (/^0[xo]/.test(this.text)) return !Number.isSafeInteger(this.value);
    return digitsOf(this.text) !== digitsOf(String(this.value));
  }

  /** As a postcode or a phone number is: reading it as a quantity loses part of it. */
  get #isCode(): boolean {
    return /^0\d|^\+\d{7,}$/.test(this.text);
  }

  /** Text must be as typed. A number need only be the same quantity, since it has no spelling. */
  matches(actual: Json, fingerprintKey?: string): Answer {
    if (typeof actual === "string") return wasText(actual, this.text, fingerprintKey);
    return actual === this.value && !this.#isCode && (!this.#isRounded || "unknown");
  }

  toJSON(): Json {
    return this.#isCode || this.#isRounded ? this.text : this.value;
  }
}

/** An expected value as plain JSON, for a judge or a user's function. */
export const untyped = <Value extends Json | undefined>(value: Value): Value =>
  value && JSON.parse(JSON.stringify(value));
