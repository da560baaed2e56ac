// What a span costs on the PostgreSQL of TELLWATCH_TEST_DATABASE_URL, in a schema of its own.
import { existsSync, readFileSync } from "node:fs";
import pg from "pg";
import { whole } from "../support/figures.mjs";
import { startTellwatch } from "./servers.mjs";
import { batchBodies, runsOf } from "./workload.mjs";

export const databaseUrl = process.env.TELLWATCH_TEST_DATABASE_URL;
const MS_PER_TICK = 10;

export async function inSchema(use) {
  const schema = `bench_${process.pid}`;
  const location = new URL(databaseUrl);
  location.searchParams.set("options", `-csearch_path=${schema}`);
  location.searchParams.set("application_name", schema);
  const client = new pg.Client(databaseUrl);
  await client.connect();
  await client.query(`create schema ${schema}`);
  const ask = async (query) => (await client.query(query, [schema])).rows;
  const sizes =
    "select sum(pg_total_relation_size(oid)) from pg_class where relkind = 'r' and relnamespace = $1::regnamespace";
  try {
    return await use({
      location: location.href,
      bytes: async () => Number((await ask(sizes))[0].sum),
      backends: () => ask("select pid from pg_stat_activity where application_name = $1"),
    });
  } finally {
    await client.query(`drop schema ${schema} cascade`);
    await client.end();
  }
}

/** NaN unless the process is a PostgreSQL on this Linux machine. */
function cpuMsOf(pid) {
  const fields = existsSync(`/proc/${pid}/stat`) ? readFileSync(`/proc/${pid}/stat`, "utf8").split(" ") : [];
  return fields[1] === "(postgres)" ? (Number(fields[13]) + Number(fields[14])) * MS_PER_TICK : Number.NaN;
}

export async function postgres({ row, quick }) {
  if (!databaseUrl) return;
  const spans = quick ? 2000 : 40_000;
  const bodies = (seed, count) => [...batchBodies(runsOf({ spans: count, seed, words: 140 }))];
  await inSchema(async ({ location, backends }) => {
    const server = await startTellwatch(location);
    // Connections close when they are idle, so each one's latest reading is kept.
    const used = new Map();
    const databaseCpu = async () => {
      for (const { pid } of await backends()) used.set(pid, cpuMsOf(pid) || (used.get(pid) ?? cpuMsOf(pid)));
      return [...used.values()].reduce((sum, ms) => sum + ms, 0);
    };
    const take = async (sent) => {
      const start = { time: performance.now(), server: (await server.metrics()).cpuMs, database: await databaseCpu() };
      await server.postAll("/api/v1/batches", sent);
      do await databaseCpu();
      while (await server.hasBacklog());
      const each = (ms) => `${whole((ms * 1000) / spans)} µs`;
      return {
        "ingest to analysed and searchable": `${whole((spans * 1000) / (performance.now() - start.time))} spans/s`,
        "server CPU a span": each((await server.metrics()).cpuMs - start.server),
        "database CPU a span": each((await databaseCpu()) - start.database),
      };
    };
    await take(bodies(0, spans / 4));
    for (const [measure, result] of Object.entries(await take(bodies(1, spans)))) {
      if (!result.includes("NaN")) row({ measure: `${measure}, SDK batches, on PostgreSQL`, result });
    }
    await server.stop();
  });
}
