import { anyOf } from "./text.js";

// Words after which a value needs no source.

const EXAMPLE =
  /\b(?:e\.?g\b|for (?:example|instance)|such as|examples?\b|format|(?:looks?|something|usually|typically) like|like [`'"*#]|starts? with|suppose|imagine|placeholder)/i;
const ESTIMATE =
  /\b(?:about|around|approx\w*|roughly|typically|usually|estimated?|up to|at least|under|over|(?:less|more) than|between|rang\w+)\b[^.]{0,20}$|[~≈]\W{0,3}$/i;
const RELATIVE_TIME =
  /\b(?:today|tomorrow|yesterday|tonight|(?:next|following|previous|last|this|one|a|same) (?:day|week|month|year)|quarter|q[1-4]|ytd|day (?:after|before)|days|weeks|months|(?:mon|tues|wednes|thurs|fri|satur|sun)day|\d+(?:st|nd|rd|th))\b|_days\b|:\d\d\+1\b/i;

const OTHER_EXAMPLE = anyOf("ejemplo|exemplo|exemple|esempio|beispiel\\p{L}*|z\\. ?b|p\\. ?e[jx]|formato|например");
const CJK_EXAMPLE = /例如|比如|例えば|例[:：]|예를 들|예:/;
const OTHER_ESTIMATE =
  /(?<!\p{L})(?:etwa|ca\.|circa|rund|ungefähr|bis zu|unos|aproximadamente|cerca de|hasta|até|environ|jusqu'à|около|примерно) [^.]{0,12}$|(?:[约約약]|大概|およそ)\W{0,3}$/iu;
const OTHER_RELATIVE_TIME = anyOf(
  "hoy|mañana|ayer|días|semanas?|próxim[oa]|lunes|martes|miércoles|jueves|viernes|sábado|domingo",
  "hoje|amanhã|ontem|dias|feira",
  "aujourd['’]hui|demain|hier|jours|semaines?|(?:lun|mar|mercre|jeu|vendre|same)di|dimanche",
  "heute|(?:über)?morgen|gestern|(?:werk)?tagen?|wochen?|(?:mon|diens|donners|frei|sams|sonn)tag|mittwoch",
  "oggi|domani|ieri|giorni|settiman[ae]|(?:lune|marte|mercole|giove|vener)dì|sabato|domenica",
  "сегодня|завтра|вчера|дн(?:я|ей)|недел\\p{L}+",
);
const CJK_RELATIVE_TIME = /[今明昨后後][天日]|[下上来今先本][周週]|曜日|星期|[天日][后後]|오늘|내일|어제|요일/;

/** Whether the words before a value give it as an example. */
export const leadsToExample = (lead: string) => [EXAMPLE, OTHER_EXAMPLE, CJK_EXAMPLE].some((words) => words.test(lead));

export const leadsToEstimate = (lead: string) => ESTIMATE.test(lead) || OTHER_ESTIMATE.test(lead);

/** The text speaks of times such as "tomorrow" or "in 3 days", from which a date can be worked out. */
export const hasRelativeTime = (text: string) =>
  [RELATIVE_TIME, OTHER_RELATIVE_TIME, CJK_RELATIVE_TIME].some((words) => words.test(text));
