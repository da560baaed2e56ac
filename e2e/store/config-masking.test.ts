import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { DATABASES, openTestStore, testLocation } from "../../src/store/test-support/databases.js";
import { folderWith, lines, refund } from "../files/samples.js";
import { startServer, tellwatch } from "../support/command.js";

const COMMANDS: Record<string, (options: string[], cwd: string) => Promise<string>> = {
  import: async (options, cwd) => (await tellwatch(["import", "runs.jsonl", ...options], { cwd })).stdout,
  reanalyze: async (options, cwd) =>
    (await tellwatch(["reanalyze", "--config", "tellwatch.yaml", ...options], { cwd })).stdout,
  run: async (options, cwd) => (await tellwatch(["run", ...options, "--", process.execPath, "-e", ""], { cwd })).stderr,
  async serve(options, cwd) {
    const server = await startServer(options, { cwd });
    await server.stop();
    return server.output();
  },
};

describe.each(DATABASES)("beside a config file, on $name", ({ location }) => {
  test.each(Object.entries(COMMANDS))("%s keeps the stored masking, unless told to replace it", async (_, command) => {
    const place = await testLocation(location);
    const store = await openTestStore(place);
    const cwd = folderWith({ "runs.jsonl": lines(refund("good")) });
    writeFileSync(join(cwd, "tellwatch.yaml"), "redaction:\n  patterns: ['TKT-\\d+']\n  allow: ['*@shop.example']\n");
    await store.updateSettings("default", { redaction: { mode: "fingerprint", patterns: ["EMP-\\d+"] } });
    const masked = async () => (await store.redactor("default"))("EMP-1 TKT-2 jo@shop.example");

    expect(await command(["--db", place], cwd)).toContain("--replace-redaction");
    expect(await masked()).toMatch(/^\[REDACTED:secret\] \[REDACTED:secret\] \[REDACTED:email:fp=/);
    expect(await command(["--db", place, "--replace-redaction"], cwd)).not.toContain("--replace-redaction");
    expect(await masked()).toBe("EMP-1 [REDACTED:secret] jo@shop.example");
  });
});
