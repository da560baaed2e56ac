import { median, whole } from "../support/figures.mjs";
import { startOneTable, startTellwatch } from "./servers.mjs";
import { batchBodies, otlpBodies, runsOf, SPANS_PER_RUN } from "./workload.mjs";

const PROTOCOLS = [
  { name: "SDK batches of 500 spans", path: "/api/v1/batches", bodiesOf: (runs) => [...batchBodies(runs)] },
  { name: "OTLP/JSON", path: "/v1/traces", bodiesOf: otlpBodies },
  { name: "one run a request", path: "/api/v1/batches", bodiesOf: (runs) => [...batchBodies(runs, 10)] },
];

async function timed(server, path, bodies) {
  const { cpuMs } = await server.metrics();
  const start = performance.now();
  await server.postAll(path, bodies);
  const acknowledged = performance.now() - start;
  await server.untilAnalysed();
  return { acknowledged, analysed: performance.now() - start, cpu: (await server.metrics()).cpuMs - cpuMs };
}

/** Both servers get the same bodies in turn. The first round only warms them up. */
export async function ingest({ row, quick, newFile }) {
  for (const { name, path, bodiesOf } of PROTOCOLS) {
    const spans = quick ? 2000 : 20_000;
    const rounds = quick ? 2 : 6;
    const [plain, ours] = [await startOneTable(newFile()), await startTellwatch(newFile())];
    const results = [];
    for (let seed = 0; seed < rounds; seed++) {
      const bodies = await bodiesOf(runsOf({ spans, seed, words: 140 }));
      results.push({ plain: await timed(plain, path, bodies), ours: await timed(ours, path, bodies) });
    }
    const { runs } = (await ours.get("overview")).total;
    if (runs !== (spans * rounds) / SPANS_PER_RUN) throw new Error(`${name}: ${runs} runs were analysed.`);
    await Promise.all([plain.stop(), ours.stop()]);

    const typical = (figure) => median(results.slice(1).map(figure));
    const rate = (side, stage) => `${whole(typical((round) => (spans * 1000) / round[side][stage]))} spans/s`;
    const beside = `one SQLite table: ${rate("plain", "acknowledged")}`;
    for (const [stage, goal, reach] of [
      ["acknowledged", "the durable acknowledgement", 0.5],
      ["analysed", "analysed and searchable", 0.15],
    ]) {
      const ratio = typical((round) => round.plain.acknowledged / round.ours[stage]);
      const result = `${ratio.toFixed(2)}× (${rate("ours", stage)})`;
      row({ measure: `ingest to ${goal}, ${name}`, beside, reach: `${reach}× or more`, result, met: ratio >= reach });
    }
    const cpu = (side) => `${whole(typical((round) => (round[side].cpu * 1000) / spans))} µs`;
    row({ measure: `server CPU a span, ${name}`, beside: `one SQLite table: ${cpu("plain")}`, result: cpu("ours") });
  }
}
