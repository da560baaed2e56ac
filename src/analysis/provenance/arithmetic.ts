import { slipsBetween } from "./likeness.js";
import { type Known, type Numbers, numberKey } from "./numbers.js";
import type { Operation } from "./types.js";

// Enough numbers combine to give any other, so the more terms a derivation has, the fewer numbers it may draw on.
const FOR_PAIRS = 60;
const STATED_FOR_PAIRS = 24;
const FOR_LONG_SUMS = 10;
const FOR_MIXED_SUMS = 7;
const FOR_ROUNDING = 200;
const FACTORS = 8;

interface Target {
  value: number;
  /** The size of its last digit, to which a result may have been rounded. */
  precision: number;
  percent: boolean;
  /** The text around it, which may say how many of something there are: "3 nights", "half". */
  context: string;
}

const COUNT_WORDS: [RegExp, number][] = [
  [/\b(?:two|both|half|twice|double|pair)\b/i, 2],
  [/\b(?:three|third|quarterly)\b/i, 3],
  [/\b(?:four|quarter)\b/i, 4],
  [/\bfive\b/i, 5],
  [/\bsix\b/i, 6],
  [/\b(?:seven|week(?:ly)?)\b/i, 7],
  [/\b(?:twelve|dozen|year(?:ly)?|annual(?:ly)?|month(?:ly)?)\b/i, 12],
];

const derived = (operation: Operation, value: number, operands: Known[]): Known => ({ value, operation, operands });
const equals = (value: number, target: Target) => Math.abs(Math.abs(value) - target.value) <= 0.00501;
const roundsTo = (value: number, { value: wanted, precision }: Target) =>
  Math.abs(Math.abs(value) - wanted) <= Math.min(precision, wanted / (precision > 1 ? 10 : 25)) / 2 + 1e-9;

/** The last `count` of `known` that differ in value, latest first. */
function latest(known: readonly Known[], count: number): Known[] {
  const byValue = new Map<number, Known>();
  for (let at = known.length - 1; at >= Math.max(0, known.length - count * 4) && byValue.size < count; at--) {
    const each = known[at] as Known;
    if (!byValue.has(each.value)) byValue.set(each.value, each);
  }
  return [...byValue.values()];
}

/** How `target` follows from the known numbers, by the simplest way. `stated` are those that the agent has used. */
export function derive(target: Target, numbers: Numbers, stated: readonly Known[]): Known | undefined {
  const near = latest(stated, STATED_FOR_PAIRS);
  const simple =
    sumOfTwo(target, near.slice(0, FOR_LONG_SUMS), near.slice(0, FOR_LONG_SUMS)) ?? numbers.findSum(target.value);
  if (simple) return simple;

  const all = latest(numbers.all, FOR_ROUNDING);
  const amounts = all.length <= FOR_LONG_SUMS ? all : latest(numbers.amounts, FOR_PAIRS);
  const terms = latest([...amounts.toReversed(), ...near.toReversed()], FOR_PAIRS + STATED_FOR_PAIRS);
  const few = terms.slice(0, FOR_MIXED_SUMS);
  const factors = [
    ...countsIn(target.context, numbers),
    ...latest(numbers.counts, FACTORS),
    ...latest(numbers.rates, FACTORS),
  ];
  if (target.percent) return rescaled(target, all) ?? share(target, terms.slice(0, STATED_FOR_PAIRS));
  return (
    product(target, near, factors, equals) ??
    sumOfTwo(target, near, terms) ??
    sumOfMany(target, stated.slice(-FOR_LONG_SUMS)) ??
    rescaled(target, all) ??
    sumOfTwo(target, terms, terms) ??
    multipleOfSum(target, numbers, factors) ??
    product(target, numbers.latestTotals(), latest(numbers.rates, FACTORS), equals) ??
    product(target, terms, [...factors, ...few], equals) ??
    product(target, few, [...factors, ...few], roundsTo) ??
    sumOfMany(target, few) ??
    mixed(target, few, factors)
  );
}

function countsIn(context: string, numbers: Numbers): Known[] {
  const written = Array.from(context.matchAll(/(?<![\w$€£.,:#-])\d\d?(?=[ ×x*)])/g), ([digits]) => Number(digits));
  const spelled = COUNT_WORDS.flatMap(([word, count]) => (word.test(context) ? [count] : []));
  const counts = [...new Set([...written, ...spelled])].filter((count) => count > 1).slice(0, FACTORS);
  return counts.map((count) => numbers.mentionsOf(count).at(-1) ?? derived("count", count, []));
}

function sumOfTwo({ value }: Target, firsts: Known[], seconds: Known[]): Known | undefined {
  const byValue = new Map(seconds.map((known) => [numberKey(known.value), known]));
  for (const first of firsts) {
    const rest = byValue.get(numberKey(value - first.value));
    if (rest && rest !== first) return derived(first.value < value ? "sum" : "difference", value, [first, rest]);
    const larger = byValue.get(numberKey(value + first.value));
    if (larger && larger !== first) return derived("difference", value, [larger, first]);
  }
  return undefined;
}

function product(target: Target, firsts: Known[], factors: Known[], fits: typeof equals): Known | undefined {
  for (const first of firsts) {
    for (const factor of factors) {
      if (factor === first || factor.value === 1) continue;
      if (fits(first.value * factor.value, target)) return derived("product", target.value, [first, factor]);
      if (fits(first.value / factor.value, target)) return derived("quotient", target.value, [first, factor]);
    }
  }
  return undefined;
}

/** A list's total for each of several people, or its average. */
function multipleOfSum({ value }: Target, numbers: Numbers, factors: Known[]): Known | undefined {
  for (const factor of factors) {
    const each = numbers.findSum(value / factor.value);
    if (each) return derived("product", value, [each, factor]);
    const whole = numbers.findSum(value * factor.value);
    if (whole) return derived("quotient", value, [whole, factor]);
  }
  return undefined;
}

function sumOfMany(target: Target, terms: readonly Known[]): Known | undefined {
  const chosen: Known[] = [];
  const search = (from: number, sum: number): boolean => {
    if (chosen.length > 1 && equals(sum, target)) return true;
    for (let at = from; at < terms.length && sum < target.value; at++) {
      const term = terms[at] as Known;
      chosen.push(term);
      if (search(at + 1, sum + term.value)) return true;
      chosen.pop();
    }
    return false;
  };
  return search(0, 0) ? derived("sum", target.value, chosen) : undefined;
}

/** Two operations: a price with tax or less a discount, a total less a credit, a difference for each of several. */
function mixed(target: Target, terms: Known[], factors: Known[]): Known | undefined {
  const parts = terms.flatMap((a, at) => [
    ...factors.flatMap((factor) => (factor === a ? [] : [derived("product", a.value * factor.value, [a, factor])])),
    ...terms.slice(at + 1).map((b) => derived("sum", a.value + b.value, [a, b])),
  ]);
  for (const part of parts) {
    // A term comes in twice only as the base of a percentage.
    const isFree = (term: Known) =>
      "operands" in part && (!part.operands.includes(term) || (part.operands[1]?.value ?? 1) < 1);
    for (const term of terms.filter(isFree)) {
      if (equals(term.value + part.value, target)) return derived("sum", target.value, [term, part]);
      if (equals(term.value - part.value, target))
        return derived(
          "difference",
          target.value,
          [term, part].sort((a, b) => b.value - a.value),
        );
    }
  }
  const pairs = terms.flatMap((a) =>
    terms.flatMap((b) =>
      a.value > b.value
        ? [derived("difference", a.value - b.value, [a, b]), derived("sum", a.value + b.value, [a, b])]
        : [],
    ),
  );
  return product(target, pairs, factors, equals);
}

/** A percentage as one number's share of another, or as the change between them. */
function share(target: Target, terms: Known[]): Known | undefined {
  for (const base of terms) {
    for (const other of terms.filter((term) => term !== base)) {
      if (roundsTo((100 * other.value) / base.value, target)) return derived("quotient", target.value, [other, base]);
      const change = derived(
        "difference",
        Math.abs(other.value - base.value),
        [other, base].sort((a, b) => b.value - a.value),
      );
      if (roundsTo((100 * change.value) / base.value, target)) return derived("quotient", target.value, [change, base]);
    }
  }
  return undefined;
}

/** "$1.2 million" for 1,234,000; "$12.99" for 1299 cents and back; "$4.2 billion" from a table in millions; "25%" for 0.249. */
function rescaled(target: Target, numbers: Known[]): Known | undefined {
  const rounded = numbers.find(({ value }) => roundsTo(value, target));
  if (rounded) return derived("rounding", target.value, [rounded]);
  const scales = target.percent ? [100] : target.precision > 1 ? [1e3, 1e6, 1e9] : [];
  const scaled = numbers.find(
    ({ value }) =>
      scales.some((scale) => roundsTo(value * scale, target)) ||
      (!target.percent && value >= 100 && equals(value / 100, target)) ||
      (!Number.isInteger(value) && value > 1 && equals(value * 100, target)),
  );
  return scaled && derived("spelling", target.value, [scaled]);
}

/** A given number from which `value` differs by one digit, or by two swapped. */
export function nearestNumber(value: number, numbers: Numbers): Known | undefined {
  const digits = value.toFixed(2);
  return [...latest(numbers.amounts, FOR_ROUNDING), ...latest(numbers.all, FOR_LONG_SUMS)].find((known) => {
    const other = known.value.toFixed(2);
    return other.length === digits.length && known.value >= 10 && slipsBetween(digits, other, 1) === 1;
  });
}
