import { Hono } from "hono";
import { compress } from "hono/compress";
import type { RouteEntry } from "../backend.js";
import { HttpError } from "../errors.js";
import { errorFields } from "../log.js";
import { Api, type ApiOptions } from "./api.js";
import { refuse } from "./refusal.js";
import { checkHost, type HttpEnv, isLocalRequest } from "./site.js";
import { mountWebApp, securityHeaders } from "./web-app.js";

export interface AppOptions extends ApiOptions {
  routes: RouteEntry[];
  webFolder: string;
}

export function createApp(options: AppOptions): Hono<HttpEnv> {
  const { routes, site, log } = options;
  const api = new Api(options);
  // Routed on the path as it was sent: Hono's decoding would let a line break in an id slip past every wildcard.
  const app = new Hono<HttpEnv>({ getPath: (request) => new URL(request.url).pathname });

  const compressed = compress();
  app.use(securityHeaders(), checkHost(site), (c, next) => (isLocalRequest(c, site) ? next() : compressed(c, next)));

  app.get("/healthz", (c) => api.serveHealth(c));
  app.get("/metrics", (c) => api.serveMetrics(c));
  for (const route of routes) app.on(route.method, route.path, (c) => api.serve(c, route));
  for (const path of new Set(routes.map((route) => route.path))) {
    const allowed = routes.flatMap((route) => (route.path === path ? route.method : [])).join(", ");
    app.all(path, (c) => {
      c.header("Allow", allowed);
      throw new HttpError(405, `This route takes ${allowed}.`);
    });
  }

  const noSuchRoute = () => {
    throw new HttpError(404, "There is no such route. /api/v1/openapi.json lists them all.");
  };
  app.all("/api/*", noSuchRoute);
  app.all("/v1/*", noSuchRoute);
  mountWebApp(app, options.webFolder);
  app.all("*", noSuchRoute);

  app.onError((error, c) => {
    if (error instanceof HttpError) return refuse(c, error.refusal);
    log.error(errorFields(error), "request failed");
    return refuse(c, new HttpError(500, "The server failed. Its log says where.").refusal);
  });
  return app;
}
