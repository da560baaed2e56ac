// One measurement in a process of its own: `node probe.mjs PROBE TRACER ENDPOINT [ARGUMENT…]` prints it as JSON.
import { existsSync, readFileSync } from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import { SPANS_PER_RUN, WORKLOADS } from "./workloads.mjs";

// 440 spans: under OpenTelemetry's batch of 512, so that no tracer exports inside the caller's time or overflows.
const RUNS_PER_FLUSH = 40;

const THREAD_TIME = "/proc/thread-self/schedstat";

function processMicroseconds() {
  const { user, system } = process.cpuUsage();
  return user + system;
}

/** Without the compiler's and the collector's threads, which the caller does not wait for. Only Linux tells. */
function threadMicroseconds() {
  // Asking for the process's time also brings the thread's up to date.
  const whole = processMicroseconds();
  return existsSync(THREAD_TIME) ? Number.parseInt(readFileSync(THREAD_TIME, "utf8"), 10) / 1000 : whole;
}

async function cpuOf(work, clock = processMicroseconds) {
  const before = clock();
  await work();
  return clock() - before;
}

/** Prepares `count` runs, and gives a function that makes the next few of them, one after another. */
function prepare(workload, tracer, count) {
  const agent = WORKLOADS[workload].agent(tracer);
  // Copied into one piece each. V8 would otherwise join a text's pieces as it is parsed, in the tracer's time.
  const texts = Array.from({ length: count }, () => Buffer.from(WORKLOADS[workload].calls()).toString());
  let next = 0;
  return async (runs) => {
    for (let made = 0; made < runs; made++) await agent(JSON.parse(texts[next++ % count]));
  };
}

const [probe, name, endpoint, ...rest] = process.argv.slice(2);
let start;
const importTime = await cpuOf(async () => ({ start } = await import(`./tracers/${name}.mjs`)));

const PROBES = {
  load: () => ({ milliseconds: importTime / 1000 }),

  async cost(workload, warmUp, measured, perFlush = RUNS_PER_FLUSH) {
    const tracer = start(endpoint);
    const makeRuns = prepare(workload, tracer, Number(warmUp) + Number(measured));
    async function paced(count) {
      let caller = 0;
      const total = await cpuOf(async () => {
        for (let done = 0; done < count; done += Number(perFlush)) {
          caller += await cpuOf(() => makeRuns(Number(perFlush)), threadMicroseconds);
          await tracer.flush();
        }
      });
      return { caller: caller / count / SPANS_PER_RUN, total: total / count / SPANS_PER_RUN };
    }
    // The workload's own data is moved out of the young heap now, so that no tracer pays for that.
    globalThis.gc();
    await paced(Number(warmUp));
    return paced(Number(measured));
  },

  /** With no turn of the event loop until every run has ended. */
  async burst(workload, count) {
    const tracer = start(endpoint);
    await prepare(workload, tracer, Number(count))(Number(count));
    await tracer.flush();
    return {};
  },

  /** After a run, so with the context tracking on. A call that read its argument would be counted. */
  async outside(count) {
    const tracer = start(endpoint);
    await tracer.run("", async () => {});
    await tracer.flush();
    let reads = 0;
    const argument = {
      get query() {
        return ++reads;
      },
    };
    const bare = (value) => value;
    const nanoseconds = async (fn) => {
      const calls = () => {
        for (let call = 0; call < Number(count); call++) fn(argument);
      };
      return ((await cpuOf(calls)) * 1000) / Number(count);
    };
    return { bare: await nanoseconds(bare), wrapped: await nanoseconds(tracer.tool("tool", bare)), reads };
  },

  /** The live heap after each tenth of the spans, above what it was before the first. */
  async outage(spans) {
    const tracer = start(endpoint);
    const makeRuns = prepare("tool", tracer, RUNS_PER_FLUSH);
    const liveBytes = () => {
      globalThis.gc();
      return process.memoryUsage().heapUsed + process.memoryUsage().external;
    };
    const before = liveBytes();
    const samples = [];
    let recorded = 0;
    for (let tenth = 1; tenth <= 10; tenth++) {
      for (; recorded < (spans * tenth) / 10; recorded += RUNS_PER_FLUSH * SPANS_PER_RUN) {
        await makeRuns(RUNS_PER_FLUSH);
        await nextTurn();
      }
      samples.push(liveBytes() - before);
    }
    return { samples, recorded, stats: tracer.client.stats };
  },
};

const result = await PROBES[probe](...rest);
process.stdout.write(JSON.stringify(result), () => process.exit());
