import { randomBytes } from "node:crypto";
import { z } from "zod";
import { Rewriter } from "../../core/history/index.js";
import type { Span, TraceHeader } from "../../core/model/index.js";
import { ATTRIBUTE } from "../../core/model/index.js";
import {
  beginRedaction,
  buildEngine,
  compilePattern,
  configuredFingerprintKey,
  type Hearsay,
  isMarker,
  KeyClassifier,
  keyedDigest,
  type Markers,
  type MaskType,
  marker,
  markersFor,
  type Redactor,
  redactorFor,
} from "../../core/redaction/index.js";
import type { PackedFragment } from "../formats/fragment.js";
import { boundedFinder } from "./linear-patterns.js";
import { createAnswerFinder } from "./redact-answers.js";

const entry = z.string().min(1).max(1000);
const listOf = (item: z.ZodString) => z.array(item).max(200).default([]);
const pattern = entry.superRefine((source, context) => {
  try {
    compilePattern(source);
  } catch (error) {
    context.addIssue({ code: "custom", message: (error as Error).message });
  }
});

/** What a project masks in data that no SDK has redacted. */
export const redactionPolicySchema = z.strictObject({
  mode: z.enum(["strict", "fingerprint", "secrets"]).default("strict"),
  /** A secret. Without it, fingerprint mode takes TELLWATCH_FINGERPRINT_KEY, or else the store's own key. */
  fingerprintKey: entry.optional(),
  patterns: listOf(pattern),
  keys: listOf(entry),
  /** Values to keep: exact, or `*@example.com` for all that end so. */
  allow: listOf(entry),
  allowKeys: listOf(entry),
  ipAddresses: z.boolean().default(false),
});
export type RedactionPolicy = z.infer<typeof redactionPolicySchema>;

const PERSONAL: MaskType[] = ["email", "phone", "iban", "ssn"];
/** Where a source with no trace header keeps these ids. */
const ID_ATTRIBUTES = [ATTRIBUTE.userId, ATTRIBUTE.sessionId];
/** Keys the digests where there is no project. */
export const PROCESS_SALT = randomBytes(32).toString("hex");

function redactorOf(policy: RedactionPolicy, markers: Markers): Redactor {
  const engine = buildEngine("custom", policy, policy.mode === "secrets" ? PERSONAL : [], markers, boundedFinder);
  return redactorFor(() => engine);
}

/** Masks any JSON value or text by the policy. `salt` is a secret that the store keeps. */
export function createPolicyRedactor(policy: RedactionPolicy, salt = PROCESS_SALT): Redactor {
  const key = policy.mode === "fingerprint" ? (policy.fingerprintKey ?? configuredFingerprintKey() ?? salt) : null;
  return redactorOf(policy, markersFor(key));
}

/** Masks a user or session id with a keyed digest in each marker, so that two users do not become one. */
function createIdRedactor(policy: RedactionPolicy, salt: string): (id: string, key: string) => string {
  const markers: Markers = (type, value) =>
    marker(type, `id=${keyedDigest(type === "email" ? value.toLowerCase() : value, salt)}`);
  const redact = redactorOf(policy, markers);
  const keys = new KeyClassifier(policy.keys, policy.allowKeys);
  return (id, key) => (keys.classify(key) && !isMarker(id) ? markers("secret", id) : (redact(id) as string));
}

/** A user id, or with `ATTRIBUTE.sessionId` as `key` a session id, as it is stored under `policy`. */
export function storedIdOf(
  id: string,
  policy: RedactionPolicy,
  salt = PROCESS_SALT,
  key: string = ATTRIBUTE.userId,
): string {
  return createIdRedactor(policy, salt)(id, key);
}

export type FragmentRedactor = (fragment: PackedFragment) => PackedFragment;

/**
 * The redaction that every way in shares. Payloads that an SDK has masked keep its mode and are checked again for
 * secrets; names and ids, which the SDK sends as they are, follow the policy unless the SDK was in test mode.
 * What has nothing to mask is shared with the given fragment.
 */
export function createFragmentRedactor(policy: RedactionPolicy, salt = PROCESS_SALT): FragmentRedactor {
  const secretsOnly: RedactionPolicy = { ...policy, mode: "secrets" };
  const full = { text: createPolicyRedactor(policy, salt), id: createIdRedactor(policy, salt) };
  const secrets = { text: createPolicyRedactor(secretsOnly), id: createIdRedactor(secretsOnly, salt) };
  const findAnswers = createAnswerFinder();

  return (fragment) => {
    const sdkMode = fragment.redaction;
    const payloads = beginRedaction(sdkMode ? secrets.text : full.text, { sharesUnchanged: true });
    const labels = sdkMode === "test" ? secrets : full;
    const names = beginRedaction(labels.text);
    const name = (text: string) => names.value(text) as string;

    const redactSpan = (span: Span): Span => {
      const redacted = payloads.span(span);
      for (const key of ID_ATTRIBUTES) {
        const id = span.attributes[key];
        if (typeof id === "string") redacted.attributes = { ...redacted.attributes, [key]: labels.id(id, key) };
      }
      redacted.name = name(span.name);
      if (span.model !== undefined) redacted.model = name(span.model);
      return redacted;
    };
    const redactHeader = (header: TraceHeader): TraceHeader => {
      const { redaction: _, ...redacted } = payloads.header(header);
      return {
        ...redacted,
        name: name(header.name),
        ...(header.sessionId !== undefined && { sessionId: labels.id(header.sessionId, ATTRIBUTE.sessionId) }),
        ...(header.userId !== undefined && { userId: labels.id(header.userId, ATTRIBUTE.userId) }),
        ...(header.redaction && { redaction: header.redaction }),
      };
    };
    const rewrite = (): PackedFragment => {
      const rewriter = new Rewriter(fragment.shared, payloads.valueIn(fragment.traceId));
      const header = fragment.header && { header: rewriter.step(fragment.header, redactHeader) };
      const spans = fragment.spans.map((span) => rewriter.step(span, redactSpan));
      const { shared, isWhole } = rewriter.finish(marker("secret"));
      return { ...fragment, ...header, spans, shared, endsTable: fragment.endsTable || !isWhole };
    };

    const hearsay = payloads.hearsay as Hearsay;
    findAnswers(fragment, hearsay);
    const known = hearsay.of(fragment.traceId)?.size;
    const redacted = rewrite();
    // An answer that came to light on the way may stand in what was done before it.
    return hearsay.of(fragment.traceId)?.size === known ? redacted : rewrite();
  };
}
