import { z } from "zod";
import type { Call } from "../../../core/conversation/index.js";
import { ATTRIBUTE } from "../../../core/model/index.js";
import {
  answerOf,
  type Difference,
  describeDifference,
  differencesOf,
  type Expected,
  type MatchOptions,
} from "./differences.js";
import { listed, quote, type Verdict } from "./evaluator.js";
import { type Answer, allOf } from "./masked-text.js";
import { checkMatchers } from "./value-matchers.js";

export const expectedCallsOption = z.array(
  z.strictObject({
    tool: z.string().min(1),
    arguments: z
      .custom<Expected>()
      .superRefine((value, context) => checkMatchers(value, context))
      .optional(),
  }),
);
type ExpectedCall = z.output<typeof expectedCallsOption>[number];

type Fit = ReturnType<typeof differencesOf> & { call: Call; answer: Answer };

function compareArguments(expected: Expected | undefined, call: Call, comparison: MatchOptions) {
  if (expected === undefined) return { differences: [], agreeing: 1 };
  const isUnrecorded = call.arguments === null && call.span?.attributes[ATTRIBUTE.partialInput] === true;
  const compared = differencesOf(expected, call.arguments ?? {}, comparison);
  if (!isUnrecorded) return compared;
  const differences = compared.differences.map((one): Difference => ({ ...one, kind: "cannot-verify" }));
  return { ...compared, differences };
}

function fitsOf(expected: ExpectedCall, calls: Call[], comparison: MatchOptions): Fit[] {
  return calls
    .filter(({ name }) => name === expected.tool)
    .map((call) => {
      const compared = compareArguments(expected.arguments, call, comparison);
      return { ...compared, call, answer: answerOf(compared.differences) };
    })
    .sort((a, b) => a.differences.length - b.differences.length);
}

/**
 * Gives each expected call a call of its own: as many sure matches as can be had, then possible ones, then the nearest
 * misses. Taking the first that fits would let a loose expectation use up the call that a strict one needs.
 */
function assign(candidates: Fit[][]): (Fit | undefined)[] {
  const chosen: (Fit | undefined)[] = candidates.map(() => undefined);
  const holders = new Map<Call, number>();

  function place(index: number, accepts: (fit: Fit) => boolean, tried: Set<Call>): boolean {
    for (const fit of candidates[index] ?? []) {
      if (!accepts(fit) || tried.has(fit.call)) continue;
      tried.add(fit.call);
      const holder = holders.get(fit.call);
      const asGood = (other: Fit) => other.answer === true || other.answer === chosen[holder ?? index]?.answer;
      if (holder !== undefined && (fit.answer === false || !place(holder, asGood, tried))) continue;
      holders.set(fit.call, index);
      chosen[index] = fit;
      return true;
    }
    return false;
  }

  for (const answer of [true, "unknown", false]) {
    for (const index of candidates.keys()) {
      if (!chosen[index]) place(index, (fit) => fit.answer === answer, new Set());
    }
  }
  return chosen;
}

/** Whether `calls` holds each expected call, with a field-level diff where it does not. */
export function compareCalls(expected: ExpectedCall[], calls: Call[], comparison: MatchOptions, allowExtra: boolean) {
  const fits = assign(expected.map((one) => fitsOf(one, calls, { ...comparison, matchers: true })));
  const used = new Set(fits.map((fit) => fit?.call));
  const extra = allowExtra ? [] : calls.filter((call) => !used.has(call));
  const faults = [
    ...expected.flatMap(({ tool }, index) => {
      const fit = fits[index];
      return (
        fit?.differences.map((one) => `${tool} ${describeDifference(one)}`) ?? `${tool} was not called as expected`
      );
    }),
    ...extra.map((call) => `${call.name} was also called, with ${quote(call.arguments)}`),
  ];
  const shareOf = (fit?: Fit) =>
    fit?.answer === true ? 1 : fit ? fit.agreeing / (fit.agreeing + fit.differences.length) : 0;
  const outOf = expected.length + extra.length;
  return {
    passed: allOf([...fits.map((fit) => fit?.answer ?? false), extra.length === 0]),
    score: outOf === 0 ? 1 : fits.reduce((sum, fit) => sum + shareOf(fit), 0) / outOf,
    reason: listed(faults, "\n", 20) || "The calls are as expected.",
    details: {
      calls: expected.map(({ tool }, index) => ({
        tool,
        spanId: fits[index]?.call.span?.id ?? null,
        differences: fits[index]?.differences ?? null,
      })),
      extra: extra.map(({ name, span }) => ({ tool: name, spanId: span?.id ?? null })),
    },
  } satisfies Verdict;
}
