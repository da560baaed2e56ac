import { isDeepStrictEqual } from "node:util";
import { isJsonObject, type Json, type JsonObject } from "../../core/model/index.js";
import type { Redactor } from "../../core/redaction/index.js";
import { formatOf } from "../formats/document.js";
import { readValue } from "../formats/otlp/wire.js";

/** Ids and times are long runs of digits that a pattern could mistake for a card, and no reader could then use. */
const WIRE_FIELD = /^(traceId|spanId|parentSpanId|(start|end)?[tT]imeUnixNano)$/;

function anyValueOf(value: Json): JsonObject {
  if (Array.isArray(value)) return { arrayValue: { values: value.map(anyValueOf) } };
  if (isJsonObject(value)) {
    return {
      kvlistValue: { values: Object.entries(value).map(([key, member]) => ({ key, value: anyValueOf(member) })) },
    };
  }
  if (typeof value === "number")
    return Number.isSafeInteger(value) ? { intValue: String(value) } : { doubleValue: value };
  return value === null ? {} : { [typeof value === "string" ? "stringValue" : "boolValue"]: value };
}

/** OTLP writes `password: x` as `{ key: "password", value: { stringValue: x } }`, where a redactor sees no such key. */
function redactAttribute(pair: JsonObject, name: string, redact: Redactor): Json {
  const plain = { [name]: readValue(pair.value) };
  const masked = redact(plain);
  const [[key, value] = [name, null]] = Object.entries(masked ?? {});
  return { key, value: isDeepStrictEqual(masked, plain) ? redactOtlp(pair.value ?? {}, redact) : anyValueOf(value) };
}

function redactOtlp(value: Json, redact: Redactor): Json {
  if (Array.isArray(value)) return value.map((entry) => redactOtlp(entry, redact));
  if (!isJsonObject(value)) return typeof value === "string" ? redact(value) : value;
  if (typeof value.key === "string") return redactAttribute(value, value.key, redact);
  const members = Object.entries(value).flatMap(([key, member]) => {
    if (typeof member === "object") return [[key, redactOtlp(member, redact)]];
    return WIRE_FIELD.test(key) ? [[key, member]] : Object.entries(redact({ [key]: member }) ?? {});
  });
  return Object.fromEntries(members);
}

/** A masked copy of a file's value, in the format that it had. */
export function redactDocument(value: Json, redact: Redactor): Json {
  return formatOf(value) === "otlp" ? redactOtlp(value, redact) : redact(value);
}
