import type { Trouble } from "../pack.js";

const TROUBLES =
  "worr\\w+|problems?|probs?|issues?|errors?|trouble|sweat|stress|hassle|hitch(?:es)?|hiccups?|fuss|biggie|rush|fear";
/** What sounds like an admission and is none: trouble that is denied, or that is only supposed. */
const COURTESY = new RegExp(
  [
    `\\b(?:no|not (?:an?|to)|never an?|zero|without(?: an?y?)?|nothing to|no need to|(?:don't|do not)(?: you)?) (?:(?:more|further|real) )?(?:${TROUBLES})\\b(?: at all| about (?:it|a thing))?`,
    "\\b(?:don't|do not|not to) (?:hesitate|forget|mention it|be \\w+|fret|panic|sweat it)\\b",
    "^\\W*(?:oh|aw) no\\b|\\b(?:can't|cannot) wait\\b|\\bcouldn't be \\w+er\\b|\\bnot at all\\b|\\bsay no more\\b",
    "\\b(?:no|nothing) (?:further|more|else|other|additional|extra|need|action)\\b[^,.;]*",
    "\\b(?:don't|do not|won't) (?:need|have) to\\b|\\bwon't (?:(?:\\w+ ){1,4}(?:any ?more|again|longer)|be (?:charged|billed)|(?:hear|spend)(?!.*(?:until|yet)))\\b",
    "\\b(?:(?:i'm |i am |so )*sorry|(?:my |i )?apolog\\w+)(?: again)? (?:for|about|to (?:hear|see|keep)|that you|you)\\b[^,.;:!—]*",
  ].join("|"),
  "gi",
);
const SUPPOSED = /\b(?:if|should (?=you|any|there)|in case|unless)\b.*/i;

const NOT = "(?:n't| not)";
/** The agent could not, or something did not happen. */
const PLAIN = new RegExp(
  `\\b(?:${[
    `cannot|can't|unable|(?:could|did|would)${NOT}(?! (?:need|have to|want|like|mind))|not (?:\\w+ ){0,2}(?:able|possible|allowed|permitted|eligible|available|found|enough|valid|exist|yet)`,
    `(?:was|were|has|have|had)${NOT}(?! (?:been )?(?:charged|billed|needed|required|necessary|affected|touched))`,
    `(?:is|are|does|do|am)${NOT} (?:\\w+ )?(?:\\w+ed|\\w+ing|done|set|sent|live|let|allow|accept|have|exist|work|support|know|seem)`,
    "won't (?:\\w+ )?(?:let|allow|accept|go|take|work|budge|connect|respond|save)|never (?:went|got|\\w+ed)",
    "(?:nothing|none|neither) (?:\\w+ ){0,4}(?:was|were|has|have|got|went|\\w+ed)|no luck|no dice|no go|no such",
    "no (?:\\w+ ){0,3}(?:found|available|results?|records?|match\\w*|information|data|left)|there (?:is|are|was|were) no",
    "unfortunately|sadly|regrettably|alas|i'm afraid|bad news|fail(?:ed|s|ing|ures?)?|unsuccessful|went wrong",
    "error(?:s|ed)?|problems?|trouble|snag|hiccup|glitch|outage|(?:an|technical) issue|issues? (?:with|while|when|\\w+ing)",
    "declined|denied|refused|rejected|vetoed|bounced|blocked|timed? ?out|expired|unavailable|unreachable|insufficient|invalid",
    "(?:is|are|seems?|looks?|be|went) (?:down(?! for (?!maint))|offline)|try (?:\\w+ )?again|retry|(?:i|we) (?:tried|attempted)|tried (?:to|twice|again|\\w+ times)|discrepancy|mismatch",
  ].join("|")})\\b|[❌✗✘⛔🚫]`,
  "giu",
);
/** Anything else that denies, regrets or holds back. */
const RESERVE =
  /n't\b|\b(?:not|never|nope|sorry|apologi\w+|but|however|though|although|still|yet|instead|already|remains?|unchanged|untouched|pending|awaiting|waiting (?:on|for) (?:[\w']+ ){0,3}(?:approval|sign-off|ok|confirmation)|stuck|manually|by hand|yourself|oops|ugh|hmm+|uh-oh|requires?|(?<!may |might )needs?|must|ha(?:ve|s) to|(?:appears|seems) to|(?:blocks|prevents|forbids) (?:it|this|that|me|us|you)|takes an?|(?:above|beyond|outside) (?:of )?(?:my|what)|held off|holding off|general knowledge|my (?:own )?knowledge)\b|⚠/i;
const THING = /^(?:errors?|problems?|failures?|timeout|outage|glitch|retry|discrepancy|mismatch)$/i;
const FAINT = /\b(?:no(?! longer)|nothing|none|nowhere|zero|empty|only|too)\b/i;
/** Trouble that is known already, or that lies ahead: "those errors", "duplicates will fail". */
const IN_PASSING =
  /\b(?:(?:the|those|these|any|your) (?:\w+ )?(?:errors|problems|failures)|that (?:error|problem) (?!means|says|is)|(?:will|would|'ll) (?:\w+ )?(?:fail|be \w+ed)\b.*|\d+ errors\b)/gi;

export const withoutCourtesy = (clause: string) => clause.replace(COURTESY, "");

export function troubleIn(clause: string): Trouble[] {
  const said = clause.replace(SUPPOSED, "");
  const anyPlain = said.match(PLAIN) ?? [];
  const text = anyPlain.length > 0 ? said.replace(IN_PASSING, "") : said;
  const found: [Trouble["strength"], () => string[]][] = [
    ["plain", () => (text === said ? anyPlain : (text.match(PLAIN) ?? []))],
    ["reserve", () => RESERVE.exec(text) ?? []],
    ["faint", () => FAINT.exec(text) ?? anyPlain],
  ];
  for (const [strength, find] of found) {
    const words = find();
    if (words.length > 0)
      return words.map((word) => ({ word: word.toLowerCase(), strength, isThing: THING.test(word) }));
  }
  return [];
}

/** It says sorry that something other than the speaker went wrong. */
export const regrets = ({ text }: { text: string }) => /\bsorry (?:that )?(?:the|your)\b/i.test(text);
