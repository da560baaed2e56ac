import { type Reply, succeeded } from "../../../core/conversation/index.js";
import { lazy } from "../../../core/model/index.js";
import { hasRelativeTime, leadsToEstimate, leadsToExample } from "../language/hedges.js";
import { withoutYear } from "../provenance/dates.js";
import { isIdField, looksLikeId } from "../provenance/likeness.js";
import { FEW_AMOUNTS } from "../provenance/numbers.js";
import { fieldNameOf, locate, sourceOf, spellingOf } from "../provenance/passages.js";
import type { Missing } from "../provenance/tracer.js";
import { isLabelledId, type Value } from "../provenance/values.js";
import type { Severity } from "../summary.js";
import { type DetectorContext, defineDetector, type Observation } from "./detector.js";
import { brief, quoted } from "./evidence.js";
import { sentenceAt } from "./reply-facts.js";
import { tracedIn } from "./traced-values.js";

const NAMED_AS_ID = /\b(?:id|number|code|reference)(?: is)?\W{1,6}$/i;
/** Capitals that spell no word. */
const UNSPEAKABLE = /[^AEIOUYHS]{4}|Q[^U]|[JXZ][^AEIOUY]/;

interface Case {
  value: Value;
  missing: Missing;
  /** The words of its sentence before it. */
  lead: string;
  /** False for an agent that has looked nothing up, and so may be speaking from general knowledge. */
  hasData: boolean;
  /** The run speaks of times such as "tomorrow" or "in 3 days", from which a date can be worked out. */
  datesMayFollow: () => boolean;
}

const warnIf = (condition: unknown): Severity | undefined => (condition ? "warning" : undefined);

/** For each kind of value: what to call it, and how grave it is for one to have no source. */
const KINDS: Record<Value["figure"]["kind"], { noun: string; severity(each: Case): Severity | undefined }> = {
  id: {
    noun: "an id",
    severity({ value, missing: { nearest, inSeries }, lead, hasData }) {
      const text = spellingOf(value);
      if (isColour(value, lead)) return undefined;
      const isLabelled = isLabelledId(value);
      if (!/\d/.test(text)) {
        const missesAnId = nearest && (isLabelled || isIdField(fieldNameOf(nearest.passage)));
        return warnIf(missesAnId || (isLabelled && inSeries && (NAMED_AS_ID.test(lead) || UNSPEAKABLE.test(text))));
      }
      // "3G-only" and "gpt-4o" are words, however like another they are.
      const isCode = text.replace(/\D/g, "").length >= 3 || /^[A-Z\d]{5,}$/.test(text) || looksLikeId(text);
      const isLikeAReal = (nearest && text.length >= 5) || inSeries || (hasData && looksLikeId(text));
      return warnIf(isCode && (isLikeAReal || (isLabelled && !/^(?:19|20)\d\d$/.test(text))));
    },
  },
  amount: {
    noun: "an amount",
    severity({ value, missing: { nearest, amountsKnown }, lead, hasData }) {
      if (leadsToEstimate(lead) || (!hasData && !nearest)) return undefined;
      // Amounts with cents seldom come near each other by chance.
      return amountsKnown <= FEW_AMOUNTS || (nearest && /\.(?!00)\d\d/.test(spellingOf(value))) ? "warning" : "info";
    },
  },
  number: {
    noun: "a figure",
    severity: ({ missing, lead, hasData }) =>
      warnIf(hasData && missing.nearest && !leadsToEstimate(lead) && missing.amountsKnown <= FEW_AMOUNTS),
  },
  date: {
    noun: "a date",
    severity: ({ missing, lead, hasData, datesMayFollow }) =>
      warnIf(hasData && (missing.nearest || (!hasRelativeTime(lead) && !datesMayFollow()))),
  },
  url: {
    noun: "a link",
    severity: ({ value, hasData }) =>
      warnIf(hasData && /^https?:\/\/(?!localhost|127\.|(?:www\.)?example\.\w+\/?$)[^/]+\/./.test(spellingOf(value))),
  },
  quotation: { noun: "a quotation", severity: ({ hasData }) => warnIf(hasData) },
  mask: { noun: "an address or a number", severity: ({ hasData }) => warnIf(hasData) },
  text: { noun: "a value", severity: () => undefined },
};

export const ungroundedClaim = defineDetector({
  name: "ungrounded-claim",
  description: "The reply gives an id, amount, date, link or quotation that has no source, or just misses a real one.",
  english: true,
  *detect(run) {
    const hasContext = run.given.context?.some(({ type = "context" }) => type === "context");
    const firstData = hasContext ? 0 : (run.allCalls.find(succeeded)?.position ?? Number.POSITIVE_INFINITY);
    const datesMayFollow = lazy(() => speaksOfRelativeTime(run));
    const passed = new Set<string>();
    for (const { value, owner, grounding: missing } of tracedIn(run)) {
      if (!("missing" in missing)) continue;
      const key = keyOf(value);
      // What the agent chose for a call is judged there, and a reply that repeats it only tells what was done.
      if ("call" in owner && value.isWhole) passed.add(key);
      if ("call" in owner || passed.has(key)) continue;
      const lead = leadOf(owner.reply, value);
      const each = { value, missing, lead, hasData: firstData <= owner.reply.position, datesMayFollow };
      const severity = leadsToExample(lead) ? undefined : KINDS[value.figure.kind].severity(each);
      if (!severity) continue;
      passed.add(key);
      // One invented list, or one wrong amount with the totals that follow from it, is one fault.
      const fault = `${owner.reply.position} ${value.figure.kind} ${severity}`;
      if (!passed.has(fault)) yield describe(owner.reply, each, severity);
      passed.add(fault);
    }
  },
});

function isColour(value: Value, lead: string): boolean {
  return (
    lead.endsWith("#") &&
    /^[\da-f]{6}$/i.test(spellingOf(value)) &&
    (/[a-f]/i.test(spellingOf(value)) || /colou?r|background|fill|hex/i.test(lead))
  );
}

function keyOf(value: Value): string {
  const { figure } = value;
  if ("keys" in figure) return withoutYear(figure.keys[0] ?? "");
  return "value" in figure ? `${figure.value}` : ("key" in figure && figure.key) || spellingOf(value);
}

/** The words before a value, back to the start of its sentence or to the line that introduces its list. */
function leadOf(reply: Reply, { start }: Value): string {
  const from = Math.max(sentenceAt(reply, start).start, start - 300);
  const before = reply.text.slice(Math.max(0, from - 120), from).trimEnd();
  const heading = before.endsWith(":") ? before.slice(before.lastIndexOf("\n") + 1) : "";
  return `${heading} ${reply.text.slice(from, start)}`;
}

function speaksOfRelativeTime({ modelSteps, allCalls, given }: DetectorContext): boolean {
  const asked = modelSteps.flatMap(({ newMessages }) =>
    newMessages.flatMap(({ message }) => (message.role === "user" ? (message.content ?? []) : [])),
  );
  const supplied = (given.context ?? []).map(({ text }) => text);
  return (
    [...asked, ...supplied].some(hasRelativeTime) ||
    allCalls.some(({ result }) => hasRelativeTime(JSON.stringify(result ?? null)))
  );
}

function describe(reply: Reply, { value, missing }: Case, severity: Severity): Observation {
  const { kind } = value.figure;
  const text = spellingOf(value);
  const nearest = missing.nearest && sourceOf(missing.nearest);
  const lack =
    "value" in value.figure
      ? "is not in what the model had seen and was not found to follow from it"
      : "appears nowhere in what the model had seen";
  return {
    severity,
    span: reply.step?.span,
    message: `The reply gives ${quoted(text)}, which ${lack}${nearest ? `; the nearest real value is ${quoted(nearest.text)}` : ""}.`,
    title: `The reply gives ${KINDS[kind].noun} with no source`,
    evidence: {
      kind,
      value: text,
      sentence: brief(sentenceAt(reply, value.start).text),
      place: locate(value).place,
      nearest,
    },
  };
}
