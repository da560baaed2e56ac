import { definedFields, firstText, isJsonObject, type Json, type JsonObject } from "../../../core/model/index.js";

// Providers and frameworks hand us values of no guaranteed shape. These read them without ever throwing.

export function objectOf(value: unknown): JsonObject {
  return isJsonObject(value) ? value : {};
}

export function objectsOf(value: unknown): JsonObject[] {
  return Array.isArray(value) ? value.filter(isJsonObject) : [];
}

export function numberOf(value: unknown): number | undefined {
  return typeof value === "number" && Number.isFinite(value) ? value : undefined;
}

/** `definedFields`, for a result that is used as JSON. */
export function defined(fields: Record<string, Json | undefined>): JsonObject {
  return definedFields(fields) as JsonObject;
}

/** Adds a piece of streamed text to a field, and says whether there was any. */
export function appendText(target: JsonObject, key: string, piece: unknown): boolean {
  const text = firstText(piece);
  if (text !== undefined) target[key] = (firstText(target[key]) ?? "") + text;
  return text !== undefined;
}
