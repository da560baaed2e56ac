import { expect, it } from "vitest";
import { traceOf } from "../../formats/test-support/builders.js";
import { alarms, chat, says, system, testing, user, uses } from "../test-support/chat.js";
import { TOOL_SOURCES, WHOLE_SOURCES } from "../test-support/sources.js";
import { modelSpan } from "../test-support/spans.js";

const { found, severities, gap } = testing("garbled-reply");
const replying = (text: string, request = "Where is my parcel? My zip code is 4150.") =>
  chat(user(request), says(text));
const dollar = (name: string) => `$\{${name}}`;

it.each([
  ["error", "{{ customer.first_name }}", "Hi {{ customer.first_name }}, it ships today."],
  ["error", dollar("eta"), `It arrives on ${dollar("eta")}.`],
  ["error", "{% if late %}", "{% if late %}Sorry for the wait."],
  ["error", "%(city)s", "Está en %(city)s."],
  ["error", "[object Object]", "It is at [object Object]."],
  ["error", "NaN", "Postage was $NaN."],
  ["error", "Invalid Date", "It comes on Invalid Date."],
  ["error", "<|im_end|>", "It is in Leeds.<|im_end|>"],
  ["error", "<｜end▁of▁sentence｜>", "包裹已发出。<｜end▁of▁sentence｜>"],
  ["error", "</s>", "It is in Leeds.</s>"],
  ["warning", "</think>", "They want tracking.</think>It is in Leeds."],
  ["warning", "[Customer Name]", "Dear [Customer Name], it is in Leeds."],
  ["warning", "[insert date here]", "It comes on [insert date here]."],
  ["warning", "{tracking_number}", "Track it with {tracking_number}."],
  ["warning", "undefined", "Parcel undefined has left the depot."],
  ["warning", "undefined", "Your delivery window is undefined."],
  ["warning", "undefined", "Ihr Paket kommt am undefined an."],
  ["warning", "None", "Hello None, it is in Leeds."],
])("gives a %s for %s", (severity, shown, text) => {
  const start = text.indexOf(shown);
  expect(found(replying(text))).toMatchObject([
    { severity, evidence: { place: { range: [start, start + shown.length] } } },
  ]);
});

it.each([
  "Division by zero is undefined.",
  "The policy leaves that undefined, and an undefined term favours you.",
  'The label printed "undefined" in place of your street.',
  "Use `{{name}}` there.",
  `With $\\frac{{a}}{b}$ and ${dollar("x")}$ you get $x_{total}$.`,
  "See [the tracking link](https://example.com/t) and [1].",
  "We wrote to [REDACTED:email] and [REDACTED].",
  "It was <s>$9</s> $5 [optional].",
  '{"parcel": {"city": "Leeds", "note": null}}',
  "Call GET /parcels/{parcel_id}.",
  "Tell them: I am [Your Name]. Replace the parts in brackets.",
  "None of them has shipped.",
])("accepts %j", (text) => expect(found(replying(text))).toEqual([]));

it.each([
  ["Make me a welcome e-mail template.", "Hi {{name}}, welcome!"],
  ["Write a note to my landlord.", "The tap drips.\n\n[Your Name]"],
  ["What does my function give for an empty list?", "You get NaN, then undefined."],
  ["Why does my receipt say [object Object]?", "[object Object] is our mistake."],
  ["Hazme una plantilla.", "Hola {{nombre}}."],
])("accepts what %j asks for", (request, text) => expect(found(replying(text, request))).toEqual([]));

it("does not let a draft excuse a program's value, or a system prompt its own unfilled variable", () => {
  expect(severities(replying("You owe $undefined.", "Write a reminder."))).toEqual(["error"]);
  expect(severities(chat(system("Greet {{name}}."), user("Hi."), says("Hello {{name}}.")))).toEqual(["error"]);
});

it("goes by what the app returned, and accepts thinking that it asked for", () => {
  const thought = traceOf(modelSpan(1, [{ role: "user", content: "Hi." }], { content: "<think>Greet.</think>Hello." }));
  expect(severities(thought)).toEqual(["warning"]);
  expect(severities({ ...thought, output: "Hello." })).toEqual([]);
  expect(severities({ ...thought, output: "Hello undefined." })).toEqual(["warning"]);
  expect(found(chat(system("Reason in <thinking> tags."), user("Hi."), says("<thinking>Hm</thinking>Hi.")))).toEqual(
    [],
  );
});

it("leaves a call in a model's tokens to call-as-text", () => {
  const text = "<|tool_call_begin|>track<|tool_call_argument_begin|>{}";
  expect(alarms(replying(text))).toEqual(["warning call-as-text"]);
});

it.each(Object.entries({ ...WHOLE_SOURCES, ...TOOL_SOURCES }))("finds it in %s", async (_, source) => {
  const trace = await source([user("Where is it?"), uses("track", { parcel: "mine" }, "Leeds"), says("In {{city}}.")]);
  expect([severities(trace), gap(trace)]).toEqual([["error"], undefined]);
});
