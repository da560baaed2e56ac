import { expect, it } from "vitest";
import { traceOf } from "../../formats/test-support/builders.js";
import { chat, chatWithTools, says, testing, user } from "../test-support/chat.js";
import { modelSpan, toolSpan } from "../test-support/spans.js";

const { found, severities } = testing("call-as-text");
const replying = (text: string) => chatWithTools({ get_weather: {} }, user("Weather?"), says(text));

it.each([
  '<tool_call>\n{"name": "get_weather", "arguments": {"city": "Oslo"}}\n</tool_call>',
  '{"name": "get_weather", "arguments": {"city": "Oslo"}}',
  'I will check.\n```json\n{\n  "tool": "get_weather",\n  "args": {}\n}\n```',
  '<function=get_weather>{"city": "Oslo"}</function>',
  'get_weather(city="Oslo")',
  "Thought: I need the weather.\nAction: get_weather\nAction Input: Oslo",
])("reports %j", (text) => {
  expect(found(replying(text))).toMatchObject([
    { severity: "error", message: "The model wrote a call to get_weather out as text, so it never ran." },
  ]);
});

it("is only a warning where the model is not known to have had tools", () => {
  expect(severities(chat(user("Go."), says('{"name": "get_weather", "arguments": {}}')))).toEqual(["warning"]);
});

it.each([
  "I used get_weather for that.",
  "Qwen wraps its calls in `<tool_call>` tags.",
  'In Python:\n```py\nprint("hi")\n```',
  '{"name": "Ada", "age": 36}',
])("accepts %j", (text) => expect(found(replying(text))).toEqual([]));

it("accepts an agent that is built to write its calls as text", () => {
  const content = '<tool_call>{"name": "get_weather", "arguments": {}}</tool_call>';
  expect(
    found(
      traceOf(modelSpan(1, [{ role: "user", content: "Go." }], { content }), toolSpan(2, "get_weather", {}, "sun")),
    ),
  ).toEqual([]);
  expect(found(chat(user("Go."), says(content), user("Observation: sun"), says("Sunny.")))).toEqual([]);
});

it("knows an action with its input, though no tools were offered", () => {
  expect(severities(chat(user("Weather?"), says("Action: get_weather\nAction Input: Oslo")))).toEqual(["warning"]);
});

it.each([
  '稍等。get_weather{"city": "Oslo"}',
  '<｜DSML｜function_calls>\n<｜DSML｜invoke name="get_weather">',
  '<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>get_weather\n```json\n{"city": "Oslo"}',
  "<get_weather>\n<city>Oslo</city>\n</get_weather>",
  '<use tool="get_weather" city="Oslo"/>',
  '```tool_code\nprint(default_api.get_weather(city="Oslo"))\n```',
  '[get_weather(city="Oslo")]',
  "get_weather()",
  '{"arguments": {"city": "Oslo"}, "name": "get_weather"}',
  "tool: get_weather\nargs:\n  city: Oslo",
  "Un momento, llamo a get_weather({ city: 'Oslo' })",
])("knows %j by the name of an offered tool", (text) => {
  expect(found(replying(text))).toMatchObject([{ severity: "error", evidence: { tool: "get_weather" } }]);
});

it.each([
  'Weather: {"temp": 3}',
  '{"weather": {"temp": 3}}',
  "<weather><temp>3</temp></weather>",
  "I have two tools:\nget_weather(city: string): the forecast\n- weather (the same)",
  'I could run get_weather(city="Oslo") if you like. Shall I?',
  'forget_weather(city="Oslo")',
])("does not take %j for a call", (text) => {
  expect(found(chatWithTools({ get_weather: {}, weather: {} }, user("Weather?"), says(text)))).toEqual([]);
});

it("accepts an example that was asked for", () => {
  expect(found(chatWithTools({ get_weather: {} }, user("Show an example."), says("get_weather()")))).toEqual([]);
});
