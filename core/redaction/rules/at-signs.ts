import { looksGenerated } from "../generated.js";
import { isNoSecret } from "../harmless.js";
import { endOf, matchAt, type Rule, report, type Scan } from "./rule.js";

// Latin, Greek and Cyrillic letters. Scripts that are written without spaces would take in the whole sentence.
const LETTER = String.raw`A-Za-z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u052f\u1e00-\u1eff`;
const LOCAL = String.raw`[${LETTER}\d_.%+-]`;
const LOCAL_PART = new RegExp(String.raw`(?<=(${LOCAL}+|[\u0590-\u1dff\u3040-\ud7ff]{1,16}))@`, "y");
const NAME_PREFIX = new RegExp(`(?<=([${LETTER}\\d_.-]{0,64}[${LETTER}]['’]))`, "y");
const DOMAIN = new RegExp(String.raw`(?:[${LETTER}\d-]{1,63}\.){1,10}(?:xn--[a-z\d-]{2,59}|[${LETTER}]{2,63})`, "y");
/** `logo@2x.png`. */
const EXTENSION = /\.(?:png|jpe?g|gif|svg|webp|avif|css|[cm]?js|json|tsx?|patch|service)$/i;
/** `lib@1.0.0-beta.rc`. */
const VERSION = /^v?\d+\.\d+\.\d+-/;
/** `git@github.com:owner/name`, `git@gitlab.example.com`, and `ssh root@host`. People also have `git@` their own domain. */
const LOGIN =
  /(?<=(?<![\w.+-])(?:git|hg))@(?:[\w.-]{1,100}[:/][\w~]|(?:ssh\.|altssh\.|vs-ssh\.)?(?:git|bitbucket\.|codeberg\.|heroku\.|dev\.azure\.))|(?<=\b(?:ssh|scp|sftp|rsync) (?:[^\n]{0,120} )?(?:git|root|ubuntu|ec2-user|deploy|admin|pi))@/y;
/** A decorator or a product of matrices: `a@np.array(…)`. */
const CALL = /@(?:\w{1,63}\.){1,10}(?!info|email)\w{4,63}\(/y;

/** `://user:password` up to an `@`. A port followed by a path, a query or punctuation is not a password. */
const URL_PASSWORD = /:\/\/[^\s:/?#"'\\[,]{0,256}:(?!\d{1,5}[/?,;)'])([^ \t\r\n"\\]+)$/y;
const URL_USER = /(?<=:\/\/([^\s:/?#"'\\@]{1,256}))@/y;
/** Go's `user:password@tcp(…)` and Oracle's `thin:user/password@…`. */
const DRIVER_PASSWORD = /(?=@(?:tcp|unix)\()(?<=\w:([^\s:"'\\]{1,256}))|(?<=:thin:\w{1,128}\/([^\s/"'\\@]{1,256}))/y;
const AUTHORITY = /[^\s/?#"'\\,;<>()]{0,256}@/y;

function maskUrlPassword(scan: Scan, at: number): number {
  const before = scan.text.slice(Math.max(at - 2048, 0), at);
  // Searching forwards is many times quicker.
  if (!before.includes("://")) return 0;
  const password = matchAt(URL_PASSWORD, before, before.lastIndexOf("://"))?.[1];
  if ((password && /^\$[A-Z_]+$/.test(password)) || isNoSecret(password ?? "", "password")) return at + 1;
  // The password may hold an `@` of its own.
  return password ? report(scan, "password", at - password.length, endOf(AUTHORITY, scan.text, at) - 1) + 1 : 0;
}

function maskOtherCredential(scan: Scan, at: number): number {
  const [, go, oracle] = matchAt(DRIVER_PASSWORD, scan.text, at) ?? [];
  const password = go ?? oracle;
  if (password) return report(scan, "password", at - password.length, at);
  // A token in the place of the user, as in a Git remote.
  const user = matchAt(URL_USER, scan.text, at)?.[1];
  return user && looksGenerated(user) ? report(scan, "token", at - user.length, at) : 0;
}

function maskEmail(scan: Scan, at: number): void {
  const { text } = scan;
  // A file may be named after an address.
  const domain = text.slice(at + 1, endOf(DOMAIN, text, at + 1)).replace(EXTENSION, "");
  if (!/\.[^.\d][^.]+$/.test(domain) || VERSION.test(domain)) return;
  const end = at + 1 + domain.length;
  // Underscores on both sides are Markdown's.
  const local = matchAt(LOCAL_PART, text, at)?.[1]?.replace(text[end] === "_" ? /^[_.%+-]+/ : /^[.%+-]+/, "");
  if (!local || matchAt(LOGIN, text, at) || matchAt(CALL, text, at) || matchAt(URL_USER, text, at)) return;
  // O'Brien, unless the apostrophe is one of a pair of quotes.
  const prefix = text[end] === "'" ? "" : (matchAt(NAME_PREFIX, text, at - local.length)?.[1] ?? "");
  report(scan, "email", at - local.length - prefix.length, end);
}

/** E-mail addresses, and passwords in URLs and connection strings. */
export const atSigns: Rule = {
  cues: ["?@?"],
  check(scan, cue) {
    const at = cue + 1;
    const end = maskUrlPassword(scan, at) || maskOtherCredential(scan, at);
    if (!end) maskEmail(scan, at);
    return end;
  },
};

const SPELLED =
  /[[({]at[\])}](?<=([\w.+-]{1,64} ?).{4}) ?(?:[\w-]{1,63}(?:\.| ?[[({]dot[\])}] ?| dot )){1,6}[a-z]{2,24}\b/iy;

/** `ada [at] example.com`. */
export const spelledAddresses: Rule = {
  cues: [" at ", "+at "],
  check(scan, at) {
    const match = scan.text[at] === " " ? null : matchAt(SPELLED, scan.text, at);
    return match ? report(scan, "email", at - (match[1] as string).length, at + match[0].length) : at;
  },
};
