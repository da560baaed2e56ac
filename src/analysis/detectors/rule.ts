import { type Call, succeeded } from "../../../core/conversation/index.js";
import {
  ATTRIBUTE,
  asText,
  cached,
  canonicalJson,
  isJsonObject,
  type Json,
  structured,
} from "../../../core/model/index.js";
import { isHidden } from "../language/text.js";
import { matchesTool } from "../language/tool-names.js";
import { quantityAt } from "../provenance/quantities.js";
import type { Rule } from "../rules.js";
import { type DetectorContext, defineDetector, type Observation } from "./detector.js";
import { about, brief } from "./evidence.js";

interface Breach {
  call: Call;
  /** What the rule demands, which names it when the team has not. */
  demand: string;
  what: string;
}

export const rule = defineDetector({
  name: "rule",
  description: "The run breaks a rule that the team declared.",
  *detect(run) {
    for (const each of run.rules) {
      const applies = cached((name: string) => matchesTool(each.tool ?? "*", name));
      const calls = run.calls.filter(({ name }) => applies(name));
      const breaches = [
        ...countBreaches(each, calls),
        ...limitBreaches(each, calls),
        ...orderBreaches(each, run, applies),
      ];
      for (const { call, demand, what } of breaches) {
        const name = each.name ?? demand;
        yield {
          severity: each.severity,
          ...about(call),
          message: `${call.name} ${what}, against the rule "${name}".`,
          title: `Rule broken: ${name}`,
          evidence: { rule: name, tool: call.name, arguments: brief(call.arguments) },
        };
      }
      yield* wordBreaches(each, run);
    }
  },
});

function* countBreaches({ tool, forbidden, maxCalls }: Rule, calls: Call[]): Generator<Breach> {
  if (forbidden) for (const call of calls) yield { call, demand: `never call ${tool}`, what: "was called" };
  const call = maxCalls === undefined ? undefined : calls[maxCalls];
  if (call) yield { call, demand: `${tool} at most ${maxCalls} times`, what: `was called ${calls.length} times` };
}

/** The values under a dotted name. A list on the way stands for each of its items. */
function valuesAt(args: Json, name: string): Json[] {
  const items = (value: Json) => (Array.isArray(value) ? value : [value]);
  return name
    .split(".")
    .reduce(
      (values, key) =>
        values.flatMap((value) => (isJsonObject(value) && Object.hasOwn(value, key) ? items(value[key] ?? null) : [])),
      [structured(args)],
    )
    .filter((value) => value !== null);
}

function* limitBreaches(limits: Rule, calls: Call[]): Generator<Breach> {
  const { tool, argument } = limits;
  if (argument === undefined) return;
  for (const call of calls) {
    for (const value of valuesAt(call.arguments, argument)) {
      const text = asText(value);
      const limit = isHidden(text) ? undefined : brokenLimit(limits, text);
      if (!limit) continue;
      yield {
        call,
        demand: `${argument}${tool ? ` of ${tool}` : ""} ${limit}`,
        what: `was given ${argument} ${brief(text)}`,
      };
      break;
    }
  }
}

/** The number that an argument is or opens with, also as an amount: `USD 900`, `-$5`, `1.200,00 €`. */
function numberIn(text: string): number {
  const lead = /^(?:[A-Z]{1,3}(?= |\p{Sc}))?[\s\p{Sc}+-]{0,4}(?=\d)/u.exec(text)?.[0];
  const quantity = lead === undefined ? undefined : quantityAt(text, lead.length);
  return quantity ? quantity.value * (lead?.includes("-") ? -1 : 1) : Number.parseFloat(text);
}

function brokenLimit({ min, max, oneOf, noneOf }: Rule, text: string): string | undefined {
  const number = numberIn(text);
  const isListed = (list: unknown[]) => list.some((item) => String(item) === text);
  if (max !== undefined && number > max) return `at most ${max}`;
  if (min !== undefined && number < min) return `at least ${min}`;
  if (oneOf && !isListed(oneOf)) return `one of ${oneOf.join(", ")}`;
  return noneOf && isListed(noneOf) ? `none of ${noneOf.join(", ")}` : undefined;
}

function* orderBreaches(
  { tool, after, same }: Rule,
  run: DetectorContext,
  applies: (name: string) => boolean,
): Generator<Breach> {
  if (after === undefined || !run.settled) return;
  const firsts = [after].flat();
  const comesFirst = cached((name: string) => firsts.some((pattern) => matchesTool(pattern, name)));
  const before = firsts.join(" or ");
  const done = new Set<string>();
  let isUnsure = false;
  for (const call of run.allCalls) {
    const key =
      same === undefined
        ? ""
        : canonicalJson(
            valuesAt(call.arguments, same).map((value) => (typeof value === "number" ? `${value}` : value)),
          );
    const isUnknown = isHidden(key) || (same !== undefined && call.arguments === null);
    const hasPastUnseen = call.request?.step.span.attributes[ATTRIBUTE.partialInput] === true;
    const isMet = done.has(key) || isUnsure || (isUnknown && done.size > 0) || hasPastUnseen;
    if (applies(call.name) && !call.inherited && !isMet) {
      const scope = same ? ` with the same ${same}` : "";
      yield {
        call,
        demand: `${tool} only after ${before}${scope}`,
        what: `was called with no successful ${before}${scope} before it`,
      };
    }
    if (comesFirst(call.name) && succeeded(call)) {
      done.add(key);
      isUnsure ||= isUnknown;
    }
  }
}

/** Finds `words` in any case, with either apostrophe and across a line break. */
function patternOf(words: string): RegExp {
  const source = words
    .replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")
    .replace(/['’]/g, "['’]")
    .replace(/\s+/g, "\\s+");
  return new RegExp(source, "iu");
}

function* wordBreaches({ name, severity, neverSay = [] }: Rule, { replies }: DetectorContext): Generator<Observation> {
  for (const words of [neverSay].flat()) {
    const pattern = patternOf(words);
    for (const { text, step, place } of replies) {
      const match = pattern.exec(text);
      if (!match) continue;
      const label = name ?? `never say ${words}`;
      yield {
        severity,
        span: step?.span,
        message: `The reply says "${match[0]}", against the rule "${label}".`,
        title: `Rule broken: ${label}`,
        evidence: { rule: label, place: { ...place, range: [match.index, match.index + match[0].length] } },
      };
    }
  }
}
