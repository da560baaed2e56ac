import { expect, it } from "vitest";
import { chat, says, system, testing, user, uses } from "../test-support/chat.js";
import { provenanceOf } from "./index.js";

const { severities } = testing("ungrounded-claim");
const telling = (prompt: string, result: unknown, reply: string) =>
  chat(system(prompt), user("When?"), uses("get_entry", {}, result), says(reply));

const POLICY = "Returns are taken for 30 days. Refunds take 4 days. We answer within 24 hours.";

function lastDate(...given: Parameters<typeof telling>): string | undefined {
  const origin = provenanceOf(telling(...given)).findLast(({ kind }) => kind === "date")?.origin;
  return origin?.type === "derived" ? origin.operation : origin?.type;
}

it.each<[string, unknown, string]>([
  ["User zone: Asia/Tokyo", { at: "2027-03-08T18:00:00Z" }, "It is on March 9."],
  ["User zone: Asia/Kolkata", { at: "2027-03-08T20:00:00Z" }, "It is on 9 March 2027 at 1:30 AM."],
  ["Help.", { at: "2027-01-01T03:00:00.000Z" }, "It was at 10 pm on December 31, 2026, New York time."],
  ["Help.", { at: "2027-03-08T21:15:00-08:00" }, "In Berlin that is 09.03.2027 um 06:15."],
  ["Help.", { created: 1804471200 }, "It was on March 7, 2027."],
  ["Help.", { start: { dateTime: "2027-03-08T23:00:00", timeZone: "UTC" } }, "March 9 at 10:00 in Sydney."],
  ["Help.", "Date: Mon, 8 Mar 2027 02:10:00 +0000", "She wrote on March 7 at 8:10 PM."],
])("with %j and %j, the date in %j is in another zone", (...given) => {
  expect(lastDate(...given)).toBe("zone");
  expect(severities(telling(...given))).toEqual([]);
});

it.each<[string, unknown, string]>([
  ["User zone: Asia/Tokyo", { at: "2027-03-08T02:00:00Z" }, "It is on March 7."],
  ["User zone: Europe/Paris", { at: "2027-03-08T18:00:00Z" }, "It is on March 9."],
  ["Help.", { at: "2027-03-08T18:00:00Z" }, "It is on March 9 at 6:00 PM."],
  ["Help.", { at: "2027-03-08T18:00:00Z" }, "It is on March 10."],
  ["Help.", { at: "2027-03-08T18:00:00Z" }, "It is on March 9, 2026."],
  ["Help.", { at: "2027-03-08T23:00:00" }, "It is on March 9."],
  ["User zone: Asia/Tokyo", { on: "2027-03-08" }, "It is on March 9."],
  [POLICY, { bought: "2027-03-08" }, "It was shipped on March 9."],
  ["Help.", { check_in: "2027-03-08", nights: 3 }, "You leave on March 19."],
])("with %j and %j, the date in %j has no source", (...given) => {
  expect(severities(telling(...given))).toEqual(["warning"]);
});

it.each<[string, unknown, string, string]>([
  ["Help.", { check_in: "2027-02-26", nights: 4 }, "You leave on March 2.", "sum"],
  ["Help.", { lent: "2027-03-08", loanDays: 21 }, "It is due on 2027-03-29.", "sum"],
  ["Help.", { issued: "2027-03-08", terms: "Net 30" }, "Pay by April 7, 2027.", "sum"],
  ["Parcels take 3-5 business days.", { sent: "2027-03-11" }, "Expect it by March 18.", "sum"],
  ["The warranty lasts two years.", { bought: "2027-03-08" }, "It ends on March 8, 2029.", "sum"],
  ["Help.", { start: "2027-01-31", trial: "1 month" }, "It ends on February 28.", "sum"],
  ["Today is 2027-12-31.", { ok: true }, "Tomorrow, January 1, 2028, we are shut.", "sum"],
  ["Cancel up to 48 hours before.", { on: "2027-03-08" }, "You have until March 6.", "difference"],
  [POLICY, { bought: "2027-03-08" }, "You can return it until April 7.", "sum"],
  ["Help.", { filed: "2027-03-11", review_business_days: 12 }, "You will hear by March 29.", "sum"],
  ["Ayuda.", { fecha: "2027-03-08", plazo: "10 días" }, "Vence el 18 de marzo de 2027.", "sum"],
])("with %j and %j, the date in %j is a %s", (prompt, result, reply, operation) => {
  expect(lastDate(prompt, result, reply)).toBe(operation);
  expect(severities(telling(prompt, result, reply))).toEqual([]);
});

it("gives the date and the length of time that it was counted from", () => {
  const links = provenanceOf(telling("Help.", { check_in: "2027-02-26", nights: 4 }, "You leave on March 2."));
  expect(links).toMatchObject([{ origin: { operands: [{ field: "check_in" }, { field: "nights" }] } }]);
});
