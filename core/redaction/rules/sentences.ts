import { looksLikePassword } from "../generated.js";
import { isNoSecret } from "../harmless.js";
import { answersTo, askedFor } from "../questions.js";
import {
  CODE_KINDS,
  CODE_NAMES,
  COPULA,
  DOUBTFUL_NAMES,
  FOREIGN_COPULA,
  isPassphrase,
  LETTER,
  mayEndSentence,
  PASSWORD_NAMES,
} from "../wording.js";
import { QUOTE, STRING_START } from "./names.js";
import { endOf, matchAt, type Rule, report, type Scan } from "./rule.js";

const ENGLISH = "(?:pass(?:word|phrase|code)|(?<=my )(?:passwd|pwd?))(?![a-z_])";
const FOREIGN = `(?:${PASSWORD_NAMES.join("|")}|(?<![${LETTER}])(?:${DOUBTFUL_NAMES.join("|")}))[${LETTER}]{0,4}`;
const PASSWORD = new RegExp(`(${ENGLISH})|${FOREIGN}`, "iy");
const DOUBTFUL = new RegExp(DOUBTFUL_NAMES.join("|"), "iy");

const WORD = String.raw`[^\s"'\\,;:=!?()<>{}[\]]{1,40}(?<!\.)(?:['’][${LETTER}]{1,20})?`;
/** "… for the staff portal is". English must open with such a word; other languages have too many to list. */
const ENGLISH_LINK = new RegExp(
  String.raw`(?: (?:for|of|to|on|at|in|I|we|you|that|here|now|again|para|del|della|di|per|untuk)(?: (?:${WORD}|\[REDACTED:\w+\])){0,6}?)??${COPULA}`,
  "iy",
);
const FOREIGN_LINK = new RegExp(`(?: ${WORD}){0,6}?,?${FOREIGN_COPULA}`, "iy");
/** In languages that need no "is", the first Latin text after the name. */
const NO_LINK = /[^!-~\n。？]{1,30}(?=[!-~])/y;
const QUOTED = new RegExp(
  String.raw` ?(?:(${QUOTE}|\x60)(${STRING_START}[^\n]{2,200}?)(?=\1(?!\w))|[“‘«„「] ?([^\n”’»“」]{3,200}?)(?= ?[”’»“」]))`,
  "dy",
);
const TOKEN = /[ \u00a0]?\*{0,2}([!#-&(-[\]-_a-~\u00c0-\u024f]{4,200})/dy;
const CLAUSE = /[^\n,.;?"'\\]{0,200}/y;
const CLAUSE_END =
  /[.!]?\*{0,2}(?: ?(?:\n|$|\\*")|[,;.!] | (?:and|but|please|thanks|if|so|y|e|et|und)\b| ?[^\0-\u036f])/y;
/** A sentence about some password may end in any word. One about mine ends in the password, or in a few remarks. */
const OWNED = new RegExp(
  `(?<=(?<![${LETTER}])(?:my|our|his|her|your|the|mi|minha|mon|mein|mia|mijn|moje|mitt) (?:[${LETTER}-]{1,20} ){0,2})`,
  "iy",
);

function maskStated(scan: Scan, at: number, mayBeWord: boolean): number {
  const { text } = scan;
  const quoted = matchAt(QUOTED, text, at)?.indices;
  const [start, last] = quoted?.[2] ?? quoted?.[3] ?? matchAt(TOKEN, text, at)?.indices?.[1] ?? [at, at];
  const value = quoted ? text.slice(start, last) : text.slice(start, last).replace(/[.,;:)\]}*?]{1,8}$/, "");
  const end = start + value.length;
  if (!value || isNoSecret(value, "password") || value.includes("[REDACTED")) return 0;
  if (!quoted && /^[-<]|^\$[{A-Z_]+\}?$|^[\w.]+[([]|\//.test(value) && !/[!@#%^&]/.test(value)) return 0;
  const isAlone = matchAt(CLAUSE_END, text, end) !== null;
  if (looksLikePassword(value) || (/^\d{4,}$/.test(value) && isAlone)) return report(scan, "password", start, end);
  if (!mayBeWord) return 0;
  if (quoted || (isAlone && mayEndSentence(value.replace(/!$/, "")))) return report(scan, "password", start, end);
  const clause = text.slice(start, endOf(CLAUSE, text, start)).trimEnd();
  return clause.split(" ").length > 2 && isPassphrase(clause)
    ? report(scan, "password", start, start + clause.length)
    : 0;
}

const CHANGED = new RegExp(
  String.raw`(?: for ${WORD})?(?: (?:was |has been )?(?:changed|reset|updated))? from(?= \S{4,200} to )`,
  "iy",
);
const CHANGED_TO = / \S+ to/y;

/** "… is my password", "use … as the password". */
const LEADING = /(?<=(?<![^\s"'])([^\s"'\\]{7,200}) (?:is|as) (?:my|our|the|your) (?:[a-z-]{1,20} ){0,2})/diy;
/** "The old password was …, and the new one is …". */
const REPLACED = /[^\n"]{0,120}? new one(?: is| will be|:) ([^\s"'\\]{7,200})(?<![.,;])/diy;
/** A question, and an answer with no turn of its own. */
const ANSWERED = /[^\n?"]{0,60}\?\s{1,8}(?:\w{1,8}: )?([^\s"'\\]{7,200})(?= ?(?:\n|$|\\*"))/dy;

function maskBeside(scan: Scan, expression: RegExp, at: number): void {
  const match = matchAt(expression, scan.text, at);
  const [start, end] = match?.indices?.[1] ?? [at, at];
  const value = match?.[1] ?? "";
  if (looksLikePassword(value) && !/[`(/<[{]|^\$/.test(value)) report(scan, "password", start, end);
}

function maskSentence(scan: Scan, cue: number, at: number, isEnglish: boolean): number {
  const { text } = scan;
  maskBeside(scan, LEADING, cue);
  maskBeside(scan, ANSWERED, at);
  maskBeside(scan, REPLACED, at);
  const from = endOf(CHANGED, text, at);
  if (from > at) return Math.max(maskStated(scan, from, false), maskStated(scan, endOf(CHANGED_TO, text, from), false));
  const linked = endOf(isEnglish ? ENGLISH_LINK : FOREIGN_LINK, text, at);
  const link = text.slice(at, linked);
  // An assignment has its own rule, and "a password to continue" names none.
  if (isEnglish && /^ ?[:=]|=$/.test(link)) return 0;
  const isOwned = text.charCodeAt(cue) > 0x36f || (matchAt(OWNED, text, cue) !== null && !matchAt(DOUBTFUL, text, cue));
  const mayBeWord = isOwned && !(isEnglish && /(?<! is):$|-$/.test(link));
  const end = link ? maskStated(scan, linked, mayBeWord) : 0;
  if (end || isEnglish) return end;
  const next = endOf(NO_LINK, text, at);
  return next > at ? maskStated(scan, next, false) : 0;
}

/** "My password for the portal is …", in many languages. */
const statedPasswords: Rule = {
  cues: ["passw", "passphrase", "passcode", "pw", ...PASSWORD_NAMES, ...DOUBTFUL_NAMES],
  check(scan, cue) {
    const name = matchAt(PASSWORD, scan.text, cue);
    return name ? maskSentence(scan, cue, cue + name[0].length, name[1] !== undefined) || cue + name[0].length : cue;
  },
};

const DIGITS = String.raw`(?:[A-Z]-)?(?:\d{3}[ -]\d{3}|\d{4}[ -]\d{4}|\d{4,8})(?![\w-]|[.,:/]\d| (?:\d|digits|times|ms|sec|char|byte))`;
const ENGLISH_CODE = `code(?<=(?<![a-z])(?:${CODE_KINDS}) code)|(?<![a-z])(?:otp|pin)(?: code| number)?`;
const STATED_CODE = new RegExp(
  String.raw`(?:${[
    String.raw`(?:${ENGLISH_CODE})(?:(?: (?:for|to|from|on|I|we|you|that|sent)(?: (?:${WORD}|\[REDACTED:\w+\])){0,6}?)?${COPULA}|(?<!\bpin)| (?=\d{4,6}\b(?<=PIN \d+)))`,
    // With nothing to say what kind it is, it must have the usual six digits.
    String.raw`code(?<=\b(?:your|my|the|your \w+) code)(?<!(?:zip|postal|post|pin|error|promo|discount|order|booking|confirmation|tracking|product|sort|reference|reservation) code)(?: (?:I|we|you|that|from|sent)(?: ${WORD}){0,4}?)?(?: is:?|:)(?= \D{0,2}\d{3}[ -]?\d{3}(?!\d))`,
    String.raw`(?:code(?<=\b(?:received|got|enter(?:ed)?|typed?) (?:the |a )?code)|code(?<=\b(?:der|ihr|dein|mein|le|votre|mon) code) (?:lautet|ist|est):?)(?= \D{0,2}\d{3}[ -]?\d{3}(?!\d))`,
    String.raw`code(?: is:?|:)?(?= \d{4,8}\W{1,3}(?:please )?(?:do not|don['’]t|never) share)`,
    String.raw`(?:${CODE_NAMES.join("|")})[^\d\n.。?？]{0,40}?`,
  ].join("|")})\s{0,2}(?:\*\*|\x60|${QUOTE})?(?<![\w#])(${DIGITS})`,
  "iy",
);
/** "482913 is your verification code", "use 482913 as your login code". */
const LEADING_CODE = new RegExp(
  String.raw`(?:code|otp)\b(?<=(?<![\w.-])((?:[A-Z]-)?\d{3}[ -]?\d{1,5}) (?:is|as) (?:your|the|my) (?:[\w-]{1,20} ){0,3}(?:(?:${CODE_KINDS}) code|(?<=your (?:\w+ )?)code|otp))`,
  "diy",
);
const INDIAN_POSTAL_CODE = /^pin ?code\D*\d{3} ?\d{3}$/i;

/** "The verification code is 482913". */
const oneTimeCodes: Rule = {
  startsWord: true,
  cues: ["code ", "code:", "code-", "otp", "pin ", "pin:", ...CODE_NAMES],
  check(scan, at) {
    if (!/(?<![\w#$])\d{3}[ -]?\d/.test(scan.text.slice(Math.max(at - 80, 0), at + 160))) return at;
    const [start, end] = matchAt(LEADING_CODE, scan.text, at)?.indices?.[1] ?? [at, at];
    report(scan, "password", start, end);
    const [whole, code] = matchAt(STATED_CODE, scan.text, at) ?? [];
    if (!whole || !code || INDIAN_POSTAL_CODE.test(whole)) return at;
    const isCardCode = code.length <= 4 && /security $/i.test(scan.text.slice(Math.max(at - 9, 0), at));
    return report(scan, isCardCode ? "cvv" : "password", at + whole.length - code.length, at + whole.length);
  },
};

const SPEAKER = String.raw`\*{0,2}(?:user|customer|human|caller|client|me|you|a|answer)\*{0,2}:\*{0,2} `;
/** Quick to fail, unlike what follows it. */
const TURN_AHEAD = /(?=([^\n"]{0,160}))\1(?:\n\s{0,12}[\w*]{1,12}:|"\s{0,40}[}\]])/y;
/** The rest of a question, and the next turn: a line of a transcript, or a message in JSON text. */
const NEXT_TURN = new RegExp(
  String.raw`([^\n"]{0,160}?)(?:\s*\n\s{0,8}${SPEAKER}|${QUOTE}[\s}\]]{1,80},\s{0,40}\{\s{0,40}${QUOTE}role${QUOTE}: ?${QUOTE}user${QUOTE},\s{0,40}${QUOTE}content${QUOTE}: ?${QUOTE})([^\n"\\]{3,200})`,
  "iy",
);

/** The answer to "What is your password?" where both are in one text. */
const transcribedAnswers: Rule = {
  startsWord: true,
  cues: ["passw", "passphrase", "passcode", "pin ", "pin-", "pin:", "code:", "code ", "code-", ...PASSWORD_NAMES],
  check(scan, at) {
    if (endOf(TURN_AHEAD, scan.text, at) === at) return at;
    const [whole, rest = "", reply] = matchAt(NEXT_TURN, scan.text, at) ?? [];
    if (!whole || !reply) return at;
    const asked = askedFor(scan.text.slice(Math.max(at - 120, 0), at + rest.length));
    for (const answer of asked ? answersTo(asked, reply) : []) {
      const start = at + whole.length - reply.length + reply.indexOf(answer);
      report(scan, asked?.type ?? "password", start, start + answer.length);
    }
    return at + rest.length;
  },
};

export const SENTENCES = [statedPasswords, oneTimeCodes, transcribedAnswers];
