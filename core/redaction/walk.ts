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
import { NAMED_BESIDE, named, namedBeside, sensitiveHeadings } from "./records.js";
import type { PassOptions } from "./redactor.js";
import { isPackage, isSchema, SCHEMA_SAMPLES } from "./schema.js";
import type { TextRedactor } from "./text-redactor.js";

const DEEPEST = 1000;
/** Text this long is remembered, and is not read as the value of its key. */
const LONG_TEXT = 128;
const LONG_LIST = 16;
/** Keys that say less about their value than the key above them: `phone: { home: … }`. */
const VAGUE_KEY = /^(?:number|value|home|work|primary|national)$/;
/** Keys for the rows of a table whose headings stand beside them. */
const ROWS = /^(?:rows|data|values|records|results)$/;
const PASSWORD: SensitiveKey = { type: "password", hides: "filled" };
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
    name: new Walk(rules).redact(key) as string,
    sensitive: keys.classify(key),
    isVague: VAGUE_KEY.test(key),
    isNamedBeside: NAMED_BESIDE.has(key) || ROWS.test(key),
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
  readonly #conversations: Json[][] | undefined;
  readonly #items = new Map<object, Json>();
  /** The latest long list that starts with each object. A history repeats it, and comparing beats looking up. */
  readonly #lists = new Map<object, [items: Json[], copies: Json[]]>();
  readonly #texts = new TextMap<string>();

  constructor({ keys, text, factsOf }: WalkRules, options?: PassOptions) {
    this.#keys = keys;
    this.#text = text;
    this.#factsOf = factsOf;
    this.#sharesUnchanged = options?.sharesUnchanged === true;
    this.#conversations = options?.conversations;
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
    const shaped = isJsonObject(name) ? this.#noteConversation(items) : this.#shapedList(items, label, depth);
    if (shaped) return shaped;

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

  #noteConversation(items: Json[]): undefined {
    const first = items[0] as JsonObject;
    if (items.length > 1 && (first.role ?? first.type ?? first.id) !== undefined) this.#conversations?.push(items);
  }

  #shapedList(items: Json[], label: string, depth: number): Json[] | undefined {
    const [first = null, second] = items;
    if (typeof first === "string") {
      // A header as `Headers` and `Map` list it. At the top, two strings are more likely a list of names.
      const key = items.length === 2 && label === "" && depth > 1 && named(first, this.#keys);
      return key && typeof second === "string" ? [this.redact(first), this.#hidden(key, second, "", depth)] : undefined;
    }
    // A sheet with its headings in the first row, unless that is such a pair.
    if (!Array.isArray(first) || !Array.isArray(second) || (first.length === 2 && named(first[0], this.#keys))) return;
    const headings = sensitiveHeadings(first, this.#keys);
    return (
      headings && [first.map((name) => this.redact(name, "", depth)), ...this.#rows(items.slice(1), headings, depth)]
    );
  }

  #rows(rows: Json[], headings: string[], depth: number): Json[] {
    const cell = (value: Json, index: number) => {
      const key = this.#keys.classify(headings[index] ?? "");
      return key ? this.#hidden(key, value, "", depth + 1) : this.redact(value, headings[index], depth + 1);
    };
    return rows.map((row) => (Array.isArray(row) ? row.map(cell) : this.redact(row, "", depth)));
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
      const redacted =
        facts.sensitive || facts.isNamedBeside
          ? this.#member(key, object, label, depth)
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

  #member(key: string, object: JsonObject, label: string, depth: number): Json {
    const value = object[key] as Json;
    const facts = this.#factsOf(key);
    const sensitive = facts.sensitive ?? (NAMED_BESIDE.has(key) ? namedBeside(key, object, this.#keys) : null);
    if (sensitive) return this.#hidden(sensitive, value, label, depth);
    if (Array.isArray(value) && Array.isArray(value[0])) {
      const headings = sensitiveHeadings(
        object.columns ?? object.headers ?? object.header ?? object.fields,
        this.#keys,
      );
      if (headings) return this.#rows(value, headings, depth + 1);
    }
    return this.redact(value, (facts.isVague && label) || key, depth);
  }

  /** For `["--password", "…"]`, and Node's `rawHeaders`. */
  #namedBefore(items: Json[], index: number, label: string): SensitiveKey | null {
    const name = items[index - 1];
    if (typeof name !== "string") return null;
    const isFlag = name.startsWith("--") && !name.includes("=") && !(items[index] as string).startsWith("-");
    return isFlag || (label === "rawHeaders" && index % 2 === 1) ? named(name, this.#keys) : null;
  }

  #schema(key: SensitiveKey, value: JsonObject, depth: number): JsonObject {
    const schema = { ...this.#object(value, "", depth + 1) };
    for (const keyword of SCHEMA_SAMPLES) {
      if (schema[keyword]) schema[keyword] = Array.isArray(schema[keyword]) ? [marker(key.type)] : marker(key.type);
    }
    return schema;
  }

  #hidden(key: SensitiveKey, value: Json, parentKey: string, depth: number): Json {
    if (isJsonObject(value) && isSchema(value, parentKey)) return this.#schema(key, value, depth);
    // `auth: [user, password]`
    if (key.type === "token" && key.hides === "text" && Array.isArray(value) && value.length === 2) {
      return [this.redact(value[0] ?? null, "", depth + 1), this.#hidden(PASSWORD, value[1] ?? null, "", depth + 1)];
    }
    if (!hides(key, value) || (!key.isAdded && isJsonObject(value) && isPackage(value)))
      return this.redact(value, "", depth);
    return isMarker(value) || (typeof value === "string" && this.#text.allows(value)) ? value : marker(key.type);
  }
}
