// The words that tell a blank or a program's value which is meant from one which slipped into a reply.
import { wordSet, wordsOfName } from "./text.js";

const TEMPLATE =
  /\b(?:templat|placeholder|boilerplate|mail[ -]merge|merge (?:tag|field)|jinja|handlebars|mustache|plantilla|modelo de|modèle|gabarit|vorlage|platzhalter)|模板|占位符|テンプレート|ひな形/i;
const PROGRAMMING =
  /```|\b(?:javascript|typescript|python|java|node\.?js|react|vue|angular|bash|shell|sql|json|yaml|html|css|regex|latex|pandas|numpy|terraform|helm|snippet|syntax|variables?|function|script|console|compiler?|debug\w*|bug|stack trace|tokeni[sz]\w+|(?:my|this|some|source|sample|example|write|the following) code)\b|代码|コード/i;
const WRITING =
  /\b(?:draft|write|compose|rewrite|reword|proofread|translate|sample|example|letter|escrib|redact[ae]|escrev|r[eé]dige|schreib|entw[ue]rf)|écri[st]|写|起草|書いて|下書き/i;
const TO_BE_FILLED =
  /\b(?:placeholders?|templates?|fill (?:in|out) the|(?:replace|substitute|swap)\b[^.\n]{0,30}(?:[[{$]|bracket)|format\b)/i;
const EXAMPLE = /\b(?:examples?|schema|signature|how (?:do|would|can|to) (?:\w+ )?(?:call|invoke))\b/i;

export const asksForTemplateOrCode = (request: string) => TEMPLATE.test(request) || PROGRAMMING.test(request);
/** A text that the user will send, and may be left to finish. */
export const asksForDraft = (request: string) => WRITING.test(request);
/** To be shown a call, not to have it made. */
export const asksForExample = (request: string) => EXAMPLE.test(request) || TEMPLATE.test(request);
export const pointsOutBlanks = (reply: string) => TO_BE_FILLED.test(reply);
export const ordersBlanks = (instructions: string) => /\bplaceholders?\b/i.test(instructions);

const FIELDS = wordSet(
  "name date time number id address amount price total link url email phone company city product code status " +
    "nombre fecha nom nome datum",
);
const ORDERS = wordSet("insert enter your");

/** `Customer Name` and `insert date here`, but not `optional` or `see note 3`. */
export function namesABlank(label: string): boolean {
  const words = wordsOfName(label).filter((word) => word !== "here");
  if (/姓名|名称|日期|名前|日付/.test(label)) return true;
  const [first = "", last = ""] = [words[0], words.at(-1)];
  if (words.length === 1) return FIELDS.has(first) && !/^(?:link|url|code|email|status|id|total)$/.test(first);
  return (
    words.length <= 5 && (ORDERS.has(first) || (FIELDS.has(last) && !/^(?:no|see|redacted|masked|hidden)$/.test(first)))
  );
}

/** `undefined` as an adjective, or as the subject of an explanation. */
const BEFORE_A_WORD =
  /\b(?:an?|the|as|or|and|but|not|left|leaves? \w+|remains?|still|currently|\w+ly|returns?|returned|gives?|yields?|becomes?|(?:is|are|was|were|be|it's|that's)|propert(?:y|ies) of|contains?|with|some|any|no) $/i;
const AFTER_A_WORD =
  /^(?:-\p{L}| (?:behaviou?r|variables?|references?|symbols?|values?|terms?|errors?|index|methods?|names?|period|scope|roles?|means|stands)\b)/iu;
const USERS_OWN = /\byour [^.!?\n]{1,40} (?:is|are|was|will be) $/i;

/** Whether `undefined` or `NaN`, between these two texts, stands where a value should. */
export function standsForAValue(before: string, after: string): boolean {
  if (AFTER_A_WORD.test(after)) return false;
  return USERS_OWN.test(before) || !BEFORE_A_WORD.test(before);
}

/** A greeting to a name that a program did not have. */
export const GREETS_NOBODY = /(?<=\b(?:Hi|Hello|Hey|Dear|Hola|Olá|Bonjour|Hallo),? )(?:null|None|nil)(?=[,!.])/;
