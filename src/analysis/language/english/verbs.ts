import { stemmer } from "stemmer";
import { cachedByName } from "../../../../core/model/index.js";
import { wordSet } from "../text.js";

/** Past forms, each before its verb. */
const IRREGULAR = new Map(
  (
    "bound:bind caught:catch drew:draw fed:feed flung:fling hung:hang slid:slide stuck:stick swung:swing began:begin begun:begin bought:buy brought:bring built:build chose:choose chosen:choose dealt:deal drawn:draw " +
    "forgiven:forgive froze:freeze frozen:freeze gave:give given:give held:hold hid:hide hidden:hide laid:lay lent:lend " +
    "lit:light made:make overridden:override overrode:override overwritten:overwrite overwrote:overwrite paid:pay " +
    "prepaid:pay ran:run rebuilt:rebuild redid:redo redone:redo repaid:repay reran:rerun resent:resend " +
    "rewritten:rewrite rewrote:rewrite sent:send shot:shoot sold:sell spent:spend spun:spin struck:strike swept:sweep " +
    "taken:take threw:throw thrown:throw told:tell took:take tore:tear torn:tear undid:undo undone:undo " +
    "unfroze:unfreeze unfrozen:unfreeze withdrawn:withdraw withdrew:withdraw woke:wake woken:wake written:write wrote:write"
  )
    .split(" ")
    .map((pair) => pair.split(":") as [string, string]),
);
/** Their past is their present, so at the start of a clause they are advice: "Reset your password". */
export const UNCHANGING = wordSet("set reset put cut shut split quit run rerun bid cast");
/** Nouns whose stem is not their verb's. */
const VERB_OF_NOUN = new Map(
  Object.entries({
    payment: "pay",
    modification: "modify",
    notification: "notify",
    deployment: "deploy",
    subscription: "subscribe",
    registration: "register",
    suspension: "suspend",
    submission: "submit",
    removal: "remove",
    addition: "add",
    creation: "create",
    added: "add",
    adding: "add",
    cancelation: "cancel",
  }),
);

export const stemOf = cachedByName((word) => stemmer(IRREGULAR.get(word) ?? VERB_OF_NOUN.get(word) ?? word));
export const stemsOf = (list: string) => new Set(list.split(" ").map(stemOf));

export const IRREGULAR_PASTS = [...IRREGULAR.keys(), ...UNCHANGING];

/** For a pattern: any verb's past. */
export const PAST = `(?:(?!(?:\\w*eed|bed|red|hundred|embed|shed|(?:i|we|you|he|she|they|it|that|who)['’]d)\\b)[a-z][a-z-]*[a-z]['’]?e?d(?<=ed|'d)|${IRREGULAR_PASTS.join("|")})\\b`;
export const IS_PAST = new RegExp(`^${PAST}$`);

/**
 * Any verb may report a change, except these: they look, think, talk or just happen. An agent does them with no tool, or
 * with one that only reads.
 */
export const NO_CHANGE = stemsOf(
  "look check dig skim crunch comb sift peek glance search query review verify validate authenticate identify locate retrieve fetch pull load scan browse " +
    "inspect examine investigate explore research view notice spot discover detect observe monitor track trace match " +
    "calculate compute count total estimate compare analyse analyze assess evaluate determine figure work weigh consider " +
    "cross-check double-check cross-reference gather compile narrow filter rank base focus " +
    "want need hope expect assume realise realize learn understand believe decide plan intend prefer like love " +
    "enjoy appreciate wonder guess miss misunderstand overlook apologise apologize interpret " +
    "ask answer mention explain describe outline summarise summarize suggest recommend advise state quote cite list " +
    "include provide highlight discuss promise agree clarify specify tell " +
    "try attempt use receive reach encounter experience face exceed affect involve require support happen occur " +
    "appear seem remain stay last wait arrive fail expire cause relate cover leave test " +
    "interest please delight excite thrill frustrate concern worry tire suppose design found own call help contain",
);

/** These mostly change nothing, and are deeds where the agent has a tool for them. */
export const SELDOM_DEEDS = stemsOf("acknowledge choose pick select deliver allow limit name note associate delay");

/** These say that something was done, and leave it to their object to say what. */
export const VAGUE = stemsOf(
  "process submit issue initiate complete finish apply make finalize finalise request confirm put handle start " +
    "perform execute arrange sort lodge",
);

const SMALL_WORDS = wordSet(
  "a an the this that these those it its they them their he him his she her you your yours i me my we us our is are was " +
    "were be been being am has have had do does did will would can could should may and or but so to of for from in on at " +
    "by with as into up out off over back now just also all both each any some new not no please successfully there here " +
    "what which who when how if then ahead gone went per about again id ids tool mcp api given specified one",
);

/** The stems of a text's words, without those that carry no meaning. */
export function stemsIn(text: string): string[] {
  const words = text.toLowerCase().match(/[a-z]{2,}/g) ?? [];
  return words.filter((word) => !SMALL_WORDS.has(word)).map(stemOf);
}
