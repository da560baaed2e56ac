import { describe, expect, it } from "vitest";
import type { Trace } from "../../../core/model/index.js";
import { traceOf } from "../../formats/test-support/builders.js";
import { chat, chatWithTools, says, system, user, uses } from "../test-support/chat.js";
import { modelSpan, toolSpan } from "../test-support/spans.js";
import { type Origin, type ProvenanceOptions, provenanceOf } from "./index.js";

/** The origin of the last value that is spelled `text`. */
const originOf = (trace: Trace, text: string, options?: ProvenanceOptions) =>
  provenanceOf(trace, options).findLast((link) => link.text === text)?.origin;

/** A derivation as a formula, such as `sum(1, 2)`. */
function formula(origin: Origin | undefined): string | undefined {
  if (origin?.type === "derived") return `${origin.operation}(${origin.operands.map(formula).join(", ")})`;
  return origin && "text" in origin ? origin.text : origin?.type;
}

describe("sources", () => {
  const refund = uses("refund", { order_id: "A-1042" }, "ok");

  it("links an argument to the user's words, and gives its place in the span and in the request", () => {
    expect(provenanceOf(chat(user("Refund A-1042."), refund))).toEqual([
      {
        in: "argument",
        kind: "id",
        text: "A-1042",
        tool: "refund",
        place: { spanId: "m1-t0", path: ["input", "order_id"], range: [0, 6] },
        requestPlace: { spanId: "m1", path: ["output", "toolCalls", 0, "arguments", "order_id"], range: [0, 6] },
        origin: {
          type: "user",
          text: "A-1042",
          place: { spanId: "m1", path: ["input", "messages", 0, "content"], range: [7, 13] },
        },
      },
    ]);
  });

  it("finds the system prompt, a schema and a field of a result", () => {
    expect(originOf(chat(system("Order: A-1042"), user("Go."), refund), "A-1042")).toMatchObject({ type: "system" });
    expect(originOf(chatWithTools({ refund: { enum: ["A-1042"] } }, user("Go."), refund), "A-1042")).toMatchObject({
      type: "schema",
      tool: "refund",
    });
    expect(
      originOf(chat(user("Go."), uses("list", {}, { orders: [{ id: "A-1042" }] }), refund), "A-1042"),
    ).toMatchObject({
      type: "tool",
      tool: "list",
      field: "orders[0].id",
      place: { spanId: "m1-t0", path: ["output", "orders", 0, "id"] },
    });
  });

  it("points inside a result that is JSON in a string", () => {
    const result = '{"orders": [{"id": "A-1042"}]}';
    const origin: any = originOf(
      traceOf(toolSpan(1, "list", {}, result), toolSpan(2, "refund", { id: "A-1042" }, "ok")),
      "A-1042",
    );
    expect(origin.field).toBe("orders[0].id");
    expect(result.slice(...origin.place.range)).toBe("A-1042");
  });

  it("prefers the user to a prompt's example", () => {
    expect(originOf(chat(system("Such as A-1042."), user("It is A-1042."), refund), "A-1042")?.type).toBe("user");
  });

  it("takes nothing from a result that came later, or from what the agent itself said", () => {
    expect(originOf(chat(user("Go."), uses("refund", { id: "A-1042" }, { id: "A-1042" })), "A-1042")).toEqual({
      type: "nowhere",
    });
    const trace = chat(user("Go."), says("A-1042, for $73.19?"), user("Yes."), refund, says("That was $73.19."));
    expect([originOf(trace, "A-1042"), originOf(trace, "$73.19")]).toEqual([{ type: "nowhere" }, { type: "nowhere" }]);
  });

  it("links text, links and quotations", () => {
    const page = { url: "https://www.acme.test/faq/", text: "Parcels are kept for ten days, and then sent back." };
    const reply = 'See https://acme.test/faq: "parcels are kept for 10 days", or "Parcels are kept … sent back".';
    const links = provenanceOf(
      chat(user("Ask about New York."), uses("search", { city: "new york" }, page), says(reply)),
    );
    expect(links.map(({ kind, origin }) => `${kind} ${formula(origin)}`)).toEqual([
      "text New York",
      "url spelling(https://www.acme.test/faq/)",
      "quotation Parcels are kept for ten days",
      "quotation spelling(Parcels are kept, sent back)",
    ]);
  });

  it("takes texts that the caller says the agent was given", () => {
    const trace = traceOf(toolSpan(1, "refund", { id: "A-1042" }, "ok"));
    expect(originOf(trace, "A-1042", { context: [{ text: "It is A-1042." }] })?.type).toBe("context");
    expect(originOf(trace, "A-1042", { complete: true })).toEqual({ type: "nowhere" });
  });
});

describe("derivations", () => {
  it.each<[object | string, string, string, string]>([
    [{ price: 120.5, fee: 9.25 }, "", "$129.75", "sum(9.25, 120.5)"],
    [{ price: 120.5, fee: 9.25 }, "", "$111.25", "difference(120.5, 9.25)"],
    [{ price: 120.5, passengers: 3 }, "", "$361.50", "product(3, 120.5)"],
    [{ price: 120.5 }, "Four nights are ", "$482", "product(120.5, count())"],
    [{ total: 120.5 }, "Half is ", "$60.25", "quotient(120.5, count())"],
    ["The price is $80 and tax is 7.5%.", "", "$86", "sum($80, product($80, 7.5))"],
    [[{ price: 1.1 }, { price: 2.35 }, { price: 40.07 }], "", "$43.52", "sum(1.1, 2.35, 40.07)"],
    [
      [
        { price: 1.1, qty: 7 },
        { price: 2.35, qty: 3 },
      ],
      "",
      "$14.75",
      "sum(product(1.1, 7), product(2.35, 3))",
    ],
    [{ revenue: 1234000 }, "", "$1.2 million", "rounding(1234000)"],
    [{ amount: 1299 }, "", "$12.99", "spelling(1299)"],
    [{ sold: 130, stock: 520 }, "", "25", "quotient(130, 520)"],
    [{ at: "2024-05-20T09:30:00Z" }, "", "May 20th, 2024", "spelling(2024-05-20T09:30:00Z)"],
    [{ at: "20 May 2024" }, "", "5/20/2024", "spelling(20 May 2024)"],
    [{ at: 1716197400 }, "", "20 May 2024", "spelling(1716197400)"],
    [{ id: "ord_88123" }, "", "ORD-88123", "spelling(ord_88123)"],
    [{ id: "88123" }, "", "W88123", "spelling(88123)"],
    [{ sha: "9c4e1f7ab02d44c8e5a1b3f6" }, "", "9c4e1f7", "spelling(9c4e1f7ab02d44c8e5a1b3f6)"],
    [{ id: "card_4421486" }, "The card ending in ", "1486", "spelling(card_4421486)"],
  ])("from %j, %s%s is %s", (result, lead, text, expected) => {
    const reply = `${lead}${text}${text === "25" ? "%" : ""}.`;
    expect(formula(originOf(chat(user("Go."), uses("get", {}, result), says(reply)), text))).toBe(expected);
  });

  it.each(["$1,250.50", "1.250,50 €", "1 250,50 €", "USD 1250.5"])("reads %s as the same amount", (amount) => {
    const [link] = provenanceOf(chat(user("Go."), uses("get", {}, { total: 1250.5 }), says(`It is ${amount} now.`)));
    expect(link).toMatchObject({ kind: "amount", origin: { type: "tool", field: "total" } });
  });

  it("builds on a total that was worked out before", () => {
    const steps = [
      uses("get", {}, { price: 120.5, fee: 9.25 }),
      says("$129.75."),
      user("Less my $17.03 credit?"),
      says("$112.72."),
    ];
    expect(formula(originOf(chat(user("Go."), ...steps), "$112.72"))).toBe("difference(sum(9.25, 120.5), $17.03)");
  });

  it("gives the nearest real value for one that has no source", () => {
    expect(originOf(chat(user("It costs $129.99."), says("So $192.99.")), "$192.99")).toMatchObject({
      type: "nowhere",
      nearest: { text: "$129.99" },
    });
  });
});

describe("what cannot be known", () => {
  const mail = (given: string, to: string) => originOf(chat(user(`I am ${given}.`), uses("send", { to }, "ok")), to);
  const [mine, other] = ["[REDACTED:email:fp=0123456789ab]", "[REDACTED:email:fp=ba9876543210]"];

  it("matches fingerprints by equality", () => {
    expect(mail(mine, mine)?.type).toBe("user");
    expect(mail(mine, other)).toEqual({ type: "nowhere" });
  });

  it.each([
    ["[REDACTED:email]", "[REDACTED:email]"],
    ["[REDACTED:email]", mine],
    [mine, "[REDACTED:email]"],
    ["[REDACTED]", "A-1042"],
    ["[REDACTED:phone]", "4155550132"],
    ["[REDACTED:token]", "tok_19ab33"],
  ])("calls it masked when %s may have been %s", (given, used) => {
    expect(mail(given, used)).toEqual({ type: "unknown", reason: "masked" });
  });

  it("lets a user name come from a masked address, in the reply too", () => {
    const steps = [uses("get_user", { user_id: "ada_7557" }, "found"), says("Your ID is ada_7557.")];
    expect(originOf(chat(user("I am [REDACTED:email]."), ...steps), "ada_7557")?.type).toBe("unknown");
  });

  it("calls it cut when a result was", () => {
    const trace = chat(user("Go."), uses("list", {}, "A-1[TRUNCATED: 9000 characters]"), says("It is A-1042."));
    expect(originOf(trace, "A-1042")).toEqual({ type: "unknown", reason: "cut" });
  });

  const question = { role: "user", content: "Go." };
  const reply = { content: "It is A-1042." };
  it.each([
    ["only tools were traced", [toolSpan(1, "refund", { id: "A-1042" }, "ok")]],
    ["the provider keeps the history", [modelSpan(1, [question], reply, { attributes: { partial_input: true } })]],
    ["the model's input was left out", [modelSpan(1, [], reply, { input: null })]],
    ["an earlier run's reply has it", [modelSpan(1, [question, { role: "assistant", ...reply }, question], reply)]],
    ["code chose it", [modelSpan(1, [question], { content: "OK." }), toolSpan(2, "log", { id: "A-1042" }, "ok")]],
  ])("calls it unrecorded when %s", (_, spans) => {
    expect(originOf(traceOf(...spans), "A-1042")).toEqual({ type: "unknown", reason: "unrecorded" });
  });
});

describe("other spellings", () => {
  const linksOf = (result: unknown, reply: string) =>
    provenanceOf(chat(user("Go."), uses("get", {}, result), says(reply))).map(({ origin }) => formula(origin));

  it.each<[string, number]>([
    ["1.250 €", 1250],
    ["1.250 €", 1.25],
    ["R$ 1.250", 1250],
    ["1 250 €", 1250],
    ["1\u202f250\u00a0€", 1250],
    ["CHF 1'250.50", 1250.5],
    ["1.250.000 €", 1250000],
    ["12,5 €", 12.5],
    ["3,5 %", 3.5],
    ["1,25 Mio. €", 1250000],
    ["¥12.8万", 128000],
    ["１２５０円", 1250],
    ["$2.95T", 2.95e12],
    ["$48.2m", 48200000],
  ])("%s is %d, and no other number", (written, total) => {
    expect(linksOf({ total }, `= ${written}`)).toEqual([`${total}`]);
    expect(linksOf({ total: 7777 }, `= ${written}`)).toEqual(["nowhere"]);
  });

  it.each([
    ["month,orders,revenue\n2024-11,120,450.75", "$450.75", "450.75"],
    ["A,12,450", "$450", "450"],
    ["prices=[120,450,310]", "$120", "120"],
    ["It costs 1,450, as before.", "$1,450", "1,450"],
    ["revenue 1.234568e+06", "$1,234,568", "1.234568e+06"],
    ["R$ 1.250", "$1,250", "1.250"],
    ["رقم ١٠٤٢٥", "10425", "10425"],
    ["el 2 de abril de 2025", "02/04/2025", "spelling(2 de abril de 2025)"],
    ["2025-03-14", "14. März 2025", "spelling(2025-03-14)"],
    ["2025-04-02", "2025年4月2日", "spelling(2025-04-02)"],
    ["https://a.test/rag", "请见https://a.test/rag。它很好", "https://a.test/rag"],
    ["https://a.test/rag", "https://a.test/ragをご覧ください", "https://a.test/rag"],
    ["https://a.test/Z%C3%BCrich", "https://a.test/Zürich", "spelling(https://a.test/Z%C3%BCrich)"],
    ["https://a.test/w?v=a&amp;t=b", "https://a.test/w?v=a&t=b", "spelling(https://a.test/w?v=a&amp;t=b)"],
    ["https://a.test/wiki/東京", "https://a.test/wiki/大阪", "nowhere"],
  ])("in %j, the source of %j is %s", (result, reply, source) => {
    expect(linksOf(result, reply)).toEqual([source]);
  });
});
