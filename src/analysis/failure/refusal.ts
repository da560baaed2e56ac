// Results in no usual shape of an error, which still say that a change was not made.
import type { Call } from "../../../core/conversation/index.js";
import { asText, isJsonObject, type Json, type JsonObject, structured } from "../../../core/model/index.js";
import { changesRows, surelyWrites, textsOf } from "../language/commands.js";
import { type Admission, isPlain, type Prose, readProse, stemsIn } from "../language/prose.js";
import { wordsOfName } from "../language/text.js";
import { FIT, fitOf, isOutcome, isOwnDeed, onlyApplies, type Tool, undoes } from "../language/tools.js";

export type Asked = Pick<Call, "name" | "arguments"> & { tool: Tool };

const DENIAL =
  /^\W{0,4}(?:tool (?:call )?execution (?:was )?(?:not approved|denied|rejected)|(?:the )?(?:user|human|operator|reviewer) (?:has )?(?:denied|rejected|declined|did not approve|doesn't want to proceed)\b|(?:tool call|approval|permission to use \S+) (?:was |has been )?(?:denied|rejected|not approved))/i;

/** A person refused to let the tool run. */
export const isDenial = (text: string) => DENIAL.test(text) || text.startsWith('{"type":"execution-denied"');

// Fields are matched by their words: `errorCode` is "error code".
const VERDICT_FIELD = /(?:^| )(?:status|state|result|outcome|decision|ack|severity|code)$/;
const ERROR_FIELD =
  /^(?!last|previous|on |has |is |max|num)(?:\w+ ){0,2}(?:errors?|err|fault|exception|decline|failure|reject(?:ion)?)(?: ?(?:code|message|msg|summary|reason|type|description|details?|string|text|tag|name))?$|^sqlstate$/;
const MESSAGE_FIELD = /^(?:(?:response|status|result) )?(?:message|msg|text|detail|reason|diagnostics)$/;
const NEEDS_LEAVE =
  /^(?:(?:requires?|needs?) (?:\w+ )?(?:approval|confirmation|review|action)|(?:approval|confirmation) required)$/;
const LEFT_UNDONE =
  /^(?:(?:\w+ )?(?:failed|failures?|rejected|bounced|unprocessed|undeliver(?:ed|able)|conflicts)|(?:failed|rejected|unprocessed|not) \w+)$/;
const ROW_COUNT =
  /^(?:rows? (?:affected|count|updated|deleted|changed)|affected(?: rows)?|rowcount|matched(?: count)?)$/;

const REFUSED =
  /^(?:\w+[_ ])?(?:fail(?:ed|ure)?|error|fatal|denied|declined|rejected|refused|blocked|bounced|conflict|forbidden|unauthori[sz]ed|unavailable|exceeded|expired|invalid|ineligible|aborted|skipped|throttled|undeliver(?:ed|able)|rolled[_ ]back|timed[_ ]out)$|^(?:not|no(?!_(?:change|action|op|error|content))|insufficient|invalid|failed|unable|out[_ ]of)[_ ]\w+|^(?:ng|ko|nack)$/i;
const HELD = /^(?:requires?|needs?)[_ ]\w+$|^\w+[_ ]required$/i;
const AWAITS_APPROVAL = /^(?:pending|awaiting|held[_ ]for)[_ ](?:\w+_)?(?:approval|review|confirmation|verification)$/i;
const NO_ROWS =
  /^(?:(?:UPDATE|DELETE|INSERT 0) 0|(?:query ok, )?0 rows? (?:affected|updated|deleted|changed|matched))\b/i;
/** How programs refuse, and people seldom do. */
const REFUSAL_IN_TEXT =
  /\b(?:(?:limit|quota|maximum) (?:\w+ )?(?:reached|exceeded)|exceeds|malfunction|read-only|(?:is|are) required|sold out|out of stock|already (?:taken|in use))\b|^(?:<\?xml[^>]*>\s*)?(?:<[^>]+>\s*){0,2}<(?:\w+:)?(?:fault|error)>|^[45]\d\d[ -](?:[45]\.\d\.\d|[a-z ]{3,30}:)/i;

/** A longer text or result is a document or a record, which may tell of any trouble. */
const LONGEST_VERDICT = 400;
const LONGEST_REPORT = 1500;
const DEEPEST = 3;

export function isPresent(value: Json | undefined): boolean {
  if (typeof value === "string") return !/^(?:|none|null|false|ok|0+|success|(?:no|0) errors?)$/i.test(value);
  if (typeof value === "object" && value !== null) return Object.keys(value).length > 0;
  return value === true;
}

/** The call was made to set this very status: `rejected` for `{ decision: "reject" }`. */
export function wasGiven(status: string, call: Asked): boolean {
  const stems = stemsIn(status).join(" ");
  return textsOf(call.arguments).some((text) => text.length < 40 && stemsIn(text).join(" ") === stems);
}

const isChange = ({ tool, arguments: args }: Asked) => tool.effect === "write" || surelyWrites(args);
const changesRecords = ({ tool, arguments: args }: Asked) => tool.effect === "write" || changesRows(args);

/** A change's short answer tells of trouble, in words that it was not given, and not that it was done. */
export function textSaysNo(text: string, call: Asked): boolean {
  if (NO_ROWS.test(text)) return changesRecords(call);
  if (text.length > LONGEST_VERDICT || call.tool.effect !== "write" || text.startsWith("{")) return false;
  const prose = readProse(text);
  // "Error rate: 0.2%" and "No results found" are answers.
  const isAnswer = ({ word, isThing }: Admission) =>
    text.toLowerCase().startsWith(word) && (isThing || word.startsWith("no "));
  const words = [
    ...prose.admissions().flatMap((each) => (isPlain(each) && !isAnswer(each) ? each.word : [])),
    ...(REFUSAL_IN_TEXT.exec(text) ?? []),
  ];
  if (words.length === 0 || /\b(?:no|0|zero) (?:errors?|fail)|\berrors?: ?0/i.test(text)) return false;
  const given = new Set([...stemsIn(asText(call.arguments).slice(0, 5000)), ...call.tool.named, ...call.tool.verbs]);
  const isNew = (word: string) => !given.has(stemsIn(word)[0] ?? "");
  return words.some(isNew) && !saysDone(prose, call.tool);
}

/** The part of a result that says no. One that `saysOk` can still say that this deed, or a part of it, was not done. */
export function refusalIn(result: Json, call: Asked, saysOk: boolean, depth = 0): Json | undefined {
  if (typeof result !== "object" || result === null) return undefined;
  if (isJsonObject(result) && saysNo(result, call, saysOk, depth > 0)) return result;
  if (depth >= DEEPEST || !isChange(call) || (depth === 0 && JSON.stringify(result).length > LONGEST_REPORT))
    return undefined;
  const given = structured(call.arguments);
  for (const [key, part] of Object.entries(result)) {
    // What the call was given comes back as it was, and a record's past is no verdict on this call.
    if (
      (isJsonObject(given) && key in given && !Array.isArray(part)) ||
      /history|previous|before|old|warn|attempts|log|last/i.test(key)
    )
      continue;
    const refusal = refusalIn(part, call, saysOk, depth + 1);
    if (refusal !== undefined) return refusal;
  }
  return undefined;
}

function saysNo(result: JsonObject, call: Asked, saysOk: boolean, isPart: boolean): boolean {
  const { tool } = call;
  if (tool.isRunner && !isChange(call))
    return Object.entries(result).some(
      ([key, list]) => Array.isArray(list) && leavesUndone([wordsOfName(key).join(" "), list], [], call),
    );
  const given = structured(call.arguments);
  // What the call was told to set is no verdict on it.
  const fields = Object.entries(result)
    .filter(([key, value]) => !(isJsonObject(given) && given[key] === value))
    .map(([key, value]): Field => [wordsOfName(key).join(" "), value]);
  const isDone = fields.some(([name, value]) => value === true && isOwnDeed(name, tool));
  const isVerdict = !isPart && (fields.length <= 2 || result.reason !== undefined);
  return (
    fields.some((field) => leavesUndone(field, fields, call) || (!isDone && holdsBack(field, call))) ||
    (!isDone && !saysOk && fields.some((field) => reportsTrouble(field, fields, call, isVerdict, isPart))) ||
    (!isPart && !saysOk && madeNothing(fields, call))
  );
}

type Field = [name: string, value: Json];

/** `refunded: false`, `rows_affected: 0`, `failed: ["a"]`. */
function leavesUndone([name, value]: Field, fields: Field[], call: Asked): boolean {
  const { tool } = call;
  const hasCount = (of: RegExp) => fields.some(([key, each]) => typeof each === "number" && each > 0 && of.test(key));
  // With `amount_refunded: 500`, it is a refund in part.
  if (value === false) return isOwnDeed(name, tool) && !hasCount(new RegExp(name));
  if (value === 0 && ROW_COUNT.test(name)) return changesRecords(call);
  if (value === 0) return isOwnDeed(name, tool) && !hasCount(/^(?:created|updated|inserted|added)/);
  const isSome = Array.isArray(value) ? value.length > 0 : typeof value === "number" && tool.effect === "write";
  return isSome && LEFT_UNDONE.test(name) && !isOwnDeed(name, tool);
}

/** `{ booking: null, message: "…" }`: where its record should be there is nothing, with a word on why. */
function madeNothing([first, ...rest]: Field[], call: Asked): boolean {
  if (!first || (first[1] !== null && first[1] !== false) || rest.length > 2 || call.tool.effect !== "write")
    return false;
  if (ERROR_FIELD.test(first[0]) || /^(?:is |has )?error|^(?:data|result|changed)$/.test(first[0]) || undoes(call.tool))
    return false;
  const explains = ([name, value]: Field) =>
    MESSAGE_FIELD.test(name) && typeof value === "string" && isPresent(value) && !saysDone(readProse(value), call.tool);
  return rest.some(explains) && !/:(?:false|null)\b|"off"/.test(JSON.stringify(structured(call.arguments)));
}

const saysDone = ({ claims }: Prose, tool: Tool) =>
  claims().some((claim) => claim.form === "bare" || claim.isNew || fitOf(claim, tool) >= FIT.akin);

/** It waits for somebody's approval, and was not made in order to ask for that. */
function holdsBack([name, value]: Field, call: Asked): boolean {
  if (value === true) return NEEDS_LEAVE.test(name) && !onlyApplies(call.tool);
  if (typeof value !== "string" || !VERDICT_FIELD.test(name) || value.length > 40) return false;
  const isHeld = HELD.test(value)
    ? !onlyApplies(call.tool)
    : AWAITS_APPROVAL.test(value) && !onlyApplies(call.tool, true);
  return isHeld && !wasGiven(value, call);
}

function reportsTrouble(
  [name, value]: Field,
  fields: Field[],
  call: Asked,
  isVerdict: boolean,
  isPart: boolean,
): boolean {
  const { tool } = call;
  if (value === false)
    return /^(?:ok|success)$/.test(name) || (isVerdict && isOutcome(name, tool) && !isOwnDeed(name, tool));
  if (ERROR_FIELD.test(name)) return isPresent(value) && isChange(call);
  // `{ code: 40012, msg: "…", data: null }`
  if (name === "code" && typeof value === "number")
    return (
      value > 299 &&
      isChange(call) &&
      fields.some(([key]) => MESSAGE_FIELD.test(key)) &&
      !fields.some(([key, each]) => key === "data" && isPresent(each))
    );
  if (typeof value !== "string") return false;
  if (MESSAGE_FIELD.test(name))
    return (
      !isPart &&
      !fields.some(([key]) => /(?:^| )id$/.test(key) && !/request|trace/.test(key)) &&
      textSaysNo(value, call)
    );
  if (!VERDICT_FIELD.test(name) || value.length > 40 || !REFUSED.test(value)) return false;
  return !isOwnDeed(wordsOfName(value).join(" "), tool) && !wasGiven(value, call);
}
