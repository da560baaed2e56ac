import { CUT_PREFIX, MASK_PREFIX } from "../../../core/model/index.js";
import { derive, nearestNumber } from "./arithmetic.js";
import { withoutYear } from "./dates.js";
import { idKey } from "./figures.js";
import type { Known } from "./numbers.js";
import { type Mention, spellingOf } from "./passages.js";
import type { Quantity } from "./quantities.js";
import type { Sources } from "./sources.js";
import type { Operation } from "./types.js";
import { isLabelledId, type Value } from "./values.js";

/** What the sources say about a value, before it is known whether they are all that the model saw. */
export type Resolution =
  | { found: Mention }
  | { known: Known }
  /** The value is put together from these, or respells one, or is a date that follows from them. */
  | { spelled: Mention[]; operation?: Operation }
  | { hidden: "masked" | "cut" | "ambiguous" }
  | { missing: true; nearest?: Mention | undefined };

const MISSING = { missing: true } as const;

/** Without `worksOutDates`, a date that is not given as it stands is missing. */
export function resolve(value: Value, sources: Sources, stated: readonly Known[], worksOutDates = true): Resolution {
  const { figure } = value;
  const text = spellingOf(value);
  switch (figure.kind) {
    case "id":
      return isMereCapitals(value, figure.key, sources) ? MISSING : resolveId(figure.key, text, sources);
    case "url":
      return asSpelled(sources.find("url", figure.key), text) ?? resolveUrl(figure.key, sources);
    case "date":
      return resolveDate(figure.keys, value, sources, worksOutDates);
    case "mask": {
      const found = figure.key === undefined ? undefined : sources.find("mask", figure.key);
      if (found) return { found };
      // An address is masked wherever it stands, so if none was given, this one was not, whatever it is.
      const isTheOnlyAddress = figure.type === "email" && !sources.masks.has("email");
      return figure.key === undefined && !isTheOnlyAddress ? { hidden: "masked" } : MISSING;
    }
    case "quotation":
    case "text":
      return resolveText(text, sources);
    default:
      return resolveQuantity(figure, value, sources, stated);
  }
}

function asSpelled(mention: Mention | undefined, text: string): Resolution | undefined {
  if (!mention) return undefined;
  const bare = (spelling: string) => spelling.replace(/^#/, "");
  return bare(spellingOf(mention)) === bare(text) ? { found: mention } : { spelled: [mention] };
}

/** A word in capitals that is neither called an id nor like one is not worth a search through every word. */
function isMereCapitals(value: Value, key: string, sources: Sources): boolean {
  if (value.isWhole || /\d/.test(key) || isLabelledId(value)) return false;
  return !sources.find("id", key) && !sources.nearestId(key);
}

function resolveId(key: string, text: string, sources: Sources): Resolution {
  const mention =
    sources.find("id", key) ?? numberAsId(key, sources) ?? sources.findSpelled(key) ?? shortened(key, sources);
  const resolution = asSpelled(mention ?? withPrefixAdded(key, sources), text);
  return resolution ?? { missing: true, nearest: key.length >= 4 ? sources.nearestId(key) : undefined };
}

function numberAsId(key: string, sources: Sources): Mention | undefined {
  const known = /^[1-9]\d{0,10}$/.test(key) ? sources.numbers.find(Number(key)) : undefined;
  return known && "mention" in known ? known.mention : undefined;
}

/** The start of a hash, or the last four digits of a card or an account. */
function shortened(key: string, sources: Sources): Mention | undefined {
  if (/^\d{4}$/.test(key)) return sources.find("ending", key);
  const hash = key.length >= 7 && key.length <= 12 ? sources.find("hash", key.slice(0, 7)) : undefined;
  return hash && idKey(spellingOf(hash)).startsWith(key) && /[a-f]/.test(spellingOf(hash)) ? hash : undefined;
}

/** The user said "order 1042" and the agent wrote `ORD-1042`. */
function withPrefixAdded(key: string, sources: Sources): Mention | undefined {
  const [, prefix = "", digits = ""] = /^([a-z]+)0*(\d{3,})$/.exec(key) ?? [];
  const mention = digits
    ? (sources.find("id", digits) ?? sources.find("id", key.slice(prefix.length)) ?? numberAsId(digits, sources))
    : undefined;
  if (!mention) return undefined;
  const { passage } = mention;
  const isGiven = passage.document.type === "user" || digits.length >= 6 || sources.isId(passage);
  return isGiven && (prefix.length <= 7 || sources.hasSeriesOf(key)) ? mention : undefined;
}

/** A link that was given without its scheme, or as a site and a path apart. */
function resolveUrl(key: string, sources: Sources): Resolution {
  const whole = sources.findWords(key);
  if (whole) return { spelled: [whole] };
  // An error that repeats a link holds all its parts.
  const find = (part: string) => sources.findWords(part, ({ passage }) => !passage.document.failed);
  const cuts = [key.indexOf("/"), key.lastIndexOf("/"), key.lastIndexOf("=")].filter((at) => at > 0);
  for (const at of cuts) {
    const [base, rest] = [key.slice(0, at), key.slice(at + 1)];
    const parts = [find(base), /[\d/]/.test(rest) ? find(rest) : undefined];
    if (parts.every((part) => part !== undefined)) return { spelled: parts };
  }
  return MISSING;
}

function resolveDate(keys: string[], value: Value, sources: Sources, worksOut: boolean): Resolution {
  for (const key of keys) {
    const day = withoutYear(key);
    const mention =
      day === key ? sources.find("day", day) : (sources.find("date", key) ?? sources.find("yearless date", day));
    if (!mention) continue;
    sources.calendar.noteUse(key, mention);
    return spellingOf(mention).startsWith(spellingOf(value)) ? { found: mention } : { spelled: [mention] };
  }
  for (const key of worksOut ? keys : []) {
    const derived = sources.calendar.derive(key, value);
    if (derived) return derived;
  }
  return { missing: true, nearest: sources.find("day", withoutYear(keys[0] ?? "")) };
}

function resolveText(text: string, sources: Sources): Resolution {
  if (text.includes(CUT_PREFIX)) return { hidden: "cut" };
  if (text.includes(MASK_PREFIX)) return { hidden: "masked" };
  // A quotation may leave words out, and may add some in brackets.
  const parts = text.split(/\.{3}|…|\[[^[\]]{0,80}\]/).filter((part) => /[\p{L}\p{N}]/u.test(part));
  const mentions = parts.map((part) => sources.findWords(part));
  if (!mentions[0] || !mentions.every((mention) => mention !== undefined)) return MISSING;
  return mentions.length === 1 ? { found: mentions[0] } : { spelled: mentions };
}

function resolveQuantity(
  quantity: Quantity,
  { passage, start, end }: Mention,
  sources: Sources,
  stated: readonly Known[],
): Resolution {
  const { numbers } = sources;
  const given = numbers.find(quantity.value) ?? (quantity.percent ? numbers.find(quantity.value / 100) : undefined);
  if (given) return { known: given };
  if (quantity.value === 0) return { known: { value: 0, operation: "count", operands: [] } };
  const context = passage.text.slice(Math.max(0, start - 120), end + 60);
  const known = derive({ ...quantity, context }, numbers, stated);
  if (known) return { known };
  const { otherValue } = quantity;
  const otherwise =
    otherValue && (numbers.find(otherValue) ?? derive({ ...quantity, value: otherValue, context }, numbers, stated));
  if (otherwise) return { known: otherwise };
  const nearest = nearestNumber(quantity.value, numbers);
  return { missing: true, nearest: nearest && "mention" in nearest ? nearest.mention : undefined };
}
