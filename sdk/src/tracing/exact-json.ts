import { isJsonObject, type Json, type JsonObject, mapMembers } from "../../../core/model/index.js";
import { bufferOf, bytesAsJson, bytesOf, digestOf, isBytesType } from "./bytes.js";
import { fromSpanError } from "./span-error.js";
import { singleton, track } from "./state.js";
import { Copier } from "./to-json.js";

// Exact JSON is what a trace holds of a value, with `{ $js: "Date", value }` around each part that JSON has no form
// for, and with the content of bytes. A cassette holds results so, and gives back the same types.

type Tagged = JsonObject & { $js: string };

const entriesOf = (value: Json) =>
  (Array.isArray(value) ? value : Object.entries(value as JsonObject)) as [string, string][];

function regExpOf(value: Json): unknown {
  const [, source, flags] = /^\/(.*)\/([a-z]*)$/s.exec(String(value)) ?? [];
  return source ? new RegExp(source, flags) : value;
}

function errorOf({ name, message, stack, cause, ...members }: JsonObject): Error {
  const error = fromSpanError({ type: String(name), message: String(message) });
  for (const [key, value] of Object.entries({ stack, cause })) {
    if (value !== undefined) Object.defineProperty(error, key, { value, writable: true, configurable: true });
  }
  return Object.defineProperties(error, Object.getOwnPropertyDescriptors(members));
}

/** Each may throw for a value that masking or an edit has changed, which then stays as it is. */
const REVIVERS = new Map<string, (value: Json) => unknown>([
  ["Date", (value) => (/^(?:[+-]?\d{4,}-|Invalid Date$)/.test(String(value)) ? new Date(String(value)) : value)],
  ["URL", (value) => new URL(String(value))],
  ["BigInt", (value) => BigInt(String(value))],
  ["Number", (value) => (/^(?:NaN|-?Infinity)$/.test(String(value)) ? Number(value) : value)],
  ["RegExp", regExpOf],
  ["Error", (value) => (isJsonObject(value) && "stack" in value ? errorOf(value) : value)],
  ["Set", (value) => (Array.isArray(value) ? new Set(value) : value)],
  ["Map", (value) => (typeof value === "object" ? new Map(entriesOf(value)) : value)],
  [
    "Map<number>",
    (value) => (typeof value === "object" ? new Map(entriesOf(value).map(([key, one]) => [+key, one])) : value),
  ],
  ["Headers", (value) => (typeof value === "object" ? new Headers(entriesOf(value)) : value)],
  ["URLSearchParams", (value) => (typeof value === "object" ? new URLSearchParams(entriesOf(value)) : value)],
]);

export const isTagged = (value: Json): value is Tagged =>
  isJsonObject(value) && typeof value.$js === "string" && (REVIVERS.has(value.$js) || isBytesType(value.$js));

function typeOf(value: unknown): string {
  if (Buffer.isBuffer(value)) return "Buffer";
  const type = Object.prototype.toString.call(value).slice(8, -1);
  const keys = type === "Map" ? [...(value as Map<unknown, unknown>).keys()] : [];
  return keys.length > 0 && keys.every((key) => typeof key === "number") ? "Map<number>" : type;
}

/** So that one whose content is still being read can be given back. */
const blobs = new WeakMap<Json & object, Blob>();
const blobReads = () => singleton("blob-reads", () => new Set<Promise<unknown>>());

/** A Blob gives its content only later. Undefined once every one that was copied has. */
export function blobsBeingRead(): Promise<unknown> | undefined {
  return blobReads().size > 0 ? Promise.all(blobReads()) : undefined;
}

function blobAsJson($js: string, blob: Blob & { name?: string }, size: Json): Tagged {
  const tagged: Tagged = { $js, type: blob.type, ...(blob.name !== undefined && { name: blob.name }), value: size };
  const fill = (content: ArrayBuffer) => {
    delete tagged.value;
    Object.assign(tagged, bytesAsJson(bufferOf(content)));
  };
  blobs.set(tagged, blob);
  track(blobReads(), blob.arrayBuffer().then(fill));
  return tagged;
}

/** Never throws. Without `keepsBytes`, bytes are only their size. */
export function toExactJson(value: unknown, keepsBytes = true): Json {
  const tag = (original: unknown, copy: Json): Json => {
    const $js = typeOf(original);
    if (REVIVERS.has($js)) return { $js, value: copy };
    if (!keepsBytes || !isBytesType($js)) return copy;
    if ($js === "Blob" || $js === "File") return blobAsJson($js, original as Blob, copy);
    return { $js, ...bytesAsJson(bufferOf(original as ArrayBuffer)) };
  };
  return new Copier(undefined, tag).copy(value);
}

/** A new value each time, since the agent may change what it is given. */
export function fromExactJson(exact: Json | undefined): unknown {
  if (typeof exact !== "object" || exact === null) return exact ?? null;
  if (Array.isArray(exact)) return exact.map(fromExactJson);
  if (!isTagged(exact)) return Object.fromEntries(Object.entries(exact).map(([key, one]) => [key, fromExactJson(one)]));
  const value = fromExactJson(exact.value) as Json;
  try {
    return blobs.get(exact) ?? REVIVERS.get(exact.$js)?.(value) ?? bytesOf(exact.$js, exact) ?? value;
  } catch {
    return value;
  }
}

/** Without the tags. Bytes are their text, or else their digest. */
export function untagged(exact: Json): Json {
  if (!isTagged(exact)) return mapMembers(exact, untagged);
  return typeof exact.base64 === "string" ? digestOf(exact.$js, exact.base64) : untagged(exact.value ?? null);
}

/** The redactor sees each value under its own key, as in a trace, and never base64, in which it would find secrets. */
export function redactExactJson(exact: Json, redact: (value: Json) => Json): Json {
  const retag = (original: Json, masked: Json): Json => {
    if (isTagged(original)) {
      const { base64, value = null, name, ...rest } = original;
      const isIntact = base64 !== undefined && masked === untagged(original);
      return {
        ...rest,
        ...(name && { name: redact(name) }),
        ...(isIntact ? { base64 } : { value: retag(value, masked) }),
      };
    }
    if (typeof original !== "object" || original === null) return masked;
    // A key that was masked is found by its place.
    const members = Object.values(original);
    const counterpart = (key: string, at: number) =>
      (Object.hasOwn(original, key) ? (original as JsonObject)[key] : members[at]) ?? null;
    return mapMembers(masked, (member, key, at) => retag(counterpart(key, at), member));
  };
  const plain = untagged(exact);
  return plain === exact ? redact(exact) : retag(exact, redact(plain));
}
