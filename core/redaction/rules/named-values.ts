import { looksGenerated, looksLikePassword } from "../generated.js";
import { NO_SECRET_AHEAD } from "../harmless.js";
import { hides, type SensitiveKey } from "../keys.js";
import { NAME, NAME_CUES, nameEnd, QUOTE, STRING_START, WORD_CHARACTER } from "./names.js";
import { matchAt, type Rule, report } from "./rule.js";

const WRITTEN_NAME = new RegExp(`(?<=(?:([A-Za-z]{1,16}) )?(${NAME}))`, "y");
const QUOTED = String.raw`b?${QUOTE}(${STRING_START}[^"'\\\n]{0,4096})(?=${QUOTE})`;
const WORD = String.raw`[\x60*]{0,2}(?:${QUOTE})?([^\s"'\x60\\*,:;|<>()[\]{}][^\s"'\x60\\|<>]{6,4096})(?<![.,;:)\]}*])`;
/** Quoted, or with a digit or a symbol, which the words in "the password is wrong" lack. */
const NOT_PROSE = String.raw`(?:${QUOTE}|\x60|(?=${WORD_CHARACTER}{0,40}(?:[\d@#$%^&_]|!\w))(?!\d+-[a-z]))`;
const STATED = `${NOT_PROSE}(?![-$<,:\\]}])(${WORD_CHARACTER}{4}${WORD_CHARACTER}*)`;

type Test = (value: string, key: SensitiveKey, name: string) => boolean;
const always: Test = () => true;
/** With no `=` to say that a value follows, it must look like one. */
const byLooks: Test = (value, _, name) =>
  /pass(?:word|wd|phrase|code)/i.test(name)
    ? looksLikePassword(value)
    : looksGenerated(value) && !/^0x|:\/\//.test(value);

/** What may stand between a name and its value, which is the one group. */
const LINKS: [link: string, test: Test][] = [
  // `headers.set("X-Api-Key", "…")`, and `[["X-Api-Key", "…"]]`
  [String.raw`(?<=(?:\(|[[,] ?\[)b?${QUOTE}${NAME})${QUOTE}, ?${QUOTED}(?=${QUOTE}[)\]])`, looksLikePassword],
  // `--password …`, and `["--password", "…"]`
  [String.raw`(?<=--[\w-]{1,64}) ${STATED}`, always],
  [String.raw`(?<=["']--[\w-]{1,64})${QUOTE},\s{0,40}(?!${QUOTE}-)${QUOTED}`, always],
  // Windows' `setx API_TOKEN …`
  [String.raw`(?<=\bsetx ${NAME}) ${STATED}`, always],
  // `apiKey: string = "…"`, `env.API_KEY ?? "…"`, and SQL's `WITH PASSWORD '…'`
  [
    String.raw`(?:: ?[\w[\]]{1,30} =|(?:${QUOTE})?[)\]]? (?:\|\||\?\?|or(?<=[)\]] or))|(?<=with password)) ${QUOTED}`,
    always,
  ],
  // `setPassword("…")`
  [
    String.raw`\(${QUOTED}`,
    (value, key, name) => !/get|read|load|fetch|find|delete/i.test(name) && byLooks(value, key, name),
  ],
  // An XML element, and a field of a multipart form
  [String.raw`(?<=<[\w:-]{1,64})>(?:<!\[CDATA\[)?([^<>\n"\\]{1,4096}?)(?=<\/|\]\]>)`, always],
  [String.raw`(?<=name=${QUOTE}${NAME})${QUOTE}(?:\r?\n){2,4}([^\r\n"\\]{1,4096})`, always],
  // Prose, tables, and settings with a space for a separator
  [`(?<=pass(?:word|phrase|code)) (?:is|was|to):? ${STATED}(?<![.,;)])`, always],
  [String.raw`(?<=pin)(?: code| number)? is (\d{4,5})(?![\w-]|[.,]\d)`, always],
  [String.raw`(?: (?:for|of) \S{1,60})?(?:'s| is:?| was| provided:| \|| ->?)?[ \t\u00a0]{1,40}${WORD}`, byLooks],
];
const COMPILED = LINKS.map(([link, test]) => ({ link: new RegExp(link, "diy"), test }));

/** Secrets that follow their name without being assigned to it. */
export const namedValues: Rule = {
  cues: NAME_CUES,
  check(scan, cue) {
    const { keys } = scan;
    const at = nameEnd(scan, cue);
    if (at === cue) return cue;
    const [, wordBefore = "", name = ""] = matchAt(WRITTEN_NAME, scan.text, at) ?? [];
    const key = keys.classify(name) ?? (/^key$/i.test(name) ? keys.classify(`${wordBefore} ${name}`) : null);
    if (!key) return at;
    let last = at;
    for (const { link, test } of COMPILED) {
      const match = matchAt(link, scan.text, at);
      const [start, end] = match?.indices?.[1] ?? [at, at];
      const value = match?.[1];
      if (value && hides(key, value) && !matchAt(NO_SECRET_AHEAD, scan.text, start) && test(value, key, name))
        last = Math.max(last, report(scan, key.type, start, end));
    }
    return last;
  },
};
