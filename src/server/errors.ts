import type { ErrorBody } from "./routes/schemas.js";

const CODES = {
  400: "bad-request",
  401: "unauthenticated",
  403: "forbidden",
  404: "not-found",
  405: "method-not-allowed",
  409: "conflict",
  413: "too-large",
  415: "unsupported-media-type",
  429: "rate-limited",
  500: "internal",
  502: "upstream",
  503: "unavailable",
} as const;

export type ErrorStatus = keyof typeof CODES;

/** An `HttpError` as plain data, which can cross between threads. */
export interface Refusal {
  status: ErrorStatus;
  body: ErrorBody;
  retryAfterSeconds?: number;
}

/** Thrown by a handler to answer with this status and message. */
export class HttpError extends Error {
  override name = "HttpError";
  readonly refusal: Refusal;

  constructor(
    status: ErrorStatus,
    message: string,
    more: Partial<Omit<ErrorBody, "error">> & { retryAfterSeconds?: number } = {},
  ) {
    super(message);
    const { code = CODES[status], retryAfterSeconds, ...rest } = more;
    this.refusal = { status, body: { error: message, code, ...rest }, retryAfterSeconds };
  }
}

/** `value`, or a 404 that names `what` when there is none. */
export function found<T>(value: T | null | undefined | false, what: string): T {
  if (value === undefined || value === null || value === false) {
    throw new HttpError(404, `There is no such ${what} in this project.`);
  }
  return value;
}

export function overloaded(cause: string): HttpError {
  return new HttpError(503, `The server is overloaded: ${cause}. Try again shortly.`, {
    code: "overloaded",
    retryAfterSeconds: 1,
  });
}
