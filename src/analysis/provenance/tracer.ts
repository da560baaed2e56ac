import type { Call, Conversation, ModelStep, Place, Reply } from "../../../core/conversation/index.js";
import { ATTRIBUTE, asText, valueAt } from "../../../core/model/index.js";
import type { MaskType } from "../../../core/redaction/index.js";
import { withoutCoincidence } from "./coincidence.js";
import { documentsOf } from "./documents.js";
import { idKey } from "./figures.js";
import type { Known } from "./numbers.js";
import { type Document, fieldNameOf, type Mention, spellingOf } from "./passages.js";
import { type Resolution, resolve } from "./resolve.js";
import { Sources } from "./sources.js";
import { lastDescendants, type Report, relayingSteps, reportsOf } from "./teams.js";
import type { ProvenanceOptions, UnknownReason } from "./types.js";
import { type Mismatch, scaleShownIn } from "./units.js";
import { argumentValues, needsSource, replyValues, reportValues, type Value } from "./values.js";

export type Grounding = Exclude<Resolution, { hidden: unknown } | { missing: true }> | Unknown | Missing;

export interface Unknown {
  unknown: UnknownReason;
  /** Set where only a gap in the record keeps the value from counting as missing. */
  otherwise?: Missing | undefined;
  /** Set where it has no source and no recorded model call wrote it. */
  ofCode?: Missing;
}

/** Findings need only the values that could be wrong. Links need all, and the very place that each came from. */
type Purpose = "findings" | "links";

export interface Missing {
  missing: true;
  nearest?: Mention | undefined;
  /** The sources hold ids of the same series. */
  inSeries: boolean;
  /** How many amounts the sources hold. The more there are, the less a failed search for a derivation proves. */
  amountsKnown: number;
}

export interface Traced {
  value: Value;
  /** The call that it is an argument of, or the reply or the sub-agent's report that it is in. */
  owner: { call: Call } | { reply: Reply } | { report: Report };
  grounding: Grounding;
  mismatch?: Mismatch | undefined;
}

const SECRET = /^(?=.*[A-Za-z])\S{8,}$|^\d{6}$/;
/** The values that a mask of each type can hide. A mask with no type can hide anything. */
const MASKABLE: Record<MaskType, RegExp> = {
  email: /@/,
  phone: /^\+?[\d ().-]{4,}$/,
  card_number: /^[\d -]{4,}$/,
  cvv: /^\d{3,4}$/,
  ssn: /^[\d -]{4,}$/,
  iban: /^(?:[A-Z]{2}\d\d[A-Z\d ]{8,}|\d{4,})$/,
  ip_address: /^[\da-f]*[.:][\da-f.:]+$/i,
  private_key: /^\S{40,}$/,
  api_key: /^\S{16,}$/,
  password: SECRET,
  token: SECRET,
  secret: SECRET,
};

/**
 * Walks a run in order and looks each value up in what the agent had been given by then. Sources of other agents in
 * the run count too: an exact id that was in the run earlier was passed on somehow, and not made up.
 */
export function traceValues(conversation: Conversation, options: ProvenanceOptions, purpose: Purpose): Traced[] {
  const [ends, relaying] = [lastDescendants(conversation.steps), relayingSteps(conversation)];
  const documents = documentsOf(conversation, options, { ends, relaying });
  const tracer = new Tracer(options.complete === true, purpose, relaying);
  const replies = new Map(conversation.replies.map((reply) => [reply.position, reply]));
  const reports = purpose === "findings" ? reportsOf(conversation, ends) : undefined;
  for (let position = 0; position <= conversation.steps.length; position++) {
    tracer.addDocuments(documents.get(position) ?? [], reports?.get(position) ?? []);
    const step = conversation.steps[position];
    const reply = replies.get(position);
    if (reply) tracer.addReply(reply);
    if (step?.kind === "tool") tracer.addCall(step.call);
    if (step?.kind !== "model") continue;
    tracer.lastModel = step;
    for (const call of step.calls) if (!call.span) tracer.addCall(call);
  }
  return tracer.traced;
}

export function requestPlaceOf({ request, builtIn }: Call): Place | undefined {
  if (builtIn) return builtIn.argumentsPlace;
  return request && { spanId: request.step.span.id, path: ["output", "toolCalls", request.index, "arguments"] };
}

/** The model call that wrote a value. Undefined where code did, or where none is recorded. */
type AuthorOf = (value: Value) => ModelStep | undefined;

class Tracer {
  private readonly sources = new Sources();
  readonly traced: Traced[] = [];
  lastModel: ModelStep | undefined;
  /** Numbers that the agent has used and that have a source, oldest first. */
  private readonly stated: Known[] = [];
  /** Ids that may have come from behind a mask, wherever the agent uses them next. */
  private readonly perhapsMasked = new Set<string>();
  private readonly derivedBefore = new Map<number, Known>();

  constructor(
    private readonly complete: boolean,
    private readonly purpose: Purpose,
    private readonly relaying: Set<ModelStep>,
  ) {}

  /** A report is judged by what ran below it, before it becomes a source itself. */
  addDocuments(documents: Document[], reports: Report[]): void {
    let due = documents;
    for (const report of reports) {
      for (const document of due) if (report.holds(document.place.spanId)) this.sources.add(document);
      due = due.filter(({ place }) => !report.holds(place.spanId));
      this.addReport(report);
    }
    for (const document of due) this.sources.add(document);
  }

  addReply(reply: Reply): void {
    this.addAll(replyValues(reply.text, reply.place), { reply }, () => reply.step);
  }

  private addReport(report: Report): void {
    const { step, path, model } = report;
    const values = reportValues(valueAt(step.span.output, ...path.slice(1)) ?? null, { spanId: step.span.id, path });
    const written =
      values.length > 0
        ? asText([model?.response?.content ?? "", model?.calls.map((call) => call.arguments) ?? []])
        : "";
    this.addAll(values, { report }, (value) => (written.includes(spellingOf(value)) ? model : undefined));
  }

  addCall(call: Call): void {
    const { lastModel } = this;
    const { span, request } = call;
    const place = span && span.input !== null ? { spanId: span.id, path: ["input"] } : requestPlaceOf(call);
    if (!place) return;
    // Code may add arguments of its own, or make a call from a model's text. Only what the model wrote is its word.
    let written: string | undefined;
    this.addAll(argumentValues(call.arguments, place, call.name), { call }, (value) => {
      if (request && (call.arguments === request.arguments || span?.attributes[ATTRIBUTE.rebuilt])) return request.step;
      written ??= request ? JSON.stringify(request.arguments) : (lastModel?.response?.content ?? "");
      const text = spellingOf(value);
      return written.includes(text) || written.includes(JSON.stringify(text))
        ? (request?.step ?? lastModel)
        : undefined;
    });
  }

  private addAll(all: Value[], owner: Traced["owner"], authorOf: AuthorOf): void {
    const values = this.purpose === "links" ? all : all.filter(needsSource);
    if (values.length === 0) return;
    this.sources.catchUp();
    // A total often stands before its parts, so the given numbers just ahead are noted before it is worked out.
    let noted = 0;
    for (const [index, value] of values.entries()) {
      for (; noted < Math.min(values.length, index + 6); noted++) this.noteGiven(values[noted] as Value);
      // The date of a call is the agent's to choose, so only a link needs to know how it came about.
      const resolution = this.resolve(value, this.purpose === "links" || !("call" in owner));
      const isGiven = "found" in resolution || ("known" in resolution && "mention" in resolution.known);
      if (!isGiven && ("call" in owner || value.figure.kind === "id")) this.sources.addOwn(keyOf(value));
      if (this.purpose === "links") {
        const grounding = this.judge(value, withoutCoincidence(value, resolution, this.sources), authorOf);
        this.traced.push({ value, owner, grounding });
      } else {
        const mismatch = "known" in resolution ? this.mismatchOf(value, resolution.known, owner, authorOf) : undefined;
        this.traced.push({ value, owner, grounding: this.judge(value, resolution, authorOf), mismatch });
      }
    }
  }

  private mismatchOf(value: Value, known: Known, owner: Traced["owner"], authorOf: AuthorOf): Mismatch | undefined {
    if ("call" in owner && !value.isWhole) return undefined;
    const shown = "call" in owner ? () => scaleShownIn(owner.call.result, known.value) : undefined;
    const mismatch = this.sources.units.mismatchOf(value, known, shown);
    // The same number may well stand in a page that a member of a team read.
    return mismatch && !this.relaying.has(authorOf(value) as ModelStep) ? mismatch : undefined;
  }

  private noteGiven({ figure }: Value): void {
    if (figure.kind !== "amount" && figure.kind !== "number") return;
    const known = figure.percent || figure.value === 0 ? undefined : this.sources.numbers.find(figure.value);
    if (known) this.stated.push(known);
  }

  private resolve(value: Value, worksOutDates: boolean): Resolution {
    const { figure } = value;
    if (figure.kind !== "amount" && figure.kind !== "number")
      return resolve(value, this.sources, this.stated, worksOutDates);
    const before = this.sources.numbers.find(figure.value) ? undefined : this.derivedBefore.get(figure.value);
    const resolution = before ? { known: before } : resolve(value, this.sources, this.stated);
    if ("known" in resolution && "operation" in resolution.known && figure.value !== 0) {
      this.derivedBefore.set(figure.value, resolution.known);
      this.stated.push(resolution.known);
    }
    return resolution;
  }

  private judge(value: Value, resolution: Resolution, authorOf: AuthorOf): Grounding {
    if ("hidden" in resolution) return { unknown: resolution.hidden };
    if (!("missing" in resolution)) return isAgentsOwn(resolution) ? { unknown: "unrecorded" } : resolution;

    const { sources } = this;
    const { kind } = value.figure;
    const inSeries = kind === "id" && sources.hasSeriesOf(spellingOf(value));
    const missing = {
      missing: true as const,
      nearest: resolution.nearest,
      inSeries,
      amountsKnown: sources.numbers.amounts.length,
    };
    const author = authorOf(value);
    if (this.wasSaidBefore(value)) return { unknown: "unrecorded" };
    // The model's words are recorded and lack it, so code put it there.
    if (!this.complete && !author && this.lastModel?.response) return { unknown: "unrecorded", ofCode: missing };
    const gap = this.gapBefore(author);
    if (gap) return { unknown: gap, otherwise: missing };
    if (!this.perhapsMasked.has(spellingOf(value)) && !this.mayBeMasked(value, resolution.nearest)) return missing;
    if (kind === "id") this.perhapsMasked.add(spellingOf(value));
    // Addresses and numbers are masked in most runs. A mask of no stated kind could hide any value at all.
    return { unknown: "masked", otherwise: kind !== "mask" && sources.masks.has(undefined) ? missing : undefined };
  }

  /** What keeps the record from showing all that this model call saw. */
  private gapBefore(author: ModelStep | undefined): UnknownReason | undefined {
    const { isCut, hasMedia } = this.sources;
    if (author && this.relaying.has(author)) return "relayed";
    const isWhole = this.complete ? !isCut : author?.inputIsWhole;
    if (!isWhole && isCut && (author || this.complete)) return "cut";
    if (hasMedia) return "attachment";
    return isWhole ? undefined : "unrecorded";
  }

  private mayBeMasked(value: Value, nearest: Mention | undefined): boolean {
    const { figure } = value;
    // Fingerprints that differ are different values, so only a mask without one can hide this.
    if (figure.kind === "mask") return this.sources.unmatchable.has(figure.type) || this.sources.masks.has(undefined);
    const text = spellingOf(value);
    // A user name may be the first half of an address.
    if (
      this.sources.userGaveAnAddress &&
      !nearest &&
      !this.sources.hasSeriesOf(text) &&
      /^[a-z][a-z\d._]+$/.test(text) &&
      /user|login|account/i.test(fieldNameOf(value.passage))
    )
      return true;
    const { masks } = this.sources;
    if (masks.has(undefined)) return true;
    // An id that is one slip from a real one is a slip, whatever else was masked.
    if (nearest && figure.kind === "id" && figure.key.length > 4) return false;
    return [...masks].some((type) => MASKABLE[type as MaskType].test(text));
  }

  /** An amount from an earlier run's replies had its source in that run. */
  private wasSaidBefore({ figure }: Value): boolean {
    return (figure.kind === "amount" || figure.kind === "number") && this.sources.numbers.wasSaid(figure.value);
  }
}

/** It stands only in what the agent said in an earlier run. */
function isAgentsOwn(resolution: Exclude<Resolution, { hidden: unknown } | { missing: true }>): boolean {
  const source = "found" in resolution ? resolution.found : "spelled" in resolution ? resolution.spelled[0] : undefined;
  return source?.passage.document.type === "agent";
}

function keyOf(value: Value): string {
  const { figure } = value;
  if ("value" in figure) return `${figure.value}`;
  return idKey(
    "keys" in figure ? (figure.keys[0] ?? "") : ("key" in figure && figure.key) || spellingOf(value).slice(0, 200),
  );
}
