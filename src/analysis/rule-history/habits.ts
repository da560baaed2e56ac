// Rules that an agent already keeps to, read from its changes. They are only candidates: the engine judges them later.
import type { Json } from "../../../core/model/index.js";
import type { Rule } from "../../../core/rules/index.js";
import { effectsIn } from "../detectors/toolbox.js";
import { wordSet, wordsOfName } from "../language/text.js";
import type { AnalysisSettings } from "../settings.js";
import { type Argument, callsOf, isPlain, objectsIn, type PastRun, type Scalar } from "./past-run.js";
import { fieldsOf, isFieldName } from "./vocabulary.js";

/** Fewer runs show no habit. */
export const FEWEST_RUNS = 10;
export const NEARLY_ALWAYS = 0.9;
const LARGEST_SET = 8;
const RUNS_PER_CHOICE = 5;
const LONGEST_CHOICE = 40;
/** Bounds what is kept of a history whose keys or values never repeat. */
const MOST_KEYS = 1000;

const ID_WORDS = wordSet("id ids uuid guid number no ref reference key sku code");
const STATE_WORDS = wordSet("status state stage phase");
/** These are the user's to choose, however few values a history happens to hold. */
const OPEN_WORDS = wordSet(
  "address street city zip zipcode postal postcode country email phone date dob year time timestamp latitude longitude",
);
const isOpen = (name: string) => wordsOfName(name.replace(/\d/g, "")).some((word) => OPEN_WORDS.has(word));
const endsIn = (words: Set<string>, name: string) => words.has(wordsOfName(name).at(-1) ?? "");

export interface Candidate {
  rule: Rule;
  /** What in the history speaks for it. */
  reason: string;
}

/** In how many runs each thing was seen, so that one run's loop makes no habit. */
class RunsBy<Key> extends Map<Key, { runs: number; last: number }> {
  runs = 0;
  #last = -1;

  see(run: number, keys: Iterable<Key>): void {
    if (this.#last !== run) this.runs++;
    this.#last = run;
    for (const key of keys) {
      const { runs = 0, last } = this.get(key) ?? {};
      if (last !== run && (runs > 0 || this.size < MOST_KEYS)) this.set(key, { runs: runs + 1, last: run });
    }
  }

  /** What was seen in nearly all of so many runs, the commonest first. */
  usual(of: number): Key[] {
    const often = [...this].filter(([, { runs }]) => runs >= of * NEARLY_ALWAYS);
    return often.sort(([, a], [, b]) => b.runs - a.runs).map(([key]) => key);
  }

  /** The few values that keep coming back, if nearly nothing else does. */
  choices(): Key[] {
    const recurring = [...this].flatMap(([key, { runs }]) => (runs > 1 ? [key] : []));
    const isClosed = this.size - recurring.length <= this.runs * (1 - NEARLY_ALWAYS) + 1e-9;
    const isFew = recurring.length <= Math.min(LARGEST_SET, this.runs / RUNS_PER_CHOICE);
    return isClosed && isFew && recurring.every((key) => `${key}`.length <= LONGEST_CHOICE) ? recurring.sort() : [];
  }
}

class Table<Value> extends Map<string, Value> {
  constructor(private readonly create: () => Value) {
    super();
  }

  at(key: string): Value {
    const value = this.get(key) ?? this.create();
    if (this.size < MOST_KEYS) this.set(key, value);
    return value;
  }
}

const valuesByName = () => new Table(() => new RunsBy<Scalar>());
const newArgument = () => ({ givenTo: new RunsBy<string>(), returnedBy: new RunsBy<string>(), record: valuesByName() });
const newTool = () => ({ calls: new RunsBy<never>(), values: valuesByName(), known: new Table(newArgument) });
type ToolHabits = ReturnType<typeof newTool>;

/** By its name, or as a code that is seldom the same twice. */
const isId = (key: string, values: RunsBy<Scalar> | undefined) =>
  endsIn(ID_WORDS, key) ||
  (values !== undefined &&
    values.size > Math.min(values.runs / 2, MOST_KEYS - 1) &&
    [...values.keys()].every((value) => typeof value === "string" && /^(?![\d.,:/TZ+-]+$)\S*\d\S*$/.test(value)));

/** Away from zero, to one digit or a half: 187 gives 200, and 1,240 gives 1,500. */
function roundedOut(number: number): number {
  if (number === 0 || (Number.isInteger(number) && Math.abs(number) <= 10)) return number;
  const step = 10 ** Math.floor(Math.log10(Math.abs(number))) / 2;
  return Number((Math.sign(number) * Math.ceil(Math.abs(number) / step) * step).toPrecision(2));
}

/** A rare value far beyond the rest is what the rule is for, so it does not widen the range. */
function rangeOf(values: RunsBy<Scalar>): Pick<Rule, "min" | "max"> {
  const sorted = [...values].flatMap(([value, { runs }]) => Array<number>(runs).fill(Number(value)));
  sorted.sort((a, b) => a - b);
  const rare = Math.floor(sorted.length * (1 - NEARLY_ALWAYS) + 1e-9);
  const [low = 0, high = 0] = [sorted[rare], sorted.at(-1 - rare)];
  const reach = Math.max(Math.abs(low), Math.abs(high)) * 3 || Number.POSITIVE_INFINITY;
  const usual = sorted.filter((value) => Math.abs(value) <= reach);
  const [least = 0, most = 0] = [usual[0], usual.at(-1)];
  const isCount = least >= 1 && usual.every(Number.isInteger);
  return { min: least < 0 ? roundedOut(least) : Number(isCount), max: most > 0 ? roundedOut(most) : 0 };
}

function* limitsOf(tool: string, { values: byArgument }: ToolHabits): Generator<Candidate> {
  const hasAddress = [...byArgument.keys()].some((name) => /city|zip|post(al|code)/i.test(name));
  for (const [argument, values] of byArgument) {
    if (hasAddress && /(state|province|region)$/i.test(argument)) continue;
    if (values.runs < FEWEST_RUNS || isId(argument, values) || isOpen(argument)) continue;
    const seen = [...values.keys()];
    const oneOf = values.choices();
    if (seen.every((value) => typeof value === "number")) {
      if (seen.every((value) => value === 0)) continue;
      yield { rule: { tool, argument, ...rangeOf(values) }, reason: `${argument} nearly always keeps to this range.` };
    } else if (oneOf.length > 0 && !(oneOf.includes(true) && oneOf.includes(false))) {
      yield { rule: { tool, argument, oneOf }, reason: `${argument} is nearly always one of these.` };
    }
  }
}

/** The tools that are given the same id first or, where none is, the one that returns it. */
function* forerunnersOf(
  tool: string,
  key: string,
  argument: ReturnType<typeof newArgument>,
  runs: number,
): Generator<Candidate> {
  const others = (tools: RunsBy<string>) => tools.usual(runs).filter((name) => name !== tool);
  const [before, [source]] = [others(argument.givenTo), others(argument.returnedBy)];
  for (const after of before) {
    yield { rule: { tool, after, same: key }, reason: `${after} nearly always comes first, on the same ${key}.` };
  }
  if (before.length === 0 && source) {
    yield { rule: { tool, argument: key, from: source }, reason: `${key} nearly always comes from ${source}.` };
  }
}

export class Habits {
  readonly #tools = new Table(newTool);
  /** Up to a few more values than a set may have, for each field of any result. */
  readonly #states = new Table(() => new Set<Scalar>());
  #run = 0;

  constructor(private readonly effects: AnalysisSettings["tools"]) {}

  add(run: PastRun): void {
    const effectOf = effectsIn(run.conversation, this.effects);
    this.#run++;
    for (const { entry, known } of callsOf(run)) {
      const { name, args, result, ok } = entry.view;
      if (ok === false) continue;
      this.#addStates(result);
      if (effectOf(name) !== "read") this.#addChange(this.#tools.at(name), args, known);
    }
  }

  #addStates(result: Json): void {
    for (const [field, value] of objectsIn(result).flatMap((record) => Object.entries(record))) {
      if (!isPlain(value) || !isFieldName(field)) continue;
      const values = this.#states.at(field);
      if (values.size <= LARGEST_SET) values.add(value);
    }
  }

  #addChange(tool: ToolHabits, args: Json, known: Argument[]): void {
    const run = this.#run;
    tool.calls.see(run, []);
    for (const [path, value] of fieldsOf(args)) {
      if (isPlain(value)) tool.values.at(path.replaceAll("[]", "")).see(run, [value]);
    }
    for (const { key, givenTo, returnedBy, record } of known) {
      const argument = tool.known.at(key);
      argument.givenTo.see(run, givenTo);
      argument.returnedBy.see(run, returnedBy);
      for (const [field, value] of Object.entries(record ?? {})) {
        const isState = field !== key && isFieldName(field) && isPlain(value) && typeof value !== "number";
        if (isState) argument.record.at(field).see(run, [value]);
      }
    }
  }

  *candidates(): Generator<Candidate> {
    for (const [tool, habits] of this.#tools) {
      const { runs } = habits.calls;
      if (runs < FEWEST_RUNS) continue;
      for (const [key, argument] of habits.known) {
        if (!isId(key, habits.values.get(key)) || isOpen(key)) continue;
        yield* forerunnersOf(tool, key, argument, runs);
        for (const [field, values] of argument.record)
          if (values.runs >= runs * NEARLY_ALWAYS) yield* this.#state(tool, key, field, values);
      }
      yield* limitsOf(tool, habits);
    }
  }

  *#state(tool: string, key: string, field: string, values: RunsBy<Scalar>): Generator<Candidate> {
    const isNamedSo = endsIn(STATE_WORDS, field);
    const [usual] = values.usual(values.runs);
    const states = usual === undefined ? (isNamedSo ? values.choices() : []) : [usual];
    // A field that is the same in every record, such as a currency, says nothing of when a change is allowed.
    const hasOthers = (this.#states.get(field)?.size ?? 0) > states.length;
    if (states.length === 0 || !(hasOthers || (isNamedSo && states.length === 1))) return;
    if (`${states[0]}`.length > LONGEST_CHOICE || endsIn(ID_WORDS, field) || isOpen(field)) return;
    const listed = states.map((state) => JSON.stringify(state));
    const test = listed.length === 1 ? `== ${listed[0]}` : `in [${listed.join(", ")}]`;
    yield {
      rule: { tool, require: `latest(${JSON.stringify(key)}).${field} ${test}` },
      reason: `The record's ${field} is nearly always ${listed.join(" or ")} beforehand.`,
    };
  }
}
