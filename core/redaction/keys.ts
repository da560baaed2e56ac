import type { Json } from "../model/index.js";
import { looksGenerated } from "./generated.js";
import { isNoSecret } from "./harmless.js";
import { MARKERS, type MaskType } from "./markers.js";
import { PASSWORD_NAMES } from "./wording.js";

const words = (list: string) => list.trim().split(/\s+/);

/** Keys whose values are replaced whole, whatever their type. Case and `-` or `_` make no difference. */
export const DEFAULT_SENSITIVE_KEYS: ReadonlySet<string> = new Set(
  words(`api_key apikey x_api_key authorization proxy_authorization cookie set_cookie password passwd secret
    client_secret secret_key private_key access_token refresh_token id_token auth_token token aws_secret_access_key
    aws_session_token`),
);

/** The lower-case words of a name in any letter style: `X-Api-Key`, `xAPIKey` and `x_api_key` give the same three. */
export function wordsOf(name: string): string[] {
  const spaced = name.replace(/([a-z\d])(?=[A-Z])|([A-Z])(?=[A-Z][a-z]{2})/g, "$1$2 ");
  return spaced.toLowerCase().match(/[a-z\u00c0-\u1fff\u3040-\ud7ff]+|\d+/g) ?? [];
}

export interface SensitiveKey {
  type: MaskType;
  /** Which values it hides: all; all but null, booleans and ""; those apart from numbers; text; or generated text. */
  hides: "all" | "filled" | "non-numbers" | "text" | "generated";
  /** Values that show the key to have its other meaning. */
  unless?: RegExp;
  /** A user named it, so even what looks like a type or a version is hidden. */
  isAdded?: boolean;
}

const KEY_OWNERS = words(`api access secret signing encryption master license licence subscription account app auth
  admin service role fingerprint consumer jwt hmac openai anthropic gemini stripe aws azure`);
/** A `session_key` is as often the id of a record. */
const DOUBTFUL_OWNERS = words("application client shared session functions write webhook");
const DIRECTORY = /^(?:~?\/|[A-Z]:\\)/;
const INDIAN_POSTAL_CODE = /^[1-9]\d\d ?\d{3}$/;
const FETCH_OPTION = /^(?:include|omit|same-origin)$/;

/** By the last one, two or three words of a key. */
const ENDINGS = new Map<string, SensitiveKey>([
  ...entries("api_key", "filled", [...KEY_OWNERS.map((owner) => `${owner}key`), "apikeys"]),
  ...entries(
    "api_key",
    "generated",
    DOUBTFUL_OWNERS.map((owner) => `${owner}key`),
  ),
  ...entries("private_key", "filled", words("privatekey sshkey seedphrase recoveryphrase")),
  ...entries("password", "filled", words("password passwords passwd passphrase passcode cardpin")),
  ...entries("password", "filled", words("otp otpcode totpcode mfacode recoverycode recoverycodes backupcodes")),
  ...entries("password", "filled", words("verificationcode smscode logincode facode onetimecode"), /^\D*$/),
  ...entries(
    "password",
    "filled",
    PASSWORD_NAMES.map((name) => wordsOf(name).join("")),
  ),
  ...entries("password", "filled", ["pincode"], INDIAN_POSTAL_CODE),
  ...entries("password", "text", words("dbpass smtppass mailpass userpass adminpass redispass rootpass defaultpass")),
  ...entries("password", "text", ["pwd", "pw"], DIRECTORY),
  ...entries("secret", "filled", words("secret credential credentials creds cookie"), FETCH_OPTION),
  ...entries("secret", "non-numbers", words("secrets cookies")),
  ...entries("token", "non-numbers", words("token jwt accesstokens apitokens authtokens refreshtokens")),
  ...entries("token", "text", words("basicauth xauth")),
  ...entries("token", "generated", words("authcode authorizationcode")),
  ...entries("token", "filled", words("xauthorization httpauthorization headerauthorization headersauthorization")),
  ...entries("cvv", "filled", words("cvv cvc cvvcode cvccode securitycode")),
]);

/** Words that mean a secret only when they are the whole key: a `boarding_pass` is none. */
const WHOLE_KEYS = new Map<string, SensitiveKey>([
  ...entries("password", "text", ["pass"], /^(?:true|false|yes|no)$/i),
  ...entries("password", "filled", ["pin"]),
  ...entries("token", "text", ["auth", "bearer"], /^(?:none|basic|bearer|oauth2?|required|optional)$/i),
  ...entries("token", "filled", ["authorization", "proxyauthorization"]),
]);

/** The last letters before "code" in a secret's name. */
export const CODE_PREFIXES = [...ENDINGS.keys(), ...WHOLE_KEYS.keys()].flatMap(
  (name) => /^(.+)codes?$/.exec(name)?.[1]?.slice(-3) ?? [],
);

/** Expressions for the last word of every key above. */
export const LAST_WORDS = words(`keys? tokens? secrets? pass(?:words?|wd|phrase|code)? pwd? pin cred(?:entials?|s)
  cookies? jwt otp auth(?:orization)? bearer cvv cvc codes? phrase`).concat(
  PASSWORD_NAMES.map((name) => name.replace(/[ -]/g, "[ _-]?")),
);

function entries(type: MaskType, hides: SensitiveKey["hides"], names: string[], unless?: RegExp) {
  return names.map((name): [string, SensitiveKey] => [name, { type, hides, unless }]);
}

/** Words after which a key still names the secret itself: `password_hash`, `secret_value`, `cvv2`. */
export const TRAILING_WORDS = words(`value hash confirm confirmation header string base data pem raw plain
  plaintext new old backup prod production staging dev`);
const TRAILING_WORD = new RegExp(`^(?:${TRAILING_WORDS.join("|")}|\\d{1,2})$`);
/** Names written as one word, such as `PGPASSWORD`. */
const RUN_TOGETHER =
  /(?:password|passwd|secret|apikey|accesskey|secretkey|privatekey|token|passwort|kennwort|wachtwoord|密码|密碼|パスワード|비밀번호)$/;
/** Cursors and a language model's own tokens. */
const HARMLESS_TOKENS = new Set(
  words(`page paging pagination next prev previous start starting after before skip scroll cursor continuation continue
    resume resumption sync delta idempotency cancellation progress first last per eos bos pad unk sep mask stop max
    jsonweb  `).map((word) => `${word}token`),
);
/** An environment variable for a service that we have no name for, such as `MISTRAL_KEY`. */
const VARIABLE = /^[A-Z][A-Z\d_]*(?<!PUBLIC|PUBLISHABLE|SITE|GPG|CACHE|IDEMPOTENCY|PARTITION|SORT|OBJECT)_KEY$/;
const VARIABLE_KEY: SensitiveKey = { type: "api_key", hides: "generated" };
const LONGEST_KEY = 200;
const REMEMBERED_KEYS = 5000;

const compact = (key: string) => wordsOf(key).join("");
const LISTED = new Set(Array.from(DEFAULT_SENSITIVE_KEYS, compact));

/** Tells the keys that hold secrets by their whole words, so that `accessToken` is one and `max_tokens` is not. */
export class KeyClassifier {
  readonly #added: Set<string>;
  readonly #allowed: Set<string>;
  readonly #known = new Map<string, SensitiveKey | null>();

  constructor(added: string[], allowed: string[]) {
    this.#added = new Set(added.map(compact).filter(Boolean));
    this.#allowed = new Set(allowed.map(compact));
  }

  get hasAdded(): boolean {
    return this.#added.size > 0;
  }

  classify(key: string): SensitiveKey | null {
    let found = this.#known.get(key);
    if (found === undefined) {
      // The words of a marker in a key say nothing about the key's value.
      found = this.#byName(key.slice(-LONGEST_KEY).replace(MARKERS, " masked "));
      if (this.#known.size >= REMEMBERED_KEYS) this.#known.clear();
      if (key.length <= LONGEST_KEY) this.#known.set(key, found);
    }
    return found;
  }

  /** Whether a key that `classify` passes is known to be harmless, and not merely unknown. */
  isHarmless(key: string): boolean {
    const parts = wordsOf(key);
    return isHarmlessToken(parts) || endsWithOneOf(parts, this.#allowed);
  }

  #byName(key: string): SensitiveKey | null {
    const parts = wordsOf(key);
    if (endsWithOneOf(parts, this.#allowed)) return null;
    const isAdded = endsWithOneOf(parts, this.#added);
    if (!isAdded && key.includes("node_modules/")) return null;
    const found = builtIn(parts) ?? (VARIABLE.test(key) ? VARIABLE_KEY : null);
    return isAdded || LISTED.has(parts.join("")) ? { type: found?.type ?? "secret", hides: "all", isAdded } : found;
  }
}

function endsWithOneOf(parts: string[], names: Set<string>): boolean {
  return names.size > 0 && parts.some((_, index) => names.has(parts.slice(index).join("")));
}

const isHarmlessToken = (parts: string[]) =>
  HARMLESS_TOKENS.has(parts.slice(-2).join("")) || HARMLESS_TOKENS.has(parts.at(-1) ?? "");

function builtIn(parts: string[]): SensitiveKey | null {
  const name = TRAILING_WORD.test(parts.at(-1) ?? "") ? parts.slice(0, -1) : parts;
  const last = name.at(-1) ?? "";
  const lastTwo = name.slice(-2).join("");
  if (isHarmlessToken(name)) return null;
  return (
    WHOLE_KEYS.get(name.join("")) ??
    ENDINGS.get(name.slice(-3).join("")) ??
    ENDINGS.get(lastTwo) ??
    ENDINGS.get(RUN_TOGETHER.exec(last)?.[0] ?? last) ??
    null
  );
}

export function hides(key: SensitiveKey, value: Json): boolean {
  if (typeof value === "string" && !key.isAdded && isNoSecret(value, key.type)) return false;
  if (key.hides === "all") return true;
  if (value === null || value === "" || typeof value === "boolean") return false;
  if (typeof value !== "object" && key.unless?.test(String(value))) return false;
  if (key.hides === "generated") return typeof value === "string" && looksGenerated(value);
  if (key.hides === "text") return typeof value === "string";
  return key.hides === "filled" || typeof value !== "number";
}
