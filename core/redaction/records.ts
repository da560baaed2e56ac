import { isJsonObject, type Json, type JsonObject } from "../model/index.js";
import { type KeyClassifier, type SensitiveKey, wordsOf } from "./keys.js";
import type { MaskType } from "./markers.js";

// Values that another part of their record gives away.

const SECRET: SensitiveKey = { type: "secret", hides: "filled" };
const SECRET_TYPE = /^(?:securestring|secret|secret_text|encrypted|sensitive)$/i;

/** The keys for which `namedBeside` may have an answer. */
export const NAMED_BESIDE = new Set(["value", "Value", "text", "default", "data", "stringData"]);

/** A sentence that happens to end in "password" is not a name. */
export function named(name: Json | undefined, keys: KeyClassifier): SensitiveKey | null {
  return typeof name === "string" && !/\s/.test(name) ? keys.classify(name) : null;
}

/** For `{ name: "DB_PASSWORD", value: "…" }`, a `SecureString`, and what a browser agent types into a password field. */
export function namedBeside(key: string, object: JsonObject, keys: KeyClassifier): SensitiveKey | null {
  if (key === "data" || key === "stringData") return object.kind === "Secret" ? SECRET : null;
  if (key === "default") return named(object.name, keys);
  const field = object.selector ?? object.element ?? object.type ?? object.Type;
  if (typeof field === "string" && /password/i.test(field)) return named("password", keys);
  if (key === "text") return null;
  const name = named(object.name ?? object.Name ?? object.key ?? object.Key ?? object.field, keys);
  return name ?? (object.sensitive === true || (typeof field === "string" && SECRET_TYPE.test(field)) ? SECRET : null);
}

const NOT_A_NUMBER = /^(?!\+?(?:[ ().-]{0,3}\d){7,19}$)/;
const NUMBERS: [MaskType, RegExp][] = [
  ["phone", /(?:^| )(?:(?:tele|cell)?phone|mobile|tel|fax)(?: (?:number|num|no|\d))?$/],
  ["ssn", /(?:^| )(?:ssn|social security(?: number| no)?)$/],
  ["card_number", /^(?:credit card|(?:credit |debit )?card (?:number|num|no))$/],
];

/** What a table's column holds, by its heading. */
export function columnNamed(heading: string, keys: KeyClassifier): SensitiveKey | null {
  const words = wordsOf(heading).join(" ");
  const type = NUMBERS.find(([, names]) => names.test(words))?.[0];
  return (
    keys.classify(heading.replace(/\(.*/, "").trim()) ?? (type ? { type, hides: "filled", unless: NOT_A_NUMBER } : null)
  );
}

/** The names in a list of headings, which may be objects with a name, if any of those columns is sensitive. */
export function sensitiveHeadings(headings: Json | undefined, keys: KeyClassifier): string[] | undefined {
  if (!Array.isArray(headings)) return undefined;
  const names = headings.map((heading) => (isJsonObject(heading) ? heading.name : heading));
  if (!names.every((name): name is string => typeof name === "string" && name.length <= 64)) return undefined;
  return names.some((name) => columnNamed(name, keys)) ? names : undefined;
}
