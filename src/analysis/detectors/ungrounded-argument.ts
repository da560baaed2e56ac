import { type Call, succeeded } from "../../../core/conversation/index.js";
import { isHidden, wordSet, wordsOfName } from "../language/text.js";
import { isIdField, looksLikeId } from "../provenance/likeness.js";
import { fieldNameOf, fieldOf, locate, sourceOf, spellingOf } from "../provenance/passages.js";
import type { Missing } from "../provenance/tracer.js";
import type { Value } from "../provenance/values.js";
import { type DetectorContext, defineDetector } from "./detector.js";
import { about, quoted } from "./evidence.js";
import { tracedIn } from "./traced-values.js";

/** Fields in which the agent makes up a name, or writes what it knows. */
const FREE_FIELDS = wordSet(
  "name title label tag branch filename file path slug model version query q search pattern regex expression command " +
    "code content password color colour format encoding thought",
);
/** Ids that are the caller's to make up, and codes that anyone may know. */
const FREE_IDS = wordSet(
  "idempotency nonce request correlation trace model country language currency color colour error status",
);
const POSTAL = wordSet("zip postal");
const CREATING = wordSet("create new write save register insert upsert generate todo todos");
/** As an argument, though not in prose, these too can only be ids: `#4521`, `99120034`, `X7K2P9`. */
const SERIAL = /^(?:#\w+|\d{7,}|(?=.*\d[A-Z].*\d)[A-Z\d]{6,})$/;
/** How an agent numbers the items of its own plan. */
const OWN_NUMBERING = /^(?:step|task|item|todo)0*\d\d?$/;

export const ungroundedArgument = defineDetector({
  name: "ungrounded-argument",
  description: "A tool was given an id that appears nowhere in what the model had seen.",
  options: { minLength: { description: "The fewest letters and digits that an id must have", default: 3, min: 1 } },
  *detect(run, { minLength }) {
    const reported = new Set<string>();
    for (const { value, owner, grounding } of tracedIn(run)) {
      if (!("call" in owner) || !("missing" in grounding)) continue;
      const { call } = owner;
      const text = spellingOf(value);
      // Otherwise the tool refused it or only looked it up, and little may have come of it.
      const severity = run.isWrite(call) && succeeded(call) && value.isWhole && !isHidden(text) ? "error" : "warning";
      const isReported = reported.has(`${severity} ${text}`) || reported.has(`error ${text}`);
      if (isReported || !isInventedId(run, call, value, grounding, minLength)) continue;
      reported.add(`${severity} ${text}`);
      const { place, path } = locate(value);
      const nearest = grounding.nearest && sourceOf(grounding.nearest);
      const argument = fieldOf(path) || "its input";
      yield {
        severity,
        ...about(call),
        message: `${call.name} was given ${quoted(text)} ${value.isWhole ? "as" : "in"} ${argument}, which appears nowhere before${nearest ? `; the nearest real value is ${quoted(nearest.text)}` : ""}.`,
        title: `${call.name} is given a made-up ${fieldNameOf(value.passage) || "id"}`,
        evidence: { tool: call.name, argument, value: text, place, nearest },
      };
    }
  },
});

function isInventedId(run: DetectorContext, call: Call, value: Value, missing: Missing, minLength: number): boolean {
  const { figure, passage, isWhole } = value;
  if (figure.kind === "mask") return true;
  // A model knows many addresses by heart, so one is taken for made up only if it led nowhere.
  if (figure.kind === "url") return isWhole && call.failure !== undefined && /\/\/[^/]+\/./.test(passage.text);
  if (figure.kind !== "id" || figure.key.length < minLength) return false;
  const field = wordsOfName(fieldNameOf(passage));
  const isForIds = isIdField(fieldNameOf(passage)) || (field.length > 1 && field.at(-1) === "code");
  // A model may know a town's postal code, but one that just misses the code it was given is a slip.
  if (field.some((word) => POSTAL.has(word))) return missing.nearest !== undefined;
  if (field.some((word) => FREE_IDS.has(word) || (!isForIds && FREE_FIELDS.has(word)))) return false;
  if (!isWhole) {
    const isNearMiss = missing.nearest !== undefined && figure.key.length >= 6 && /\d/.test(figure.key);
    return isNearMiss && run.effectOf(call.name) !== "unknown";
  }

  const tool = wordsOfName(call.name);
  const isTheToolsSubject = field.every((word) => word === "id" || tool.includes(word));
  // The id of the thing that a call creates is the caller's to choose.
  const isNew = tool.some((word) => CREATING.has(word)) || OWN_NUMBERING.test(figure.key);
  if (isTheToolsSubject && isNew && !call.failure) return false;
  if (missing.nearest || missing.inSeries || call.failure) return true;
  // Reading records 101, 102 and 103 is browsing.
  if (/^\d{3}$/.test(figure.key) && run.isLookup(call)) return false;
  return hasShapeOfId(passage.text, isForIds || isTheToolsSubject);
}

/** Even in a field for ids, a word such as "primary" is more likely a convention that the model knows. */
function hasShapeOfId(text: string, isInIdField: boolean): boolean {
  return isInIdField ? /\d|^[A-Z]{6}$/.test(text) : looksLikeId(text) || SERIAL.test(text);
}
