import { isMoneyField } from "../language/money.js";
import { wordsOfName } from "../language/text.js";
import { FILLERS, HOW_MANY, OF_A_SHARE } from "../language/value-names.js";
import { isIdField } from "./likeness.js";
import { isOrdinalOrTime } from "./numbers.js";
import { fieldNameOf, isWholeField, type Mention, type Position, spellingOf } from "./passages.js";
import type { Resolution } from "./resolve.js";
import type { Sources } from "./sources.js";
import { writtenUnit } from "./units.js";
import type { Value } from "./values.js";

/** How far from a value, in characters, a word may stand and still be about it. */
const NEAR = 40;
/** How many of its latest places are tried. */
const MOST_PLACES = 50;
const AMBIGUOUS = { hidden: "ambiguous" } as const;

/**
 * `no` and `5` stand in most texts by chance. Such a value has a source only where a field or the words beside it
 * speak of the same thing.
 */
export function withoutCoincidence(value: Value, resolution: Resolution, sources: Sources): Resolution {
  if ("missing" in resolution || "hidden" in resolution || !isShort(value)) return resolution;
  const { figure } = value;
  const own = wordsAround(value);
  const sharesAWord = (source: Mention) =>
    wordsAround(source).some((word) => own.some((other) => word.startsWith(other) || other.startsWith(word)));
  const fits = (source: Mention) => standsAlone(source) && (isAlike(value, source) || sharesAWord(source));
  if (!("known" in resolution)) {
    const places: Mention[] = [];
    sources.findWords(spellingOf(value), (place) => places.push(place) >= MOST_PLACES);
    const found = places.find((place) => standsAlone(place) && sharesAWord(place)) ?? places.find(fits);
    return found ? { found } : AMBIGUOUS;
  }
  const { known } = resolution;
  // Some sum of small numbers gives any other.
  if ("operation" in known) {
    const isPlain = "value" in figure && !figure.percent && !isMoney(value);
    return isPlain && known.operation !== "count" ? AMBIGUOUS : resolution;
  }
  const source = [...sources.numbers.mentionsOf(known.value), known].findLast(
    (each) => "mention" in each && fits(each.mention),
  );
  return source ? { known: source } : AMBIGUOUS;
}

function isShort(value: Value): boolean {
  const { figure } = value;
  if ("value" in figure) return Number.isInteger(figure.value) && figure.value < 100;
  return /^(?:[A-Za-z]{1,3}|#?\d\d?)$/.test(spellingOf(value));
}

/** It is no piece of an id, a time or a list's numbering. */
function standsAlone(source: Mention): boolean {
  const { text, form } = source.passage;
  const isNumber = /\d/.test(spellingOf(source));
  const isJoined = /\w/.test(text.charAt(source.start - 1)) || (!isNumber && /\w/.test(text.charAt(source.end)));
  return !isJoined && !isOrdinalOrTime(source) && !(isNumber && form === "key");
}

function isAlike(value: Value, source: Mention): boolean {
  const { text, document } = source.passage;
  // The user said nothing else, so it is an answer.
  if (document.type === "user" && text.trim().length <= source.end - source.start + 1) return true;
  const spelling = spellingOf(value);
  return /\d/.test(spelling) ? isOfOneKind(value, source) : spellingOf(source) === spelling && isName(source);
}

/** Both numbers are money, shares or ids, or the user said how many. */
function isOfOneKind(value: Value, source: Mention): boolean {
  const { passage, start, end } = source;
  if (isMoney(value)) return isMoney(source);
  if ("percent" in value.figure && value.figure.percent)
    return /^ ?%/.test(passage.text.slice(end, end + 2)) || wordsAround(source).some((word) => OF_A_SHARE.has(word));
  const field = value.isWhole ? fieldNameOf(value.passage) : "";
  if (isIdField(field)) return isIdField(fieldNameOf(passage)) || passage.text[start - 1] === "#";
  return passage.document.type === "user" && !isMoney(source) && wordsOfName(field).some((word) => HOW_MANY.has(word));
}

/** Capitals that are not just those of a sentence's first word: `TX`, "Mei Li". */
function isName(mention: Mention): boolean {
  const { passage, start } = mention;
  const opensSentence = /(?:^|[.!?\n])\W*$/.test(passage.text.slice(Math.max(0, start - 4), start));
  return opensSentence ? /^[A-Z]{2}/.test(spellingOf(mention)) : /^[A-Z]./.test(spellingOf(mention));
}

function isMoney(mention: Mention): boolean {
  const { passage } = mention;
  if (writtenUnit(mention)) return true;
  return isWholeField(mention) && (isMoneyField(fieldNameOf(passage)) || isMoneyField(fieldNameOf(passage.parent)));
}

/** The names of the fields above a value, and the words beside it in its line, without their plurals. */
function wordsAround(mention: Mention): string[] {
  const { passage, start, end } = mention;
  const { type, tool } = passage.document;
  const before = passage.text
    .slice(Math.max(0, start - NEAR), start)
    .split("\n")
    .at(-1);
  const [after] = passage.text.slice(end, end + NEAR).split("\n", 1);
  const words = [...(`${before} ${after}`.toLowerCase().match(/\p{L}+/gu) ?? [])];
  let position: Position | undefined = passage;
  // A schema's values stand in an `enum` below their field.
  for (let names = type === "schema" ? 2 : 1; position && names > 0; position = position.parent) {
    if (typeof position.key !== "string") continue;
    words.push(...wordsOfName(position.key));
    names--;
  }
  // `book_tickets` says what its `count` counts.
  if (type === "agent" && tool && /\d/.test(spellingOf(mention))) words.push(...wordsOfName(tool).slice(-1));
  return words.filter((word) => word.length >= 3 && !FILLERS.has(word)).map((word) => word.replace(/(?<=...)s$/, ""));
}
