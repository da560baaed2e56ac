import { looksLikePassword } from "../generated.js";
import { isNoSecret, NO_SECRET_AHEAD } from "../harmless.js";
import { hides, type SensitiveKey } from "../keys.js";
import type { MaskType } from "../markers.js";
import { PACKAGE_TEXT, SCHEMA_TEXT } from "../schema.js";
import { isPassphrase } from "../wording.js";
import { isExpression } from "./code.js";
import { NAME, NAME_CUES, nameEnd, QUOTE, STRING_START } from "./names.js";
import { endOf, matchAt, type Rule, report, type Scan } from "./rule.js";
import { bareEnd, closingQuote, lineEnd, parametersEnd, phraseEnd, quotedEnd, structureEnd } from "./values.js";

const BEFORE_SEPARATOR = new RegExp(String.raw`(?:${QUOTE})?(?:\]|\*\*)?\s*(?=[:=])`, "iy");
/** Python's `b"`, `f"` and `"""`. */
const BEFORE_QUOTE = `[bfru](?=${QUOTE}${STRING_START})|${QUOTE}${QUOTE}(?=${QUOTE}${STRING_START})`;
const ASSIGNMENT = new RegExp(
  String.raw`(?<=(?:([A-Za-z]{1,16}) )?(${NAME})(${QUOTE})?(?:\]|\*\*)?(\s*))(?:=>|:=|:\*\*(?= )|: [|>]-?(?=\r?\n)|[:=])(\s*)(?:${BEFORE_QUOTE})?(${QUOTE})?`,
  "y",
);
const MAYBE_QUOTE = `(?:${QUOTE})?`;
/** The name in `name: "password", value: …`, as JSON, YAML and XML spell it, from the separator after `value`. */
const PAIR_NAME = String.raw`(?:name|key|field)${MAYBE_QUOTE}\s*[:=]\s*${MAYBE_QUOTE}(${NAME})${MAYBE_QUOTE}[\s,]+${MAYBE_QUOTE}value${MAYBE_QUOTE}\s*`;
const MARKER_END = /(?<=\[REDACTED:\w{1,16}\]\s*)/y;
const PAIR = new RegExp(`(?<=${PAIR_NAME})`, "iy");

/** Under any name with one of these endings, eight characters or more are a secret. */
const SUSPECT_NAME = /(?:api[_-]?key|secret|password|passwd|token)$/i;
const LONGEST_WORD = 16;
const SUSPECT_LENGTH = 8;
const SUSPECT: SensitiveKey = { type: "token", hides: "filled" };
/** What follows a quote that ends the surrounding string, as in `{"prompt":"Password:"}`. */
const AFTER_STRING =
  /\s*[,+]\s|,|\s*[:)}\]]+(?:[\s,;"'\\{[]|$)|: ?(?:-?\d[\d.eE+-]{0,30}|true|false|null)\s*[,}]|\s*$|\s*\n/y;
const JSON_SCALAR = /(?:(-?\d[\d.eE+-]*)|true|false|null|None|True|False)(?=\s*(?:[,}\]]|$))/y;
const AUTH_SCHEME = /(?:bearer|basic|token|bot|key|api-?key|digest|negotiate|ntlm)[ \u00a0]+(?=\S)/iy;
const MARKER_START = /\[(?:REDACTED|TRUNCATED)/y;
/** A marker with nothing after it but the punctuation of its sentence. */
const MASKED = /^\[REDACTED[^\]]{0,40}\][.)\]}>`*]{0,8}$|^\[TRUNCATED:$/;
const NO_VALUE = /^(?:true|false|null|none|nil|undefined)[.)\]}]*:?$|^[=:{[(](?!(?=\w*\d)\w{6})/i;

interface Assignment {
  key: SensitiveKey | null;
  name: string;
  nameQuote: string | undefined;
  /** With no space round the separator, unlike prose. */
  tight: boolean;
  nextLine: boolean;
  valueQuote: string | undefined;
  separator: number;
  start: number;
}

/** Where the `=` or `:` after the name at `cue` stands, or `cue`. */
function separatorAfter(scan: Scan, cue: number): number {
  const end = Math.max(nameEnd(scan, cue), endOf(/value/iy, scan.text, cue));
  BEFORE_SEPARATOR.lastIndex = end;
  return end > cue && BEFORE_SEPARATOR.test(scan.text) ? BEFORE_SEPARATOR.lastIndex : cue;
}

/** `name=value` and `name: value` in settings, URLs, headers, code, and JSON at any depth. */
export function assignments(hasAddedKeys: boolean): Rule {
  return {
    // A user's key may end in anything, so then every separator is looked at.
    cues: hasAddedKeys ? ["?:?"] : [...NAME_CUES, "value"],
    check(scan, cue) {
      const { keys } = scan;
      const at = hasAddedKeys ? cue + 1 : separatorAfter(scan, cue);
      if (at === cue) return cue;
      const match = matchAt(ASSIGNMENT, scan.text, at);
      if (!match || matchAt(MARKER_END, scan.text, at)) return at;
      const [whole, wordBefore, written = "", nameQuote, spaceBefore, spaceAfter = "", valueQuote] = match;
      const name = /^value$/i.test(written) ? (matchAt(PAIR, scan.text, at)?.[1] ?? "") : written;
      const key = (wordBefore && keys.classify(`${wordBefore} ${name}`)) || keys.classify(name);
      if (!key && (!SUSPECT_NAME.test(name) || keys.isHarmless(name))) return at;

      const tight = !spaceBefore && !spaceAfter;
      const nextLine = spaceAfter.includes("\n");
      const assignment = { key, name, nameQuote, tight, nextLine, valueQuote, separator: at, start: at + whole.length };
      // Short of the end, because a value can end in the name of the next.
      return Math.max(maskValue(scan, assignment) - LONGEST_WORD, at);
    },
  };
}

const AFTER_USER = /(?<=\b(?:user(?:name)?|login|e-?mail|account) ?[:=][^:=]{1,80})/iy;
const LONE_WORD = /[^\s"'\\]+(?= ?(?:\r?\n|$|\\*["']))/y;

/** A test runner's `PASS: name`. A password follows its user, or is alone on the line and looks like one. */
function isVerdict(text: string, { name, nameQuote, valueQuote, tight, separator, start }: Assignment): boolean {
  if (!/^P(?:ASS|ass)$/.test(name) || nameQuote || valueQuote || tight || matchAt(AFTER_USER, text, separator))
    return false;
  const word = matchAt(LONE_WORD, text, start)?.[0] ?? "";
  return !looksLikePassword(word) || /test|spec|[/:]|\.\w+$/i.test(word);
}

const ARROW = new RegExp(
  String.raw`(?:${QUOTE} ?| )(?:--?>|=>|→) ?(?:(${QUOTE})(?=${STRING_START})|(?=[^\s"'\\(]))`,
  "y",
);
const LONGEST_CHANGE = 2000;

/** The new value in a plan or a log of changes: `password = "old" -> "new"`. */
function maskReplacement(scan: Scan, key: SensitiveKey, { start, valueQuote }: Assignment): void {
  const line = scan.text.slice(start, start + LONGEST_CHANGE);
  if (!/^[^\n]{0,300}?[>→]/.test(line)) return;
  const oldEnd = valueQuote ? quotedEnd(line, 0, valueQuote) : endOf(/\([a-z ]+\)|\S*/y, line, 0);
  const arrow = matchAt(ARROW, line, Math.max(oldEnd, 0));
  if (!arrow || (!valueQuote && /=>/.test(arrow[0]) && !arrow[1])) return;
  const from = oldEnd + arrow[0].length;
  const value = line.slice(from, arrow[1] ? Math.max(quotedEnd(line, from, arrow[1]), from) : bareEnd(line, from));
  if ((arrow[1] || !NO_VALUE.test(value)) && hides(key, value))
    report(scan, key.type, start + from, start + from + value.length);
}

function maskValue(scan: Scan, assignment: Assignment): number {
  if (isVerdict(scan.text, assignment)) return assignment.start;
  if (assignment.key) maskReplacement(scan, assignment.key, assignment);
  if (assignment.valueQuote) return maskQuoted(scan, assignment, assignment.valueQuote);
  return (assignment.nameQuote && maskJsonValue(scan, assignment)) || maskBare(scan, assignment);
}

function maskQuoted(scan: Scan, { key, nameQuote, start }: Assignment, quote: string): number {
  const { text } = scan;
  if (!nameQuote && matchAt(AFTER_STRING, text, start)) return start;
  const closed = quotedEnd(text, start, quote);
  const end = closed < 0 ? lineEnd(text, start) : closed;
  const value = text.slice(start, end);
  const secret = key ? hides(key, value) : value.length >= SUSPECT_LENGTH && hides(SUSPECT, value);
  return secret ? report(scan, (key ?? SUSPECT).type, start, end) : start;
}

/** A number, object or list under a quoted name. Returns 0 for anything else. */
function maskJsonValue(scan: Scan, { key, nameQuote = "", start }: Assignment): number {
  const { text } = scan;
  const quote = closingQuote(nameQuote);
  const scalar = matchAt(JSON_SCALAR, text, start);
  if (scalar) {
    const digits = scalar[1] ?? "";
    return key && hides(key, 0) ? report(scan, key.type, start, start + digits.length, quote) : start;
  }
  if ((text[start] !== "{" && text[start] !== "[") || matchAt(MARKER_START, text, start)) return 0;
  if (!key || !hides(key, []) || matchAt(SCHEMA_TEXT, text, start) || matchAt(PACKAGE_TEXT, text, start)) return start;
  return report(scan, key.type, start, structureEnd(text, start), quote);
}

const COOKIE = /[\w.-]{1,100}=/y;
const CVV = /\d{3,4}(?!\d)/y;
/** In a connection string a password may hold spaces. */
const UP_TO_SEMICOLON = /(?<=;\s?\w{3,8}=)[^;\r\n"'=]{1,200}(?=;)/y;
/** A setting on a line of its own, as in YAML; from the start of its value. */
const OWN_LINE = /(?<=(?:^|\n)[ \t-]{0,40}[\w.-]{1,64} ?[:=] )[A-Za-z]{4,16}(?=\r?\n|$|\\*"[,}\]])/y;
const TYPE_OR_STATUS =
  /^(?:string|number|text|bytes|required|optional|missing|invalid|unknown|expired|approved|pending|denied|incorrect|malformed|unauthorized|signature|authentication)\.?$/i;
/** Code that says where a secret is kept: a variable of the environment, a command's output, a look-up, or a call. */
const REFERENCE =
  /\$\((?:[a-z][a-z./-]{1,40}[ )]|< ?[\w/$~.])|\$(?:\{[A-Za-z_]+\}|[A-Z]+(?:_[A-Z]+)+|TOKEN|PASSWORD)(?![^\s"'\\,;&)])|(?:process|import\.meta)\.env\.\w{1,64}|(?:[A-Za-z_]\w{0,31}\.){1,4}[A-Za-z_]\w{0,31}[([]|(?<=\s)[A-Za-z_]{1,40}(?:\([A-Za-z_.]{0,40}[),]|\[[A-Za-z]{1,20}\])/y;
/** `SecretStr("…")`, up to the text. */
const WRAPPER = new RegExp(String.raw`(?:new )?[A-Za-z_.]{1,64}\((${QUOTE})(?=${STRING_START})`, "y");
/** Any scheme's name, where credentials follow it. */
const OTHER_SCHEME = /[A-Za-z][A-Za-z\d-]{2,24} (?=[\w+/.:~-]{0,40}(?:\d[A-Za-z]|[A-Za-z]\d|=)|\[REDACTED)/y;
/** Rejected values longer than this are not looked into again, which keeps the work linear. */
const LONGEST_REREAD = 200;

/** Several words that end a setting's line. After a bare `=` they could be a command, unless other settings stand by. */
const REST_OF_SETTING =
  /(?:(?<=(?:^|\n|")[ \t-]{0,40}[\w.-]{1,64}(?::| =) )|(?<=(?:^|\n|")\w{1,64}=)(?:(?<=\w=[^\n]{0,200}\n\w+=)|(?=[^\n]{1,200}\n\w+=)))[^\s"'\\#-]{1,40}(?: [^\s"'\\#-]{1,40}){1,11}(?=\r?\n|$|\\*")/y;
/** A shell's `${PASSWORD:-…}` holds one. */
const FALLBACK = /(?<=\$\{[\w.]{1,64}:)[-=]?([^\s"'\\{}$?][^\s"'\\{}]{0,200})(?=\})/y;
/** The colon that opens a block of Python. */
const BLOCK = /(?<=\b(?:if|elif|while|for|with|not|in|and|or) [\w.]{1,64}):\r?\n/y;

function isCode(text: string, start: number, { key, name, nameQuote, separator, tight }: Assignment): boolean {
  if (matchAt(REFERENCE, text, start) || matchAt(BLOCK, text, separator)) return true;
  if (key?.isAdded) return false;
  return (
    matchAt(NO_SECRET_AHEAD, text, start) !== null ||
    isExpression(text, start, { name, separator, tight, isNameQuoted: nameQuote !== undefined })
  );
}

function maskBare(scan: Scan, assignment: Assignment): number {
  const { text } = scan;
  const { key, name, nextLine } = assignment;
  if (key && !nextLine && /cookies?$/i.test(name) && matchAt(COOKIE, text, assignment.start)) {
    const end = Math.max(phraseEnd(text, assignment.start), parametersEnd(text, assignment.start));
    return report(scan, key.type, assignment.start, end);
  }
  const fallback = key && matchAt(FALLBACK, text, assignment.start);
  if (fallback?.[1]) {
    const end = assignment.start + fallback[0].length;
    return report(scan, key?.type ?? "secret", end - fallback[1].length, end);
  }
  if (key?.type === "cvv") return report(scan, "cvv", assignment.start, endOf(CVV, text, assignment.start));

  const isHeader = /authorization$/i.test(name);
  const start = Math.max(
    endOf(AUTH_SCHEME, text, assignment.start),
    isHeader ? endOf(OTHER_SCHEME, text, assignment.start) : 0,
  );
  if (isHeader && start > assignment.start && matchAt(COOKIE, text, start)) {
    return report(scan, "token", start, parametersEnd(text, start));
  }
  const wrapper = matchAt(WRAPPER, text, start);
  if (wrapper) return maskWrapped(scan, (key ?? SUSPECT).type, start + wrapper[0].length, wrapper[1] as string);
  if (isCode(text, start, assignment)) return start;
  const phrase = key?.type === "password" ? matchAt(REST_OF_SETTING, text, start)?.[0] : undefined;
  if (phrase && isPassphrase(phrase)) return report(scan, "password", start, start + phrase.length);

  const end = Math.max(bareEnd(text, start), key?.type === "password" ? endOf(UP_TO_SEMICOLON, text, start) : 0);
  if (isBareSecret(text, start, end, assignment)) return report(scan, (key ?? SUSPECT).type, start, end);
  return end - start < LONGEST_REREAD ? start : end;
}

/** A call's argument is the secret, or else the name that it is kept under. */
function maskWrapped(scan: Scan, type: MaskType, start: number, quote: string): number {
  const end = quotedEnd(scan.text, start, quote);
  const value = scan.text.slice(start, Math.max(end, start));
  return looksLikePassword(value) && !/^[A-Z\d]+(?:_[A-Z\d]+){1,9}$|^(?:[a-z]+_)*password[12]$/.test(value)
    ? report(scan, type, start, end)
    : start;
}

function isBareSecret(text: string, start: number, end: number, assignment: Assignment): boolean {
  const { key, name, nextLine, tight } = assignment;
  const value = text.slice(start, end);
  if (MASKED.test(value) || TYPE_OR_STATUS.test(value) || (nextLine && value.endsWith(":"))) return false;
  if (/^`?[.,)]*$/.test(value) || (!key?.isAdded && isNoSecret(value, (key ?? SUSPECT).type))) return false;
  if (value.length >= SUSPECT_LENGTH && SUSPECT_NAME.test(name)) return !/^(?:undefined|0\.\d+)\W*$/.test(value);
  if (!key || nextLine || NO_VALUE.test(value) || !hides(key, value)) return false;
  if (tight || start > assignment.start) return !/^\d\d?\W*$/.test(value);
  // After a colon and a space, a plain word is prose: "the secret: be kind".
  return value.length >= 16 || (value.length >= 4 && /[\d!@#$%^_]/.test(value)) || endOf(OWN_LINE, text, start) > start;
}
