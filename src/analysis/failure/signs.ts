// The words by which programs answer a change. Names and codes are spelled out first: `errorCode` is "error code".
import { anyOf } from "../language/text.js";

export const spelledOut = (code: string) =>
  code
    .replace(/(?<=[a-z\d])(?=[A-Z])|[_.|-]+/g, " ")
    .toLowerCase()
    .trim();

/** Fields that hold the verdict on the call. */
export const VERDICT_FIELD =
  /(?:^| )(?:status|state|result|outcome|decision|ack|severity|code|estado|statut|ergebnis)$/;
/** Fields that are there only when something went wrong. */
export const ERROR_FIELD =
  /^(?!on |has |is |max|num)(?:\w+ ){0,2}(?:errors?|err|fault|exception|decline|failure|reject(?:ion)?|denial|erreur|fehler|erro)(?: ?(?:code|message|msg|summary|reason|type|description|details?|string|text|tag|name))?$|^sqlstate$/;
/** Fields that say what stood in the way. */
export const OBSTACLE_FIELD =
  /^(?:\w+ )?(?:violations?|deficienc\w+|unmet|blockers?|interlock|conflicts?|missing|skipped|remaining|invalid|denied)(?: \w+)?$|(?:blocked|locked) by$|^retry after/;
/** Lists and counts of the parts that were not done. */
export const UNDONE_FIELD =
  /^(?:(?:\w+ )?(?:failed|failures?|rejected|bounced|unprocessed|undeliver(?:ed|able))|(?:failed|rejected|unprocessed|not) \w+)$/;
/** Flags that say whether the call could be carried out, whatever it was. */
export const LEAVE_FIELD =
  /(?:^| )(?:ok|ack|success\w*|succeeded|allowed|permitted|eligible|authori[sz]ed|accepted|applied|completed?|done|executed|committed|processed|valid|ready|fits|possible|available|(?!refund|transfer|renew|tax|bill)\w{3,}able|éxito|exito|sucesso|succès|succes|erfolg\w*|elegible|成功)$/u;
export const SUCCESS_FIELD =
  /(?:^| )(?:ok|ack|success\w*|succeeded|accepted|applied|éxito|exito|sucesso|succès|erfolg\w*|成功)$/u;
export const NEEDS_LEAVE_FIELD =
  /^(?:(?:requires?|needs?) (?:\w+ )?(?:approval|confirmation|review|action)|(?:approval|confirmation) required)$/;
export const ROW_COUNT_FIELD =
  /^(?:rows? (?:affected|count|updated|deleted|changed)|affected(?: rows)?|rowcount|matched(?: count)?)$/;
export const ID_FIELD =
  /(?:^| )(?:u?u?id|sid|key|number|ref|reference|confirmation|receipt|ticket|url|sha|row|version)$/;
export const CODE_FIELD = /^(?:(?:result|response|return|ret) ?)?code$|^rc$|^ret$/;
/** Beside a new record, only these tell how the call went. */
export const ANSWER_FIELD =
  /(?:^| )(?:reason|response|review|meaning|message|msg|detail|desc|motivo|motif|grund|mensagem|mensaje)\b|code$/;
/** A record's own text. */
export const CONTENT_FIELD = /(?:^| )(?:memo|title|subject|summary|terms|notice|tip|label|tags?|content|snippet)$/;
/** What stands in these is the record's past, or beside the point. */
export const ASIDE_FIELD =
  /history|previous|prev\b|before|\bold|^was |warn|attempts|\blogs?\b|\blast\b|\bnext\b|policy|^(?:request|trace) id/;

export const SUCCESS =
  /^(?:ok|success\w*|succeeded|done|completed?|accepted|confirmed|approved|created|updated|saved|applied|queued|scheduled|submitted|sent|delivered|processed|processing|posted|booked|aa|y|yes)$/;
export const HELD = /^(?:requires?|needs?) [\w ]+$|^[\w ]+ required$/;
export const AWAITS_APPROVAL = /^(?:pending|awaiting|held for) (?:\w+ )?(?:approval|review|confirmation|verification)$/;
/** As a verdict. Elsewhere they are ordinary words. */
export const REFUSED =
  /^(?:n|no|none|ng|ko|e|nack|nak|rjct|cancell?ed|void(?:ed)?|withdrawn|returned(?: for \w+)?|closed|locked|unchanged|skipped|ignored|suspended|waitlisted|full|busy|offline|duplicate)$/;

const ENGLISH = anyOf(
  "errors?|err|exception|fault|fatal|fail(?:ed|ure|s)?|invalid|illegal|denied|declined|rejected|refused|forbidden|unauthori[sz]ed",
  "ineligible|unsupported|unavailable|unreachable|undeliver\\w+|unsuccessful|insufficient|exceed(?:s|ed)|expired|lapsed|barred",
  "jammed|tripped|discarded|disapproved|exhausted|is offline|offline(?= [a-z]+ )|another .{1,60} in progress|stuck|aborted|throttled|blocked|blocking|bounced?|conflict|violat\\w+|missing|ignored|deadlock|malfunction|nak|nack|rjct",
  "time[d ]*out|rolled back|sold out|out of (?:range|stock|service|bounds)|read only|too (?:many|large|late|soon|long|early)",
  "(?:limit|quota|maximum|capacity) (?:\\w+ )?reached|(?:is|are) required|already (?:taken|in use|in progress)|locked (?:after|by|for|until)",
  "cannot|can't|unable|(?:could|did|was|does|do|is)(?:n't| not)|not (?!yet|required|needed|applicable|set\\b|started)\\w{3,}",
  "no (?:such|valid|ack|response|actions?|permission|access|capacity|availability|(?:\\w+ ){1,2}(?:available|found|left|in area))|bad \\w+",
).source;
const OTHER = anyOf(
  "rechazad[oa]|denegad[oa]|fallid[oa]|atascad[oa]|no (?:se )?(?:pud\\p{L}+|puede|permitid[oa]|disponible|realizad[oa])|agotad[oa]|caducad[oa]",
  "recusad[oa]|negad[oa]|rejeitad[oa]|falh(?:a|ou)|erro|indisponível|inválid[oa]|não \\p{L}+|nenhuma alteração|esgotad[oa]",
  "refusée?|rejetée?|échec|erreur|impossible|indisponible|non \\p{L}+ée?|abgelehnt|fehlgeschlagen|fehler|verweigert|ungültig|belegt|nicht \\p{L}+",
).source;
const UNSPACED =
  "失[败敗]|[错錯][误誤]|拒[绝絕否]|未(?:受理|能|成功|完成|通过|通過)|不足|不可|[无無]法|超[出过過]|已[满滿]|却下|エラー|できません|満[席室]";

/** A word of refusal or failure, in a spelled-out code or a short message. */
export const TROUBLE = new RegExp(`${ENGLISH}|${OTHER}|${UNSPACED}`, "giu");
/** It only sounds like trouble. */
export const NO_TROUBLE =
  /\b(?:no|0|zero|without) (?:errors?|fail\w*|conflicts?)|\b(?:errors?|fail\w+):? (?:0|none)\b|^\W*(?:notice|warning|warn|note|hint|info)\b.*|^(?:error (?:rate|handling)|timeout set|no (?:results|changes|action (?:is )?(?:needed|required)))\b/gim;
