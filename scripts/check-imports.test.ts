import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { node } from "../e2e/support/command.js";
import { repositoryRoot } from "../e2e/support/environment.js";
import { scratchFolder } from "../e2e/support/scratch.js";

function check(file: string, source: string) {
  const root = scratchFolder();
  for (const folder of ["web/src", "src", "sdk/src", "core", dirname(file)])
    mkdirSync(join(root, folder), { recursive: true });
  writeFileSync(join(root, file), source);
  return node([join(repositoryRoot, "scripts/check-imports.mjs"), root]);
}

test.each([
  ["src/store/a.ts", 'import { b } from "../server/b.js";', "point only down"],
  ["src/formats/a.ts", 'export {\n  b,\n} from "../analysis/b.js";', "point only down"],
  ["core/model/a.ts", 'const b = await import("../../sdk/src/tracing/b.js");', "point only down"],
  ["src/store/a.ts", 'import { b } from "../../core/model/b.js";', "no entry point"],
  ["src/evals/a.ts", 'import { b } from "../../sdk/src/tracing/b.js";', "no entry point"],
  ["src/store/a.ts", 'import type { A } from "./a.js";', "A circle"],
  ["core/model/a.ts", 'import { z } from "zod";', "no dependencies"],
  ["sdk/src/export/a.ts", 'import type { B } from "openai";', "no dependencies"],
  ["sdk/src/tracing/a.ts", 'import { judge } from "../../../core/rules/index.js";', "only the guard"],
  ["core/model/a.ts", 'import { RE2JS } from "re2js";', "no dependencies"],
  ["src/server/a.ts", 'import { sql } from "kysely";', "all SQL"],
  ["web/src/a.tsx", 'import { b } from "../../src/store/b.js";', "types alone"],
  ["src/other/a.ts", "", "no layer"],
])("refuses %s: %s", async (file, source, reason) => {
  expect(await check(file, source)).toMatchObject({ code: 1, stdout: expect.stringContaining(reason) });
});

test.each([
  ["src/server/a.ts", 'import { b } from "../store/b.js";'],
  ["sdk/src/guard/a.ts", 'import { judge } from "../../../core/rules/index.js";'],
  ["sdk/src/guard/a.ts", 'import { b } from "../../../src/analysis/failure/failure.js";'],
  ["web/src/a.tsx", 'import type { B } from "../../src/server/b.js";'],
  ["sdk/src/export/a.ts", 'import { gzip } from "node:zlib";'],
])("accepts %s: %s", async (file, source) => {
  expect((await check(file, source)).code).toBe(0);
});
