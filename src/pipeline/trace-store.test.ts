import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../../e2e/support/scratch.js";
import { run, wrapTool } from "../../sdk/src/index.js";
import { SECRET } from "../../sdk/src/tracing/test-support/record.js";
import { openTraceStore } from "./trace-store.js";

test("as a sink it stores and analyses runs with no server, and masks what the run did not", async () => {
  const file = join(scratchFolder(), "traces.db");
  const writing = await openTraceStore(file);
  const pay = wrapTool(() => ({ error: "declined" }), { name: "pay" });
  const id = run("agent", { sink: writing.sink, input: SECRET, redactor: null }, (trace) => pay() && trace.id);
  await writing.close();

  const reading = await openTraceStore(file);
  expect((await reading.listTraces({ q: "tool:pay" })).traces).toMatchObject([
    { id, findings: [{ detector: "unrecovered-error" }] },
  ]);
  expect((await reading.getTrace(id))?.trace.input).toMatch(/^\[REDACTED/);
  await reading.close();
  expect(readFileSync(file).includes(SECRET)).toBe(false);
});

test("a project that does not exist is refused on opening, where a sink could only warn", async () => {
  const opening = openTraceStore(join(scratchFolder(), "traces.db"), { project: "shop" });
  await expect(opening).rejects.toThrow('There is no project "shop".');
});
