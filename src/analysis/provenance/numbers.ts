import { cachedByName } from "../../../core/model/index.js";
import { wordSet, wordsOfName } from "../language/text.js";
import { fieldNameOf, type Mention, type Position } from "./passages.js";
import type { Quantity } from "./quantities.js";
import type { Operation } from "./types.js";

/** A number that was given to the agent, or that follows from such numbers. */
export type Known = { value: number } & ({ mention: Mention } | { operation: Operation; operands: Known[] });

/** With more amounts than this in the sources, one that we cannot derive may still follow from them. */
export const FEW_AMOUNTS = 12;

/** Of a longer list's total, only the first terms are shown. */
const MOST_OPERANDS = 100;
const MOST_KEPT = 1000;

const MONEY_WORDS = wordSet(
  "price prices amount total subtotal cost fee fees balance charge charges tax discount refund due paid rate salary revenue budget cents usd eur",
);

const QUANTITY_FIELDS = new Set(["quantity", "qty", "count", "units", "nights", "hours"]);

export const isMoneyField = cachedByName((name) => wordsOfName(name).some((word) => MONEY_WORDS.has(word)));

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

  private readonly byValue = new Map<number, { known: Known; weight: number }>();
  private readonly said = new Set<number>();
  private readonly columns = new Map<Position, Map<string, Column>>();
  private recentColumns: Column[] = [];
  private readonly sums = new Map<number, { terms: Known[]; length: number }>();
  /** The price and the quantity of the item being read, in whichever order they come. */
  private item: { position?: Position | undefined; price?: [Known, Column]; quantity?: Known } = {};

  add(quantity: Quantity, mention: Mention, isId: boolean): void {
    const { value, otherValue, percent, precision } = quantity;
    const { passage, start, end } = mention;
    if (passage.document.type === "agent") {
      this.said.add(numberKey(value));
      return;
    }
    const isField = passage.key !== undefined && passage.form !== "key" && end - start >= passage.text.length - 1;
    const name = isField ? fieldNameOf(passage) : "";
    const isMoney =
      quantity.kind === "amount" || (isField && (isMoneyField(name) || isMoneyField(fieldNameOf(passage.parent))));
    const isOperand = !isId && value !== 0 && passage.form !== "key" && (isField || !isPartOfTime(mention));
    const known = { value, mention };
    // The latest mention stands, but not a count in place of a price, or a prompt's number in place of the user's.
    const weight = (isMoney ? 2 : 0) + (passage.document.type === "system" || !isOperand ? 0 : 1);
    this.remember(known, weight);
    if (otherValue !== undefined) this.remember({ value: otherValue, mention }, 0);
    if (!isOperand) return;

    keep(this.all, known);
    if (percent) keep(this.rates, { value: value / 100, mention });
    else keep(this.listFor(value, isMoney || precision < 1, passage) ?? [], known);
    if (isField) this.addToItem(known, passage, name, isMoney);
  }

  addList(length: number): void {
    if (length > 1 && length < 100) this.counts.push({ value: length, operation: "count", operands: [] });
  }

  find(value: number): Known | undefined {
    return this.byValue.get(numberKey(value))?.known;
  }

  /** The items of a list that add up to `value`. */
  findSum(value: number): Known | undefined {
    const sum = this.sums.get(numberKey(value));
    return sum && { value, operation: "sum", operands: sum.terms.slice(0, Math.min(sum.length, MOST_OPERANDS)) };
  }

  /** The totals of the last few lists. */
  latestTotals(): Known[] {
    return this.recentColumns.flatMap(({ terms, sum, weighted, weightedSum }): Known[] => {
      const [value, operands] = weighted.length > 1 ? [weightedSum, weighted] : [sum, terms];
      return operands.length > 1 ? [{ value, operation: "sum", operands: operands.slice(0, MOST_OPERANDS) }] : [];
    });
  }

  /** The agent said this number in an earlier run. */
  wasSaid(value: number): boolean {
    return this.said.has(numberKey(value));
  }

  private remember(known: Known, weight: number): void {
    const key = numberKey(known.value);
    if (weight >= (this.byValue.get(key)?.weight ?? 0)) this.byValue.set(key, { known, weight });
  }

  private listFor(value: number, isAmount: boolean, { document }: Position): Known[] | undefined {
    if (value < 1) return this.rates;
    if (isAmount) return this.amounts;
    return value > 1 && value < 100 && document.type !== "system" ? this.counts : undefined;
  }

  private addToItem(known: Known, field: Position, name: string, isMoney: boolean): void {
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

function isPartOfTime({ passage: { text }, start, end }: Mention): boolean {
  return /\d:$/.test(text.slice(Math.max(0, start - 2), start)) || /^:\d/.test(text.slice(end, end + 2));
}
