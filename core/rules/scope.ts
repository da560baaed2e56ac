import type { Json } from "../model/index.js";
import type { Gap } from "./gaps.js";
import type { Ledger, Source } from "./ledger.js";

/** For one rule on one call. A step is about one operator, or 32 characters of text. */
export const MOST_STEPS = 1_000_000;
const STEPS_PER_STOP = 30;
const MOST_READS = 12;
/** Of a name that is read in a loop, the last few values are kept. */
const MOST_READS_PER_NAME = 3;

/** A value that a rule read, and where it came from. */
export interface Read extends Source {
  name: string;
  value: Json;
}

/** A call as rules read it. */
export interface Subject {
  name: string;
  args: Json;
  time: number | undefined;
  source: Source;
}

/** Why a condition has no value, the weightiest first. */
export interface Stops {
  /** What it needs is masked, cut or not recorded. */
  gap?: string;
  /** It needs a record that the agent never saw. */
  unseen?: string;
  /** It does not fit the data, as when a field is absent. */
  misfit?: string;
  /** An earlier call has no such field. */
  otherCall?: string;
}

/** CEL lets `&&`, `||` and quantifiers settle in spite of an error. One serves for all, as a stack is slow to make. */
export const STOP = new Error("the condition has no value");

/** The state of one rule's judgement of one call. */
export class Scope {
  steps = 0;
  stops: Stops = {};
  /** Set for the second pass over a breach, which notes what is read. */
  reads: Read[] | undefined;
  /** The reads outside any loop, which can be told in a sentence. */
  plainReads: Read[] | undefined;
  origins: Map<unknown, Source> | undefined;

  constructor(
    readonly ledger: Ledger,
    readonly call: Subject,
    readonly onField?: ((field: string, isFound: boolean) => void) | undefined,
  ) {}

  explaining(): Scope {
    const scope = new Scope(this.ledger, this.call);
    scope.reads = [];
    scope.plainReads = [];
    scope.origins = new Map();
    return scope;
  }

  spend(steps: number): void {
    this.steps += steps;
    if (this.steps > MOST_STEPS) throw STOP;
  }

  stop(kind: keyof Stops, reason: string): never {
    this.steps += STEPS_PER_STOP;
    this.stops[kind] ??= reason;
    throw STOP;
  }

  stopAtGap(name: string, gap: Gap): never {
    return this.stop("gap", gapText(name, gap));
  }

  /** Remembers where a value and its items came from, for when they are read. */
  trace(value: unknown, source: Source | undefined): void {
    if (!this.origins || !source || typeof value !== "object" || value === null) return;
    if (this.origins.get(value) === source) return;
    this.origins.set(value, source);
    if (Array.isArray(value)) for (const item of value) this.origins.set(item, source);
  }

  note(name: string, value: Json, source: Source | undefined, isPlain = true): void {
    const { reads } = this;
    if (!reads || !source) return;
    const namesakes = reads.filter((read) => read.name === name);
    if (namesakes.some((read) => read.value === value && read.from === source.from && read.step === source.step))
      return;
    if (namesakes.length >= MOST_READS_PER_NAME) reads.splice(reads.indexOf(namesakes[0] as Read), 1);
    if (reads.length >= MOST_READS) return;
    const read = { name, value, ...source };
    reads.push(read);
    if (isPlain) this.plainReads?.push(read);
  }
}

export const gapText = (name: string, gap: Gap) => `${name} is ${gap}`;
