// The operations of CEL that must know of masks and cuts, or whose cost the library does not bound.
import type { RE2JS } from "re2js";
import { isJsonObject, type Json } from "../model/index.js";
import { findMarkers, isHidden, isMarker } from "../redaction/index.js";
import { type Gap, gapAmong, gapIn } from "./gaps.js";
import { re2 } from "./libraries.js";
import type { Scope } from "./scope.js";
import { snapped } from "./values.js";

const CHARACTERS_PER_STEP = 32;
const LONGEST_PATTERN = 1000;

/** `name` is how the rule spells the operation, for messages. */
export type Operation = (scope: Scope, name: string, a: unknown, b: unknown) => unknown;

const isNumber = (value: unknown) => typeof value === "number" || typeof value === "bigint";
/** Timestamps, durations and types are objects too. */
export const isMap = (value: unknown): value is Record<string, unknown> =>
  isJsonObject(value) && (Object.getPrototypeOf(value) ?? Object.prototype) === Object.prototype;

/** The value, if all of it is known. Its size is charged, since what takes it will read it. */
export function whole(scope: Scope, name: string, value: unknown): unknown {
  if (typeof value === "string") {
    scope.spend(value.length / CHARACTERS_PER_STEP);
    const gap = gapIn(value);
    if (gap) scope.stopAtGap(name, gap);
  } else if (Array.isArray(value) || value instanceof Uint8Array) scope.spend(value.length);
  return value;
}

/** JavaScript would spell out a list that is used as a key, however large. */
export const keyOf = (scope: Scope, name: string, value: unknown) =>
  typeof value === "object"
    ? scope.stop("misfit", `${name} needs a text or a number as its key`)
    : whole(scope, name, value);

function text(scope: Scope, name: string, value: unknown): string {
  return typeof value === "string" ? value : scope.stop("misfit", `${name} needs a text`);
}

function list(scope: Scope, name: string, value: unknown): unknown[] {
  return Array.isArray(whole(scope, name, value)) ? (value as unknown[]) : scope.stop("misfit", `${name} needs a list`);
}

/** Stops where a list or a map has lost members. */
export function allMembers(scope: Scope, name: string, value: object): void {
  if (!Array.isArray(value)) scope.spend(Object.keys(value).length);
  const gap = gapAmong(value);
  if (gap) scope.stopAtGap(name, gap);
}

/** A mask stands for something, and two fingerprints are as equal as their values. */
function equalityAcross(gap: Gap, a: unknown, b: unknown): boolean | undefined {
  if (gap === "masked" && (a === null || b === null || a === "" || b === "")) return false;
  if (typeof a !== "string" || typeof b !== "string" || isHidden(a) || isHidden(b)) return undefined;
  return a === b || (isMarker(a) && isMarker(b) ? false : undefined);
}

/** Undefined where a mask or a cut leaves it open. */
function equality(scope: Scope, a: unknown, b: unknown): boolean | undefined {
  scope.spend(typeof a === "string" ? 1 + a.length / CHARACTERS_PER_STEP : 1);
  if (typeof b === "string") scope.spend(b.length / CHARACTERS_PER_STEP);
  const gap = gapIn(a) ?? gapIn(b);
  if (gap) return equalityAcross(gap, a, b);
  if (a === b) return true;
  if (isNumber(a) && isNumber(b)) return Number(a) === Number(b);
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) return false;
  if (Array.isArray(a) !== Array.isArray(b) || isMap(a) !== isMap(b)) return false;
  if (!Array.isArray(a) && !isMap(a) && !(a instanceof Uint8Array)) return a.valueOf() === b.valueOf();
  return equalityOfMembers(scope, a, b);
}

function equalityOfMembers(scope: Scope, a: object, b: object): boolean | undefined {
  if (gapAmong(a) ?? gapAmong(b)) return undefined;
  const [mine, theirs] = [Object.entries(a), Object.keys(b)];
  scope.spend(mine.length + theirs.length);
  let same: boolean | undefined = mine.length === theirs.length;
  for (const [key, member] of mine) {
    if (same === false) break;
    const next = Object.hasOwn(b, key) && equality(scope, member, (b as Record<string, unknown>)[key]);
    if (next !== true) same = next;
  }
  return same;
}

const open = (scope: Scope, name: string, ...values: unknown[]) =>
  scope.stopAtGap(`a value in ${name}`, values.map(gapIn).find(Boolean) ?? "masked");

const equals: Operation = (scope, name, a, b) => equality(scope, a, b) ?? open(scope, name, a, b);

export const isIn: Operation = (scope, name, item, among) => {
  if (isMap(among)) {
    if (Object.hasOwn(among, `${keyOf(scope, name, item)}`)) return true;
    allMembers(scope, name, among);
    return Object.keys(among).some(gapIn) && open(scope, name);
  }
  let unsure: unknown[] | undefined;
  for (const member of list(scope, name, among)) {
    const same = equality(scope, item, member);
    if (same) return true;
    if (same === undefined) unsure = [item, member];
  }
  return unsure ? open(scope, name, ...unsure) : false;
};

const size: Operation = (scope, name, value) => {
  if (typeof whole(scope, name, value) === "string") return BigInt([...(value as string)].length);
  if (value instanceof Uint8Array) return BigInt(value.length);
  if (!Array.isArray(value) && !isMap(value)) return scope.stop("misfit", `${name} needs a text, a list or a map`);
  allMembers(scope, name, value);
  return BigInt(Array.isArray(value) ? value.length : Object.keys(value).length);
};

const sum: Operation = (scope, name, items) => {
  let total = 0;
  for (const item of list(scope, name, items)) {
    total += isNumber(whole(scope, name, item)) ? Number(item) : scope.stop("misfit", `${name} needs numbers`);
  }
  return snapped(total);
};

const join: Operation = (scope, name, items, separator = "") => {
  const between = text(scope, name, separator);
  const texts = list(scope, name, items).map((item) => text(scope, name, item));
  for (const { length } of texts) scope.spend((length + between.length) / CHARACTERS_PER_STEP);
  return texts.join(between);
};

/** What can be read of a masked text may prove a part to be there, but never to be absent. */
const contains: Operation = (scope, name, haystack, needle) => {
  const [all, part] = [text(scope, name, haystack), text(scope, name, needle)];
  scope.spend((all.length + part.length) / CHARACTERS_PER_STEP);
  const gap = gapIn(all) ?? gapIn(part);
  if (!gap) return all.includes(part);
  const isFingerprinted = findMarkers(part).length > 0 && !isHidden(part);
  const pieces = isFingerprinted ? [all] : all.split(/\[(?:REDACTED|TRUNCATED)[^\]]{0,80}\]/);
  if (pieces.some((piece) => piece.includes(part))) return true;
  return isFingerprinted && isMarker(part) && !isHidden(all) ? false : scope.stopAtGap(`a text in ${name}`, gap);
};

/** Throws if it is no RE2 pattern. RE2 takes time in proportion to the text, where JavaScript's engine may take hours. */
export function compilePattern(source: string): RE2JS {
  if (source.length > LONGEST_PATTERN) throw new Error(`a pattern has at most ${LONGEST_PATTERN} characters`);
  return re2().RE2JS.compile(source);
}

export const matching =
  (pattern: RE2JS): Operation =>
  (scope, name, value) => {
    const all = text(scope, name, value);
    scope.spend((all.length * pattern.programSize()) / 8);
    const gap = gapIn(all);
    if (!gap) return pattern.test(all);
    // Only a match that ends before the first gap is sure.
    const match = pattern.matcher(all);
    const isSure = match.find() && match.end() < all.search(/\[(?:REDACTED|TRUNCATED)/);
    return isSure || scope.stopAtGap(`the text in ${name}`, gap);
  };

const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/i;

/** Of ISO 8601 text or Unix seconds. With no zone it is in UTC, so that every machine reads it alike. */
export function timeOf(value: unknown): Date | undefined {
  const [, day, time = "00:00", zone = "Z"] = (typeof value === "string" && ISO_TIME.exec(value)) || [];
  const date = new Date(isNumber(value) ? Number(value) * 1000 : day ? `${day}T${time}${zone}` : Number.NaN);
  return date.getUTCFullYear() <= 9999 ? date : undefined;
}

const timestamp: Operation = (scope, name, value) => {
  scope.spend(20);
  const time = value instanceof Date ? value : timeOf(whole(scope, name, value));
  return time ?? scope.stop("misfit", `${name} needs an ISO 8601 time or Unix seconds`);
};

/** By an operator or a function's name. A method's receiver is its first operand. */
export const OPERATIONS = new Map<string, Operation>([
  ["==", equals],
  ["!=", (scope, name, a, b) => !equals(scope, name, a, b)],
  ["in", isIn],
  ["size", size],
  ["sum", sum],
  ["join", join],
  ["contains", contains],
  ["timestamp", timestamp],
]);

/** A value of CEL as a finding can hold it. */
export function asJson(value: unknown): Json {
  if (typeof value === "bigint") return Number(value);
  return value instanceof Date ? value.toISOString() : (value as Json);
}
