import { describe, expect, it } from "vitest";
import { traceOf } from "../../formats/test-support/builders.js";
import { chat, chatWithTools, type Part, says, user, uses } from "../test-support/chat.js";
import { asked, modelSpan, toolSpan } from "../test-support/spans.js";
import { provenanceOf } from "./index.js";

function lastOrigin(trace: Parameters<typeof provenanceOf>[0]): string | undefined {
  const origin = provenanceOf(trace).at(-1)?.origin;
  if (origin?.type === "unknown") return origin.reason;
  return origin?.type === "tool" ? `${origin.tool} ${origin.field ?? ""}`.trim() : origin?.type;
}

describe("a short value", () => {
  const originOf = (asked: string, result: unknown, last: Part) =>
    lastOrigin(chat(user(asked), uses("get", {}, result), last));
  const passing = (args: object) => uses("book_seats", args, "ok");

  it.each<[string, unknown, object]>([
    ["Go.", { id: "NO4XK1" }, { catering: "no" }],
    ["No, that is all.", {}, { catering: "no" }],
    ["Go.", "Steps:\n4. Pay the amount\n5. Confirm the amount", { amount: 5 }],
    ["Go.", { departs: "07:45:00" }, { bags: 7 }],
    ["Go.", { floor: 12 }, { amount: 12 }],
    ["Go.", { floor: 12, room: 9 }, { guests: 3 }],
    ["Go.", { stars: 4 }, { ticket_id: 4 }],
    ["I am on a train.", {}, { lights: "on" }],
  ])("after %j and %j, %j has no known source", (asked, result, args) => {
    expect(originOf(asked, result, passing(args))).toBe("ambiguous");
  });

  it.each<[string, unknown, object, string]>([
    ["Go.", { catering: "no", pets: "no", id: "NO4XK1" }, { catering: "no" }, "get catering"],
    ["Go.", { catering: "no", pets: "no" }, { pets: "no" }, "get pets"],
    ["No catering, please.", { id: "NO4XK1" }, { catering: "no" }, "user"],
    ["I have 2 bags.", { stops: 2 }, { total_baggages: 2 }, "user"],
    ["Send $5 to Ana.", "5. Confirm", { amount: 5 }, "user"],
    ["Get me 3 by the aisle.", {}, { quantity: 3 }, "user"],
    ["Go.", { fee: 12, floor: 12 }, { amount: 12 }, "get fee"],
    ["Go.", { id: 4, stars: 4 }, { ticket_id: 4 }, "get id"],
    ["From OSL, please.", {}, { origin: "OSL" }, "user"],
  ])("after %j and %j, %j comes from %s", (asked, result, args, source) => {
    expect(originOf(asked, result, passing(args))).toBe(source);
  });

  it("comes from its own field's schema", () => {
    const schemas = { book_seats: { properties: { pets: { enum: ["yes", "no"] } } } };
    expect(lastOrigin(chatWithTools(schemas, user("Go."), passing({ pets: "no" })))).toBe("schema");
  });

  it("needs money or the same word for an amount in a reply", () => {
    expect(originOf("Go.", { seats: 15 }, says("It costs $15."))).toBe("ambiguous");
    expect(originOf("Go.", { postage: 15 }, says("Postage is $15."))).toBe("get postage");
  });
});

describe("an error that rejects a value", () => {
  it.each<[string, string | number, string]>([
    ["My Amex ends in 9017.", "amex_9017", "derived"],
    ["Go.", "amex_9017", "nowhere"],
    ["Go.", "platinum", "nowhere"],
    ["Go.", 731.5, "nowhere"],
    ["Go.", "2027-03-08", "nowhere"],
    ["Go.", "https://docs.test/guide/v9", "nowhere"],
  ])("after %j is not the source of %j", (asked, value, origin) => {
    const attempt = uses("apply", { value }, `Error: ${"see the manual, ".repeat(90)}${value} is not allowed`);
    expect(lastOrigin(chat(user(asked), attempt, attempt))).toBe(origin);
  });

  it("is no source where the model's input is not recorded, or the call was in an earlier run", () => {
    const [args, content] = [{ card_id: "amex_9017" }, "Error: no card amex_9017"];
    expect(lastOrigin(traceOf(toolSpan(1, "pay", args, content), toolSpan(2, "pay", args, "ok")))).toBe("unrecorded");
    const history = [
      { role: "user", content: "Go." },
      asked({ id: "c", name: "pay", arguments: args }),
      { role: "tool", toolCallId: "c", content },
    ];
    expect(lastOrigin(traceOf(modelSpan(1, history, { content: "I tried amex_9017." })))).toBe("unrecorded");
  });

  it("is the source of what it offers in its place", () => {
    const refused = uses("pay", { card_id: "amex_9017" }, "Error: no card amex_9017, use card_55120");
    expect(lastOrigin(chat(user("Go."), refused, uses("pay", { card_id: "card_55120" }, "ok")))).toBe("pay");
  });
});
