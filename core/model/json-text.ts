import { isJsonObject, type Json, parseJson, setMember } from "./json.js";

/** JSON inside a string is left as text when it nests deeper than this. */
const MAX_EMBEDDED_NESTING = 100;

const NUMBER = /-?Infinity|NaN|-?\d[\d.eE+-]*/y;
const LONG_INTEGER = /^-?[1-9]\d{15,}$/;
const SURROGATE_ESCAPE = /\\ud[89a-f]/i;
const ESCAPE = /\\(?:\\|ud[89ab][\da-f]{2}\\ud[c-f][\da-f]{2}|(ud[89a-f][\da-f]{2}))/gi;

/** The index after the string whose opening quote is before `from`. */
export function endOfString(text: string, from: number): number {
  for (let quote = text.indexOf('"', from); quote !== -1; quote = text.indexOf('"', quote + 1)) {
    let slashes = 0;
    while (text[quote - 1 - slashes] === "\\") slashes++;
    if (slashes % 2 === 0) return quote + 1;
  }
  return text.length;
}

function numberAt(text: string, index: number): string {
  NUMBER.lastIndex = index;
  return NUMBER.exec(text)?.[0] ?? "";
}

function exactForm(token: string): string {
  if (token === "NaN" || token.endsWith("Infinity")) return "null";
  return LONG_INTEGER.test(token) && String(Number(token)) !== token ? `"${token}"` : token;
}

/**
 * Rewrites JSON text so that `JSON.parse` neither refuses nor corrupts what other languages write: Python's `NaN` and
 * `Infinity` become null, an integer that a double cannot hold becomes a string, and half a surrogate pair becomes
 * U+FFFD. Undefined when the text nests deeper than `maxNesting`.
 */
export function portableJson(text: string, maxNesting: number): string | undefined {
  let result = "";
  let copied = 0;
  let depth = 0;
  for (let index = 0; index < text.length; ) {
    const character = text.charAt(index++);
    if (character === '"') index = endOfString(text, index);
    else if (character === "]" || character === "}") depth--;
    else if (character === "[" || character === "{") depth++;
    else if (!" :,".includes(character)) {
      const start = index - 1;
      const token = numberAt(text, start);
      if (exactForm(token) !== token) {
        result += text.slice(copied, start) + exactForm(token);
        copied = start + token.length;
      }
      index = start + (token.length || 1);
    }
    if (depth > maxNesting) return undefined;
  }
  result += text.slice(copied);
  return SURROGATE_ESCAPE.test(result) ? result.replace(ESCAPE, (all, lone) => (lone ? "\\ufffd" : all)) : result;
}

/** The object or array that a string holds as JSON; any other value as it is. */
export function structured(value: Json): Json {
  if (typeof value !== "string" || !/^\s*[[{]/.test(value)) return value;
  return parseJson(portableJson(value, MAX_EMBEDDED_NESTING) ?? "") ?? value;
}

/** The value under a path of keys and indexes, or undefined where the path leads nowhere or to null. */
export function valueAt(value: Json | undefined, ...path: (string | number)[]): NonNullable<Json> | undefined {
  let found = value;
  for (const step of path) {
    if (typeof step === "number") found = Array.isArray(found) ? found[step] : undefined;
    else found = isJsonObject(found) && Object.hasOwn(found, step) ? found[step] : undefined;
  }
  return found ?? undefined;
}

/** The first of `values` that is a string with something in it. */
export function firstText(...values: unknown[]): string | undefined {
  for (const value of values) if (typeof value === "string" && value !== "") return value;
  return undefined;
}

/** `fields` without those that are undefined, which JSON cannot hold. */
export function definedFields<Fields extends object>(fields: Fields): Fields {
  const defined = {} as Fields;
  for (const key of Object.keys(fields)) {
    const value = fields[key as keyof Fields];
    if (value !== undefined) setMember(defined as Record<string, unknown>, key, value);
  }
  return defined;
}
