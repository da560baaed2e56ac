// What a guard of 20 rules adds to a tool call, beside the cost of tracing that call.
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { startSink } from "../sdk/sink.mjs";
import { startTable } from "../support/table.mjs";

const rounds = process.argv.includes("--quick") ? 3 : 9;
const probe = fileURLToPath(new URL("probe.mjs", import.meta.url));
const sink = await startSink();

async function measure(earlierCalls) {
  const words = [probe, sink.endpoint, `${earlierCalls}`, `${rounds}`];
  return JSON.parse((await promisify(execFile)(process.execPath, words)).stdout);
}

const row = startTable();
const [short, long] = [await measure(200), await measure(800)];
sink.close();
const compared = (ours, theirs) =>
  `${(ours / theirs).toFixed(2)}× (${ours.toFixed(0)} against ${theirs.toFixed(0)} µs a call)`;
row({
  measure: "guard, 20 rules, 200 earlier calls",
  beside: "the SDK's total CPU for tracing that call",
  reach: "5× or less",
  result: compared(short.guard, short.tracing),
  met: short.guard <= 5 * short.tracing,
});
row({
  measure: "guard, 800 earlier calls",
  beside: "200 earlier calls",
  reach: "4× or less",
  result: compared(long.guard, short.guard),
  met: long.guard <= 4 * short.guard,
});
