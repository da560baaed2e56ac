import type { SpanError } from "../../../core/model/index.js";

/** Also true of an error from another realm, such as a test runner's sandbox. */
export function isError(value: unknown): value is Error {
  return value instanceof Error || Object.prototype.toString.call(value) === "[object Error]";
}

/** A subclass that sets no `name` of its own is still known by its class. */
export function errorTypeOf(error: Error): string {
  return String((error.name !== "Error" && error.name) || error.constructor?.name || "Error");
}

/** Describes whatever was thrown. `describe` gives the text of an object that has no message. Never throws. */
export function toSpanError(thrown: unknown, describe: (value: object) => string = String): SpanError {
  try {
    if (typeof thrown !== "object" || thrown === null) return { type: "Error", message: String(thrown) };
    const { type, name, message, stack } = thrown as Record<string, unknown>;
    const named = [type, name].find((label) => typeof label === "string") ?? "Error";
    return {
      type: isError(thrown) ? errorTypeOf(thrown) : named,
      message: typeof message === "string" ? message : describe(thrown),
      ...(typeof stack === "string" && { stack }),
    };
  } catch {
    return { type: "Error", message: "[Unreadable]" };
  }
}

/** An error to throw in place of a recorded one. */
export function fromSpanError({ type, message }: SpanError): Error {
  const Kind = [TypeError, RangeError, SyntaxError].find(({ name }) => name === type) ?? Error;
  return Object.defineProperty(new Kind(message), "name", { value: type, writable: true, configurable: true });
}
