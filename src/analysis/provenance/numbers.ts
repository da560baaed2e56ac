import { isMoneyField } from "../language/money.js";
import { fieldNameOf, isWholeField, type Mention, type Position } from "./passages.js";
import type { Quantity } from "./quantities.js";
import type { Operation } from "./types.js";

/** A number that was given to the agent, or that follows from such numbers. */
export type Known = { value: number } & ({ mention: Mention } | { operation: Operation; operands: Known[] });

/** With more amounts than this in the sources, one that we cannot derive may still follow from them. */
export const FEW_AMOUNTS = 12;

/** Of a longer list's total, only the first terms are shown. */
const MOST_OPERANDS = 100;
const MOST_KEPT = 1000;

/** How many of the latest mentions of one number are told apart by their field or their unit. */
const MOST_MENTIONS = 50;

const QUANTITY_FIELDS = new Set(["quantity", "qty", "count", "units", "nights", "hours"]);

/** Equal for numbers that differ only by floating-point error. Signs are dropped: a refund of -20 is "$20". */
export const numberKey = (value: number) => Math.round(Math.abs(value) * 1e4);

/** The numbers under one name in one list, such as the price of each item of an order. */
interface Column {
  terms: Known[];
  sum: number;
  /** The sum of each term times the quantity beside it, while every term has one. */
  weighted: Known[];
  weightedSum: number;
}

/** A field's number, which may be the price or the quantity of an item in a list. */
interface Term {
  known: Known;
  field: Position;
  name: string;
  isMoney: boolean;
}

/** The numbers among the sources, arranged for the search in arithmetic.ts. Lists are oldest first. */
export class Numbers {
  /** Prices, totals and the like. */
  readonly amounts: Known[] = [];
  /** Every number that is not an id, a key or part of a time. */
  readonly all: Known[] = [];
  /** Percentages, as fractions. */
  readonly rates: Known[] = [];
  /** Small whole numbers, and the lengths of lists: how many of something there are. */
  readonly counts: Known[] = [];

  private readonly byValue = new Map<number, { known: Known; weight: number; mentions: Known[] }>();
  private readonly said = new Set<number>();
  /** Lists are added up only once a number is not found as it stands. */
  private readonly unsummed: Term[] = [];
  private readonly columns = new Map<Position, Map<string, Column>>();
  private recentColumns: Column[] = [];
  private readonly sums = new Map<number, { terms: Known[]; length: number }>();
  /** The price and the quantity of the item being read, in whichever order they come. */
  private item: { position?: Position | undefined; price?: [Known, Column]; quantity?: Known } = {};

  add(quantity: Quantity, mention: Mention, isId: boolean): void {
    const { value, otherValue, percent, precision } = quantity;
    const { passage } = mention;
    if (passage.document.type === "agent") {
      this.said.add(numberKey(value));
      return;
    }
    const isField = isWholeField(mention);
    const name = isField ? fieldNameOf(passage) : "";
    const isMoney =
      quantity.kind === "amount" || (isField && (isMoneyField(name) || isMoneyField(fieldNameOf(passage.parent))));
    const isOperand = !isId && value !== 0 && passage.form !== "key" && (isField || !isOrdinalOrTime(mention));
    const known = { value, mention };
    // The latest mention stands, but not a count in place of a price, or a prompt's number in place of the user's.
    const weight = (isMoney ? 2 : 0) + (passage.document.type === "system" || !isOperand ? 0 : 1);
    const mentions = this.remember(known, weight);
    if (isOperand || (value === 0 && isField)) mentions.push(known);
    if (otherValue !== undefined) this.remember({ value: otherValue, mention }, 0);
    if (!isOperand) return;

    keep(this.all, known);
    if (percent) keep(this.rates, { value: value / 100, mention });
    else keep(this.listFor(value, isMoney || precision < 1, passage) ?? [], known);
    if (isField) this.unsummed.push({ known, field: passage, name, isMoney });
  }

  addList(length: number): void {
    if (length > 1 && length < 100) this.counts.push({ value: length, operation: "count", operands: [] });
  }

  find(value: number): Known | undefined {
    return this.byValue.get(numberKey(value))?.known;
  }

  /** Where a number was given other than as an id, a key or part of a time, oldest first. */
  mentionsOf(value: number): Known[] {
    return this.byValue.get(numberKey(value))?.mentions.slice(-MOST_MENTIONS) ?? [];
  }

  /** The items of a list that add up to `value`. */
  findSum(value: number): Known | undefined {
    this.addUp();
    const sum = this.sums.get(numberKey(value));
    return sum && { value, operation: "sum", operands: sum.terms.slice(0, Math.min(sum.length, MOST_OPERANDS)) };
  }

  /** The totals of the last few lists. */
  latestTotals(): Known[] {
    this.addUp();
    return this.recentColumns.flatMap(({ terms, sum, weighted, weightedSum }): Known[] => {
      const [value, operands] = weighted.length > 1 ? [weightedSum, weighted] : [sum, terms];
      return operands.length > 1 ? [{ value, operation: "sum", operands: operands.slice(0, MOST_OPERANDS) }] : [];
    });
  }

  /** The agent said this number in an earlier run. */
  wasSaid(value: number): boolean {
    return this.said.has(numberKey(value));
  }

  private remember(known: Known, weight: number): Known[] {
    const key = numberKey(known.value);
    let entry = this.byValue.get(key);
    if (!entry) {
      entry = { known, weight, mentions: [] };
      this.byValue.set(key, entry);
    } else if (weight >= entry.weight) [entry.known, entry.weight] = [known, weight];
    return entry.mentions;
  }

  private listFor(value: number, isAmount: boolean, { document }: Position): Known[] | undefined {
    if (value < 1) return this.rates;
    if (isAmount) return this.amounts;
    return value > 1 && value < 100 && document.type !== "system" ? this.counts : undefined;
  }

  private addUp(): void {
    for (const term of this.unsummed.splice(0)) this.addToItem(term);
  }

  private addToItem({ known, field, name, isMoney }: Term): void {
    const isQuantity = QUANTITY_FIELDS.has(name.toLowerCase());
    if (!isMoney && !isQuantity) return;
    let position: Position | undefined = field;
    while (position && typeof position.key !== "number") position = position.parent;
    if (!position?.parent) return;
    if (this.item.position !== position) this.item = { position };
    const column = this.columnOf(position.parent, name);
    column.terms.push(known);
    column.sum += known.value;
    if (isMoney && column.terms.length === 2) this.recentColumns = [...this.recentColumns.slice(-2), column];
    if (column.terms.length > 1)
      this.sums.set(numberKey(column.sum), { terms: column.terms, length: column.terms.length });

    if (isQuantity) this.item.quantity = known;
    else this.item.price = [known, column];
    if (!this.item.price || !this.item.quantity) return;
    const [price, prices] = this.item.price;
    const value = price.value * this.item.quantity.value;
    prices.weighted.push({ value, operation: "product", operands: [price, this.item.quantity] });
    prices.weightedSum += value;
    const { weighted } = prices;
    if (weighted.length > 1) this.sums.set(numberKey(prices.weightedSum), { terms: weighted, length: weighted.length });
  }

  private columnOf(list: Position, name: string): Column {
    const columns = this.columns.get(list) ?? new Map<string, Column>();
    const column = columns.get(name) ?? { terms: [], sum: 0, weighted: [], weightedSum: 0 };
    this.columns.set(list, columns.set(name, column));
    return column;
  }
}

/** Derivations draw only on the latest numbers, so the oldest are let go. */
function keep(list: Known[], known: Known): void {
  if (list.push(known) > 2 * MOST_KEPT) list.splice(0, MOST_KEPT);
}

/** The number of an item in a list, or a part of a time. */
export function isOrdinalOrTime({ passage: { text }, start, end }: Mention): boolean {
  if (end - start > 2) return false;
  if (text[start - 1] !== ":" && !/[:.)]/.test(text.charAt(end))) return false;
  const [before, after] = [text.slice(Math.max(0, start - 6), start), text.slice(end, end + 3)];
  return /\d:$/.test(before) || /^:\d/.test(after) || (/^[.)]\** /.test(after) && /(?:^|\n|: )[ *#]*$/.test(before));
}
