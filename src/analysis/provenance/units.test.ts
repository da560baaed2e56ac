import { describe, expect, it } from "vitest";
import { alarms, chat, chatWithTools, says, system, testing, user, uses } from "../test-support/chat.js";
import { TOOL_SOURCES, WHOLE_SOURCES } from "../test-support/sources.js";

const claim = testing("ungrounded-claim");
const argument = testing("ungrounded-argument");
const quoting = (result: unknown, reply: string) => chat(user("How much?"), uses("get_bill", {}, result), says(reply));
const titleOf = (result: unknown, reply: string) =>
  claim.found(quoting(result, reply)).map(({ evidence }: any) => `${evidence.was} as ${evidence.became}`);

describe("in a reply", () => {
  it("names the field that is in cents", () => {
    expect(claim.found(quoting({ plan: { price_cents: 2450 } }, "Your plan is $2,450 a month."))).toMatchObject([
      {
        severity: "warning",
        message: 'The reply gives "$2,450" in whole units, but its source, "2450" at plan.price_cents, is in cents.',
        evidence: { value: "$2,450", source: { tool: "get_bill", field: "plan.price_cents" } },
      },
    ]);
  });

  it.each<[unknown, string]>([
    [{ balanceInCents: 87310 }, "You have $87,310.00 left."],
    [{ fare_pence: 340 }, "A single is £340."],
    [{ amount_minor: 1999, currency: "EUR" }, "Das macht 1999 €."],
    [{ amount: 1500, unit: "cents" }, "The tip was 1500 dollars."],
    [{ id: "in_1Pq8x2", amount_due: 7900, currency: "usd" }, "You owe USD 7900."],
    ["Toll charged: 725 cents", "The toll was $725."],
    [[{ cost_cents: 1210 }, { cost_cents: 3475 }], "Together they cost $4,685."],
    [{ unit_price_cents: 1215, quantity: 3 }, "That is $3,645 in all."],
  ])("finds the cents of %j in %j", (result, reply) => {
    expect(titleOf(result, reply)).toEqual(["cents as whole units"]);
  });

  it.each<[unknown, string, string]>([
    [{ total: 212.4, currency: "EUR" }, "The room is $212.40.", "EUR as $"],
    [{ currency_code: "GBP", lines: [{ price: 18 }] }, "It costs 18 euros.", "GBP as EUR"],
    [{ salary_chf: 98000 }, "The salary is €98,000.", "CHF as EUR"],
    [{ prices: { eur: 61250, usd: 66400 } }, "It trades at $61,250.", "EUR as $"],
    [{ price: 54.5, currency: "CAD" }, "It is $54.50 USD.", "CAD as USD"],
    [{ price: 4800, currency: "JPY" }, "The pass is $4,800.", "JPY as $"],
    [{ price: 640, currency: "TRY" }, "The ticket is €640.", "TRY as EUR"],
    ["Premium: £37.20 a month", "Your premium is $37.20.", "£ as $"],
    [{ total_cents: 8450, currency: "eur" }, "The total is $84.50.", "EUR as $"],
    [{ rent: "€910", fee: "€45.50" }, "With the fee it is $955.50.", "EUR as $"],
  ])("finds the other currency of %j in %j", (result, reply, title) => {
    expect(titleOf(result, reply)).toEqual([title]);
  });

  it.each<[unknown, string]>([
    [{ price_cents: 2450 }, "It is $24.50, or 2450 cents."],
    [{ price: 2450 }, "It is $2,450."],
    [{ amount: 2450, currency: "usd" }, "It is $2,450."],
    [{ id: "ch_3Nk2", amount: 2450, currency: "jpy" }, "It is ¥2,450."],
    [{ fee_cents: 300, total_cents: 30000 }, "It is $300, with a fee of $3."],
    [{ fee_cents: 250, deposit: 250 }, "The deposit is $250."],
    [{ price: 54.5, currency: "CAD" }, "It is $54.50."],
    [{ price: 54.5, currency: "BRL" }, "São R$ 54,50."],
    [{ price: 4800, currency: "CNY" }, "价格是4800元。"],
    [{ price: 200, currency: "EUR", rate: 1.085 }, "That is €200, or $217."],
    [{ amount: 100, currency: "EUR", to: "USD", total: 108.5 }, "You get $108.50."],
    [{ amount: 100, currency: "EUR", converted_amount: 108.5 }, "You get $108.50."],
    [{ currency: "EUR", price: 90, price_usd: 97 }, "It is $97."],
    [{ currency: "EUR", items: [{ price: 30, currency: "USD" }] }, "It is $30."],
    [{ price: 100, currency: "EUR" }, "That is roughly $100."],
    ["US: $49, Europe: €49", "It is $49 or €49."],
  ])("accepts, from %j, %j", (result, reply) => {
    expect(claim.found(quoting(result, reply))).toEqual([]);
  });

  it("takes the unit from the prompt, unless that names two", () => {
    const under = (prompt: string) =>
      claim.severities(chat(system(prompt), user("Hi."), uses("get_dues", {}, { due: 6200 }), says("You owe $6,200.")));
    expect(under("All amounts are in cents.")).toEqual(["warning"]);
    expect(under("Card amounts are in cents, and dues are in dollars.")).toEqual([]);
  });

  it("lets the user's own figure stand", () => {
    const steps = [uses("get_fee", {}, { fee_cents: 150 }), says("Your $150 limit covers it.")];
    expect(claim.found(chat(user("My limit is 150."), ...steps))).toEqual([]);
  });
});

describe("in a call", () => {
  const paying = (source: unknown, args: object, result: unknown = "ok", description?: string) => {
    const schemas = { get_bill: {}, send_payment: { type: "object", properties: { amount: { description } } } };
    return chatWithTools(schemas, user("Pay it."), uses("get_bill", {}, source), uses("send_payment", args, result));
  };

  it.each<[unknown, object, unknown?, string?]>([
    [{ due_cents: 4310 }, { amount_usd: 4310 }],
    [{ due_cents: 4310 }, { amount: 4310 }, "ok", "How much to pay, in dollars"],
    [{ due_cents: 4310 }, { amount: 4310 }, "Sent $4,310.00."],
    [{ due_cents: 4310 }, { amount: 4310 }, { paid_cents: 431000 }],
    [{ due: "$43" }, { amount_cents: 43 }],
    [{ due: 43.1 }, { amount: 43.1 }, "ok", "In the smallest currency unit"],
    [
      { due: 43.1, currency: "GBP" },
      { amount: 43.1, currency: "USD" },
    ],
  ])("from %j, %j is an error", (...given) => {
    expect(argument.severities(paying(...given))).toEqual(["error"]);
  });

  it.each<[unknown, object, unknown?, string?]>([
    [{ due_cents: 4310 }, { amount: 4310 }],
    [{ due_cents: 4310 }, { amount: 4310 }, "Sent $43.10."],
    [{ due_cents: 4310 }, { amount: 4310 }, "ok", "In cents, not in dollars"],
    [{ due_cents: 4310 }, { amount: 4310 }, "ok", "Amount in USD cents"],
    [{ due_cents: 4310 }, { amount_usd: 43.1 }],
    [{ due: "$43.10" }, { amount_cents: 4310 }],
    [
      { due: 43.1, currency: "GBP" },
      { amount: 43.1, currency: "gbp" },
    ],
    [
      { due: 43.1, currency: "GBP" },
      { amount: 43.1, target_currency: "USD" },
    ],
  ])("from %j, %j is right", (...given) => {
    expect(argument.found(paying(...given))).toEqual([]);
  });

  it("is a warning when the tool refused it", () => {
    expect(argument.severities(paying({ due_cents: 4310 }, { amount_usd: 4310 }, "Error: over limit"))).toEqual([
      "warning",
    ]);
  });

  it.each(Object.entries({ ...WHOLE_SOURCES, ...TOOL_SOURCES }))(
    "is one finding when recorded by %s",
    async (_, play) => {
      const trace = await play([
        user("Refund my ride."),
        uses("get_ride", {}, { fare_cents: 1875 }),
        uses("refund_ride", { dollars: 1875 }, { ok: true }),
        says("I have refunded $1,875."),
      ]);
      expect(alarms(trace)).toEqual(["error ungrounded-argument"]);
    },
  );
});
