import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, vi } from "vitest";
import type { Trace } from "../../../../core/model/index.js";
import { startProvider } from "../../../../sdk/src/integrations/test-support/provider.js";
import { fragmentOf } from "../../../formats/fragment.js";
import { DAY_MS } from "../../../store/durations.js";
import { testLocation } from "../../../store/test-support/databases.js";
import { traceOf } from "../../../store/test-support/traces.js";
import { openTestApp, type TestApp } from "../../test-support/app.js";

export { DAY_MS as DAY, HOUR_MS as HOUR, MINUTE_MS as MINUTE } from "../../../store/durations.js";
export const SECOND = 1000;

/** Sets the clock to noon, far from the moment when budgets start again. It keeps running, and can be put forward. */
function useClock() {
  const realNow = Date.now;
  let offset = DAY_MS / 2 - (realNow() % DAY_MS);
  const clock = vi.spyOn(Date, "now").mockImplementation(() => realNow() + offset);
  // Jobs rest for three times as long as they worked, by this clock.
  const stopwatch = vi.spyOn(performance, "now").mockReturnValue(performance.now());
  onTestFinished(() => {
    clock.mockRestore();
    stopwatch.mockRestore();
  });
  return (ms: number) => {
    offset += ms;
  };
}

/** A run that ended a moment ago. */
export const liveRun = (id: string, fields: Partial<Trace> = {}) =>
  traceOf(id, { startTime: Date.now() - 2 * SECOND, ...fields });

export const crashed = (message = "The ledger is locked") =>
  ({ status: "error", output: null, error: { type: "Error", message } }) as const;

/** Servers on one new database, which may call loopback. */
export async function openServers(location: () => Promise<string>, count = 1) {
  const advance = useClock();
  const database = await testLocation(location);
  const apps: TestApp[] = [];
  while (apps.length < count) apps.push(await openTestApp(database, { allowPrivateUrls: true }));
  const app = apps[0]!;
  const runJobs = async (afterMs = 0) => {
    advance(afterMs);
    await Promise.all(apps.map((one) => one.runJobs()));
  };
  return {
    app,
    advance,
    runJobs,
    /** Stores and analyses the runs, and runs every job once late spans are no longer waited for. */
    async record(runs: Trace[], project = "default") {
      await app.store.ingest(project, runs.map(fragmentOf));
      await app.store.analyseAll();
      await runJobs(6 * SECOND);
    },
    /** The body of a request that must succeed. */
    async call(method: string, path: string, json?: unknown) {
      const { status, body } = await app.send(method, `/api/v1/${path}`, json);
      expect(status, JSON.stringify(body)).toBeLessThan(300);
      return body;
    },
  };
}

export const KEY = "our-judge-key-0123";

export async function startJudge(script?: Parameters<typeof startProvider>[0]) {
  const provider = await startProvider(script);
  onTestFinished(provider.close);
  return { ...provider, settings: { model: "openai:gpt-4o-mini", baseUrl: provider.openaiUrl, apiKey: KEY } };
}

/** One reply that answers both kinds of question. */
export const verdict = (fields = {}) =>
  JSON.stringify({ reasons: "It was done.", verdict: "pass", score: 4, ...fields });

type Answer = number | [status: number, headers: Record<string, string>];

/** A webhook's receiver on loopback. It gives the answers in order, and then 200. */
export async function startReceiver(...answers: Answer[]) {
  const requests: { headers: IncomingHttpHeaders; text: string; json: any }[] = [];
  const server = createServer(async (request, response) => {
    const body = await text(request);
    requests.push({ headers: request.headers, text: body, json: JSON.parse(body) });
    const [status, headers] = [answers.shift() ?? 200].flat() as [number, Record<string, string>?];
    response.writeHead(status, headers).end(`You called ${request.url}`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => {
    server.closeAllConnections();
    return new Promise<void>((resolve) => server.close(() => resolve()));
  };
  onTestFinished(close);
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    origin,
    url: `${origin}/hooks/private-path`,
    requests,
    summaries: () => requests.map(({ json }) => json.data.summary),
  };
}
