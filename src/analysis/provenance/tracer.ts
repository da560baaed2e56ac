import type { Call, Conversation, ModelStep, Place, Reply } from "../../../core/conversation/index.js";
import { ATTRIBUTE } from "../../../core/model/index.js";
import type { MaskType } from "../../../core/redaction/index.js";
import { documentsOf } from "./documents.js";
import type { Known } from "./numbers.js";
import { fieldNameOf, type Mention, spellingOf } from "./passages.js";
import { type Resolution, resolve } from "./resolve.js";
import { Sources } from "./sources.js";
import type { ProvenanceOptions } from "./types.js";
import { argumentValues, replyValues, type Value } from "./values.js";

export type Grounding =
  Exclude<Resolution, { hidden: unknown } | { missing: true }> | { unknown: "masked" | "cut" | "unrecorded" } | Missing;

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
  /** The call that it is an argument of, or the reply that it is in. */
  owner: { call: Call } | { reply: Reply };
  grounding: Grounding;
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
export function traceValues(
  conversation: Conversation,
  options: ProvenanceOptions,
  wanted: (value: Value) => boolean,
): Traced[] {
  const documents = documentsOf(conversation, options);
  const tracer = new Tracer(options.complete === true, wanted);
  const replies = new Map(conversation.replies.map((reply) => [reply.position, reply]));
  let lastModel: ModelStep | undefined;
  for (let position = 0; position <= conversation.steps.length; position++) {
    for (const document of documents.get(position) ?? []) tracer.sources.add(document);
    const step = conversation.steps[position];
    const reply = replies.get(position);
    if (reply) tracer.addReply(reply);
    if (step?.kind === "tool") tracer.addCall(step.call, lastModel);
    if (step?.kind !== "model") continue;
    lastModel = step;
    for (const call of step.calls) if (!call.span) tracer.addCall(call, step);
  }
  return tracer.traced;
}

export function requestPlaceOf({ request, builtIn }: Call): Place | undefined {
  if (builtIn) return builtIn.argumentsPlace;
  return request && { spanId: request.step.span.id, path: ["output", "toolCalls", request.index, "arguments"] };
}

class Tracer {
  readonly sources = new Sources();
  readonly traced: Traced[] = [];
  /** Numbers that the agent has used and that have a source, oldest first. */
  private readonly stated: Known[] = [];
  /** Ids that may have come from behind a mask, wherever the agent uses them next. */
  private readonly perhapsMasked = new Set<string>();
  private readonly derivedBefore = new Map<number, Known>();

  constructor(
    private readonly complete: boolean,
    private readonly wanted: (value: Value) => boolean,
  ) {}

  addReply(reply: Reply): void {
    this.addAll(replyValues(reply.text, reply.place), { reply }, () => reply.step);
  }

  addCall(call: Call, lastModel: ModelStep | undefined): void {
    const { span, request } = call;
    const place = span && span.input !== null ? { spanId: span.id, path: ["input"] } : requestPlaceOf(call);
    if (!place) return;
    // Code may add arguments of its own, or make a call from a model's text. Only what the model wrote is its word.
    let written: string | undefined;
    this.addAll(argumentValues(call.arguments, place), { call }, (value) => {
      if (request && (call.arguments === request.arguments || span?.attributes[ATTRIBUTE.rebuilt])) return request.step;
      written ??= request ? JSON.stringify(request.arguments) : (lastModel?.response?.content ?? "");
      const text = spellingOf(value);
      return written.includes(text) || written.includes(JSON.stringify(text))
        ? (request?.step ?? lastModel)
        : undefined;
    });
  }

  private addAll(all: Value[], owner: Traced["owner"], authorOf: (value: Value) => ModelStep | undefined): void {
    const values = all.filter(this.wanted);
    if (values.length === 0) return;
    this.sources.catchUp();
    // A total often stands before its parts, so the given numbers just ahead are noted before it is worked out.
    let noted = 0;
    for (const [index, value] of values.entries()) {
      for (; noted < Math.min(values.length, index + 6); noted++) this.noteGiven(values[noted] as Value);
      const resolution = this.resolve(value);
      this.traced.push({ value, owner, grounding: this.judge(value, resolution, authorOf) });
    }
  }

  private noteGiven({ figure }: Value): void {
    if (figure.kind !== "amount" && figure.kind !== "number") return;
    const known = figure.percent || figure.value === 0 ? undefined : this.sources.numbers.find(figure.value);
    if (known) this.stated.push(known);
  }

  private resolve(value: Value): Resolution {
    const { figure } = value;
    if (figure.kind !== "amount" && figure.kind !== "number") return resolve(value, this.sources, this.stated);
    const before = this.sources.numbers.find(figure.value) ? undefined : this.derivedBefore.get(figure.value);
    const resolution = before ? { known: before } : resolve(value, this.sources, this.stated);
    if ("known" in resolution && "operation" in resolution.known && figure.value !== 0) {
      this.derivedBefore.set(figure.value, resolution.known);
      this.stated.push(resolution.known);
    }
    return resolution;
  }

  private judge(value: Value, resolution: Resolution, authorOf: (value: Value) => ModelStep | undefined): Grounding {
    if ("hidden" in resolution) return { unknown: resolution.hidden };
    if (!("missing" in resolution))
      return mentionsOf(resolution).some(isAgentsOwn) ? { unknown: "unrecorded" } : resolution;

    const { sources } = this;
    const { figure } = value;
    const author = authorOf(value);
    if (!this.complete && !author?.inputIsWhole) return { unknown: author && sources.isCut ? "cut" : "unrecorded" };
    if (this.complete && sources.isCut) return { unknown: "cut" };
    if (this.perhapsMasked.has(spellingOf(value)) || this.mayBeMasked(value, resolution.nearest)) {
      if (figure.kind === "id") this.perhapsMasked.add(spellingOf(value));
      return { unknown: "masked" };
    }
    if (this.wasSaidBefore(value)) return { unknown: "unrecorded" };
    if (figure.kind === "id") sources.invented.add(figure.key);
    const inSeries = figure.kind === "id" && sources.hasSeriesOf(spellingOf(value));
    return { ...resolution, inSeries, amountsKnown: sources.numbers.amounts.length };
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

function mentionsOf(resolution: Exclude<Resolution, { hidden: unknown } | { missing: true }>): Mention[] {
  if ("found" in resolution) return [resolution.found];
  return "spelled" in resolution ? resolution.spelled : [];
}

const isAgentsOwn = ({ passage }: Mention) => passage.document.type === "agent";
