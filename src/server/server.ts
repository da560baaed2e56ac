import { once } from "node:events";
import { createServer, type RequestListener, type Server } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { fileURLToPath } from "node:url";
import { getRequestListener } from "@hono/node-server";
import { createApp } from "./http/app.js";
import { isLocalSite, type Site } from "./http/site.js";
import type { Limits } from "./limits.js";
import type { Log } from "./log.js";
import { LANES, type LaneName } from "./route.js";
import type { Preparation } from "./start-up.js";
import type { Lanes } from "./threads/lane.js";
import { Thread } from "./threads/thread.js";

export interface ServerOptions extends Omit<Preparation, "needsAccounts"> {
  port: number;
  site: Site;
  database: string;
  /** The absolute paths of the modules that hold a team's own detectors. */
  plugins?: string[] | undefined;
  allowPrivateUrls: boolean;
  limits: Limits;
  log: Log;
}

export interface RunningServer {
  url: string;
  /** Where the first owner signs up, when the server needs one and has none. */
  setupUrl?: string;
  /** What the operator should know of this start. */
  notices: string[];
  /** Takes no new connections, answers the requests under way, and closes the database. */
  close(): Promise<void>;
}

const WEB_FOLDER = fileURLToPath(new URL("../../web", import.meta.url));
const DRAIN_MS = 15_000;

const notReady: RequestListener = (_request, response) => {
  response.writeHead(503, { "Content-Type": "application/json", "Retry-After": "1" });
  response.end(JSON.stringify({ error: "The server is starting.", code: "unavailable" }));
};

export async function startServer(options: ServerOptions): Promise<RunningServer> {
  const { site, database, plugins, allowPrivateUrls, limits, log, demo, settings, replaceRedaction } = options;
  let listener = notReady;
  // Longer than a load balancer's usual 60 s, or it would send requests into connections that are being closed.
  const server = createServer({ keepAliveTimeout: 65_000, requestTimeout: 120_000 }, (request, response) =>
    listener(request, response),
  );
  // The port comes first, so that a second `serve` fails before it has touched the database.
  const url = await listen(server, options.port, site.host);
  const publicUrl = site.publicUrl ?? url.replace(/\/\/(0\.0\.0\.0|\[::\]):/, "//localhost:");
  const startThread = (lane: LaneName) =>
    new Thread(lane, { database, plugins, publicUrl, allowPrivateUrls, limits }, log);
  const threads = Object.fromEntries(LANES.map((name) => [name, startThread(name)])) as Record<LaneName, Thread>;
  const lanes = Object.fromEntries(LANES.map((name) => [name, threads[name].call])) as Lanes;
  const close = async () => {
    await drain(server);
    await Promise.all(LANES.map((name) => threads[name].stop()));
  };
  try {
    const preparation = { demo, settings, replaceRedaction, needsAccounts: !isLocalSite(site) };
    const { routes, setupToken, notices } = await lanes.background((backend) => backend.prepare(preparation));
    // So that no short request waits for its thread to load. Many servers never need the long lane's memory.
    await Promise.all([lanes.write, lanes.read].map((lane) => lane((backend) => backend.health())));
    listener = getRequestListener(createApp({ routes, lanes, site, limits, log, webFolder: WEB_FOLDER }).fetch);
    threads.background.startJobs();
    return { url, setupUrl: setupToken && `${publicUrl}/setup#${setupToken}`, notices, close };
  } catch (error) {
    await close();
    throw error;
  }
}

async function listen(server: Server, port: number, host: string): Promise<string> {
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const causes: Record<string, string> = {
      EADDRINUSE:
        "the port is in use, perhaps by another Tellwatch or an OpenTelemetry collector. Choose one with --port",
      EACCES: "this user may not use that port. Choose one above 1023 with --port",
      EADDRNOTAVAIL: "that is not an address of this machine. Check --host",
      ENOTFOUND: "that name has no address. Check --host",
    };
    throw new Error(`Cannot listen on ${host} port ${port}: ${causes[code ?? ""] ?? message}.`);
  }
  return `http://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;
}

async function drain(server: Server): Promise<void> {
  // A sender that is never idle would otherwise keep its connection for ever.
  server.prependListener("request", (_request, response) => response.setHeader("Connection", "close"));
  const sweep = setInterval(() => server.closeIdleConnections(), 100);
  const deadline = setTimeout(() => server.closeAllConnections(), DRAIN_MS);
  await new Promise((resolve) => server.close(resolve));
  clearInterval(sweep);
  clearTimeout(deadline);
}
