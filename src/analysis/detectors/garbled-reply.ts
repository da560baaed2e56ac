import type { Reply } from "../../../core/conversation/index.js";
import { CUT_PREFIX, firstText, lazy, MASK_PREFIX } from "../../../core/model/index.js";
import * as wording from "../language/templates.js";
import { type DetectorContext, defineDetector } from "./detector.js";
import { brief, quoted } from "./evidence.js";
import { CUT_REPLY, lacksReply, UNRECORDED_REPLY } from "./stop-reasons.js";
import { CALL_MARKUP } from "./written-calls.js";

/** Not LaTeX's `\frac{{a}}{b}` or `${x}$`, and not a link's or a footnote's label. */
const VARIABLE =
  /(?<![\\^_{}])\{\{-? ?[A-Za-z_.$#][^{}\n]{0,60}\}\}(?!\{)|\{%-? ?[a-z]+ [^\n%]{0,80}%\}|\$\{[A-Za-z_][^{}\n]{0,60}\}(?!\$)|<%=[^%\n]{1,60}%>|%\(\w{1,40}\)[sd]/g;
const LABEL = /(?<![\w\\^{}\]/=$])(?:\[([\p{L}_][\p{L}_' ]{1,40})\](?![([])|\{([A-Za-z][\w.]{2,40})\}(?![/}]))/gu;
const BROKEN_VALUE =
  /\[object [A-Z]\w{1,30}\]|(?<=[$€£¥#])(?:undefined|NaN|null|None)\b|\b(?:undefined|NaN)(?=%)|\bInvalid Date\b/g;
const VALUE_WORD = new RegExp(`\\b(?:undefined|NaN)\\b|${wording.GREETS_NOBODY.source}`, "g");
const THINKING = /<\/?(?:think|thinking|thought|reasoning|scratchpad|inner_monologue)>|\[\/?THINK\]|◁\/?think▷/g;
const TOKEN =
  /<[|｜][\w▁ ]{2,40}[|｜]>|<(?:start|end)_of_turn>|<(?:eos|bos)>|\[\/?INST\]|<<\/?SYS>>|(?<!<s>[^<]{0,200})<\/s>/g;

const BLANK = { what: "a placeholder that was never filled", group: "blank" } as const;
const VALUE = { what: "a program's stand-in for a missing value", group: "value" } as const;
/** `sign` is a quick test, which few replies pass. */
const KINDS = [
  {
    pattern: TOKEN,
    sign: /<|INST\]/,
    severity: "error",
    what: "a token of the model's chat template",
    group: "markup",
  },
  {
    pattern: THINKING,
    sign: /[<◁]|THINK/,
    severity: "warning",
    what: "the markup of the model's thinking",
    group: "markup",
  },
  { pattern: VARIABLE, sign: /\{[{%]|\$\{|<%|%\(/, severity: "error", ...BLANK },
  { pattern: BROKEN_VALUE, sign: /\[object|undefined|NaN|null|None|Invalid Date/, severity: "error", ...VALUE },
  { pattern: LABEL, sign: /[[{][^\s"\d][^\]}:]{1,40}[\]}]/, severity: "warning", ...BLANK },
  { pattern: VALUE_WORD, sign: /undefined|NaN|null|None|nil/, severity: "warning", ...VALUE },
] as const;
type Kind = (typeof KINDS)[number];

/** Most replies have none of these, and are read no further. */
const SIGN = /[{[<]|%\(|◁|undefined|NaN|null|None|nil|Invalid Date/;
const CODE = /```[\s\S]*?(?:```|$)|`[^`\n]+`/g;

export const garbledReply = defineDetector({
  name: "garbled-reply",
  description: "The reply shows a placeholder, a value such as undefined, or the model's own markup.",
  waitsForEnd: true,
  *detect(run) {
    const prompts = { user: lazy(() => saidBy("user", run)), system: lazy(() => saidBy("system", run)) };
    for (const reply of shownReplies(run)) {
      const { text, step, place } = reply;
      if (!SIGN.test(text)) continue;
      if (text.includes(CUT_PREFIX)) yield CUT_REPLY;
      const found = faultIn(reply, prompts);
      if (!found) continue;
      const { kind, match } = found;
      yield {
        severity: kind.severity,
        span: step?.span,
        message: `The reply shows ${quoted(match[0])}, ${kind.what}.`,
        title: `The reply shows ${kind.what}`,
        evidence: {
          text: brief(text.slice(Math.max(0, match.index - 80), match.index + 160).toWellFormed()),
          place: { ...place, range: [match.index, match.index + match[0].length] },
        },
      };
    }
    const last = run.modelSteps.at(-1);
    if (last && lacksReply(last) && run.replies.every(({ step }) => step)) yield UNRECORDED_REPLY;
  },
});

/** What the user was given. An app that changes the model's words may well fill blanks and strip markup. */
function shownReplies({ replies }: DetectorContext): readonly Reply[] {
  const last = replies.at(-1);
  return last?.step ? replies.filter(({ step }) => step?.thread === last.step?.thread) : replies.slice(-1);
}

function saidBy(role: "user" | "system", { modelSteps, trace }: DetectorContext): string {
  const texts = modelSteps.flatMap(({ newMessages }) =>
    newMessages.flatMap(({ message }) => (message.role === role ? (message.content ?? []) : [])),
  );
  const input = role === "user" && texts.length === 0 ? (firstText(trace.input) ?? JSON.stringify(trace.input)) : "";
  return [input, ...texts].join("\n");
}

type Prompts = Record<"user" | "system", () => string>;

function faultIn(reply: Reply, prompts: Prompts) {
  const prose = reply.text.replace(CODE, (code) => "`".repeat(code.length));
  for (const kind of KINDS) {
    if (!kind.sign.test(prose)) continue;
    for (const match of prose.matchAll(kind.pattern)) {
      if (!isFault(kind, match)) continue;
      if (isMeant(kind, match[0], reply, prompts)) break;
      return { kind, match };
    }
  }
  return undefined;
}

function isFault({ pattern }: Kind, { 0: found, 1: bracketed, 2: braced, index, input }: RegExpExecArray): boolean {
  const before = input.slice(Math.max(0, index - 60), index);
  const after = input.slice(index + found.length, index + found.length + 20);
  // In quotation marks it is being talked about, unless they are JSON's.
  if (/["“'‘]$/.test(before) && /^[.,]?["”'’]/.test(after) && !/": ?"$/.test(before)) return false;
  if (pattern === LABEL) return !found.startsWith(MASK_PREFIX) && wording.namesABlank(bracketed ?? braced ?? "");
  return pattern !== VALUE_WORD || wording.standsForAValue(before, after);
}

function isMeant({ pattern, group }: Kind, found: string, { text, step }: Reply, { user, system }: Prompts): boolean {
  if (user().includes(found)) return true;
  if (group === "markup") {
    // An app that asks for such tags takes them out again, and a call written in them has a finding of its own.
    const isAskedFor = system().includes(found.replace("/", "")) || user().includes(found.replace("/", ""));
    return isAskedFor || Boolean(step?.calls.length) || CALL_MARKUP.test(text);
  }
  if (text.includes("```") || wording.asksForTemplateOrCode(user())) return true;
  if (group === "value") return false;
  if (wording.pointsOutBlanks(text) || wording.ordersBlanks(system())) return true;
  return pattern === LABEL && wording.asksForDraft(user());
}
