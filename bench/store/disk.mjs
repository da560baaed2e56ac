import { execFileSync } from "node:child_process";
import { statSync, writeFileSync } from "node:fs";
import { openPipeline } from "../../dist/src/pipeline/index.js";
import { whole } from "../support/figures.mjs";
import { realRuns } from "../support/shared-data.mjs";
import { databaseUrl, inSchema } from "./postgres.mjs";
import { COMMAND } from "./servers.mjs";

/** What the 469 runs take when every model call repeats its history. */
const AS_SENT_BYTES = 123.7e6;

const tellwatch = (...args) => execFileSync(process.execPath, [COMMAND, ...args], { encoding: "utf8" });

export async function disk({ row, newFile }) {
  const runs = await realRuns();
  const [file, database] = [`${newFile()}.jsonl`, newFile()];
  writeFileSync(file, runs.map(({ id, model, messages }) => JSON.stringify({ id, model, messages })).join("\n"));
  tellwatch("import", file, "--db", database);

  const pipeline = await openPipeline(database);
  const { traces } = await pipeline.listTraces("default", { limit: 1000 }).finally(pipeline.close);
  if (traces.length !== runs.length) throw new Error(`${traces.length} of ${runs.length} runs were stored.`);
  const spans = traces.reduce((sum, trace) => sum + trace.spanCount, 0);

  const figures = (bytes) => ({
    beside: "123.7 MB as other tracers send them",
    result: `${((100 * bytes) / AS_SENT_BYTES).toFixed(1)}% (${(bytes / 1e6).toFixed(1)} MB, ${whole(bytes / spans)} B a span)`,
  });
  const measure = `disk for the ${runs.length} real runs, indexes included`;
  const { size } = statSync(database);
  row({ measure, ...figures(size), reach: "7% or less", met: size <= 0.07 * AS_SENT_BYTES });
  if (!databaseUrl) return;
  await inSchema(async ({ location, bytes }) => {
    tellwatch("import", file, "--db", location);
    row({ measure: "the same on PostgreSQL", ...figures(await bytes()) });
  });
}
