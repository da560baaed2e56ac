import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { chat, messagesOf, says, user, uses } from "../src/analysis/test-support/chat.js";
import { batchOf } from "../src/server/test-support/runs.js";
import { project } from "./evals/project.js";
import { getJson, postJson } from "./server/http.js";
import { node, startServer } from "./support/command.js";
import { repositoryRoot } from "./support/environment.js";
import { describeInBrowser, textOf, visit } from "./web/test-support/browser.js";
import { button, card } from "./web/test-support/screens.js";

const page = readFileSync(join(repositoryRoot, "docs/writing-detectors.md"), "utf8");
/** The manual's example, whose blocks open with their file's name. */
const EXAMPLE = Object.fromEntries(
  [...page.matchAll(/^```[jt]s\n\/\/ (\S+)\n([\s\S]*?)^```/gm)].map(([, name, text]) => [name!, text!]),
);
const refunds = [
  user("Refund A-1041 and A-1042."),
  ...["A-1041", "A-1042"].map((id) => uses("refund", { id }, "ok")),
  says("Both are refunded."),
];
const CONFIG = "plugins:\n  - ./detectors/repeated-refund.ts\n";
const WITH_BROKEN = `${CONFIG}  - broken.cjs\n`;
const FILES = {
  ...EXAMPLE,
  "broken.cjs": `module.exports = { name: "broken", description: "Fails.",
    detect(run) { throw new TypeError(run.replies[0]?.text); } };`,
  "run.json": JSON.stringify({ id: "t", messages: messagesOf(refunds) }),
  "tellwatch.yaml": CONFIG,
};
const FAILURE = "broken could not check this run: it threw TypeError (broken.cjs:2)";

test("the manual's example passes its own test", async () => {
  const { cwd } = project(EXAMPLE, ["tellwatch", "vitest"]);
  const result = await node([join(repositoryRoot, "node_modules/vitest/vitest.mjs"), "run"], { cwd });
  expect(result).toMatchObject({ code: 0, stdout: expect.stringMatching(/Tests +1 passed/) });
});

test("check runs a file's or a package's detectors, with their settings, and names one that fails", async () => {
  const app = project({
    ...FILES,
    "ci/tuned.yaml":
      "plugins: [../detectors/repeated-refund.ts, '@acme/checks']\ndetectors:\n  repeated-refund: { most: 2 }",
    "node_modules/@acme/checks/package.json": '{ "type": "module", "exports": { "import": "./all.js" } }',
    "node_modules/@acme/checks/all.js": `export default [{ name: "acme", description: "Ours.",
      detect: () => [{ severity: "warning", message: "Seen." }] }];`,
    "broken.yaml": `${WITH_BROKEN}detectors: { repeated-refund: warning, looop: off }`,
  });
  expect(await app.run("check run.json")).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/error +repeated-refund at step 4, refund.*\n.*made 2 refunds/),
  });
  const tuned = await app.run("check run.json --json --config ci/tuned.yaml");
  expect([tuned.code, JSON.parse(tuned.stdout).findings]).toMatchObject([0, [{ detector: "acme" }]]);

  const broken = await app.run("check run.json --config broken.yaml");
  expect(broken).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^notice: broken.yaml:4:\d+: .*nearest is loop/),
  });
  for (const text of ["warning repeated-refund", FAILURE, "1 run could not be fully checked:\n  broken: "])
    expect(broken.stdout).toContain(text);
  expect(broken.stdout).not.toContain("Both are");
});

const detector = (fields: string) =>
  `export default { name: "mine", description: "Ours.", detect: () => [], ${fields} };`;

test("every bad plugin is refused with its line, its file and the cause", async () => {
  const bad: [string, string | undefined, string][] = [
    ["./gone.ts", undefined, "there is no file .*gone.ts"],
    ["not-installed", undefined, "there is no file or installed package not-installed"],
    ["syntax.ts", "export default {{", "syntax.ts: .*Unexpected token"],
    ["named.mjs", "export const mine = {};", "named.mjs: its default export must be a detector"],
    ["camel.ts", detector('name: "myDetector"'), "camel.ts: .*kebab case"],
    ["taken.ts", detector('name: "loop"'), "taken.ts: .*another detector has that name"],
    ["async.ts", detector("async *detect() {}"), "async.ts: .*detect: must not be async"],
    ["option.ts", detector('options: { enabled: { description: "", default: 1 } }'), "option.ts: .*none of enabled"],
    ["typo.ts", detector("waitForEnd: true"), "typo.ts: .*waitForEnd is not a known"],
  ];
  const app = project({ ...FILES, "tellwatch.yaml": `plugins:\n${bad.map(([name]) => `  - ${name}\n`).join("")}` });
  for (const [name, text] of bad) if (text) app.write(name, text);
  const { code, stderr } = await app.run("check run.json");
  expect(code).toBe(2);
  for (const [at, [, , cause]] of bad.entries()) expect(stderr).toMatch(new RegExp(`yaml:${at + 2}:5: .*${cause}`));
  expect(await app.run("serve --port 0")).toMatchObject({ code: 2, stderr });
});

test("eval fails a case on a plugin's finding, and does not pass one that a detector could not check", async () => {
  const suite = (name: string) =>
    `name: s\nagent: ./agent.mjs\ncases:\n  - { id: a, input: Go, evaluators: [{ type: no_findings, detectors: ${name} }] }`;
  const app = project({
    ...FILES,
    "tellwatch.yaml": WITH_BROKEN,
    "agent.mjs": `import { wrapTool } from "tellwatch";
      const refund = wrapTool(async () => "ok", { name: "refund" });
      export default async () => { await refund({ id: 1 }); await refund({ id: 2 }); return "Sent."; };`,
  });
  const run = (name: string) => {
    app.write("suite.yaml", suite(name));
    return app.run("eval suite.yaml");
  };
  expect(await run("repeated-refund")).toMatchObject({ code: 1, stdout: expect.stringContaining("made 2 refunds") });
  expect(await run("broken")).toMatchObject({ code: 1, stdout: expect.stringContaining(FAILURE) });
  expect(await run("loop")).toMatchObject({ code: 0 });
  expect(await run("repeated-refnd")).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/suite.yaml:4:\d+: .*nearest is repeated-refund/),
  });
});

test("import stores a plugin's findings, which commands without it can search and do not lose", async () => {
  const app = project({ ...FILES, "tellwatch.yaml": "", "team.yaml": WITH_BROKEN });
  expect((await app.run("import run.json --config team.yaml")).stderr).toContain(FAILURE);
  expect(await app.run("reanalyze")).toMatchObject({ code: 0 });
  expect((await app.run("traces finding:repeated-refund")).stdout).toContain("repeated-refund, broken");
  expect((await app.run("show t")).stdout).toContain(FAILURE);
  app.write("agent.mjs", "export default () => 1;");
  expect((await app.run("test-from t --agent ./agent.mjs")).stdout).toContain(
    "needs the plugin that has repeated-refund",
  );
});

test("run reports a plugin's findings and failures, and stores them", async () => {
  const agent = `import { run, wrapTool } from "tellwatch";
    const refund = wrapTool(async () => "ok", { name: "refund" });
    await run("refunds", async () => { await refund({ id: 1 }); await refund({ id: 2 }); return "Sent."; });`;
  const app = project({ ...FILES, "tellwatch.yaml": WITH_BROKEN, "agent.mjs": agent }, ["tellwatch"]);
  for (const destination of ["-o out.jsonl", "--db runs.db"]) {
    const { code, stderr } = await app.run(`run ${destination} -- node agent.mjs`);
    expect(code).toBe(0);
    expect(stderr).toContain("error repeated-refund: The agent made 2 refunds in one run.");
    expect(stderr).toContain(FAILURE);
  }
  expect((await app.run("traces --db runs.db finding:repeated-refund")).stdout).toContain("repeated-refund, broken");
});

async function serveRun(config: string) {
  const server = await startServer([], { cwd: project({ ...FILES, "tellwatch.yaml": config }).cwd });
  const api = `${server.url}/api/v1`;
  await postJson(`${api}/batches`, batchOf(chat(...refunds)));
  await expect.poll(() => getJson(`${api}/traces`)).toMatchObject({ traces: [{ id: "t" }] });
  const change = (body: object) =>
    fetch(`${api}/settings`, {
      method: "PATCH",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(body),
    });
  return { ...server, api, change };
}

test("serve treats a plugin's detector as its own, logs one that fails, and takes no plugin from the API", async () => {
  const { api, output, change } = await serveRun(WITH_BROKEN);
  expect((await getJson(`${api}/traces?q=finding:repeated-refund`)).traces).toMatchObject([
    { toolCalls: ["refund", "refund"], unchecked: [{ detector: "broken" }] },
  ]);
  expect((await getJson(`${api}/issues`)).issues).toMatchObject([{ title: "The agent made … refunds in one run" }]);
  await expect.poll(output).toContain(FAILURE);
  expect(output()).not.toContain("Both are");

  for (const body of [{ plugins: ["broken.cjs"] }, { analysis: { plugins: ["broken.cjs"] } }])
    expect((await change(body)).status).toBe(400);
  expect((await change({ analysis: { detectors: { "repeated-refund": { most: -1 } } } })).status).toBe(400);
  expect((await change({ analysis: { detectors: { "repeated-refund": { most: 2 } } } })).status).toBe(200);
  await postJson(`${api}/reanalyze`, {});
  await expect.poll(() => getJson(`${api}/traces?q=finding:repeated-refund`)).toMatchObject({ traces: [] });

  const scoreBy = (detectors: string) =>
    fetch(`${api}/scoring`, {
      method: "PATCH",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ evaluators: [{ type: "no_findings", detectors }] }),
    });
  expect(await (await scoreBy("repeated-refnd")).text()).toContain("the nearest is repeated-refund");
  expect((await scoreBy("repeated-refund")).status).toBe(200);
});

describeInBrowser("the web app", () => {
  test("names a detector that failed, and saves settings beside those of an unknown one", async () => {
    const { url, api } = await serveRun("plugins: [broken.cjs]\ndetectors: { gone: off }");
    const page = await visit(`${url}/traces`);
    await textOf(page.getByRole("table", { name: "Traces" })).toContain("Not fully checked");
    await page.locator(".row-link").click();
    const verdict = page.getByRole("region", { name: "Verdict" });
    await textOf(verdict).toMatch(/Not fully checked.*Broken\s+Could not check this run: it threw TypeError/s);
    await verdict.getByRole("button", { name: /Broken/ }).click();
    const form = card(page, "What to look for");
    await form.getByRole("checkbox", { name: "Broken" }).uncheck();
    await button(form, "Save").click();
    await expect
      .poll(async () => (await getJson(`${api}/settings`)).analysis.detectors)
      .toMatchObject({ broken: { enabled: false }, gone: { enabled: false } });
  });
});
