import type { SpanError } from "../../../../core/model/index.js";
import { firstText, isJsonObject, type Json } from "../../../../core/model/index.js";
import { objectOf } from "../fields.js";

const LONGEST_PLAIN_BODY = 500;

/** What a failed response says. The message starts with the status, as in the providers' own clients. */
export function httpErrorOf(status: number, body: Json): SpanError {
  const { type, message } = errorOf(body);
  return { type, message: `${status} ${message}`.trim() };
}

/** The error that a successful response or one of its events carries in place of an answer. */
export function inlineErrorOf(body: Json): SpanError | undefined {
  const fields = objectOf(body);
  return fields.error || fields.type === "error" ? errorOf(body) : undefined;
}

function errorOf(body: Json): SpanError {
  const outer = objectOf(body);
  const error = isJsonObject(outer.error) ? outer.error : outer;
  const said = firstText(error.message, outer.error, outer.detail);
  return {
    type: (error.type === "error" ? undefined : firstText(error.type)) ?? firstText(error.code) ?? "APIError",
    // Left whole or left out: a cut made before redaction could halve a secret and hide it from the redactor.
    message: said ?? plainly(typeof body === "string" ? body.trim() : JSON.stringify(body)),
  };
}

function plainly(text: string): string {
  return text.length > LONGEST_PLAIN_BODY ? `(a body of ${text.length} characters that names no error)` : text;
}
