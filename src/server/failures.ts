import { DEFAULT_REDACTOR } from "../../core/redaction/index.js";
import { FormatError } from "../formats/fragment.js";
import { NestingError } from "../formats/parse-json.js";
import { SearchError, StoreInputError, StoreUnavailableError } from "../store/errors.js";
import { StaleRevisionError } from "../store/revisions.js";
import { HttpError, type Refusal } from "./errors.js";
import { errorFields, type Log } from "./log.js";

const MISTAKES = { invalid: 400, "not-found": 404, conflict: 409 } as const;

/** A message may name a key, an id or a search word that the sender chose, and senders log what they are told. */
export const masked = (message: string) => String(DEFAULT_REDACTOR(message));

/** The answer to whatever a handler threw. */
export function refusalOf(error: unknown, route: string, log: Log): Refusal {
  const { refusal } = httpErrorOf(error);
  if (refusal.status >= 500 && !(error instanceof HttpError)) {
    log.error({ route, status: refusal.status, ...errorFields(error) }, "request failed");
  }
  const details = refusal.body.details?.map(({ path, message }) => ({ path: masked(path), message: masked(message) }));
  return { ...refusal, body: { ...refusal.body, error: masked(refusal.body.error), details } };
}

function httpErrorOf(error: unknown): HttpError {
  if (error instanceof HttpError) return error;
  if (error instanceof FormatError) {
    return new HttpError(
      error instanceof NestingError ? 413 : 400,
      `The request body cannot be read: ${error.message}`,
    );
  }
  if (error instanceof SearchError)
    return new HttpError(400, error.message, { code: "bad-search", range: error.range });
  if (error instanceof StaleRevisionError) return new HttpError(409, error.message, { code: "stale-revision" });
  if (error instanceof StoreInputError) return new HttpError(MISTAKES[error.mistake], error.message);
  if (error instanceof StoreUnavailableError) {
    // Not the error's own message, which can name the database's host and user.
    const message = `The database is unavailable (${error.outage}). Try again shortly.`;
    return new HttpError(503, message, { retryAfterSeconds: 2 });
  }
  return new HttpError(500, "The server failed. Its log says where.");
}
