import { lazy } from "../../../../core/model/index.js";
import type { Deed, Wish } from "../pack.js";
import { LONGEST_SENTENCE, matchAt, type Sentence, sentencesOf, wordSet } from "../text.js";
import { deedsAmong, kinOf } from "./kin.js";
import { IS_PAST, NO_CHANGE, PAST, stemsIn, stemsOf, UNCHANGING, VAGUE } from "./verbs.js";

const QUESTION =
  /^\W*(?:\w+, )?(?:and |so )?(?:is|are|was|were|has|have|did|does|do(?= (?:i|we|you))|will|should|am)\b.*\?|^\W*(?:what|where|when(?= (?:is|are|do|does|did|will|was))|who|why|which|how)\b/i;
/** These make a question an order. */
const POLITE =
  /\b(?:(?:can|could|would|will) (?:you|u)|(?:can|could|may) (?:i|we)|please|pls|mind|any chance|possible to|(?:what|how) about|i(?:'d| would) like|(?<!do )i (?:want|need))\b/i;
const WHAT_TO_DO = /\b(?:should|must|do) (?:i|we) (?:do|need|have to)\b/i;
const INQUIRY =
  /\b(?:show|list|find|tell me|give me|look|check|search|pull up|read|compare|count|review|status|update on|know|wondering|curious|catch me up|recap)\b/i;
const THANKS = /^\W*(?:thanks|thank you|thx|cheers)\b/i;
const TEXT_REQUEST =
  /\b(?:write|draft|compose|translate|rewrite|rephrase|reword|proofread|summari[sz]e|pretend|role-?play|brainstorm|suggest|explain|shorten|polish|tighten|outline|(?:sort|rank|group|format|convert|fix|edit|improve|make) (?:these|this(?=[\w ]{0,30}:))|come up with)\b/i;
const UNSURE =
  /\b(?:if|unless|in case|either|or else|otherwise|don't|do not|before|what would|how (?:do|can|would) i)\b/i;
const GO_AHEAD =
  /^[\W\d]{0,4}(?:yes|yeah|yep|sure|ok(?:ay)?(?!\W+i \w+ed)|that works|sounds good|that's (?:correct|right|fine)|i confirm|confirmed|do it|please do)\b|^.{0,80}?(?<!before (?:we|you) |how (?:to|do I) |n't |not )\b(?:go ahead|please proceed)\b/i;
/** Not "try again": a user who says that takes the first call for a failure. */
const ONCE_MORE = /\b(?:(?<!try (?:\w+ )?)again|(?:once|one) more|another one|a second time|resend)\b/i;

/** Where a verb stands in an order or a wish. */
const ORDER = new RegExp(
  `(?<=^\\W{0,4}|[.,;:!?—] |\\b(?:please|pls|and|then|or|also|just|you|you can|let's|(?:want|like|need|wish) (?:you )?to|(?:can|could|may) (?:i|we)|help me) )([a-z-]{2,})` +
    `|\\b(?:want|need|like|get|have) (?:[\\w#-]+ ){1,5}?(?=(${PAST}))|\\b(?:want|need|like|get|for) (?:an?|my) (?:\\w+ )??(?=(refund|[a-z]+(?:ion|ment|ing)\\b))`,
  "gi",
);
const NO_VERB = wordSet(
  "want like help wish hi hey hello thanks thank yes yeah yep ok okay sure great sorry actually well oh im ive its thats why where does dont let go need know think see",
);
const LOOKING = stemsOf("show find get give read tell remind look pull");
const END_OF_ORDER = /[.;!?]\s|\b(?:and|then)\b/;
/** What follows a verb, by which an unknown word is known to be one. */
const OBJECT =
  /^ (?:(?:the|an?|my|our|me|it|them|this|that|these|those|all|everyone|everything|up|off|out|down|back)\b|[\w.-]*[\d/@_]|[A-Z"'`$#/])/;
/** Orders whose verb alone would only look or talk. */
const IDIOMS: [RegExp, string][] = [
  [/\bmoney back\b/gi, "refund"],
  [/\bgive (?=(?:\S+ ){1,3}to\b)/gi, "assign "],
  [/\bgive (?!me\b|us\b|it a)/gi, "grant "],
  [/(?<=^|\b(?:i|we|and)(?:'ll)? )need (?=an? )/gi, "please arrange "],
  [/\bnote (?=that|down)/gi, "record "],
  [/\bget rid of\b/gi, "remove"],
  [/\bget (me|us) (?=on|onto|into|a (?:seat|table|room|ticket))/gi, "book $1 "],
  [/\blet (?!me|us)((?:[\w'@.-]+ ){1,3})know\b/gi, "notify $1"],
  [/\b(?:tell|remind) (?!me\b|us\b)/gi, "notify "],
  [/\bremind me (?=to|at|on|in|tomorrow)/gi, "schedule a reminder "],
  [/\bcheck (me|us|him|her) in\b/gi, "register $1"],
];

const NO_OBJECT =
  /^(?: (?:is|are|was|were|has|have|of|in|on|at|for|with|about|morning|afternoon|evening|there)\b|\W*$|[^ ])/i;

const isInVerbsPlace = (before: string, after: string) =>
  OBJECT.test(after) || /(?:please|to) $/i.test(before) || (before === "" && !NO_OBJECT.test(after));

function orderAt(text: string, match: RegExpExecArray): Deed | undefined {
  const [found, imperative, wished, thing] = match;
  const word = (imperative ?? wished ?? thing ?? "").toLowerCase();
  const [verb] = NO_VERB.has(word) ? [] : stemsIn(word);
  if (!verb || NO_CHANGE.has(verb) || LOOKING.has(verb)) return undefined;
  const start = match.index + found.length + (imperative ? 0 : word.length);
  const rest = text.slice(start, start + 120);
  const isVerb = imperative
    ? (!IS_PAST.test(word) || UNCHANGING.has(word)) && (kinOf(verb) || isInVerbsPlace(text.slice(0, match.index), rest))
    : wished || kinOf(verb);
  if (!isVerb) return undefined;
  const words = stemsIn((wished ? found : "") + rest.split(END_OF_ORDER)[0]);
  return { verbs: [verb, ...(VAGUE.has(verb) || verb === "place" ? deedsAmong(words) : [])], words };
}

const ANY_IDIOM = new RegExp(IDIOMS.map(([{ source }]) => source).join("|"), "i");

function ordersIn(sentence: string): Deed[] {
  const idioms = ANY_IDIOM.test(sentence) ? IDIOMS : [];
  const text = idioms.reduce((rest, [idiom, plain]) => rest.replace(idiom, plain), sentence);
  const orders: Deed[] = [];
  for (let match = matchAt(ORDER, text, 0); match; match = ORDER.exec(text)) {
    const order = orderAt(text, match);
    if (order) orders.push(order);
  }
  return orders;
}

export const asksForText = (text: string) => TEXT_REQUEST.test(text);

const isQuestion = (text: string) => QUESTION.test(text) && !POLITE.test(text);

/** "Status of OPS-7?" has no verb, and "restart it?" has one. */
function ordersInSentence({ text }: Sentence): Deed[] {
  if (isQuestion(text)) return [];
  const isSure = !text.includes("?") || POLITE.test(text);
  return ordersIn(text).filter(({ verbs: [verb = ""] }) => isSure || kinOf(verb));
}

/** Most messages are asked one thing at most, so each part is read when it is needed. */
export class EnglishWish implements Wish {
  private readonly start: string;
  private readonly sentences = lazy(() => sentencesOf(this.message));
  private readonly readOrders = lazy(() => this.sentences().flatMap(ordersInSentence));
  private readonly isInquiry = lazy(() => {
    const last = this.sentences().findLast(({ text }) => !THANKS.test(text))?.text ?? "";
    const asks = isQuestion(last) || (last.includes("?") && !POLITE.test(last));
    return (asks || INQUIRY.test(this.start)) && !WHAT_TO_DO.test(last);
  });

  constructor(private readonly message: string) {
    this.start = message.slice(0, LONGEST_SENTENCE);
  }

  get orders() {
    return this.readOrders();
  }
  get isFirm() {
    return !UNSURE.test(this.message) && this.sentences().every(({ text }) => !isQuestion(text));
  }
  get goesAhead() {
    return GO_AHEAD.test(this.start);
  }
  get wantsNews() {
    return this.isInquiry() && this.orders.length === 0;
  }
  get wantsText() {
    return asksForText(this.start);
  }
  get wantsRepeat() {
    return ONCE_MORE.test(this.message);
  }
}

/** What stands between two things that a user named, where either would do. */
export const offersChoice = (between: string) =>
  /\b(?:or|ou|oder|o|else|otherwise|sinon|sonst)\b|[或か]/i.test(between);

/** The agent's words ask whether it may go ahead. */
export const asksLeave = (reply: string) =>
  /\b(?:confirm(?:ation)?|proceed|go ahead|shall i|should i|(?:like|want) (?:me )?to|ok(?:ay)? (?:to|with)|sounds? good|your ok|approve)\b|\byes\b/i.test(
    reply,
  );

/** The user tells what is before them. */
export const observes = (message: string) =>
  /\b(?:i(?:'m| am| can| now)? see(?:ing)?|(?:shows?|says|showing) |is (?:now )?set to)/i.test(message);

/** The message may ask for more than one thing. */
export const joinsWishes = (message: string) => /\b(?:and|then|also|plus)\b/i.test(message);
