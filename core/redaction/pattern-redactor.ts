import { isJsonObject, type Json } from "../model/index.js";
import { DEFAULT_SENSITIVE_KEYS, wordsOf } from "./keys.js";
import { REDACTED } from "./markers.js";
import { compilePattern, listOf, type Pattern, rangesOf, replaceRanges } from "./patterns.js";

/** Secrets inside strings. Where a pattern has a group named `secret`, only that group is masked. Each is linear. */
export const DEFAULT_PATTERNS: readonly RegExp[] = Object.freeze([
  // A header with no footer skips the rest of the text with an empty secret, so that the search is not repeated.
  /(?=-----BEGIN [A-Z ]*PRIVATE KEY-----)(?:(?=(-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?-----END [A-Z ]*PRIVATE KEY-----))|[\s\S]*)(?<secret>\1)/,
  // `x{15}x*` rather than `x{15,}`, which overflows V8's stack on a match of some megabytes.
  /\bsk-[A-Za-z0-9][\w-]{15}[\w-]*/,
  /\bBearer\s+(?<secret>[\w.~+/-]{8}[\w.~+/-]*=*)/i,
  /\b(?:AKIA|ASIA)[0-9A-Z]{16}\b/,
  /\bgh[pousr]_[A-Za-z0-9]{36}[A-Za-z0-9]*\b/,
  /\bgithub_pat_\w{22}\w*\b/,
  /\bAIza[\w-]{35}\b/,
  /\bxox[abprs]-[A-Za-z0-9-]{10}[A-Za-z0-9-]*/,
  // Likewise, a first part that leads nowhere is skipped whole.
  /\b(?=eyJ)(?:(?=(eyJ[\w-]{5}[\w-]*\.eyJ[\w-]{5}[\w-]*\.[\w-]+))|[\w-]*)(?<secret>\1)/,
  /(?:api[_-]?key|secret|password|passwd|token)["']?\s*[:=]\s*["']?(?<secret>[^\s"',;&]{8}[^\s"',;&]*)/i,
]);

export interface PatternRedactorOptions {
  /** Keys whose values are always masked. So are those of keys that end in `_api_key`, `_secret` or `_password`. */
  keys?: Iterable<string>;
  /** The text that replaces each secret. */
  replacement?: string;
}

/** A `Redactor` that masks sensitive keys and whatever its patterns match, and nothing else. */
export interface PatternRedactor {
  (value: Json): Json;
  /** Masks every match in `text`, applying the patterns in turn. */
  redactText(text: string): string;
  /** Whether the value under `key` is masked whole. */
  isSensitiveKey(key: string): boolean;
}

interface PatternRedactorConstructor {
  new (patterns?: Iterable<Pattern>, options?: PatternRedactorOptions): PatternRedactor;
  new (options: PatternRedactorOptions & { patterns?: Iterable<Pattern> }): PatternRedactor;
}

type Settings = PatternRedactorOptions & { patterns?: Iterable<Pattern> };

const SENSITIVE_ENDING = /_(?:api_key|secret|password)$/;
const spellingsOf = (key: string) => [key.toLowerCase().replaceAll("-", "_"), wordsOf(key).join("_")];

/** The base of classes whose instances are functions. */
function Callable(this: object) {
  const call = (value: Json): Json => self.redact(value);
  const self: { redact(value: Json): Json } = Object.setPrototypeOf(call, Object.getPrototypeOf(this));
  return self;
}
Callable.prototype = Function.prototype;

export const PatternRedactor = class PatternRedactor extends (Callable as unknown as new () => object) {
  readonly #patterns: RegExp[];
  readonly #keys: Set<string>;
  readonly #replacement: string;

  constructor(first?: Iterable<Pattern> | Settings, options?: PatternRedactorOptions) {
    super();
    const settings = isSettings(first) ? first : { ...options, patterns: first };
    this.#patterns = listOf<Pattern>(settings.patterns ?? DEFAULT_PATTERNS).map(compilePattern);
    this.#keys = new Set(listOf<string>(settings.keys ?? DEFAULT_SENSITIVE_KEYS).flatMap(spellingsOf));
    this.#keys.delete("");
    this.#replacement = settings.replacement ?? REDACTED;
  }

  redactText(text: string): string {
    return this.#patterns.reduce(
      (rest, pattern) => replaceRanges(rest, rangesOf(pattern, rest), () => this.#replacement),
      text,
    );
  }

  isSensitiveKey(key: string): boolean {
    return spellingsOf(key).some((spelling) => this.#keys.has(spelling) || SENSITIVE_ENDING.test(spelling));
  }

  redact(value: Json): Json {
    if (typeof value === "string") return this.redactText(value);
    if (Array.isArray(value)) return value.map((item) => this.redact(item));
    if (!isJsonObject(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [
        key,
        this.isSensitiveKey(key) ? this.#replacement : this.redact(item),
      ]),
    );
  }
} as unknown as PatternRedactorConstructor;

function isSettings(value: Iterable<Pattern> | Settings | undefined): value is Settings {
  return isJsonObject(value) && !(Symbol.iterator in value) && !(value instanceof RegExp);
}
