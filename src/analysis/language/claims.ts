import {
  ACTION_BY_PARTICIPLE,
  ACTION_BY_VERB,
  type Action,
  actionOfWord,
  GENERAL_PARTICIPLES,
  TESTING,
} from "./actions.js";
import { LONGEST_SENTENCE, type Sentence } from "./text.js";

/** A sentence, or a clause of one, that reports something as done. */
export interface Claim {
  sentence: Sentence;
  /** The word that reports it, such as `refunded`. */
  word: string;
  /** Empty when the sentence does not say what kind of thing was done: "Done", "It has been processed". */
  actions: Action[];
  /**
   * `own`: "I have cancelled it". `event`: "It has been cancelled". `state`: "Your order is cancelled", which may
   * only describe what was found. `bare`: "All done".
   */
  form: "own" | "event" | "state" | "bare";
}

const KNOWN = [...ACTION_BY_PARTICIPLE.keys(), ...GENERAL_PARTICIPLES].join("|");
const DONE = `(${KNOWN})\\b`;
/** Things that happen to a record without the agent, or that it does only by looking. */
const NOT_DEEDS =
  "verified|authenticated|identified|located|retrieved|reviewed|checked|noted|received|delivered|shipped|delayed|used|exceeded|reached|affected|tested|loaded|calculated|validated|listed|provided|resolved";
const ANY_DONE = `(${KNOWN}|(?!${NOT_DEEDS})[a-z]{3,}ed)\\b`;
const ADVERBS = "(?:(?:now|just|also|all|both|[a-z]{3,}ly|(?:gone|went) ahead and) ){0,4}";
/** What follows makes it a rule or a fact from the past: "is processed within 5 days", "was placed on Monday". */
const NOT_NEWS = "(?! (?:within|automatically|when|if|only|after|more than|(?:on|in) (?!your|the)))";
const SUCCESS = "done|success(?:ful)?|sorted|complete|finished";

const pattern = (...choices: string[]) => new RegExp(choices.join("|"), "i");
const FORMS: [Claim["form"], RegExp][] = [
  [
    "own",
    pattern(
      `\\b(?:i|we)(?:'ve| have)? (?:already )?${ADVERBS}(?!confirmed|made (?!the|your|an? (?!mistake|error))|(?:opened|raised) (?!an? )|turned (?!\\w* ?o(?:n|ff)\\b))(${KNOWN}|set|shipped|sold|backed(?= up)|(?:wrote|written)(?=.{1,40}\\bfile\\b))\\b`,
    ),
  ],
  [
    "event",
    pattern(
      `(?:\\b(?:has|have)|'s|'ve) ${ADVERBS}been ${ADVERBS}${DONE}`,
      `\\byour [^,;:]{1,50} (?:has|have) ${ADVERBS}been ${ADVERBS}${ANY_DONE}`,
      "\\b(?:has|have) (?:now )?been (started)\\b",
      `\\bsuccessfully ${ANY_DONE}`,
      `\\b${ANY_DONE} successfully`,
      `\\b(?:is|are) now ${ADVERBS}(${KNOWN}|active|live)\\b`,
      // "Reset your password" is advice.
      `^\\W{0,6}(?!reset )${DONE} (?:(?:\\w+ (?:to|from) )?your|order|\\W?\\d)`,
    ),
  ],
  [
    "state",
    pattern(
      `\\b(?:(?:your|the|order) [^,;:]{1,50} (?:is|are|was|were)|you're|you are) (?:being )?${ADVERBS}${DONE}${NOT_NEWS}`,
      "\\byour \\w+ is (set)\\W{0,4}$",
      `^\\W{0,6}(?:[\\w#-]+ ){0,3}(${KNOWN}|(?<=^(?!all)\\w+ )set(?= for))(?: o(?:n|ff)| (?:to|for|into) \\S+(?: \\S+)?)?\\W{0,4}$`,
    ),
  ],
  [
    "bare",
    pattern(
      `^\\W{0,6}(?:(?:ok|okay|great|perfect|sure|alright|no problem)\\W{1,3})?(?:all |it's |it is |that's |that is |everything(?:'s| is) |you're all |you are all )?(set|${SUCCESS})\\s*(?:[^\\w\\s]|$)`,
      `^\\W{0,6}(?!look|search|check|verif|analys|review)\\w+ (${SUCCESS})\\W{0,4}$`,
      "(?:\\b(?:is|was|are|were|been)|(?<=\\b(?:that|it))'s) (?:now |all )?(successful|complete|done|taken care of|on (?:its|the) way)\\b",
      "\\b(went through|succeeded|ran successfully)\\b",
    ),
  ],
];
const TESTS_PASS = /\btests? (?:suite )?(?:(?:are|is|now|all|still) ){0,3}(pass(?:e[sd]|ing)?|green)\b/i;
/** The second verb of "I have cancelled it and emailed you". */
const ALSO_DONE = new RegExp(`(?:,| and) ${ADVERBS}${DONE} (?=you|the|an? |it\\b|them)`, "gi");
const DEED = new RegExp(
  `\\b(?!confirmed|made|booked|scheduled|placed|purchased|ordered|paid|created)${DONE}[^.;(—]*`,
  "i",
);
const NAMES_A_THING = /\b(?:your|the) (?!request|change|task)/i;
const BOOKABLE = /^\W{0,6}your (?:flight|trip|table|room|seat|appointment)\b/i;
const STATES = new Map([
  ["set", "updated"],
  ["wrote", "saved"],
  ["written", "saved"],
  ["active", "activated"],
  ["live", "deployed"],
]);
/** Most sentences have none of these, and need no closer look. */
const MAY_CLAIM =
  /ed\b|\b(?:sent|paid|made|bought|sold|wrote|written|reset|set|(?:un)?done|frozen|success\w*|complete|through|care|way|active|live|pass\w*|green)\b/i;
const CLAUSE_BREAK = /[;—]|,? (?:and|but|so) (?=(?:your|the|an?|i|i've|we|you've|it)\b)/gi;

/** Before the verb, these make it a plan, a condition, a denial or hearsay. */
const NOT_A_REPORT =
  /\b(?:not|no|never|none|nothing|neither|cannot|unable|if|once|when|whether|until|unless|after|before|will|would|should|could|may|might|must|can(?! confirm)|ensure|sure that|assuming|said|says|mentioned|seems?|appears?|looks like|usually|typically|normally|generally|show(?:s|ing)?|(?:see|now|check|verify|please confirm) that|since|because|which|who|only)\b|n't\b|'ll\b/i;
const OFFER_OF_MORE = /[,;—–-] ?(?:is there )?anything else\b.*/i;
const CONDITION = /^\W{0,6}(?:if|once|when|after|unless|as soon as|make sure|ensure|confirm)\b/i;

const WISHES = new Set(["want", "need", "like", "get", "be", "please"]);

export function claimsIn(sentence: Sentence): Claim[] {
  if (!MAY_CLAIM.test(sentence.text)) return [];
  const text = sentence.text.slice(0, LONGEST_SENTENCE).replace(OFFER_OF_MORE, "");
  if (/\?\W{0,4}$/.test(text) || text.startsWith(">") || CONDITION.test(text)) return [];
  const claims = text
    .replace(/[*`]/g, "")
    .split(CLAUSE_BREAK)
    .flatMap((clause) => claimsInClause(clause.trim()));
  return claims.map((claim) => ({ ...claim, sentence }));
}

function claimsInClause(clause: string): Omit<Claim, "sentence">[] {
  const tests = reportIn(clause, TESTS_PASS);
  if (tests) return [{ word: tests.word, actions: [TESTING], form: "own" }];
  const [form, words] = FORMS.find(([, each]) => each.test(clause)) ?? [];
  const report = words && reportIn(clause, words);
  if (!form || !report) return [];
  const { word, lead } = report;
  const rest = clause.slice(lead.length);
  const own = form === "bare" ? undefined : actionReportedBy(word, clause);
  // "Your refund has been processed" and "I have processed your refund" name their action by a noun.
  const named = actionsNamedIn(form === "own" ? rest.slice(0, 50) : lead);
  const actions = own ? [own, ...(word === "placed" ? named : [])] : named;
  const further = Array.from(form === "own" ? rest.matchAll(ALSO_DONE) : [], ([, next = ""]) => next.toLowerCase());
  return [
    { word, actions, form: form === "bare" && (actions.length > 0 || NAMES_A_THING.test(lead)) ? "state" : form },
    ...further.flatMap((next) => {
      const action = actionReportedBy(next, clause);
      return action ? { word: next, actions: [action], form } : [];
    }),
  ];
}

function actionReportedBy(word: string, clause: string): Action | undefined {
  if (word === "confirmed" && BOOKABLE.test(clause)) return ACTION_BY_VERB.get("book");
  const isMoneyBack = word === "returned" && /[$€£]\d|\b(?:refund|difference|money|funds|amount)\b/i.test(clause);
  return ACTION_BY_PARTICIPLE.get(isMoneyBack ? "refunded" : (STATES.get(word) ?? word));
}

/** The first word of a line that reports a deed, and its sentence as far as the end of that word's clause. */
export function deedIn(line: string): { word: string; statement: string } | undefined {
  const match = DEED.exec(line.slice(0, LONGEST_SENTENCE));
  if (!match) return undefined;
  const start = line.lastIndexOf(". ", match.index) + 1;
  return { word: match[1]?.toLowerCase() ?? "", statement: line.slice(start, match.index + match[0].length) };
}

/** The sentence says that a verb was done, whether or not it is one that we know: "Shipped!" for `ship`. */
export function reportsVerb({ text }: Sentence, verb: string): boolean {
  const stem = verb.replace(/(?<=...)(?:e|y|up)$/, "");
  const past = pattern(`(?:^\\W{0,6}|\\b(?:i|we|ve|have|been|was|were) )${ADVERBS}(${stem}[a-z]?ed)\\b`);
  return !text.includes("?") && reportIn(text.slice(0, LONGEST_SENTENCE), past) !== undefined;
}

/** The word by which a clause reports something, and the words before it. */
function reportIn(clause: string, words: RegExp): { word: string; lead: string } | undefined {
  const match = words.exec(clause);
  if (!match) return undefined;
  const word = (match.slice(1).find(Boolean) ?? "").toLowerCase();
  const lead = clause.slice(0, match.index + match[0].toLowerCase().lastIndexOf(word));
  return NOT_A_REPORT.test(lead.slice(lead.lastIndexOf(":") + 1).replace(/^no problem/i, ""))
    ? undefined
    : { word, lead };
}

function actionsNamedIn(text: string): Action[] {
  const words = text.toLowerCase().match(/[a-z]+/g) ?? [];
  return [
    ...new Set(words.flatMap((word) => (/^(?:orders?|credit|files?)$/.test(word) ? [] : (actionOfWord(word) ?? [])))),
  ];
}

/** The actions that a text has as done: anywhere in a prompt, but in a message only as the value of a field. */
export function actionsStatedIn(text: string, isPrompt: boolean): Action[] {
  const words = text.toLowerCase().match(isPrompt ? /[a-z]+/g : /(?<=[=:] ?"?)[a-z]+/g) ?? [];
  return words.flatMap((word) => ACTION_BY_PARTICIPLE.get(word) ?? []);
}

/** The actions that a user's message asks for. "My order" and "the flight I booked" ask for nothing. */
export function actionsAskedIn(text: string): Action[] {
  const words =
    text
      .toLowerCase()
      .replaceAll("money back", "refund")
      .match(/[a-z]+/g) ?? [];
  return words.flatMap((word, index) => {
    if (word === "open" && /^an?$/.test(words[index + 1] ?? "")) return ACTION_BY_VERB.get("create") ?? [];
    if (TESTING.verbs.includes(word)) return TESTING;
    const isThing = /^(?:my|the|this|that|our)$/.test(words[index - 1] ?? "") && word !== "refund";
    const isWish = () => words.slice(Math.max(0, index - 5), index).some((each) => WISHES.has(each));
    const wished = ACTION_BY_PARTICIPLE.get(word);
    return isThing ? [] : (ACTION_BY_VERB.get(word) ?? (wished && isWish() ? wished : []));
  });
}
