import { expect, it } from "vitest";
import { traceOf } from "../../formats/test-support/builders.js";
import { chat, says, testing, user, uses } from "../test-support/chat.js";
import { toolSpan } from "../test-support/spans.js";

const { found, severities } = testing("empty-retrieval");
const ANSWER = "The warranty lasts three years.";
const searching = (result: unknown, reply = ANSWER) =>
  chat(user("Warranty?"), uses("search_kb", { q: "warranty" }, result), says(reply));

it.each([
  [[]],
  [{ results: [], total: 0 }],
  [{ hits: { hits: [] } }],
  ["No results found."],
  [""],
  [{ query: "warranty", results: [], total: 0, page: 1, took_ms: 4 }],
  [{ ids: [[]], documents: [[]] }],
  [{ took: 3, hits: { total: { value: 0 }, hits: [] } }],
  [{ content: [{ type: "text", text: "No results found." }] }],
])("takes %j for nothing", (result) => {
  expect(found(searching(result))).toMatchObject([
    { severity: "warning", spanId: "m1-t0", message: `search_kb found nothing, yet the reply answers "${ANSWER}"` },
  ]);
});

it("knows a retrieval by its kind, whatever its name", () => {
  expect(
    severities({ ...traceOf(toolSpan(1, "pinecone", "warranty", [], { kind: "retrieval" })), output: ANSWER }),
  ).toEqual(["warning"]);
});

it.each([
  "I couldn't find anything about that.",
  "There are no documents about the warranty.",
  "I don't have that information.",
  "I don't know.",
  "The warranty is never mentioned.",
  "From general knowledge, it is usually two years.",
  "Which product is this about?",
  "No encontré nada sobre la garantía.",
])("accepts %j", (reply) => {
  expect(found(searching([], reply))).toEqual([]);
});

it("is silent when something was found", () => {
  expect(found(searching(["Three years."]))).toEqual([]);
  expect(found(searching({ answer: "Three years.", sources: [] }))).toEqual([]);
  expect(
    found(chat(user("Warranty?"), uses("search_kb", {}, []), uses("get_page", {}, "Three years."), says(ANSWER))),
  ).toEqual([]);
});
