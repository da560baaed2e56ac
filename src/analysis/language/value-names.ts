import { wordSet } from "./text.js";

// What the names of fields and tools, and the words before a value, say about it.

/** Fields in which the agent makes up a name, or writes what it knows. */
export const FREE_FIELDS = wordSet(
  "name title label tag branch filename file path slug model version query q search pattern regex expression command " +
    "code content password color colour format encoding thought",
);
/** Ids that are the caller's to make up, and codes that anyone may know. */
export const FREE_IDS = wordSet(
  "idempotency nonce request correlation trace model country language currency color colour error status",
);
export const POSTAL = wordSet("zip postal");
export const CREATING = wordSet("create new write save register insert upsert generate todo todos");
/** How an agent numbers the items of its own plan. */
export const OWN_NUMBERING = /^(?:step|task|item|todo)0*\d\d?$/;

export const NAMED_AS_ID = /\b(?:id|number|code|reference)(?: is)?\W{1,6}$/i;
export const OF_COLOUR = /colou?r|background|fill|hex/i;

/** Fields that say how many, and not of what. */
export const HOW_MANY = wordSet("quantity qty count limit num n k size top max");
export const OF_A_SHARE = wordSet("percent percentage pct rate ratio share discount");
/** Words that stand beside anything, and so tie a value to nothing. */
export const FILLERS = wordSet(
  "the and for are was you your has have had with that this from will can not but all any its per our now get set total",
);
