import { hides, type SensitiveKey } from "../keys.js";
import { NAME, NAME_CUES, nameEnd, QUOTE, STRING_START } from "./names.js";
import { endOf, matchAt, type Rule, report, type Scan } from "./rule.js";
import { bareEnd, lineEnd, quotedEnd } from "./values.js";

// Secrets that stand some way from what gives them away. Each expression ends where the value starts, with its quote.

const OPENING = `[bru]?(${QUOTE})(?=${STRING_START})`;
const MAYBE_OPENING = String.raw`(?:${OPENING}|(?=[^\s"'\\{[(|>$!]))`;
const MAYBE_QUOTE = `(?:${QUOTE})?`;
const PASSWORD: SensitiveKey = { type: "password", hides: "filled" };
const SECRET: SensitiveKey = { type: "secret", hides: "filled" };
const LONGEST_VALUE = 8192;

function maskAfter(scan: Scan, key: SensitiveKey, match: RegExpExecArray | null, offset = 0): number {
  if (!match) return 0;
  const start = offset + match.index + match[0].length;
  const quote = match[1];
  const rest = scan.text.slice(start, start + LONGEST_VALUE);
  const closed = quote ? quotedEnd(rest, 0, quote) : bareEnd(rest, 0);
  const value = rest.slice(0, closed < 0 ? lineEnd(rest, 0) : closed);
  const isLiteral = quote || !/^(?:null|none|true|false|var\.|local\.|data\.)|[([]|^\w+\.\w+\.\w+$/i.test(value);
  return isLiteral && hides(key, value) ? report(scan, key.type, start, start + value.length) : 0;
}

const SCHEMA_LINE = String.raw`\s+(?:type|description|required|noecho|sensitive|m(?:in|ax)_?length|allowedpattern|label|format): [^\n]{0,200}\n`;
/** From the end of a secret's name. */
const DECLARED = new RegExp(
  `(?:${[
    // `define('DB_PASSWORD', '…')`, `setProperty("password", "…")`, `getenv("PASSWORD", "…")`
    String.raw`(?<=\b(?:define|const_set|set|setdefault|setProperty|setenv|SetEnvironmentVariable|put|putenv|putString|env|getenv|get|getProperty|getOrDefault|fetch|config) ?\( {0,4}${QUOTE}${NAME})${QUOTE} {0,4},\s{0,40}(?=[bru]?${QUOTE})`,
    // `#define PASSWORD "…"`, Bicep's `param password string = '…'`, and Go's `var password string = "…"`
    String.raw`(?:(?<=#define ${NAME})[ \t]{1,40}| string = )(?=${QUOTE})`,
    // A block, as in Terraform: `variable "password" { default = "…" }`
    String.raw`(?:(?<=\w ${QUOTE}${NAME})${QUOTE}|(?<=variable ${NAME})) ?\{(?:[^{}]|\{[^{}]{0,400}\}){0,600}?(?<![\w-])(?:default|value) {0,20}= (?=${QUOTE}|\d)`,
    // `add_argument("--password", default="…")`, `password: str = Field(default="…")`
    String.raw`(?:${QUOTE},|(?:: ?[\w[\]]{1,30})? = [\w.]{1,40}\()[^()]{0,200}?\bdefault ?[=:] ?(?=${QUOTE})`,
    // A parameter in YAML, as in CloudFormation
    String.raw`:\r?\n(?:${SCHEMA_LINE}){0,8} +(?:default|value): `,
  ].join("|")})${MAYBE_OPENING}`,
  "iy",
);
/** A property list, and a property in XML. */
const NEXT_ELEMENT = /<\/(?:key|name)>\s{0,80}<(?:string|value)>([^<\n"\\]{1,4096})(?=<\/)/y;
const MAY_DECLARE = new RegExp(
  String.raw`(?=${QUOTE}[ ,{]|:\r?\n|(?:: ?[\w[\]]{1,30})? = |[ \t]+${QUOTE}| string| \{|<\/)`,
  "iy",
);
const WRITTEN_NAME = new RegExp(`(?<=(${NAME}))`, "y");

const declaredValues: Rule = {
  cues: NAME_CUES,
  check(scan, cue) {
    const { text } = scan;
    const at = nameEnd(scan, cue);
    const key =
      at > cue && matchAt(MAY_DECLARE, text, at) && scan.keys.classify(matchAt(WRITTEN_NAME, text, at)?.[1] ?? "");
    if (!key) return at;
    const element = matchAt(NEXT_ELEMENT, text, at);
    if (!element?.[1]) return maskAfter(scan, key, matchAt(DECLARED, text, at)) || at;
    const end = at + element[0].length;
    return hides(key, element[1]) ? report(scan, key.type, end - element[1].length, end) : at;
  },
};

function placed(key: SensitiveKey, cues: string[], source: string): Rule {
  const expression = new RegExp(source, "iy");
  return { cues, check: (scan, at) => maskAfter(scan, key, matchAt(expression, scan.text, at)) || at };
}

const ARGUMENT = String.raw`\s{0,40}(?:[bruf]?${QUOTE}[^"'\n]{0,200}["']|[\w$.]{1,80}(?:\[[^\]\n]{1,60}\])?)\s{0,4},`;
const passwordAfter = (count: number) => String.raw`(?:${ARGUMENT}){${count}}\s{0,40}(?:Some\()?${OPENING}`;

/** What marks the `value` of the same record as a secret. */
const SECRECY = new RegExp(
  String.raw`(?<=type${MAYBE_QUOTE}(?: *[:=] *| )${MAYBE_QUOTE})securestring|(?<![\w-])sensitive${MAYBE_QUOTE} *[:=] *true`,
  "iy",
);
const VALUE = new RegExp(
  String.raw`(?:(?<![\w-])(?:value${MAYBE_QUOTE} *[:=]|default *=(?= *${QUOTE})) *|--value[ =])${MAYBE_OPENING}`,
  "gi",
);
/** A brace, an empty line, the next item of a list, or the next command. */
const RECORD_EDGE = /(?<!\S)[{}]|[{}](?=[\s,\]]|$|\\*")|\n\s*\n|\n *- |\baws /g;
const RECORD_REACH = 2000;

/** AWS's `SecureString` and Terraform's `sensitive`, in JSON, YAML, HCL, a call or a command. */
const secretRecords: Rule = {
  cues: ["securestr", "sensitive"],
  check(scan, at) {
    const end = endOf(SECRECY, scan.text, at);
    if (end === at) return at;
    const from = Math.max(at - RECORD_REACH, 0);
    const start = from + (Array.from(scan.text.slice(from, at).matchAll(RECORD_EDGE)).at(-1)?.index ?? 0);
    const after = scan.text.slice(end, end + RECORD_REACH);
    const next = matchAt(VALUE, after, 0);
    // The value may itself start with a brace.
    const isOwn = next && after.slice(0, next.index).search(RECORD_EDGE) < 0;
    if (isOwn) return maskAfter(scan, SECRET, next, end) || end;
    maskAfter(scan, SECRET, matchAt(VALUE, scan.text.slice(start, at), 0), start);
    return end;
  },
};

const MANIFEST_REACH = 20_000;
const DATA = /\n( *)(?:data|stringData):\r?\n(?:\1 [^\n"]*\n?){1,500}/g;
const ENTRY = /(?<=\n +[\w.-]{1,253}: )[^\s"'\\|>][^\r\n"\\]*/g;

/** The `data` of a Kubernetes `Secret` in YAML, whatever its entries are called. */
const secretManifests: Rule = {
  cues: ["kind: sec"],
  check(scan, at) {
    const { text } = scan;
    if (!matchAt(/kind: Secret\r?\n/y, text, at)) return at;
    const around = text.slice(Math.max(at - MANIFEST_REACH, 0), at);
    const start = at - around.length + Math.max(around.lastIndexOf("\n---"), around.lastIndexOf("apiVersion:"), 0);
    const rest = text.slice(at, at + MANIFEST_REACH);
    const end = at + (/\n---|\n[ -]*apiVersion:/.exec(rest)?.index ?? rest.length);
    for (const data of text.slice(start, end).matchAll(DATA)) {
      for (const { 0: value, index } of data[0].matchAll(ENTRY)) {
        if (hides(SECRET, value))
          report(scan, "secret", start + data.index + index, start + data.index + index + value.length);
      }
    }
    return end;
  },
};

export const DECLARATIONS: Rule[] = [
  secretManifests,
  declaredValues,
  secretRecords,
  // `auth=("ada", "…")`, `HTTPBasicAuth("ada", "…")`, `smtp.login("ada", "…")`
  placed(
    PASSWORD,
    ["auth+", "auth:", "auth ", "authentic", "credential", "login+"],
    String.raw`(?:(?:auth|credentials?)${MAYBE_QUOTE} ?[:=] ?[([]|(?:auth|authenticate|credentials?|login)\()${passwordAfter(1)}(?=[^\n]{1,200}?["']\)?,?\s*[)\]])`,
  ),
  // A database's address, user and password
  placed(
    PASSWORD,
    ["getconn", "mysqli", "mysql_con", "pdo+"],
    String.raw`(?:getConnection|mysqli?(?:_connect)?|PDO)\(${passwordAfter(2)}`,
  ),
  placed(
    PASSWORD,
    ["securestr"],
    `securestring(?<=convertto-securestring) (?:-(?:string|asplaintext|force) ){0,3}${OPENING}`,
  ),
  placed(
    SECRET,
    ["secret set"],
    String.raw`secret set (?:[^\n|&]|(?<=\\)\n){0,200}?(?:--value|--body|-b)[ =](?!${QUOTE}\$)${MAYBE_OPENING}`,
  ),
  // WordPress's keys and salts
  placed(
    SECRET,
    ["define+"],
    String.raw`define\( ?${QUOTE}\w{1,30}_(?:key|salt)${QUOTE}, {0,20}(${QUOTE})(?=[^'\n]{48})`,
  ),
];
