import { wordsOf } from "../keys.js";
import { matchAt } from "./rule.js";

// Source code gives a secret's name an expression far more often than a secret.

/** Made of words, unlike a generated value: `raw_password`, `b64decode`, `APIKey`. */
const WORDLIKE =
  /^[$@_]{0,2}(?:(?:[A-Z]{0,5}[a-z]{2,}|[A-Z]{2,}(?![a-z])|[a-zA-Z](?![A-Za-z]))(?![a-z])(?:64|256|32|[1-4])?_{0,2}){1,8}$/;
const IDENTIFIER = String.raw`[$@]?[A-Za-z_]\w{0,47}`;
const STEP = /\??\.|->|::|!\./;
const EXPRESSION = new RegExp(
  `(?:(?:await|new|yield) |[&*!])?(${IDENTIFIER}(?:(?:${STEP.source})${IDENTIFIER}){0,8})` +
    String.raw`(?:(!?[([](?:\s|$|[)\]{[]|[bfr]?\\*["'\x60]|\d{1,3}[)\],]|[*&$:]{0,2}[A-Za-z_][A-Za-z_]{0,40}\d?[\s,.=()[\]]))|!?(?=([,;)}\]\x60:]*)(?:\s|$|\\*["'])|,))`,
  "y",
);
/** What programs keep their settings and input in. */
const HOLDER =
  /^[$@_]?(?:self|this|cls|req|request|res|response|ctx|context|config|conf|cfg|settings|options|opts|args|argv|kwargs|params|props|state|process|import|os|env|var|local|data|body|form|input|payload|values|secrets|credentials|creds|session|account|result|event|module|dto)$/i;
const SECRET_WORD =
  /^(?:pass(?:word|wd|phrase)?|pwd?|tokens?|secrets?|keys?|apikey|auth|cookies?|cred(?:ential)?s?|jwt|hash(?:ed)?|pin|otp)$/;
/** How a password is made up that has the word in it: `my_secret_password`. */
const MADE_UP = /^(?:my|our|super|top|very|some|strong|secure|change|not)$/;
/** From the separator: a declaration, or a member of the object at hand. */
const DECLARED = /(?<=(?:\b(?:const|let|var|val|final|String|string) |\b(?:self|this)(?:\.|->)|\$)\w{1,64} )/y;

export interface Place {
  name: string;
  /** Where the separator stands. */
  separator: number;
  isNameQuoted: boolean;
  tight: boolean;
}

/** Whether what is assigned at `start`, with no quotes, is a variable, a member, a look-up or a call. */
export function isExpression(text: string, start: number, place: Place): boolean {
  const [, path, call, closers] = matchAt(EXPRESSION, text, start) ?? [];
  const steps = path?.split(STEP);
  if (!path || !steps?.every((step) => WORDLIKE.test(step))) return false;
  if (call || (steps.length > 1 && (HOLDER.test(steps[0] as string) || /^\$|[?>:]/.test(path)))) return true;
  const { separator, isNameQuoted, tight } = place;
  if (text[separator] === "=" && matchAt(DECLARED, text, separator)) return true;
  const isInCode = Boolean(closers) && closers !== "`";
  return (isNameQuoted && isInCode && !tight) || isSecretsVariable(text, path, isInCode, place);
}

/** What could also be a line of a settings file must be named like a secret: `password = raw_password`. */
function isSecretsVariable(text: string, path: string, isInCode: boolean, { name, separator, tight }: Place): boolean {
  const words = wordsOf(path);
  const [first = ""] = words;
  if (!words.some((word) => SECRET_WORD.test(word)) || MADE_UP.test(first)) return false;
  if (STEP.test(path)) return isInCode || !tight || name !== name.toUpperCase();
  if (/\d$/.test(path)) return false;
  if (words.length === 1)
    return (isInCode && wordsOf(name).includes(first)) || path[0] === "$" || (!tight && first.startsWith("hash"));
  return isInCode || (!tight && text[separator] === "=");
}
