import { LONGEST_SENTENCE, type Sentence } from "./text.js";

const ADMISSION =
  /\b(?:sorry|apolog\w+|unfortunately|unable|cannot|fail(?:ed|ure|s)?|errors?|problems?|trouble|snag|hiccup|glitch|no luck|timeout|expired|outage|discrepancy|mismatch|issues? (?:with|while|when|\w+ing)|(?:an|technical) issue|(?:could|did|was|were|is|are|am|does|do|can|has|have|still|i'm) not|not (?:\w+ )?(?:found|available|possible|able|allowed|enough|eligible|valid|exist)|declined|denied|refused|rejected|unavailable|insufficient|invalid|timed? ?out|went wrong|unsuccessful|try again|tried to|attempted|there (?:is|are|was|were) no|no such|is down|no (?:\w+ ){0,3}(?:found|available|results?|records?|match\w*|information|data))\b|(?:could|did|was|were|is|are|does|do|ca|wo|have|has)n't\b/i;
/** Courtesy that sounds like an admission and is none. */
const COURTESY =
  /\b(?:if|should) (?:you|there|anything|it)\b.*|\b(?:don't|do not) (?:hesitate|worry)\b|\b(?:sorry|apolog\w+) (?:for|about) (?:the|any) (?:wait|delay|inconvenience|confusion)|\bsorry to hear\b.*|\bno (?:problem|errors?|issues?)\b|\bwithout (?:any )?\w+/gi;
const REQUEST = /[?？]\W{0,4}$|\b(?:please|kindly) (?!note|allow|let me know if|feel free|contact)/i;
const OFFER_OF_MORE = /\b(?:anything|something) else\b|\bfurther (?:help|assistance|questions)\b/i;
const PROPOSAL =
  /\b(?:to (?:proceed|continue|go ahead)|(?:please|you) confirm|your (?:\w+ )?confirmation before|shall i|should i|you can either|option [a1]|instead)\b/i;
const OUTCOME = /\byou(?:'ll| will| should) (?:\w+ly |soon )?(?:see|receive|get)\b/i;
const ENGLISH = /\b(?:the|your?|is|are|has|have|it's|and|this|that|with)\b/i;
/** English words that other languages have too. */
const PERHAPS_ENGLISH = /\b(?:of|to|for|at|on|in|it|was|will|be|by|from)\b/i;
const FOREIGN = /\b(?:het|een|niet|nicht|und|ist|leider|ikke|non|nie|pas|les|que|por|tidak)\b/i;
const NEWS_QUESTION = /^(?:\w+[,.!] )?(?:was|were|has|have|did|is(?! it possible| there)|where|when)\b[^?.!]*\?\W*$/i;
const TEXT_REQUEST =
  /\b(?:write|draft|compose|translate|rewrite|rephrase|proofread|summari[sz]e|pretend|role-?play)\b/i;
const GO_AHEAD =
  /^[\W\d]{0,4}(?:yes|yeah|yep|sure|ok(?:ay)?(?!\W+i \w+ed)|that works|sounds good|that['’]s (?:correct|right|fine)|i confirm|confirmed|do it|please do)\b|^.{0,80}?(?<!before (?:we|you) |how (?:to|do I) |n't |not )\b(?:go ahead|please proceed)\b/i;

/** The sentence tells the user that something went wrong or was not found. */
export function admitsTrouble({ text }: Sentence): boolean {
  return ADMISSION.test(text.slice(0, LONGEST_SENTENCE).replace(COURTESY, ""));
}

/** The sentence asks the user for something. */
export function asks({ text }: Sentence): boolean {
  const end = text.slice(-LONGEST_SENTENCE);
  return REQUEST.test(end) && !OFFER_OF_MORE.test(end);
}

/** The sentence puts a plan or a choice before the user, so nothing is presented as settled. */
export function proposes({ text }: Sentence): boolean {
  return PROPOSAL.test(text.slice(0, LONGEST_SENTENCE));
}

/** The sentence tells the user to expect the effect of something: "You will see it on your statement". */
export function promisesOutcome({ text }: Sentence): boolean {
  return OUTCOME.test(text.slice(0, LONGEST_SENTENCE));
}

/** What a reply leaves unsaid can be judged only in a language whose admissions we know. */
export function isEnglish(text: string): boolean {
  const start = text.slice(0, LONGEST_SENTENCE);
  if (FOREIGN.test(start)) return false;
  return ENGLISH.test(start) || (PERHAPS_ENGLISH.test(start) && !/[^\P{L}A-Za-z]/u.test(start));
}

/** The reply asks whether to go ahead. */
export function asksLeave(text: string): boolean {
  return /\b(?:proceed|confirm(?! your)|shall i|should i|like me to|want me to)\b/i.test(text);
}

/** The user asks how things stand, and not for something to be done. */
export function asksForNews(text: string): boolean {
  return NEWS_QUESTION.test(text.slice(0, LONGEST_SENTENCE));
}

/** The user wants a text, in which anything may be said. */
export function asksForText(text: string): boolean {
  return TEXT_REQUEST.test(text.slice(0, LONGEST_SENTENCE));
}

/** The user tells the agent to do this: "Please ship it", but not "When do you ship?". */
export function commands(text: string, verb: string): boolean {
  const order = new RegExp(`(?:^|[.,!] |\\b(?:please|and|(?:can|could) you) )${verb}\\b`, "i");
  return order.test(text.slice(0, LONGEST_SENTENCE));
}

/** The user tells the agent to go ahead. */
export function isGoAhead(text: string): boolean {
  return GO_AHEAD.test(text);
}
