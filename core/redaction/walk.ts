import {
  cachedByName,
  cutMarker,
  isJsonObject,
  type Json,
  type JsonObject,
  membersBefore,
  parseJson,
  setMember,
  TextMap,
} from "../model/index.js";
import { hides, type KeyClassifier, type SensitiveKey } from "./keys.js";
import { isMarker, marker } from "./markers.js";
import { isSchema, SCHEMA_SAMPLES } from "./schema.js";
import type { TextRedactor } from "./text-redactor.js";

const DEEPEST = 1000;
/** Text this long is remembered, and is not read as the value of its key. */
const LONG_TEXT = 128;
const LONG_LIST = 16;
/** Keys that say less about their value than the key above them: `phone: { home: … }`. */
const VAGUE_KEY = /^(?:number|value|home|work|primary|national)$/;
/** JSON with a mask in it other than an address's, which holds no quote. */
const MAY_BE_BROKEN = /^\s*[[{](?!REDACTED).*?\[REDACTED:(?!email)/s;

interface KeyFacts {
  /** The key with any secret in it masked. */
  name: string;
  sensitive: SensitiveKey | null;
  isVague: boolean;
  /** Another member of its object may say what it holds. */
  isNamedBeside: boolean;
}

/** What the walks of one redactor share. */
export interface WalkRules {
  keys: KeyClassifier;
  text: TextRedactor;
  factsOf(key: string): KeyFacts;
}

export function walkRules(keys: KeyClassifier, text: TextRedactor): WalkRules {
  const factsOf = cachedByName((key) => ({
    name: new Walk(rules, true).redact(key) as string,
    sensitive: keys.classify(key),
    isVague: VAGUE_KEY.test(key),
    isNamedBeside: key === "value" || key === "Value" || key === "text",
  }));
  const rules: WalkRules = { keys, text, factsOf };
  return rules;
}

/** Copies JSON values with their secrets masked. A list item or long text that comes again is redacted once. */
export class Walk {
  readonly #keys: KeyClassifier;
  readonly #text: TextRedactor;
  readonly #factsOf: WalkRules["factsOf"];
  readonly #sharesUnchanged: boolean;
  readonly #items = new Map<object, Json>();
  /** The latest long list that starts with each object. A history repeats it, and comparing beats looking up. */
  readonly #lists = new Map<object, [items: Json[], copies: Json[]]>();
  readonly #texts = new TextMap<string>();

  constructor({ keys, text, factsOf }: WalkRules, sharesUnchanged: boolean) {
    this.#keys = keys;
    this.#text = text;
    this.#factsOf = factsOf;
    this.#sharesUnchanged = sharesUnchanged;
  }

  /** `label` is the key that the value stands under, which tells a phone number from an order number. */
  redact(value: Json, label = "", depth = 0): Json {
    if (typeof value === "string") return this.#text.isPlain(value) ? value : this.#string(value, label, depth);
    if (typeof value === "number") return this.#number(value, label);
    if (typeof value !== "object" || value === null) return value;
    if (depth > DEEPEST) return cutMarker(`nested over ${DEEPEST} deep`);
    return Array.isArray(value) ? this.#list(value, label, depth + 1) : this.#object(value, label, depth + 1);
  }

  #string(text: string, label: string, depth: number): string {
    if (text.length < LONG_TEXT) return this.#keepingJson(text, label, depth);
    let redacted = this.#texts.get(text);
    if (redacted === undefined) {
      redacted = this.#keepingJson(text, "", depth);
      this.#texts.set(text, redacted);
    }
    return redacted;
  }

  /** An unmatched quote in JSON text can carry a mask past the end of its string. Then the text is read as a value. */
  #keepingJson(text: string, label: string, depth: number): string {
    const redacted = this.#text.redact(text, label);
    if (redacted === text || !MAY_BE_BROKEN.test(redacted) || parseJson(redacted) !== undefined) return redacted;
    const value = parseJson(text);
    if (value === undefined) return redacted;
    const rewritten = JSON.stringify(this.redact(value, "", depth + 1));
    const again = this.#text.redact(rewritten, label);
    return parseJson(again) === undefined ? rewritten : again;
  }

  #number(value: number, label: string): Json {
    if (value < 1e5 || !Number.isInteger(value)) return value;
    const digits = String(value);
    const redacted = this.#text.redact(digits, label);
    return redacted === digits ? value : redacted;
  }

  #list(items: Json[], label: string, depth: number): Json[] {
    const name = items[0];
    // A header as `Headers` and `Map` list it. At the top, two strings are more likely a list of names.
    const pair = items.length === 2 && label === "" && depth > 1 && this.#named(name);
    if (pair && typeof items[1] === "string")
      return [this.redact(name ?? null), this.#hidden(pair, items[1], "", depth)];

    const earlier = this.#lists.size > 0 && isJsonObject(name) ? this.#lists.get(name) : undefined;
    let copies = this.#sharesUnchanged ? items : items.slice();
    for (let index = 0; index < items.length; index++) {
      const item = items[index] as Json;
      const isRepeated = item === earlier?.[0][index] && isJsonObject(item);
      const copy = isRepeated ? (earlier[1][index] as Json) : this.#item(items, index, label, depth);
      if (copy === item) continue;
      if (copies === items) copies = items.slice();
      copies[index] = copy;
    }
    if (items.length > LONG_LIST && isJsonObject(name)) this.#lists.set(name, [items, copies]);
    return copies;
  }

  #item(items: Json[], index: number, label: string, depth: number): Json {
    const item = items[index] as Json;
    const key = typeof item === "string" && index > 0 && this.#namedBefore(items, index, label);
    if (key) return this.#hidden(key, item, "", depth);
    if (!isJsonObject(item)) return this.redact(item, Array.isArray(item) ? "" : label, depth);
    // It may need the list's key to be understood: `phones: [{ number: … }]`.
    if ("number" in item || "value" in item) return this.redact(item, label, depth);
    let copy = this.#items.get(item);
    if (copy === undefined) {
      copy = this.redact(item, "", depth);
      this.#items.set(item, copy);
    }
    return copy;
  }

  #object(object: JsonObject, label: string, depth: number): JsonObject {
    let copy: JsonObject | undefined = this.#sharesUnchanged ? undefined : {};
    let renamed = 0;
    // V8 reads members more quickly in this form of loop than by `Object.keys`.
    for (const key in object) {
      if (!Object.hasOwn(object, key)) continue;
      const value = object[key] as Json;
      const facts = this.#factsOf(key);
      const sensitive = facts.isNamedBeside && !facts.sensitive ? this.#namedBeside(key, object) : facts.sensitive;
      const redacted = sensitive
        ? this.#hidden(sensitive, value, label, depth)
        : this.redact(value, (facts.isVague && label) || key, depth);
      let { name } = facts;
      if (!copy && redacted === value && name === key) continue;
      copy ??= membersBefore(key, object);
      while (name !== key && (Object.hasOwn(copy, name) || Object.hasOwn(object, name))) {
        name = `${facts.name} (${++renamed + 1})`;
      }
      setMember(copy, name, redacted);
    }
    return copy ?? object;
  }

  /** A sentence that happens to end in "password" is not a name. */
  #named(name: Json | undefined): SensitiveKey | null {
    return typeof name === "string" && !/\s/.test(name) ? this.#keys.classify(name) : null;
  }

  /** For `{ name: "DB_PASSWORD", value: "…" }`, and what a browser agent types into a password field. */
  #namedBeside(key: string, object: JsonObject): SensitiveKey | null {
    if (key === "Value") return this.#named(object.Name ?? object.Key);
    const field = object.selector ?? object.element ?? object.type;
    if (typeof field === "string" && /password/i.test(field)) return this.#named("password");
    return key === "value" ? this.#named(object.name ?? object.key ?? object.field) : null;
  }

  /** For `["--password", "…"]`, and Node's `rawHeaders`. */
  #namedBefore(items: Json[], index: number, label: string): SensitiveKey | null {
    const name = items[index - 1];
    if (typeof name !== "string") return null;
    const isFlag = name.startsWith("--") && !name.includes("=") && !(items[index] as string).startsWith("-");
    return isFlag || (label === "rawHeaders" && index % 2 === 1) ? this.#named(name) : null;
  }

  #hidden(key: SensitiveKey, value: Json, parentKey: string, depth: number): Json {
    if (isJsonObject(value) && isSchema(value, parentKey)) {
      const schema = { ...this.#object(value, "", depth + 1) };
      for (const keyword of SCHEMA_SAMPLES) {
        if (schema[keyword]) schema[keyword] = Array.isArray(schema[keyword]) ? [marker(key.type)] : marker(key.type);
      }
      return schema;
    }
    if (!hides(key, value)) return this.redact(value, "", depth);
    return isMarker(value) || (typeof value === "string" && this.#text.allows(value)) ? value : marker(key.type);
  }
}
