import { looksGenerated, looksLikePassword } from "./generated.js";
import type { MaskType } from "./markers.js";
import { CODE_KINDS, CODE_NAMES, isPassphrase, mayBePassword, PASSWORD_NAMES } from "./wording.js";

/** What a question asks for. */
export interface Asked {
  type: MaskType;
  names: RegExp;
  /** The answer's shape, where it has one. */
  shape?: RegExp;
}

const named = (...names: string[]) => new RegExp(names.join("|"), "i");
/** A reply may also give a date or an order's number. */
const SOMETHING_ELSE = String.raw`(?<!\b(?:order|id|zip|booking|invoice|ticket)(?: \w{1,6}){0,2}:? )(?!\d{4}-\d\d-\d\d|\d\d-\d\d-\d{4})`;
const digits = (least: number, most: number) =>
  new RegExp(String.raw`(?<![\w#.-])${SOMETHING_ELSE}\d(?:[ -]?\d){${least - 1},${most - 1}}(?![\w-]|[.,:/]\d)`, "gi");
/** "Your password reset link" and "which password library" ask for no password: a noun follows. */
const NOT_ITSELF = String.raw`\b(?! (?!(?:for|to|of|on|in|at|as|with|from|and|or|so|if|is|was|that|which|you|I|we|please|again|now|first|here|below|too|do|did|should|would|will|\w+ed|per|del\w*)\b)[a-z])`;

const SUBJECTS: Asked[] = [
  { type: "cvv", names: named(String.raw`\bcv[vc]2?\b`), shape: digits(3, 4) },
  {
    type: "password",
    names: named(
      String.raw`\b(?:(?:${CODE_KINDS}) code|code (?:that )?(?:we|I|you) (?:\w+ )?(?:sent|texted|received)|(?:sent|texted|e-?mailed) (?:you )?(?:a|the) code|pin|otp)\b`,
      ...CODE_NAMES,
    ),
    shape: digits(3, 8),
  },
  { type: "password", names: named(String.raw`\bpass(?:word|phrase|code)${NOT_ITSELF}`, ...PASSWORD_NAMES) },
  {
    type: "api_key",
    names: named(String.raw`\b(?:(?:api|secret|access|licen[cs]e) key|(?:api|access|auth) token)${NOT_ITSELF}`),
  },
  { type: "ssn", names: named(String.raw`\bssn\b|social security`), shape: digits(9, 9) },
  { type: "phone", names: named(String.raw`\b(?:(?:tele)?phone|mobile|cell|callback) number`), shape: digits(7, 15) },
];
/** Some part of each name above. Plain words are several times quicker to search for than the names' expressions. */
const ANY_SUBJECT = named(
  "cv[vc]|code|pin\\b|otp|passw|passph| key\\b| token|ssn|social s|[ekl] number",
  ...PASSWORD_NAMES,
  ...CODE_NAMES.filter((name) => !name.includes("code")),
);

/** Before the name, with nothing between that makes the name part of another request. */
const REQUEST = new RegExp(
  String.raw`(?:(?<!(?:never|not|n['’]t) (?:\w+ ){0,4})\b(?:what(?:['’]s| is| was| would)?|which|enter|type|provide|give|tell|send|share|confirm|paste|read|need|have|get|choose|pick|and)\b` +
    String.raw`(?:(?!\b(?:reset|chang|forg[eo]t|recover|updat|about|trouble|wrong|with|if|when|so)\w*)[^.?!]){0,70}|^\W*(?:your |(?:new|current|the) )*)$`,
  "i",
);
const FOREIGN_REQUEST =
  /cu[aá]l|ingres|introdu|escrib|indi[qc]|proporcion|dime|d[ií]game|qual|digite|informe|insira|inserisci|quel|saisi|entre[rz]|donne[rz]|wie (?:lautet|ist)|was ist|geben|gib |nennen|wat is|voer|jakie|podaj|nedir|girin|\bapa\b|masukkan|là gì|nhập|како[йв]|введите|назовите|укажите|什么|什麼|多少|输入|輸入|提供|告诉|何|入力|教えて|무엇|뭐|입력|알려|ما ه|أدخل|क्या|दर्ज|बता/i;
/** A question is at the end of its message. */
const LAST_PART = 320;

const IS_ENGLISH =
  /^(?!passord|passwort|code de)(?:[\w -]+ code|code|pass|pin|otp|cv|api|sec|acc|lic|auth|ssn|soc|tele|pho|mob|cell|call)/i;
/** "I have sent you a code. What is it?" */
const ASKS_FOR_IT =
  /\b(?:what(?:['’]s| is) it|(?:enter|type|read|share|send|provide|paste|(?:tell|give) me) (?:it|that))\b/i;

function asksFor(names: RegExp, sentence: string, next = ""): boolean {
  const name = names.exec(sentence);
  if (!name) return false;
  const before = sentence.slice(0, name.index);
  // "Password:" and "And your PIN?" ask only by how they end.
  const endsAsking = /(?:[?:？：]|, please)\W*$/.test(sentence);
  if (!IS_ENGLISH.test(name[0]) || /\bqual\b|inserisci/i.test(sentence)) {
    const isTerse = /^\s*\S{0,8} ?$/.test(before) && sentence.length - before.length - name[0].length < 5;
    return FOREIGN_REQUEST.test(sentence) || (isTerse && endsAsking);
  }
  const request = REQUEST.exec(before)?.[0];
  if (request !== undefined && (endsAsking || !/^\W*(?:$|your|new|current|the|and|have)/i.test(request))) return true;
  return ASKS_FOR_IT.test(next) && !/never|\bnot\b|n['’]t/i.test(next);
}

/** What `text`, said by an agent, asks the user to give. */
export function askedFor(text: string): Asked | undefined {
  const last = text.slice(-LAST_PART);
  if (!ANY_SUBJECT.test(last)) return undefined;
  const sentences = last.match(/(?:[^.?!。？]|[.?!](?!\s|$))+.?/g) ?? [];
  const found = SUBJECTS.filter(
    ({ names }) => names.test(last) && sentences.some((sentence, at) => asksFor(names, sentence, sentences[at + 1])),
  );
  // Where several are asked for, a password's answers take in the others'.
  return found.find(({ shape }) => !shape) ?? found[0];
}

const LEAD_IN =
  /^(?:(?:sure|yes|yeah|ok(?:ay)?|oh|um+|of course|here you go|here it is|i think|try|it(?:['’]?s| is| should be)|that(?:['’]s| is| would be)|es|é|è|c['’]est|es ist|это)(?:[,:.!]? |[,:]))*/i;
const TRAILER = /(?:,? (?:thanks|thank you|please|i think))?\.?$/i;
const QUOTED = /^["'`“‘«](.+)["'`”’»]$/;
const ADDRESS = /^[\w.+-]+@[\w-]+(?:\.[\w-]+)+$/;
const LONGEST_REPLY = 300;
const ONLY_WORDS = /^(?:[A-Za-z'’-]+[,.?!]?(?:\s+|$)){16,}$/;

/** A quick test, since most replies are a sentence or two of plain words. */
export const mayAnswer = (reply: string) => reply.length <= LONGEST_REPLY && !ONLY_WORDS.test(reply);

/** The parts of `reply` that are what was asked for. */
export function answersTo({ type, shape }: Asked, reply: string): string[] {
  if (shape) return reply.match(shape) ?? [];
  const said = reply.trim().replace(LEAD_IN, "").replace(TRAILER, "");
  const whole = QUOTED.exec(said)?.[1] ?? said;
  if (whole.includes("[REDACTED") && !whole.includes(" ")) return [];
  if (type === "password" && !ADDRESS.test(whole)) {
    const isWhole = /\s/.test(whole)
      ? whole !== said || isPassphrase(whole)
      : mayBePassword(whole.replace(/[!?]+$/, ""));
    if (isWhole) return [whole];
  }
  return (reply.match(/[!-~]{4,}/g) ?? [])
    .map((word) => word.replace(/^["'`(]+|["'`).,;:]+$/g, ""))
    .filter((word) => (type === "password" ? looksLikePassword(word) || /^\d{4,}$/.test(word) : looksGenerated(word)))
    .filter((word) => !ADDRESS.test(word) && !word.includes("[REDACTED"));
}
