import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import type { Trace } from "../../../core/model/index.js";
import { scratchFolder } from "../../../e2e/support/scratch.js";
import { runEvaluator } from "../../analysis/evaluators/index.js";
import { calling, replying } from "../../analysis/evaluators/test-support/runs.js";
import { loadSuite } from "./load.js";
import { suiteJsonSchema } from "./schema.js";

const HEAD = "name: support\nagent: ./agent.mjs\n";

function load(files: Record<string, string | Uint8Array>) {
  const folder = scratchFolder();
  for (const [name, text] of Object.entries({ "agent.mjs": "export default () => 1", ...files })) {
    writeFileSync(join(folder, name), text);
  }
  return loadSuite(join(folder, Object.keys(files)[0]!));
}

/** Each problem, with its folder left out. */
const problemsOf = (files: Parameters<typeof load>[0]) =>
  load(files).then(
    () => [],
    ({ problems }) => problems.map(({ place, message }: any) => `${place.split("/").at(-1)} ${message}`),
  );

test("all problems are reported together, each with its file and line", async () => {
  const suite = `name: support
agent: ./missing.ts
repetitons: 2
gates:
  pass_rate: { min: 90 }
cases:
  - id: a
    input: hi
    evaluators:
      - { type: contians, text: x }
  - id: b
    input: hi
    evaluators: [{ type: llm_rubric, criteria: polite }]
  - { id: b, input: again }
  - ./more.jsonl
`;
  expect(await problemsOf({ "suite.yaml": suite, "more.jsonl": '{"id": "c"}\n{oops\n' })).toEqual([
    expect.stringMatching(/^more.jsonl:1 case c: needs an input/),
    expect.stringMatching(/^more.jsonl:2:\d+ not valid JSON/),
    expect.stringMatching(/^suite.yaml:2:\d+ .*missing.ts, and there is no such file/),
    expect.stringMatching(/^suite.yaml:3:\d+ .*repetitons.*nearest is repetitions/),
    expect.stringMatching(/^suite.yaml:5:\d+ .*a share from 0 to 1/),
    expect.stringMatching(/^suite.yaml:10:\d+ .*"contians" is not an evaluator \(the nearest is contains\)/),
    expect.stringMatching(/^suite.yaml:13:\d+ .*needs a judge model/),
    expect.stringMatching(/^suite.yaml:14:\d+ .*already used at .*suite.yaml:11/),
  ]);
});

test.each([
  ["", "it holds no suite"],
  [`${HEAD}cases: []`, "the suite has no cases"],
  [`${HEAD}cases: ./none.csv`, "there is no such file"],
  [`${HEAD}cases:\n\t- id: a`, "suite.yaml:4:1 this line is indented with a tab"],
  [`${HEAD}cases:\u00a0[{ id: a, input: x }]`, "suite.yaml:3:6 there is a no-break space"],
  ["```yaml\nname: a\n```", "suite.yaml:1:1 this is a Markdown code fence"],
  ["agent: ./agent.mjs\rcases: [{ id: a, input: x }]\r", "name is missing"],
  [`${HEAD}gates: { score.contians: { min: 1 } }\ncases: [{ id: a, input: x }]`, "is not one of pass_rate"],
  [`${HEAD}gates: { regresions: 0 }\ncases: [{ id: a, input: x }]`, "the nearest is regressions"],
  [
    `${HEAD}cases: [{ id: a, input: x, evalutors: [] }]`,
    "evalutors is not a known setting (the nearest is evaluators)",
  ],
  [`${HEAD}cases: [{ id: a, input: x, evaluators: [{ type: tool_sequence, forbiden: a }] }]`, "nearest is forbidden"],
  [`${HEAD}cassettes: { mode: stirct }\ncases: [{ id: a, input: x }]`, '"stirct" is not one of strict'],
  [`${HEAD}cases:\n  - id: a\n    input:`, "suite.yaml:5:5 input is empty"],
  [`${HEAD}cases: [{ id: a, input: " " }]`, "input is empty"],
  [`${HEAD}cases: [{ id: a, turns: [hi, ""] }]`, "turns[1] is empty"],
  [`${HEAD}cases:\n  - id: a\n    input: Refund order #1042`, "suite.yaml:5:12 #1042 starts a comment"],
  ["name: a\nagent: $NO_SUCH_VARIABLE\ncases: [{ id: a, input: x }]", "the environment variable NO_SUCH_VARIABLE"],
])("%j is refused", async (suite, message) => {
  expect((await problemsOf({ "suite.yaml": suite })).join("\n")).toContain(message);
});

test("a case's evaluator replaces the default of the same name", async () => {
  const { cases } = await load({
    "suite.yaml": `${HEAD}defaults: { tags: smoke, evaluators: [no_error, { type: max_steps, limit: 3 }] }
cases: [{ id: 7, input: x, tags: [slow], evaluators: [{ type: max_steps, limit: 9 }] }]`,
  });
  expect(cases).toMatchObject([{ id: "7", tags: ["smoke", "slow"], evaluators: [{ type: "no_error" }, { limit: 9 }] }]);
});

describe("cases from a file", () => {
  const CASES = [
    { id: "a", input: "Où est A-1, s'il vous plaît?", expected: "shipped", tags: ["x", "y"] },
    { id: "b", input: "Two\nlines", expected: "0042", tags: [] },
  ];
  const ROWS = ["id,input,expected,tags", `a,"${CASES[0]!.input}",shipped,"x, y"`, 'b,"Two\nlines",0042,'];

  test.each([
    ["cases.json", JSON.stringify(CASES)],
    ["cases.yaml", JSON.stringify({ cases: CASES }, null, 2)],
    ["cases.jsonl", `\ufeff${CASES.map((one) => JSON.stringify(one)).join("\r\n")}\r\n\r\n`],
    ["cases.csv", ROWS.join("\n")],
    ["cases.CSV", `\ufeffSupport cases,,,\n\n${ROWS.join("\n")}\n,,,\n`.replaceAll("\n", "\r\n")],
    ["cases.csv", `ID; Input; Expected; Tags; Remarks\na;${CASES[0]!.input};shipped;x,y;checked\nb;"Two\nlines";0042;`],
  ])("%s %#", async (name, text) => {
    expect((await load({ "suite.yaml": `${HEAD}cases: ./${name}`, [name]: text })).cases).toMatchObject(CASES);
  });

  test.each([
    ["id,input,expcted\na,b,c", 'cases.csv:1 the column "expcted" is not a field of a case. Did you mean expected?'],
    ["id,input\na,one, two", "cases.csv:2 column 3 has a value and no heading"],
    ["question,answer\na,b", "no row names the columns"],
    [Buffer.from("id,input\na,café", "latin1"), "not UTF-8"],
  ])("%s is refused", async (text, message) => {
    expect((await problemsOf({ "suite.yaml": `${HEAD}cases: cases.csv`, "cases.csv": text })).join()).toContain(
      message,
    );
  });
});

test("the hash follows the cases, not their layout or folder", async () => {
  const hashOf = async (cases: string) => (await load({ "suite.yaml": `${HEAD}cassettes: c\ncases: ${cases}` })).hash;
  const hash = await hashOf("[{ id: a, input: x }]");
  expect(await hashOf("\n  - input: x # moved\n    id: a")).toBe(hash);
  expect(await hashOf("[{ id: a, input: y }]")).not.toBe(hash);
});

test("the JSON Schema accepts what loads and refuses a misspelling", () => {
  const validate = new Ajv({ strict: false, logger: false }).compile(suiteJsonSchema() as object);
  const suite = (evaluator: string) =>
    parse(`${HEAD}cassettes: ./c\ngates: { regressions: 0, pass_rate: { min: 1 } }
cases: [{ id: a, input: x, evaluators: [no_error, ${evaluator}] }]`);
  expect(validate(suite("{ type: contains, text: x }"))).toBe(true);
  expect(validate(suite("{ type: contains, txet: x }"))).toBe(false);
  expect(validate({ ...suite("no_findings"), agent: 7 })).toBe(false);
});

test("a judge with no provider is refused before the agent is paid for", async () => {
  expect(await problemsOf({ "s.yaml": `${HEAD}judge: gpt-4.1\ncases: [{ id: a, input: x }]` })).toEqual([
    expect.stringMatching(/^s.yaml:3.*provider:model/),
  ]);
});

test.each([
  ["app.py", "print('hi')", "not a JavaScript or TypeScript module"],
  ["run.sh", "export A=1", "not a JavaScript or TypeScript module"],
  ["script.js", "await main()", "exports nothing"],
])("%s is refused as an agent", async (name, text, message) => {
  const suite = `name: a\nagent: ./${name}\ncases: [{ id: a, input: x }]`;
  expect(await problemsOf({ "s.yaml": suite, [name]: text })).toEqual([expect.stringContaining(message)]);
});

describe("an unquoted value is as it was typed", () => {
  async function outcome(fields: string, trace: Promise<Trace>, file = "cases.yaml") {
    const text = { yaml: `- { id: a, input: x, ${fields} }`, jsonl: fields, csv: fields }[file.split(".")[1]!]!;
    const [one] = (await load({ "s.yaml": `${HEAD}cases: ${file}`, [file]: text })).cases;
    return (await runEvaluator(await trace, one!.evaluators[0]!, { expected: one!.expected })).outcome;
  }

  test.each([
    ["02134", "2134"],
    ["12.50", "12.55"],
    ["9007199254740993", "9007199254740992"],
    ["1.10", "1.1"],
    ["0x1F", "31"],
    ["12e3", "12000"],
    ["+44", "44"],
    ["True", "true"],
  ])("%s in a reply is not met by %s", async (typed, other) => {
    for (const fields of [
      `evaluators: [{ type: contains, text: ${typed} }]`,
      `evaluators: [{ type: exact_match, value: ${typed} }]`,
      `expected: ${typed}, evaluators: [exact_match]`,
      `expected: [${typed}], evaluators: [contains]`,
    ]) {
      expect([await outcome(fields, replying(typed)), await outcome(fields, replying(other))]).toEqual([
        "pass",
        "fail",
      ]);
    }
  });

  test.each([
    ["02134", "02134", "pass"],
    ["02134", 2134, "fail"],
    ["12.50", 12.5, "pass"],
    ["12.50", "12.50", "pass"],
    ["12.50", "12.5", "fail"],
    ["9007199254740993", "9007199254740993", "pass"],
    ["9007199254740993", 9007199254740992, "cannot-verify"],
    ["{ $one_of: [02134, 2.50] }", 2134, "fail"],
    ["{ $one_of: [02134, 2.50] }", 2.5, "pass"],
    ["{ $same_items: [02134, 2.50] }", [2.5, "02134"], "pass"],
    ["{ $max: 12.50 }", 12.4, "pass"],
    ["{ $contains: 007 }", "A-7", "fail"],
  ])("the argument %s against %j: %s", async (typed, actual, wanted) => {
    const fields = `evaluators: [{ type: parameter_fidelity, calls: [{ tool: t, arguments: { text: ${typed} } }] }]`;
    expect(await outcome(fields, calling([["t", { text: actual }]]))).toBe(wanted);
  });

  test.each([
    ["cases.jsonl", '{"input": "x", "expected": 12.50, "evaluators": ["contains"]}'],
    ["cases.csv", 'input,evaluators\nx,"{ type: contains, text: 12.50 }"'],
  ])("in %s too", async (file, text) => {
    expect(await outcome(text, replying("12.55"), file)).toBe("fail");
    expect(await outcome(text, replying("12.50"), file)).toBe("pass");
  });

  test("in what the agent is given, while a setting stays a number", async () => {
    const { cases } = await load({
      "s.yaml": `${HEAD}cases:
  - { id: 007, input: 12.50, timeout_s: &limit 1.50, user_id: 9007199254740993, tags: [*limit] }
  - { id: 7, input: { zip: 02134, id: 12, amount: 12.50, order: 9007199254740993, 01: 1e3 } }`,
    });
    expect(cases).toMatchObject([
      { id: "007", input: "12.50", timeout_s: 1.5, user_id: "9007199254740993", tags: ["1.50"] },
      { id: "7", input: { zip: "02134", id: 12, amount: 12.5, order: "9007199254740993", "01": 1000 } },
    ]);
  });
});
