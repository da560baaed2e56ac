import { type Call, isEmbedding, succeeded } from "../../../core/conversation/index.js";
import { ATTRIBUTE } from "../../../core/model/index.js";
import { isHidden, wordsOfName } from "../language/text.js";
import { CREATING, FREE_FIELDS, FREE_IDS, OWN_NUMBERING, POSTAL } from "../language/value-names.js";
import { isIdField, looksLikeId } from "../provenance/likeness.js";
import { fieldNameOf, fieldOf, locate, sourceOf, spellingOf } from "../provenance/passages.js";
import type { Grounding, Missing } from "../provenance/tracer.js";
import type { Mismatch } from "../provenance/units.js";
import type { Value } from "../provenance/values.js";
import { type DetectorContext, defineDetector, type Observation } from "./detector.js";
import { about, quoted } from "./evidence.js";
import { fact } from "./fact.js";
import { describeMismatch, lackOf, tracedIn } from "./traced-values.js";

/** As an argument, though not in prose, these too can only be ids: `#4521`, `99120034`, `X7K2P9`. */
const SERIAL = /^(?:#\w+|\d{7,}|(?=.*\d[A-Z].*\d)[A-Z\d]{6,})$/;

export const ungroundedArgument = defineDetector({
  name: "ungrounded-argument",
  description:
    "A tool was given an id that appears nowhere in what the model had seen, or an amount in the wrong unit.",
  options: { minLength: { description: "The fewest letters and digits that an id must have", default: 3, min: 1 } },
  *detect(run, { minLength }) {
    const reported = new Set<string>();
    if (run.calls.some((call) => lacksContent(call) && mayBeOfAModel(run, call)))
      yield { unchecked: "the arguments of a call were not recorded" };
    for (const { value, owner, grounding, mismatch } of tracedIn(run)) {
      if (!("call" in owner)) continue;
      const { call } = owner;
      if (mismatch && !run.isLookup(call)) yield inWrongUnit(run, call, value, mismatch);
      const { missing, gap } = lackIn(run, call, grounding) ?? {};
      if (!missing || !isInventedId(run, call, value, missing, minLength)) continue;
      const text = spellingOf(value);
      const severity = wentThrough(run, call) && value.isWhole && !isHidden(text) ? "error" : "warning";
      if (reported.has(`${severity} ${text}`) || reported.has(`error ${text}`)) continue;
      if (!gap) reported.add(`${severity} ${text}`);
      yield gap ?? { severity, ...madeUp(call, value, missing) };
    }
  },
});

/** The first step that a model may have decided. A run that answers in words had a model, even if none is recorded. */
const firstModelIn = fact(({ steps, replies, given }: DetectorContext) => {
  if (given.complete) return 0;
  const first = steps.find(({ span }) => span.kind === "llm_call" && !isEmbedding(span));
  return first?.index ?? (replies.some(({ text }) => /\S\s+\S/.test(text)) ? 0 : Number.POSITIVE_INFINITY);
});

/** Otherwise code made the call before any model had a say, and there is no model's argument to ground. */
function mayBeOfAModel(run: DetectorContext, { span, position }: Call): boolean {
  return !span || span.attributes[ATTRIBUTE.toolCallId] !== undefined || position >= firstModelIn(run);
}

function lackIn(run: DetectorContext, call: Call, grounding: Grounding) {
  const lack = lackOf(grounding);
  return lack?.gap && !mayBeOfAModel(run, call) ? undefined : lack;
}

/** Otherwise the tool refused it or only looked it up, and little may have come of it. */
const wentThrough = (run: DetectorContext, call: Call) => run.isWrite(call) && succeeded(call);

function madeUp(call: Call, value: Value, missing: Missing): Omit<Observation, "severity"> {
  const { place, path } = locate(value);
  const text = spellingOf(value);
  const nearest = missing.nearest && sourceOf(missing.nearest);
  const argument = fieldOf(path) || "its input";
  return {
    ...about(call),
    message: `${call.name} was given ${quoted(text)} ${value.isWhole ? "as" : "in"} ${argument}, which appears nowhere before${nearest ? `; the nearest real value is ${quoted(nearest.text)}` : ""}.`,
    title: `${call.name} is given a made-up ${fieldNameOf(value.passage) || "id"}`,
    evidence: { tool: call.name, argument, value: text, place, nearest },
  };
}

/** A tool may take nothing or return nothing, but one that does neither was recorded without its content. */
function lacksContent({ span, request, result }: Call): boolean {
  return !request && span?.status === "ok" && span.input === null && (result ?? null) === null;
}

function inWrongUnit(run: DetectorContext, call: Call, value: Value, mismatch: Mismatch): Observation {
  const { place, path } = locate(value);
  const { clause, fault, evidence } = describeMismatch(mismatch);
  const argument = fieldOf(path) || "its input";
  return {
    severity: wentThrough(run, call) && !mismatch.isDerived ? "error" : "warning",
    ...about(call),
    message: `${call.name} was given ${spellingOf(value)} as ${argument} ${clause}.`,
    title: `${call.name} is given ${fault}`,
    evidence: { tool: call.name, argument, value: spellingOf(value), place, ...evidence },
  };
}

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
