import { afterAll, onTestFinished } from "vitest";
import { sqliteLocation, testLocation } from "../../store/test-support/databases.js";
import { Backend } from "../backend.js";
import { createApp } from "../http/app.js";
import type { Site } from "../http/site.js";
import { JOBS } from "../jobs.js";
import { DEFAULT_LIMITS, type Limits } from "../limits.js";
import { logThrough } from "../log.js";
import type { Lane } from "../threads/lane.js";

export { DATABASES } from "../../store/test-support/databases.js";

interface TestAppOptions {
  site?: Partial<Site>;
  limits?: Partial<Limits>;
  allowPrivateUrls?: boolean;
  webFolder?: string;
}

type Headers = Record<string, string>;

const backends = new Set<Backend>();
afterAll(() => Promise.all([...backends].map((backend) => backend.close())));

/** The whole server in this thread, with no port. Background jobs run only when `runJobs` is called. */
export async function openTestApp(
  location: string | (() => Promise<string>) = sqliteLocation,
  { allowPrivateUrls = false, webFolder = "no-web-app", ...options }: TestAppOptions = {},
) {
  const database = typeof location === "string" ? location : await testLocation(location);
  const site = { host: "127.0.0.1", trustedProxies: 0, ...options.site };
  const limits = { ...DEFAULT_LIMITS, ...options.limits };
  const logged: Record<string, unknown>[] = [];
  const log = logThrough((level, fields, message) => logged.push({ level, message, ...fields }));
  const backend = new Backend(
    { database, publicUrl: site.publicUrl ?? "http://localhost", allowPrivateUrls, limits },
    log,
  );
  try {
    onTestFinished(() => backend.close());
  } catch {
    // Opened in `beforeAll`, where there is no current test.
    backends.add(backend);
  }
  const lane: Lane = (call) => call(backend);
  const { routes } = await backend.prepare({ demo: false, needsAccounts: false });
  const app = createApp({
    routes,
    lanes: { write: lane, read: lane, long: lane, background: lane },
    site,
    limits,
    log,
    webFolder,
  });
  const services = await backend.services();

  const request = async (path: string, init?: RequestInit) => app.request(path, init);

  async function send(method: string, path: string, json?: unknown, headers: Headers = {}) {
    const body = json === undefined ? undefined : JSON.stringify(json);
    const response = await request(path, { method, body, headers: { "content-type": "application/json", ...headers } });
    const text = await response.text();
    const isJson = response.headers.get("content-type") === "application/json";
    return { status: response.status, headers: response.headers, body: (isJson ? JSON.parse(text) : text) as any };
  }

  return {
    database,
    store: { ...services.store, ...services.pipeline },
    pipeline: services.pipeline,
    logged,
    request,
    send,
    get: (path: string, headers?: Headers) => send("GET", path, undefined, headers),
    /** Runs every background job in turn, each until it has nothing left to do. */
    async runJobs() {
      for (const job of JOBS) while (await job.run(services, new AbortController().signal));
    },
  };
}

export type TestApp = Awaited<ReturnType<typeof openTestApp>>;
