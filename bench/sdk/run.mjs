// What tracing costs an app, beside other tracers: `node bench/sdk/run.mjs [--quick] [cost|short|load|outside|burst|outage…]`.
import { execFile, execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs, promisify } from "node:util";
import { startTellwatch } from "../store/servers.mjs";
import { median } from "../support/figures.mjs";
import { startTable } from "../support/table.mjs";
import { startSink } from "./sink.mjs";
import { SPANS_PER_RUN } from "./workloads.mjs";

const { values, positionals } = parseArgs({ options: { quick: { type: "boolean" } }, allowPositionals: true });
const SIZE = values.quick
  ? { rounds: 1, slowRounds: 1, warmUp: 40, runs: 120, calls: 100_000, outageSpans: 150_000 }
  : { rounds: 5, slowRounds: 2, warmUp: 200, runs: 2000, calls: 10_000_000, outageSpans: 1_000_000 };
const BURST_RUNS = 2000;
const QUEUE_BOUND_MIB = 96;
const NAMES = {
  tellwatch: "Tellwatch",
  opentelemetry: "OpenTelemetry JS",
  langfuse: "Langfuse",
  langsmith: "LangSmith",
};
const folder = fileURLToPath(new URL(".", import.meta.url));

if (!existsSync(`${folder}node_modules`)) {
  const args = ["install", "--no-package-lock", "--no-audit", "--no-fund", "--prefix", folder];
  execFileSync("npm", args, { stdio: ["ignore", process.stderr, process.stderr] });
}

/** The probe gets an empty environment, so that no variable can point a tracer anywhere but at the sink. */
async function probe(name, tracer, args = [], { isSinkDown = false, start = startSink } = {}) {
  const sink = await start();
  if (isSinkDown) sink.close();
  const command = ["--expose-gc", `${folder}probe.mjs`, name, tracer, sink.endpoint, ...args];
  const { stdout } = await promisify(execFile)(process.execPath, command, { env: {} });
  return { ...JSON.parse(stdout), ...(await sink.close()) };
}

/** A real server in place of the sink. Each of OpenTelemetry's runs has one span more than the SDK's: its root. */
async function startServer() {
  const scratch = mkdtempSync(join(tmpdir(), "tellwatch-bench-"));
  const server = await startTellwatch(join(scratch, "bench.db"));
  async function close() {
    await server.untilAnalysed();
    const { traces } = await server.get("traces?limit=1000");
    await server.stop();
    rmSync(scratch, { recursive: true });
    return { arrived: traces.filter(({ spanCount }) => spanCount >= SPANS_PER_RUN - 1).length };
  }
  return { endpoint: server.url, close };
}

const counted = (number) => number.toLocaleString("en");
const row = (measure, beside, reach, result, met) => printRow({ measure, beside, reach, result, met });

function ratioRow(measure, peer, reach, [ours, theirs], unit) {
  const result = `${(ours / theirs).toFixed(2)}× (${ours.toFixed(1)} against ${theirs.toFixed(1)} ${unit})`;
  row(measure, NAMES[peer], `${reach}× or less`, result, ours / theirs <= reach);
}

/** Each tracer's median microseconds a span, less those of the untraced workload. */
async function costs(workload) {
  const samples = { none: [], tellwatch: [], opentelemetry: [], langfuse: [], langsmith: [] };
  const expected = (SIZE.warmUp + SIZE.runs) * SPANS_PER_RUN;
  for (let round = 0; round < SIZE.rounds; round++) {
    for (const tracer of Object.keys(samples)) {
      if (tracer.startsWith("lang") && round >= SIZE.slowRounds) continue;
      const sample = await probe("cost", tracer, [workload, SIZE.warmUp, SIZE.runs]);
      if (tracer !== "none" && sample.arrived !== expected) {
        throw new Error(`${NAMES[tracer]} delivered ${sample.arrived} of ${expected} spans.`);
      }
      samples[tracer].push(sample);
    }
  }
  const middle = (tracer, key) => median(samples[tracer].map((sample) => sample[key]));
  return (key, peer) => ["tellwatch", peer].map((tracer) => middle(tracer, key) - middle("none", key));
}

const SECTIONS = {
  async cost() {
    for (const [workload, label, reach] of [
      ["tool", "tool calls", 1.25],
      ["chat", "chat", 0.75],
    ]) {
      const cost = await costs(workload);
      ratioRow(`SDK, caller's path, ${label}`, "opentelemetry", 0.5, cost("caller", "opentelemetry"), "µs a span");
      for (const [peer, most] of Object.entries({ opentelemetry: reach, langfuse: 0.4, langsmith: 0.15 })) {
        ratioRow(`SDK, total CPU, ${label}`, peer, most, cost("total", peer), "µs a span");
      }
    }
  },

  /** As in a short-lived process, which ends before V8 has finished optimising. */
  async short() {
    const samples = { none: [], tellwatch: [], opentelemetry: [] };
    for (let round = 0; round < SIZE.rounds; round++) {
      for (const tracer of Object.keys(samples)) {
        const isTraced = tracer !== "none";
        const { total, arrived } = await probe(
          "cost",
          tracer,
          ["tool", 100, 600, 100],
          isTraced ? { start: startServer } : {},
        );
        if (isTraced && arrived !== 700) throw new Error(`${NAMES[tracer]} delivered ${arrived} of 700 runs.`);
        samples[tracer].push(total);
      }
    }
    const costs = [samples.tellwatch, samples.opentelemetry].map((totals) => median(totals) - median(samples.none));
    ratioRow(
      "SDK, total CPU, tool calls: 600 runs after 100, to a real server, a flush each 100",
      "opentelemetry",
      1.25,
      costs,
      "µs a span",
    );
  },

  async load() {
    const samples = { tellwatch: [], opentelemetry: [] };
    for (let round = 0; round < SIZE.rounds * 3; round++) {
      for (const tracer of Object.keys(samples)) samples[tracer].push((await probe("load", tracer)).milliseconds);
    }
    ratioRow("SDK, import time", "opentelemetry", 0.25, Object.values(samples).map(median), "ms");
  },

  async outside() {
    const { bare, wrapped, reads } = await probe("outside", "tellwatch", [SIZE.calls]);
    const result = `${Math.round(wrapped - bare)} ns more; its argument was read ${counted(reads)} times`;
    const met = reads === 0 && wrapped - bare <= 1000;
    row("a wrapped call outside any run", "the bare call", "no copying; within 1 µs", result, met);
  },

  async burst() {
    const spans = BURST_RUNS * SPANS_PER_RUN;
    const lost = [];
    for (const workload of ["tool", "chat"]) {
      lost.push(spans - (await probe("burst", "tellwatch", [workload, BURST_RUNS])).arrived);
    }
    const result = `${lost[0]} lost of tool calls, ${lost[1]} of chat`;
    row(`a burst of ${counted(spans)} spans, default settings`, "", "none lost", result, Math.max(...lost) === 0);
  },

  async outage() {
    const { samples, recorded, stats } = await probe("outage", "tellwatch", [SIZE.outageSpans], { isSinkDown: true });
    const full = samples.slice(samples.length / 2).map((bytes) => bytes / 2 ** 20);
    const [least, most, peak] = [Math.min(...full), Math.max(...full), Math.max(...samples) / 2 ** 20];
    const dropped = counted(stats.droppedSpans + stats.droppedTraces);
    const result = `live heap ${least.toFixed(0)} to ${most.toFixed(0)} MiB over the second half; ${dropped} counted as dropped`;
    const reach = `memory flat at the queue's bound (${QUEUE_BOUND_MIB} MiB)`;
    const met = most / least < 1.1 && peak < QUEUE_BOUND_MIB * 1.25;
    row(`${counted(recorded)} spans with the server down`, "", reach, result, met);
  },
};

const unknown = positionals.find((name) => !Object.hasOwn(SECTIONS, name));
if (unknown) {
  console.error(`There is no section "${unknown}". Choose from ${Object.keys(SECTIONS).join(", ")}.`);
  process.exit(2);
}
const { dependencies } = JSON.parse(readFileSync(`${folder}package.json`, "utf8"));
const peers = ["@opentelemetry/sdk-trace-node", "@langfuse/tracing", "langsmith"];
const versions = peers.map((name) => `${name} ${dependencies[name]}`).join(", ");
console.log(`Beside ${versions}.`);
const printRow = startTable();
for (const name of positionals.length > 0 ? positionals : Object.keys(SECTIONS)) await SECTIONS[name]();
