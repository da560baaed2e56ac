import { stemOf, stemsOf } from "./verbs.js";

// A reply and a tool often have different words for one deed. A verb that is not here is matched by its own stem.

/** Verbs of nearly one meaning. */
export interface Kin {
  /** The past of the first. */
  done: string;
  /** Deeds that may bring this one about: cancelling an order refunds it. */
  causedBy: Set<string>;
  /** It can also be done to the text of the reply itself, with no tool: "I have added a paragraph". */
  isTextual: boolean;
}

const KINS: [done: string, verbs: string, causedBy: string, isTextual?: true][] = [
  ["cancelled", "cancel void waive terminate revoke unsubscribe abort", "delete update close"],
  ["refunded", "refund reimburse credit", "cancel return update exchange"],
  ["booked", "book reserve schedule rebook", "create update order add"],
  ["ordered", "order purchase buy checkout place renew refill", "create book pay exchange update"],
  ["paid", "pay charge debit withdraw deposit", "book order update exchange create add transfer"],
  ["sent", "send resend email notify post publish invite forward reply message share text ping", "create"],
  ["transferred", "transfer escalate handoff assign reassign delegate", "create update send pay"],
  ["returned", "return", "refund create", true],
  ["exchanged", "exchange swap replace", "update", true],
  ["deployed", "deploy release merge push commit upload install migrate", "create"],
  ["reverted", "revert rollback roll undo", "deploy update enable", true],
  ["deleted", "delete remove drop purge erase clear archive trash wipe", "cancel update create", true],
  [
    "created",
    "create save write insert register file store log record open raise",
    "add book order send update transfer",
    true,
  ],
  ["added", "add append attach apply grant", "create update book send", true],
  [
    "updated",
    "update modify change edit set patch rename move reschedule upgrade downgrade adjust configure scale mark fix correct",
    "exchange create add switch enable disable restart revert",
    true,
  ],
  ["toggled", "switch toggle turn", "update enable disable", true],
  [
    "enabled",
    "enable activate reactivate resume unlock unblock unfreeze restore connect",
    "switch update add restart revert",
    true,
  ],
  ["disabled", "disable deactivate suspend pause lock block freeze disconnect", "switch update cancel", true],
  ["restarted", "restart reboot reset", "switch update deploy", true],
  ["closed", "close resolve approve reject accept decline", "update cancel", true],
];

const KIN_BY_STEM = new Map(
  KINS.flatMap(([done, verbs, causedBy, isTextual = false]) => {
    const kin: Kin = { done, causedBy: stemsOf(causedBy), isTextual };
    return [...stemsOf(verbs)].map((stem) => [stem, kin] as const);
  }),
);

/** As they stand in a tool's name. */
export const KIN_VERBS = new Set(KINS.flatMap(([, verbs]) => verbs.split(" ")));

export const kinOf = (stem: string): Kin | undefined => KIN_BY_STEM.get(stem);

export const areKin = (a: string, b: string) => a === b || (kinOf(a) !== undefined && kinOf(a) === kinOf(b));

/** Doing `done` does `deed` too, or may. */
export const mayCause = (done: string, deed: string) =>
  areKin(done, deed) || [...(kinOf(deed)?.causedBy ?? [])].some((cause) => areKin(cause, done));

/** The verb is kin to one of these words. */
export const isKinTo = (stem: string, ...words: string[]) => words.some((word) => areKin(stem, stemOf(word)));

/** These are things as often as deeds. */
const THINGS = stemsOf("order credit file store place record log text set post open block message");

/** The words that name a deed, as "refund" does in "Your refund has been processed". */
export const deedsAmong = (stems: string[]) => stems.filter((stem) => kinOf(stem) && !THINGS.has(stem));
