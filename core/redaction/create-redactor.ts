import type { Json, RedactionMode } from "../model/index.js";
import { Hearsay } from "./answers.js";
import { fingerprintOf } from "./fingerprint.js";
import { KeyClassifier } from "./keys.js";
import { isMarker, type Markers, type MaskType, marker } from "./markers.js";
import { listOf, nativeFinder, type Pattern } from "./patterns.js";
import { type Engine, type Redactor, redactorFor } from "./redactor.js";
import { Scanner } from "./scanner.js";
import { TextRedactor } from "./text-redactor.js";
import { Walk, walkRules } from "./walk.js";

/** Changes to what is masked. */
export interface RedactionRules {
  /** More expressions to mask. A group named `secret` limits masking to that group. */
  patterns?: Iterable<Pattern>;
  /** More keys whose values are masked whole, in any letter style. */
  keys?: Iterable<string>;
  /** Values to leave as they are: a string in any case, `*@example.com`, or whatever an expression matches. */
  allow?: Iterable<Pattern>;
  /** Keys that are not masked for their name. Their values are still searched. */
  allowKeys?: Iterable<string>;
  /** Also mask IPv4 and IPv6 addresses. */
  ipAddresses?: boolean;
}

export interface RedactorOptions extends RedactionRules {
  /** Turns on fingerprint mode: masked e-mail addresses and phone numbers can be compared, but not read. */
  fingerprintKey?: string | null;
  /** Leaves e-mail addresses and phone numbers as they are. Wins over `fingerprintKey`. */
  testMode?: boolean;
}

export function markersFor(key: string | null | undefined): Markers {
  return (type, value) =>
    key && (type === "email" || type === "phone")
      ? marker(type, `fp=${fingerprintOf(type, value, key)}`)
      : marker(type);
}

/** Validates and compiles `rules` once. Types in `unmasked` are left as they are. */
export function buildEngine(
  mode: RedactionMode,
  rules: RedactionRules,
  unmasked: MaskType[],
  markers: Markers,
  finderOf = nativeFinder,
): Engine {
  const keys = new KeyClassifier(listOf<string>(rules.keys), listOf<string>(rules.allowKeys));
  const skipped = new Set<MaskType>(rules.ipAddresses ? unmasked : [...unmasked, "ip_address"]);
  const scanner = new Scanner(keys, listOf<Pattern>(rules.patterns).map(finderOf), skipped);
  const text = new TextRedactor(scanner, allowList(listOf<Pattern>(rules.allow)), markers);
  const shared = walkRules(keys, text);
  // What gives itself away wherever it stands need not be remembered.
  const hearsay = new Hearsay((type, value) =>
    skipped.has(type) || text.allows(value) || isMarker(text.redact(value, "")) ? undefined : markers(type, value),
  );
  return {
    mode,
    hearsay,
    redact(value) {
      if (typeof value === "string" && text.isPlain(value)) return value;
      const conversations: Json[][] = [];
      const redacted = new Walk(shared, { conversations }).redact(value);
      if (conversations.length === 0) return redacted;
      const answers = hearsay.blank();
      answers.read(conversations);
      return answers.mask(redacted);
    },
    begin(options) {
      const walk = new Walk(shared, options);
      return (value) => walk.redact(value);
    },
  };
}

function allowList(allowed: Pattern[]): (value: string) => boolean {
  const tests = allowed.map((item): ((value: string) => boolean) => {
    if (typeof item !== "string") return (value) => value.search(item) >= 0;
    const wanted = item.toLowerCase();
    if (wanted.startsWith("*@")) return (value) => value.toLowerCase().endsWith(wanted.slice(1));
    return (value) => value.toLowerCase() === wanted;
  });
  return (value) => tests.some((test) => test(value));
}

export function engineFor(options: RedactorOptions): Engine {
  if (options.testMode) return buildEngine("test", options, ["email", "phone"], markersFor(null));
  return buildEngine(
    options.fingerprintKey ? "fingerprint" : "strict",
    options,
    [],
    markersFor(options.fingerprintKey),
  );
}

// Shared between installed copies, so that the warning is given once.
const WARNED = Symbol.for("tellwatch.redaction.warned.v1");

export function warnOfTestMode(): void {
  const shared = globalThis as { [WARNED]?: boolean };
  if (shared[WARNED]) return;
  shared[WARNED] = true;
  console.warn("tellwatch test mode: emails and phone numbers are not masked. Do not use with real customer data.");
}

/** A redactor like `DEFAULT_REDACTOR` with settings of its own: `configure` and the environment do not affect it. */
export function createRedactor(options: RedactorOptions = {}): Redactor {
  const engine = engineFor(options);
  if (engine.mode === "test") warnOfTestMode();
  return redactorFor(() => engine);
}
