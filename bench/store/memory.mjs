import { setTimeout as sleep } from "node:timers/promises";
import { whole } from "../support/figures.mjs";
import { startTellwatch } from "./servers.mjs";
import { batchBodies, runsOf, WORDS } from "./workload.mjs";

/** Resident memory of the whole process: just started, and at its highest while it takes all it can and is searched. */
export async function memory({ row, quick, newFile }) {
  const server = await startTellwatch(newFile());
  await sleep(quick ? 500 : 5000);
  const idle = (await server.metrics()).megabytes;
  row({ measure: "server memory, idle", reach: "200 MB or less", result: `${whole(idle)} MB`, met: idle <= 200 });

  const seconds = quick ? 3 : 40;
  const end = performance.now() + seconds * 1000;
  function* untilEnd(bodies) {
    for (const body of bodies) {
      if (performance.now() > end) return;
      yield body;
    }
  }
  let peak = 0;
  const watch = async () => {
    for (; performance.now() < end; await sleep(250)) {
      await Promise.all([server.get(`traces?q=${WORDS.common}`), server.get("overview")]);
      peak = Math.max(peak, (await server.metrics()).megabytes);
    }
  };
  const bodies = batchBodies(runsOf({ spans: 1e7, seed: 1, words: 140 }));
  await Promise.all([server.postAll("/api/v1/batches", untilEnd(bodies)), watch()]);
  await server.stop();
  const measure = `server memory, peak in ${seconds} s of full load`;
  row({ measure, reach: "500 MB or less", result: `${whole(peak)} MB`, met: peak <= 500 });
}
