import { warnOnce } from "../tracing/warn.js";

export interface DeliveryOptions {
  /** How long one HTTP attempt may take. 10,000 by default. */
  timeoutMs?: number | undefined;
  /** Attempts after the first, 0.5, 1, 2… seconds apart. By default 3 in a flush, and no limit in the background. */
  maxRetries?: number | undefined;
  /** How long a flush may take in all, retries included. What it has not sent by then is dropped. 30,000 by default. */
  flushTimeoutMs?: number | undefined;
  /** Roughly the memory that unsent spans may hold. Newer ones are dropped beyond it. 96 MiB by default. */
  maxQueueBytes?: number | undefined;
  /** A larger span has its payloads cut. 8 MiB by default, and at most 32. */
  maxSpanBytes?: number | undefined;
  /** Gzip requests. On by default, except to this machine. */
  compress?: boolean | undefined;
}

export type DeliverySettings = { [Key in keyof DeliveryOptions]-?: NonNullable<DeliveryOptions[Key]> } & {
  /** Undefined when the one given was not a usable URL. */
  endpoint: URL | undefined;
  headers: Record<string, string>;
  /** No `maxRetries` was given, so it holds only while a flush waits. */
  isPatient: boolean;
};

export const LOCAL_ENDPOINT = "http://127.0.0.1:4318";

const MIB = 1024 * 1024;
// A longer timer would fire at once.
const MAX_TIMER_MS = 2 ** 31 - 1;

/** Undefined for a variable that is unset or blank, or that the runtime does not let us read. */
export function environmentVariable(name: string): string | undefined {
  try {
    return process.env[name]?.trim() || undefined;
  } catch {
    return undefined;
  }
}

function amount(option: string, given: number | undefined, variable: string, fallback: number, most: number): number {
  const value = Number(given ?? environmentVariable(variable) ?? fallback);
  if (value >= 0) return Math.min(value, most);
  warnOnce(`${given === undefined ? variable : option} must be a number of 0 or more. Using ${fallback}.`);
  return fallback;
}

export function flushTimeoutOf(given: number | undefined): number {
  return amount("flushTimeoutMs", given, "TELLWATCH_FLUSH_TIMEOUT_MS", 30_000, MAX_TIMER_MS);
}

function endpointUrl(endpoint: string): URL | undefined {
  const url = URL.canParse(endpoint) ? new URL(endpoint) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  warnOnce("the endpoint must be a URL that starts with http:// or https:// and holds no password. Nothing is sent.");
  return undefined;
}

export function deliverySettings(
  endpoint: string,
  headers: Record<string, string>,
  options: DeliveryOptions,
): DeliverySettings {
  const url = endpointUrl(endpoint);
  return {
    endpoint: url,
    headers,
    isPatient: (options.maxRetries ?? environmentVariable("TELLWATCH_MAX_RETRIES")) === undefined,
    timeoutMs: amount("timeoutMs", options.timeoutMs, "TELLWATCH_TIMEOUT_MS", 10_000, MAX_TIMER_MS),
    maxRetries: amount("maxRetries", options.maxRetries, "TELLWATCH_MAX_RETRIES", 3, Number.POSITIVE_INFINITY),
    flushTimeoutMs: flushTimeoutOf(options.flushTimeoutMs),
    maxQueueBytes: amount("maxQueueBytes", options.maxQueueBytes, "TELLWATCH_MAX_QUEUE_BYTES", 96 * MIB, 4096 * MIB),
    maxSpanBytes: amount("maxSpanBytes", options.maxSpanBytes, "TELLWATCH_MAX_SPAN_BYTES", 8 * MIB, 32 * MIB),
    compress: options.compress ?? !/^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(url?.hostname ?? ""),
  };
}

export function urlOf(endpoint: URL, path: string): string {
  const url = new URL(endpoint);
  if (path) url.pathname = url.pathname.replace(/\/+$/, "") + path;
  return url.href;
}
