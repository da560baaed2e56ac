import { setTimeout as sleep } from "node:timers/promises";
import { median, whole } from "../support/figures.mjs";
import { startTellwatch } from "./servers.mjs";
import { batchBodies, RARE_TOOL, runsOf, SPANS_PER_RUN, WORDS } from "./workload.mjs";

const PATH = "/api/v1/batches";
const DAY_MS = 86_400_000;
/** Short payloads, so that a million spans load in minutes. No query but one trace's reads a payload. */
const PAYLOAD_WORDS = 20;
const LIVE_SPANS_PER_SECOND = 1000;

const search = (limit, q) => `traces?${new URLSearchParams({ limit, q })}`;

/** A search with few matches asks for five, which both sizes have: else the larger would also return more. */
const QUERIES = {
  list: () => "traces?limit=50",
  "one trace": ({ ids }, round) => `traces/${ids[round % ids.length]}`,
  "search, a rare word": () => `traces?limit=5&q=${WORDS.rare}`,
  "search, a common word": () => `traces?limit=50&q=${WORDS.common}`,
  "a filter that matches 1 run in 2,000": () => `traces?limit=5&q=tool:${RARE_TOOL}`,
  "a span filter that most runs meet": () => search(50, "span:(kind:tool latency>100ms)"),
  "a span filter that few runs meet": () => search(5, "span:(tool:get_order is:failed)"),
  "a span filter that no run meets, though most meet each half": () => search(5, "span:(tool:get_order latency>2s)"),
  "overview, 24 hours": () => `overview?from=${Date.now() - DAY_MS}`,
  "overview, all 30 days": () => "overview",
  issues: () => "issues",
};

/** Both sizes cover the same 30 days. */
async function filled(database, spans) {
  const server = await startTellwatch(database);
  await server.postAll(PATH, batchBodies(runsOf({ spans, seed: 1, words: PAYLOAD_WORDS, ms: 30 * DAY_MS })));
  await server.untilAnalysed();
  const { runs } = (await server.get("overview")).total;
  if (runs !== spans / SPANS_PER_RUN) throw new Error(`${runs} runs were analysed.`);
  const { traces } = await server.get("traces?q=before:15d");
  return { server, ids: traces.map((trace) => trace.id), times: {} };
}

async function timeEach(side, rounds) {
  for (const [name, pathOf] of Object.entries(QUERIES)) {
    side.times[name] ??= [];
    for (let round = 0; round < rounds; round++) {
      const start = performance.now();
      const answer = await side.server.get(pathOf(side, side.times[name].length));
      side.times[name].push(performance.now() - start);
      const count = (answer.traces ?? answer.issues)?.length;
      if ((count === 0) !== name.includes("no run")) throw new Error(`${name} found ${count}.`);
    }
  }
}

async function whileIngesting(server, seed, work) {
  let isDone = false;
  const send = async () => {
    for (const body of batchBodies(runsOf({ spans: 1e6, seed, words: PAYLOAD_WORDS }), LIVE_SPANS_PER_SECOND / 10)) {
      if (isDone) return;
      await Promise.all([server.post(PATH, body), sleep(100)]);
    }
  };
  const sending = send();
  await sleep(500);
  await work();
  isDone = true;
  await sending;
  await server.untilAnalysed();
}

async function timeInTurn(sides, turns, isIngesting) {
  for (const side of sides) side.times = {};
  for (let turn = 0; turn < turns; turn++) {
    for (const side of sides) {
      const work = () => timeEach(side, 10);
      await (isIngesting ? whileIngesting(side.server, 100 + turn, work) : work());
    }
  }
}

export async function queries({ row, quick, newFile }) {
  const sizes = quick ? [2000, 20_000] : [100_000, 1_000_000];
  const sides = [await filled(newFile(), sizes[0]), await filled(newFile(), sizes[1])];
  await timeInTurn(sides, 1, false);

  for (const isIngesting of [false, true]) {
    await timeInTurn(sides, quick ? 1 : 5, isIngesting);
    for (const name of Object.keys(QUERIES)) {
      const [small, large] = sides.map((side) => median(side.times[name]));
      row({
        measure: `${name}, at ${whole(sizes[1])} spans${isIngesting ? ", while ingesting" : ""}`,
        beside: `${small.toFixed(1)} ms at ${whole(sizes[0])}`,
        reach: "2× or less",
        result: `${(large / small).toFixed(1)}× (${large.toFixed(1)} ms)`,
        met: large / small <= 2,
      });
    }
  }
  await Promise.all(sides.map(({ server }) => server.stop()));
}
