import type { MaskType } from "../markers.js";
import { QUOTE, STRING_START, WORD_CHARACTER } from "./names.js";
import { matchAt, type Rule, report } from "./rule.js";

const WORD = `${WORD_CHARACTER}+`;

/** `source` is tried at the cue, and ends with the secret as its one group. */
function phrase(type: MaskType, cues: string[], source: string, flags = "iy"): Rule {
  const expression = new RegExp(source, flags);
  return {
    cues,
    check(scan, at) {
      const match = matchAt(expression, scan.text, at);
      if (!match?.[1]) return at;
      const end = at + match[0].length;
      return report(scan, type, end - match[1].length, end);
    },
  };
}

/** A command's option whose name does not say that it takes a secret. Options differ by case. */
function option(type: MaskType, commands: string, flags: string, value: string): Rule {
  const cues = flags.split("|").map((flag) => /^--\w+/.exec(flag)?.[0] ?? ` ${flag.slice(0, 2)}`);
  const inCommand = String.raw`(?<=\b(?:${commands})\s(?:[^\n|&]|(?<=\\)\n){0,300})`;
  return phrase(type, cues, ` ?(?:${flags})${inCommand}(?:${QUOTE}(?=${STRING_START}))?${value}`, "y");
}

const COOKIE = String.raw`[\w.-]{1,100}=${WORD}`;
const PASSWORD_FIELD = String.raw`sword(?<=(?:selector|element|type)(?:${QUOTE})?[:=] ?${QUOTE}[^"\n]{0,80}password)`;

/** Secrets that have no name of their own, and are given away by where they stand. */
export const PHRASES: Rule[] = [
  phrase(
    "cvv",
    ["cvv", "cvc", "security c"],
    String.raw`(?:cv[vc]2?|security code)(?: code| number)?(?: is)?[ :#]{1,3}(\d{3,4})(?![\w-])`,
  ),
  // What a browser agent types into a password field, and such a field in a page
  phrase(
    "password",
    ["sword"],
    String.raw`${PASSWORD_FIELD}[^{}<>\n]{0,160}?[ "'](?:text|value)(?:${QUOTE})?[:=] ?${QUOTE}(${STRING_START}[^"\\\n]{0,4096}?)(?=${QUOTE}[\s,/>}])`,
  ),
  // The same in a browser's script: `page.fill("#password", "…")`, `getByLabel("Password").fill("…")`
  phrase(
    "password",
    ["sword"],
    String.raw`sword(?<=password)(?:(?<=\.(?:fill|type)\([^\n,()]{1,80})[^\n,()]{0,40}, ?|[^\n()]{0,40}\)\.(?:fill|type|send_?keys|pressSequentially)\()${QUOTE}(${STRING_START}[^"'\\\n]{0,200})(?=${QUOTE}[,)])`,
  ),
  // Settings and commands with only a space before the secret
  phrase(
    "password",
    ["requirepa", "masteraut"],
    String.raw`(?:requirepass|masterauth)(?<=(?:^|[\n"']|--|config set )\w{10,11}) (?:${QUOTE}(?=${STRING_START}))?(?![$<{])(${WORD})(?= --| ?(?:\r?\n|$|\\*["']))`,
  ),
  phrase("token", ["authtoken"], `authtoken(?<=:_authtoken) (?![$<{])(${WORD})`),
  phrase(
    "password",
    ["echo "],
    String.raw`echo (?:${QUOTE})?[\w.-]{1,32}:(?![$<{])(${WORD})(?=(?:${QUOTE})? ?\| ?(?:sudo )?chpasswd)`,
  ),
  // A one-time code that is not called one
  phrase(
    "password",
    ["use 0000", "enter 000"],
    String.raw`(?<![a-z])(?:use|enter) (\d{6})(?= to (?:verify|log ?in|sign ?in)\b)`,
  ),
  // Command lines and SQL
  option("password", "curl", "-u ?|--user[ =]", String.raw`[\w.@-]{1,100}:(${WORD})`),
  option("api_key", "curl", "-u ?|--user[ =]", String.raw`([\w.-]{16,200})(?=:(?!${WORD_CHARACTER}))`),
  option("secret", "curl", "-b |--cookie ", `(${COOKIE}(?: ${COOKIE}){0,50})`),
  option("password", "mysql|mysqldump|mysqladmin|mariadb", "-p", `(?![$])(${WORD})`),
  option("password", "login|mongosh", "-p ", `(?![-$])(${WORD})`),
  option("password", "sshpass", "-p(?<=sshpass -p) ?", `(?![$])(${WORD})`),
  option("password", "redis-cli", "-a ", `(?![-$])(${WORD})`),
  phrase("password", ["tified by"], String.raw`tified by (?<=identified by )\\{0,15}'([^'"\\\n]{1,200})(?=\\{0,15}';)`),
  // A line of `.pgpass`, which is no IPv6 address and no line of `grep -n`
  phrase(
    "password",
    [": :", "0: :", ...Array.from("abcdefghijklmnopqrstuvwxyz-", (first) => `0:${first}`)],
    String.raw`(?::\*|\d):(?<=(?:^|[\s"'>→])(?:[\w.-]{1,253}|\*)(?<!\.(?:py|[jt]sx?|go|rb|rs|java|c|h|cpp|php|md|txt|log|ya?ml|json)):(?:\d{4,5}|\*):)` +
      String.raw`(?![\da-f]{1,4}:[\da-f]{1,4}:)(?:[a-z_][\w-]{0,62}|\*):(?:[a-z_][\w.@-]{0,62}|\*):(?!\$\{?[A-Z_]+\}?(?!\w)|\{|%s)((?:[^\s"'\x60\\]|\\+[^\s"'\\]){1,200})`,
  ),
  // What the AWS command prints as text
  phrase(
    "secret",
    ["securestr"],
    String.raw`securestring(?<=[\t\u00a0]securestring)[\t\u00a0](${WORD})(?=[\t\u00a0]\d+\b)`,
  ),
  // `.netrc`
  phrase(
    "password",
    ["password "],
    String.raw`password (?<=\b(?:machine \S{1,253}|default)\s{1,20}login \S{1,100}\s{1,20}password )(?![$<])(${WORD})`,
  ),
  // URLs that are themselves the credential: a key in the query, signed links, and Slack's and Discord's webhooks
  phrase(
    "token",
    ["key=", "pid="],
    String.raw`(?:key|pid)=(?<=[?&](?:key|appid)=)(?=[a-z]{0,20}\d)([a-z\d]{20}[a-z\d]*)(?![\w./-])`,
  ),
  phrase(
    "token",
    ["sig=", "signature="],
    String.raw`(?:sig=(?<=[?&]sig=)|signature=(?<=x-(?:amz|goog)-signature=))([\w%+/=-]{16}[\w%+/=-]*)`,
  ),
  phrase(
    "token",
    ["oks.slack", "oks/000000"],
    String.raw`oks(?<=hooks)(?:\.slack\.com\/(?:services|workflows|triggers)|\/\d{17,20})\/([\w/-]{20}[\w/-]*)`,
  ),
];
