import { type Json, parseJson } from "../../../../core/model/index.js";
import { httpErrorOf } from "../protocols/provider-error.js";

/** A model call that failed. Its message never holds the key or the request. */
export class LLMError extends Error {
  override name = "LLMError";
  /** Absent when no response came. */
  readonly status: number | undefined;
  /** Whether the same call may work later. */
  readonly retryable: boolean;

  constructor(message: string, options: { status?: number; retryable: boolean; cause?: unknown }) {
    super(message, "cause" in options ? { cause: options.cause } : undefined);
    this.status = options.status;
    this.retryable = options.retryable;
  }
}

export interface Target {
  /** What error messages call it. */
  label: string;
  url: URL;
  headers: Headers;
  fetch: typeof fetch | undefined;
  timeoutMs: number;
  maxRetries: number;
}

const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 60_000;

type Attempt = { body: Json } | { error: LLMError; waitMs?: number | undefined };

export async function postJson(target: Target, request: Json): Promise<Json> {
  const text = JSON.stringify(request);
  for (let retries = 0; ; retries++) {
    const result = await attempt(target, text);
    if ("body" in result) return result.body;
    const { error, waitMs = Math.min(FIRST_WAIT_MS * 2 ** retries, LONGEST_WAIT_MS) } = result;
    if (!error.retryable || retries >= target.maxRetries || waitMs > LONGEST_WAIT_MS) throw error;
    await new Promise((resolve) => setTimeout(resolve, waitMs));
  }
}

async function attempt(
  { label, url, headers, fetch: send = fetch, timeoutMs }: Target,
  body: string,
): Promise<Attempt> {
  const signal = AbortSignal.timeout(timeoutMs);
  let response: Response | undefined;
  let text: string;
  try {
    // Following a redirect would hand the key to an address that nobody configured.
    response = await send(url.href, { method: "POST", headers, body, signal, redirect: "manual" });
    text = await response.text();
  } catch (cause) {
    // The network fails with a TypeError. Anything else is the caller's own fetch, or a cassette, refusing the call.
    if (!signal.aborted && !(cause instanceof TypeError)) throw cause;
    const reason = cause instanceof Error && cause.cause instanceof Error ? cause.cause : cause;
    const problem = signal.aborted ? `did not answer within ${timeoutMs} ms` : `could not be reached (${reason})`;
    return { error: new LLMError(`${label} at ${url.origin} ${problem}.`, { retryable: true, cause }) };
  }
  const { ok, status } = response;
  const parsed = parseJson(text) ?? text;
  if (ok) return { body: parsed };
  const retryable = status === 408 || status === 409 || status === 429 || status >= 500;
  const error = new LLMError(`${label} answered ${httpErrorOf(status, parsed).message}`, { status, retryable });
  return { error, waitMs: askedWaitMs(response.headers) };
}

function askedWaitMs(headers: Headers): number | undefined {
  const after = headers.get("retry-after") ?? "";
  const readings = [
    Number.parseFloat(headers.get("retry-after-ms") ?? ""),
    Number.parseFloat(after) * 1000,
    Date.parse(after) - Date.now(),
  ];
  return readings.find((ms) => ms >= 0);
}
