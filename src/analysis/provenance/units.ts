import {
  cachedByName,
  firstText,
  isJsonObject,
  type Json,
  type JsonObject,
  lazy,
  valueAt,
} from "../../../core/model/index.js";
import {
  CURRENCY_AFTER,
  CURRENCY_BEFORE,
  CURRENCY_SIGN,
  currenciesNamed,
  isCurrencyField,
  isMinorUnit,
  isMoneyField,
  isOfConversion,
  isUnitField,
  MINOR_AFTER,
  putsAllInMinor,
  type Scale,
  scaleDescribed,
} from "../language/money.js";
import { matchAt, wordsOfName } from "../language/text.js";
import { figuresIn } from "./figures.js";
import { type Known, type Numbers, numberKey } from "./numbers.js";
import {
  type Document,
  eachPassage,
  fieldNameOf,
  isWholeField,
  type Mention,
  type Passage,
  type Position,
  spellingOf,
} from "./passages.js";

/** What an amount counts, as far as the record says. */
interface Unit {
  scale?: Scale | undefined;
  /** Any of these. */
  currencies?: readonly string[] | undefined;
}

/** The agent took the number of an amount, and gave it another unit. */
export interface Mismatch {
  kind: "scale" | "currency";
  source: Mention;
  /** The number was worked out from `source` and others, and not copied. */
  isDerived: boolean;
  /** The source's unit and the agent's, as words for a sentence. */
  was: string;
  became: string;
}

/** Stripe counts in the smallest unit, and says so in no field. */
const STRIPE_ID = /^(?:ch|pi|py|re|in|il|ii|cs|po|tr|txn|dp|price|sub|cus)_(?:test_|live_)?[A-Za-z\d]{3,}$/;
const SCALES = { minor: "cents", major: "whole units" };

const ISO_CODES = lazy(() => new Set(Intl.supportedValuesOf("currency")));
const hasCents = cachedByName(
  (currency) =>
    new Intl.NumberFormat("en", { style: "currency", currency }).resolvedOptions().maximumFractionDigits !== 0,
);

const unitInName = cachedByName((name) => ({
  currencies: wordsOfName(name).map(currenciesNamed).find(Boolean),
  isMinor: wordsOfName(name).some(isMinorUnit),
}));

/** Reads the unit of an amount from the signs and fields around it, and from what tools and prompts say of theirs. */
export class Units {
  private readonly tools = new Map<string | undefined, Json>();
  private readonly prompts: string[] = [];
  private allInMinor = false;
  private readonly declared = new Map<Position, Unit>();

  constructor(private readonly numbers: Numbers) {}

  add({ type, tool, value }: Document): void {
    if (type === "schema" && tool) this.tools.set(tool, value);
    if (type === "system" && typeof value === "string") this.prompts.push(value);
  }

  /** `shownAs` tells how an argument with no stated unit was read by its tool. */
  mismatchOf(value: Mention, known: Known, shownAs?: () => Scale | undefined): Mismatch | undefined {
    const used = this.unitOf(value);
    if (!used) return undefined;
    const sources = "mention" in known ? this.numbers.mentionsOf(known.value) : [known];
    const given: [Mention, Unit][] = [];
    for (const source of sources.toReversed()) {
      const found = this.sourceOf(source);
      if (!found) continue;
      const [, unit] = found;
      // One source that agrees, or that says nothing, bears the agent out.
      if (unit.scale !== "minor" && used.scale !== "minor" && !differ(unit, used)) return undefined;
      given.push(found);
    }
    const [source, unit] = given[0] ?? [];
    if (!source || !unit) return undefined;
    const isDerived = "operation" in known;
    if (given.every(([, each]) => differ(each, used)))
      return { kind: "currency", source, isDerived, was: nameOf(unit, source), became: nameOf(used, value) };
    if (!unit.scale || given.some(([, { scale }]) => scale !== unit.scale)) return undefined;
    const scale = used.scale ?? shownAs?.();
    if (!scale || scale === unit.scale || !(unit.currencies ?? used.currencies ?? ["USD"]).some(hasCents))
      return undefined;
    // $5 beside a fee of 5 cents is right if something else costs 500.
    const converted = this.numbers.mentionsOf(scale === "major" ? known.value * 100 : known.value / 100);
    if (converted.some((other) => this.sourceOf(other)?.[1].scale === unit.scale)) return undefined;
    return { kind: "scale", source, isDerived, was: SCALES[unit.scale], became: SCALES[scale] };
  }

  /** Undefined for a number that is no money. */
  private sourceOf(known: Known): [Mention, Unit] | undefined {
    if ("mention" in known) {
      const { mention } = known;
      const isBare = mention.passage.document.type === "user" || isWholeField(mention);
      const unit = this.unitOf(mention) ?? (isBare ? {} : undefined);
      return unit && [mention, unit];
    }
    const { operation, operands, value } = known;
    const isCount = (operand: Known) => Number.isInteger(operand.value) && !this.sourceOf(operand)?.[1].scale;
    const isMultiple = operation === "product" || operation === "quotient";
    const terms = operands.filter(
      (operand) => !isMultiple || !isCount(operand) || this.sourceOf(operand)?.[1].currencies,
    );
    // A product of two that are no counts may be a conversion.
    if (terms.length === 0 || (isMultiple && terms.length > 1)) return undefined;
    const [first, ...rest] = terms.map((term) => this.sourceOf(term));
    if (!first || rest.some((other) => `${other?.[1].currencies}` !== `${first[1].currencies}`)) return undefined;
    const isRescaled = operation === "spelling" && numberKey(value) !== numberKey(terms[0]?.value ?? 0);
    const isOneScale = !isRescaled && rest.every((other) => other?.[1].scale === first[1].scale);
    return [first[0], { currencies: first[1].currencies, scale: isOneScale ? first[1].scale : undefined }];
  }

  private unitOf(mention: Mention): Unit | undefined {
    const { passage } = mention;
    const written = passage.form === "number" ? undefined : writtenUnit(mention);
    if (written || !isWholeField(mention)) return written;
    const [name, outer] = [fieldNameOf(passage), fieldNameOf(passage.parent)];
    const { currencies: own, isMinor } = unitInName(name);
    const named = own ?? currenciesNamed(outer);
    if (!named && !isMinor && !isMoneyField(name) && !isMoneyField(outer)) return undefined;
    if (!named && (isOfConversion(name) || isOfConversion(outer))) return {};
    const around = this.declaredAt(passage.parent);
    const currencies = named ?? around.currencies;
    if (isMinor) return { scale: "minor", currencies };
    const isWhole = !passage.text.includes(".");
    if (!isWhole && passage.document.type !== "agent") return { scale: "major", currencies };
    const described = this.described(passage);
    // A code in a name, as in `amount_usd`, says less of the scale than a description does.
    return { scale: described ?? (own ? "major" : around.scale), currencies };
  }

  private described(field: Position): Scale | undefined {
    const { type, tool } = field.document;
    const definition = this.tools.get(tool);
    const own =
      type === "agent" ? valueAt(schemaAt(valueAt(definition, "parameters"), field), "description") : undefined;
    const scale =
      definition === undefined
        ? undefined
        : (scaleDescribed(firstText(own) ?? "") ?? scaleDescribed(firstText(valueAt(definition, "description")) ?? ""));
    if (scale || type !== "tool") return scale;
    this.allInMinor = this.prompts.splice(0).some(putsAllInMinor) || this.allInMinor;
    return this.allInMinor ? "minor" : undefined;
  }

  /** What the nearest record that names a currency or a unit says. */
  private declaredAt(position: Position | undefined): Unit {
    if (!position) return {};
    let unit = this.declared.get(position);
    if (!unit) {
      const own = position.record ? declaredIn(position.record) : {};
      const outer = this.declaredAt(position.parent);
      unit = { scale: own.scale ?? outer.scale, currencies: own.currencies ?? outer.currencies };
      this.declared.set(position, unit);
    }
    return unit;
  }
}

/** By the sign or the word beside a number. A code says more than a sign: `$20 CAD`. */
export function writtenUnit({ passage: { text }, start, end }: Mention): Unit | undefined {
  const digits = CURRENCY_SIGN.test(text.charAt(start)) ? start + 1 : start;
  const before = currenciesNamed(CURRENCY_BEFORE.exec(text.slice(Math.max(0, digits - 5), digits))?.[1]);
  const after = currenciesNamed(matchAt(CURRENCY_AFTER, text, end)?.[1]);
  const currencies =
    before && after ? (after.every((code) => before.includes(code)) ? after : before) : (before ?? after);
  if (matchAt(MINOR_AFTER, text, end)) return { scale: "minor", currencies };
  return currencies && { scale: "major", currencies };
}

/** The result of a call that was given `value` shows it as dollars, or as a hundred times as many cents. */
export function scaleShownIn(result: Json | undefined, value: number): Scale | undefined {
  const scales = new Set<Scale>();
  const passage = (passage: Passage) => {
    for (const figure of figuresIn(passage.text)) {
      if (!("value" in figure)) continue;
      const scale = unitInName(fieldNameOf(passage)).isMinor ? "minor" : writtenUnit({ passage, ...figure })?.scale;
      if (scale && numberKey(figure.value) === numberKey(value)) scales.add(scale);
      if (scale === "minor" && numberKey(figure.value / 100) === numberKey(value)) scales.add("major");
      if (scale === "major" && numberKey(figure.value * 100) === numberKey(value)) scales.add("minor");
    }
  };
  eachPassage({ type: "tool", value: result ?? null, place: { spanId: null, path: [] } }, { passage });
  return scales.size === 1 ? [...scales][0] : undefined;
}

function declaredIn(record: JsonObject): Unit {
  if (!Object.keys(record).some((name) => isCurrencyField(name) || isUnitField(name))) return {};
  const texts = Object.entries(record).flatMap(([name, text]) => (typeof text === "string" ? { name, text } : []));
  const codesOf = (text: string) =>
    text.length > 8 ? [] : (currenciesNamed(text) ?? (ISO_CODES().has(text.toUpperCase()) ? [text.toUpperCase()] : []));
  const currency = texts.find(({ name, text }) => isCurrencyField(name) && codesOf(text).length > 0);
  // Beside a second currency, as in an exchange, an amount may be in either.
  const currencies = currency && [
    ...codesOf(currency.text),
    ...texts.flatMap(({ text }) => currenciesNamed(text) ?? []),
  ];
  const isStripes = currency && /^[a-z]{3}$/.test(currency.text) && texts.some(({ text }) => STRIPE_ID.test(text));
  const isMinor = isStripes || texts.some(({ name, text }) => isUnitField(name) && isMinorUnit(text));
  return { currencies: currencies && [...new Set(currencies)], scale: isMinor ? "minor" : undefined };
}

function schemaAt(schema: Json | undefined, { parent, key }: Position): Json | undefined {
  if (!parent || key === undefined) return schema;
  const outer = schemaAt(schema, parent);
  if (!isJsonObject(outer ?? null)) return undefined;
  return typeof key === "number" ? valueAt(outer, "items") : valueAt(outer, "properties", key);
}

function differ({ currencies: a }: Unit, { currencies: b }: Unit): boolean {
  return a !== undefined && b !== undefined && !a.some((code) => b.includes(code));
}

function nameOf({ currencies = [] }: Unit, mention: Mention): string {
  const sign = spellingOf(mention).charAt(0);
  return currencies.length > 1 && CURRENCY_SIGN.test(sign) ? sign : (currencies[0] ?? "");
}
