import { spawn } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { node } from "./support/command.js";
import { repositoryRoot } from "./support/environment.js";
import { appWithPacked, typeErrors } from "./support/packed.js";

const SUBPATHS = ["", "/testing", "/guard", "/openai", "/anthropic", "/ai", "/langchain", "/openai-agents"];

const typedUse = (name: string) => `
  import { run, wrapTool } from "${name}";
  ${SUBPATHS.map((subpath, index) => `export * as entry${index} from "${name}${subpath}";`).join("\n")}
  const double = wrapTool((n: number) => n * 2);
  export const kept: number = run("agent", () => double(2));
  // @ts-expect-error
  double("two");`;

const tracedCall = `run("agent", { sink: (trace) => console.log(trace.spans[0].name) }, wrapTool(function ping() {}))`;

describe("@tellwatch/sdk, packed", () => {
  let app: string;
  beforeAll(() => {
    app = appWithPacked(join(repositoryRoot, "sdk"));
  });

  test.each([
    ["module", "await import"],
    ["commonjs", "require"],
  ])("loads as %s with no other package", async (type, load) => {
    expect(readdirSync(join(app, "node_modules"))).toEqual(["@tellwatch"]);
    const loadAll = SUBPATHS.map((subpath) => `${load}("@tellwatch/sdk${subpath}");`).join("");
    const script = `${loadAll} const { run, wrapTool } = ${load}("@tellwatch/sdk"); ${tracedCall}`;
    expect(await node([`--input-type=${type}`, "-e", script], { cwd: app })).toEqual({
      code: 0,
      stdout: "ping\n",
      stderr: "",
    });
  });

  test("has types for import and for require", async () => {
    const use = typedUse("@tellwatch/sdk");
    expect(await typeErrors(app, { "use.mts": use, "use.cts": use })).toBe("");
  });
});

describe("tellwatch, packed", () => {
  let app: string;
  let command: string;
  beforeAll(() => {
    app = appWithPacked(repositoryRoot);
    const installed = join(app, "node_modules/tellwatch");
    command = join(installed, JSON.parse(readFileSync(join(installed, "package.json"), "utf8")).bin.tellwatch);
  });

  test("exports the SDK again, with types", async () => {
    const script = `${SUBPATHS.map((subpath) => `import "tellwatch${subpath}";`).join("")}
      import { run, wrapTool } from "tellwatch"; ${tracedCall}`;
    expect(await node(["--input-type=module", "-e", script], { cwd: app })).toMatchObject({ stdout: "ping\n" });
    expect(await typeErrors(app, { "use.mts": typedUse("tellwatch") }, { skipLibCheck: true })).toBe("");
  });

  test("loads every command, and runs the example suite", async () => {
    for (const args of [["--help"], ["init"], ["eval", "evals/suite.yaml"]]) {
      expect(await node([command, ...args], { cwd: app })).toMatchObject({ code: 0, stderr: "" });
    }
  });

  test("serves the web app and the demo traces", async () => {
    const server = spawn(command, ["serve", "--demo", "--port", "0", "--db", "demo.db"], { cwd: app });
    onTestFinished(() => void server.kill("SIGKILL"));
    let output = "";
    for (const stream of [server.stdout, server.stderr]) stream.on("data", (chunk) => (output += chunk));
    await expect.poll(() => output).toMatch(/listening on http\S+\s/);
    const url = /listening on (http\S+)/.exec(output)![1];

    const script = /src="([^"]*assets[^"]+\.js)"/.exec(await (await fetch(`${url}/`)).text())![1]!;
    expect((await fetch(new URL(script, url))).headers.get("content-type")).toContain("javascript");
    await expect
      .poll(async () => (await (await fetch(`${url}/api/v1/traces`)).json()).traces.length)
      .toBeGreaterThan(10);
  });
});
