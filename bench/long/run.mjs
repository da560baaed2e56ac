// Long runs, from the SDK to the page: `node bench/long/run.mjs [--quick] [sent|peak|read|growth|wait|mlflow…]`.
// Peak memory is read from /proc, so this needs Linux.
import { execFile, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { parseArgs, promisify } from "node:util";
import { COMMAND, startTellwatch } from "../store/servers.mjs";
import { median, whole } from "../support/figures.mjs";
import { dataFolder } from "../support/shared-data.mjs";
import { startTable } from "../support/table.mjs";
import { record, transcriptOf } from "./runs.mjs";

const { values, positionals } = parseArgs({ options: { quick: { type: "boolean" } }, allowPositionals: true });
const scaled = (steps) => (values.quick ? steps / 10 : steps);
const ROUNDS = values.quick ? 1 : 3;
const folder = mkdtempSync(join(tmpdir(), "tellwatch-bench-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
let files = 0;
const newFile = () => join(folder, `${++files}`);
const node = (...args) => promisify(execFile)(process.execPath, args, { maxBuffer: 1e8 });
const times = (ratio) => `${ratio.toFixed(2)}×`;

async function withServer(work, database = newFile()) {
  const server = await startTellwatch(database);
  return work(server).finally(() => server.stop());
}

const peakOf = ({ child }) => /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))[1] * 1.024e-3;

/** Reads a reply without keeping it, and gives its size. */
async function drain({ url }, path) {
  const response = await fetch(`${url}/api/v1/${path}`);
  if (!response.ok) throw new Error(`${path}: ${response.status}`);
  let bytes = 0;
  for await (const chunk of response.body) bytes += chunk.length;
  return bytes;
}

/** What the trace page asks for, with its last entries. */
async function openPage(server, id) {
  await drain(server, `traces/${id}/view?part=start`);
  await drain(server, `traces/${id}/view`);
  await drain(server, `traces/${id}/view/entries?offset=400`);
}

async function stored(server, run) {
  const recorded = await record(server.url, run);
  await server.untilAnalysed();
  return recorded;
}

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

async function checkCost(file) {
  const report = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';
  let megabytes;
  const ms = await timed(async () => {
    megabytes =
      Number((await node("--import", report, COMMAND, "check", "--json", "--fail-on", "never", file)).stderr) *
      1.024e-3;
  });
  return { ms, megabytes };
}

const pageCost = (database, id) =>
  withServer(async (server) => {
    // Starts the thread for long reads, which would otherwise count as the same cost at both sizes.
    await drain(server, "export?q=status:cancelled");
    return { ms: await timed(() => openPage(server, id)), megabytes: peakOf(server) };
  }, database);

const SECTIONS = {
  sent: () =>
    withServer(async (server) => {
      let bytes = 0;
      const counter = createServer((socket) => {
        const upstream = connect(new URL(server.url).port, "127.0.0.1");
        socket
          .on("data", (chunk) => (bytes += chunk.length))
          .pipe(upstream)
          .pipe(socket);
        for (const end of [socket, upstream]) end.on("error", () => {}).unref();
      }).unref();
      await once(counter.listen(0, "127.0.0.1"), "listening");
      const run = { steps: scaled(60), bytes: 200_000, pauseMs: 300 };
      const { distinctBytes, cutSpans } = await record(`http://127.0.0.1:${counter.address().port}`, run);
      row({
        measure: "bytes sent for a streamed run of 60 steps of 200 KB, without gzip",
        beside: "its distinct content",
        reach: "2× or less, none cut",
        result: `${times(bytes / distinctBytes)}, ${cutSpans} cut`,
        met: bytes <= 2 * distinctBytes && cutSpans === 0,
      });
    }),

  peak: () =>
    withServer(async (server) => {
      const { id } = await stored(server, { steps: scaled(500), bytes: 20_000, compactEvery: 30, pauseMs: 20 });
      await openPage(server, id);
      for (const path of [`traces/${id}`, `traces/${id}/download`, "export"]) await drain(server, path);
      const measure = "server peak for 500 steps of 20 KB, compacted every 30: ingest, view, get, download, export";
      row({ measure, reach: "500 MB", result: `${whole(peakOf(server))} MB`, met: peakOf(server) <= 500 });
    }),

  read: () =>
    withServer(async (server) => {
      const { id } = await stored(server, { steps: scaled(2000), bytes: 2000 });
      const sizes = {
        get: await drain(server, `traces/${id}`),
        download: await drain(server, `traces/${id}/download`),
      };
      const file = newFile();
      await node(COMMAND, "export", "--server", server.url, "-o", file);
      sizes.export = statSync(file).size;
      rmSync(file);
      const listed = Object.entries(sizes).map(([name, bytes]) => `${name} ${whole(bytes / 1e6)} MB`);
      const result = `${listed.join(", ")}; server peak ${whole(peakOf(server))} MB`;
      // An export is the same trace, without its summary.
      const met = sizes.export > sizes.get * 0.99 && sizes.download < sizes.get;
      row({ measure: "2,000 steps of 2 KB: get, download, `export --server`", reach: "all work", result, met });
    }),

  async growth() {
    const costs = { "`check`": [], "the trace page": [] };
    for (const steps of [500, 5000].map(scaled)) {
      const [file, database] = [newFile(), newFile()];
      const transcript = transcriptOf({ steps, bytes: 2000 });
      writeFileSync(file, JSON.stringify(transcript));
      await node(COMMAND, "import", file, "--db", database);
      for (const [name, cost] of [
        ["`check`", () => checkCost(file)],
        ["the trace page", () => pageCost(database, transcript.id)],
      ]) {
        const samples = [];
        for (let round = 0; round < ROUNDS; round++) samples.push(await cost());
        costs[name].push((key) => median(samples.map((sample) => sample[key])));
      }
    }
    for (const [name, [small, large]] of Object.entries(costs)) {
      const growth = (key, unit) =>
        `${times(large(key) / small(key))} (${whole(large(key))} against ${whole(small(key))} ${unit})`;
      const met = ["ms", "megabytes"].every((key) => large(key) <= 12 * small(key));
      const result = `time ${growth("ms", "ms")}, memory ${growth("megabytes", "MB")}`;
      row({ measure: `${name} on 5,000 steps of 2 KB`, beside: "500 steps", reach: "12× or less", result, met });
    }
  },

  wait: () =>
    withServer(async (server) => {
      const small = await stored(server, { steps: 5, bytes: 2000 });
      /** The longest that someone waits who lists runs and opens a short one, again and again while `work` lasts. */
      async function worstWait(work) {
        let [worst, isOver] = [0, false];
        const working = work.finally(() => (isOver = true));
        while (!isOver) {
          worst = Math.max(
            worst,
            await timed(() => Promise.all([drain(server, "traces"), drain(server, `traces/${small.id}/view`)])),
          );
          await sleep(10);
        }
        await working;
        return worst;
      }
      const [usual, during] = [[], []];
      await worstWait(sleep(2000));
      for (let round = 0; round < ROUNDS + 2; round++) {
        const { id } = await stored(server, { steps: scaled(2000), bytes: 2000 });
        await sleep(1000);
        const lasted = await timed(async () => during.push(await worstWait(openPage(server, id))));
        usual.push(await worstWait(sleep(lasted)));
      }
      const [ours, theirs] = [median(during), median(usual)];
      row({
        measure: "others' worst wait while a 2,000-step trace is opened",
        beside: "their worst in as long a quiet time",
        reach: "3× or less",
        result: `${times(ours / theirs)} (${ours.toFixed(1)} against ${theirs.toFixed(1)} ms)`,
        met: ours <= 3 * theirs,
      });
    }),

  async mlflow() {
    const measure = "server CPU for the 469 real runs as OTLP";
    const mlflow =
      process.env.TELLWATCH_BENCH_MLFLOW ?? spawnSync("which", ["mlflow"], { encoding: "utf8" }).stdout.trim();
    if (!mlflow)
      return row({ measure, result: "not measured: put `mlflow` on PATH, or name it in TELLWATCH_BENCH_MLFLOW" });
    process.chdir(fileURLToPath(new URL("../..", import.meta.url)));
    const samples = [];
    for (let round = 0; round < ROUNDS; round++) {
      const { stdout } = await node(join(dataFolder, "../tools/mlflow.mjs"), mlflow, values.quick ? "50" : "469");
      samples.push([...stdout.matchAll(/cpuS ([\d.]+)/g)].map(([, seconds]) => Number(seconds)));
    }
    const [ours, theirs] = [0, 1].map((peer) => median(samples.map((sample) => sample[peer])));
    const result = `${times(ours / theirs)} (${ours} against ${theirs} s)`;
    return row({ measure, beside: "MLflow", reach: "0.4× or less", result, met: ours <= 0.4 * theirs });
  },
};

const unknown = positionals.find((name) => !Object.hasOwn(SECTIONS, name));
if (unknown) throw new Error(`There is no section "${unknown}". Choose from ${Object.keys(SECTIONS).join(", ")}.`);
const row = startTable();
for (const name of positionals.length > 0 ? positionals : Object.keys(SECTIONS)) await SECTIONS[name]();
