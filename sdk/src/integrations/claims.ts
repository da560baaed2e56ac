import type { Json, JsonObject } from "../../../core/model/index.js";
import { type Context, currentContext } from "../tracing/context.js";
import type { Circumstances } from "../tracing/interceptor.js";
import type { RecordingSpan } from "../tracing/recording-span.js";
import { singleton } from "../tracing/state.js";
import { objectOf, objectsOf } from "./fields.js";

/**
 * A framework's word that it has a span for a model call. The HTTP layer, when it sees the same call, then opens no
 * span of its own, and only records or replays it.
 */
export interface Claim {
  readonly span: RecordingSpan;
  /** Set by the HTTP layer: the request as it was sent. */
  sent?: JsonObject;
  /** Set by the HTTP layer: what the interceptor threw. */
  refusal?: unknown;
  /** Set by the framework. */
  intercepts?: Circumstances["frameworkIntercepts"];
}

interface Expectation {
  claim: Claim;
  key: string;
  /** The run that was current where the call was made. */
  ambient: Context["recorder"] | undefined;
  isSending: boolean;
}

const claims = () =>
  singleton("model-call-claims", () => ({
    bySpan: new WeakMap<RecordingSpan, Claim>(),
    expected: new Map<string, Set<Expectation>>(),
    expectations: new WeakMap<RecordingSpan, Expectation>(),
  }));

/** What a framework and its provider's request agree on, whatever the one adds or rewrites. */
function keyOf(input: Json): string {
  const { messages, input: texts } = objectOf(input);
  return messages ? String(objectsOf(messages).at(-1)?.content ?? "") : JSON.stringify([texts].flat());
}

/** Claims the requests that are made with `span` as the current span. */
export function claimInside(span: RecordingSpan): Claim {
  const claim = { span };
  claims().bySpan.set(span, claim);
  return claim;
}

/** Where a framework gives no way to make `span` current, its request is known by its content, until `release`. */
export function claimByContent(span: RecordingSpan): Claim {
  const { expected, expectations } = claims();
  const key = keyOf(span.input);
  const expectation = { claim: { span }, key, ambient: currentContext().recorder, isSending: false };
  expected.set(key, (expected.get(key) ?? new Set()).add(expectation));
  expectations.set(span, expectation);
  return expectation.claim;
}

/** A model of another protocol goes past the HTTP layer, but its reply too may ask for a tool that must not run. */
export function admitUnseen({ span, sent, intercepts }: Claim, reply: Json): void {
  if (sent) return;
  for (const interceptor of span.context.interceptors) interceptor.admit?.(reply, { frameworkIntercepts: intercepts });
}

export const contentClaimOf = (span: RecordingSpan): Claim | undefined => claims().expectations.get(span)?.claim;

export function release(span: RecordingSpan): void {
  const { expected, expectations } = claims();
  const expectation = expectations.get(span);
  if (!expectation) return;
  const alike = expected.get(expectation.key);
  if (alike?.delete(expectation) && alike.size === 0) expected.delete(expectation.key);
}

/** The claim on a request that is about to be sent. After `failed`, the claim also covers a retry. */
export function takeClaim(context: Context, input: Json): { claim: Claim; failed(): void } | undefined {
  const { bySpan, expected } = claims();
  const claim = context.span && bySpan.get(context.span);
  if (claim) return { claim, failed() {} };
  if (expected.size === 0) return undefined;
  for (const expectation of expected.get(keyOf(input)) ?? []) {
    const runs = [expectation.ambient, expectation.claim.span.context.recorder];
    if (expectation.isSending || !runs.includes(context.recorder)) continue;
    expectation.isSending = true;
    return { claim: expectation.claim, failed: () => (expectation.isSending = false) };
  }
  return undefined;
}
