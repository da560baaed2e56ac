import { setImmediate, setTimeout } from "node:timers/promises";
import { transfer } from "comlink";
import { openPipeline } from "../pipeline/index.js";
import { authorize } from "./access/authorize.js";
import type { Refusal } from "./errors.js";
import { refusalOf } from "./failures.js";
import { JOBS } from "./jobs.js";
import type { Limits } from "./limits.js";
import { errorFields, type Log } from "./log.js";
import { createOutbound } from "./outbound.js";
import { parseBody, parseQuery } from "./parse-request.js";
import { type Access, type Admission, type Caller, type LaneName, Reply, type Route, type Upload } from "./route.js";
import { ROUTES } from "./routes/index.js";
import type { Job, Services } from "./services.js";
import { type Preparation, prepare } from "./start-up.js";
import { Streams } from "./streams.js";

export interface BackendOptions {
  database: string;
  plugins?: string[] | undefined;
  publicUrl: string;
  allowPrivateUrls: boolean;
  limits: Limits;
}

/** What the HTTP thread needs to know of a route. It never loads the routes themselves. */
export interface RouteEntry extends Pick<Route, "method" | "path" | "access" | "ingest"> {
  index: number;
  lane: LaneName;
}

export interface Call extends Admission {
  route: number;
  caller: Caller;
  params: Record<string, string>;
  query: Record<string, string>;
  upload: Upload;
}

export type Answer = Reply["extras"] & {
  status: number;
  mediaType: string;
  body: Uint8Array<ArrayBuffer> | { stream: string };
};

const RETRY_FAILED_JOB_MS = 2000;
const encoder = new TextEncoder();

/** All of the server that touches the store. Its arguments and results are plain data, so it can sit in a thread. */
export class Backend {
  private opening?: Promise<Services>;
  private readonly streams = new Streams();
  private readonly stopping = new AbortController();
  private jobs: Promise<void>[] = [];

  constructor(
    private readonly options: BackendOptions,
    private readonly log: Log,
  ) {}

  /** Opens the store on first use, and tries again next time if it could not. */
  services(): Promise<Services> {
    const { database, plugins, publicUrl, allowPrivateUrls, limits } = this.options;
    this.opening ??= openPipeline(database, {
      plugins,
      maxSpansPerTrace: limits.maxSpansPerTrace,
      purgeWaitMs: 1000,
    }).then(
      (pipeline) => ({
        pipeline,
        store: pipeline.store,
        log: this.log,
        publicUrl,
        limits,
        ...createOutbound(allowPrivateUrls),
      }),
      (error) => {
        this.opening = undefined;
        throw error;
      },
    );
    return this.opening;
  }

  async prepare(preparation: Preparation): Promise<{ routes: RouteEntry[]; setupToken?: string }> {
    const routes = ROUTES.map(({ method, path, access, ingest, lane }, index) => {
      return { index, method, path, access, ingest, lane: lane ?? (method === "GET" ? "read" : "write") };
    });
    return { routes, ...(await prepare((await this.services()).pipeline, preparation)) };
  }

  /** Returns once this thread and its connection are free. An outage is for the request that follows to report. */
  async ping(): Promise<void> {
    await this.services()
      .then(({ store }) => store.ping())
      .catch(() => {});
  }

  admit(access: Access, caller: Caller): Promise<Admission | { refusal: Refusal }> {
    return this.orRefusal("authorize", ({ store }) => authorize(store, access, caller));
  }

  handle({ route: index, query, ...call }: Call): Promise<Answer | { refusal: Refusal }> {
    const route = ROUTES[index] as Route;
    return this.orRefusal(`${route.method} ${route.path}`, async (services) => {
      const input = { query: parseQuery(route, query), body: await parseBody(route, call.upload) };
      const result = await route.handle({ ...services, ...call, ...input });
      return this.answerOf(result instanceof Reply ? result : new Reply({ json: result }));
    });
  }

  async readStream(id: string): Promise<Uint8Array | undefined> {
    try {
      const text = await this.streams.read(id);
      return text === undefined ? undefined : encoder.encode(text);
    } catch (error) {
      this.log.error(errorFields(error), "a download failed");
      throw new Error("The download failed.");
    }
  }

  closeStream(id: string): Promise<void> {
    return this.streams.close(id);
  }

  analysisBacklog(): Promise<number | { refusal: Refusal }> {
    return this.orRefusal("metrics", ({ store }) => store.pendingCount());
  }

  async startJobs(): Promise<void> {
    this.jobs = JOBS.map((job) => this.repeat(job));
  }

  async close(): Promise<void> {
    this.stopping.abort();
    await Promise.all(this.jobs);
    await (await this.opening)?.pipeline.close();
  }

  private async repeat(job: Job): Promise<void> {
    const { signal } = this.stopping;
    while (!signal.aborted) {
      let pause = job.everyMs;
      try {
        if (await job.run(await this.services(), signal)) pause = 0;
      } catch (error) {
        if (!signal.aborted) this.log.error({ job: job.name, ...errorFields(error) }, "a background job failed");
        pause = RETRY_FAILED_JOB_MS;
      }
      await (pause === 0 ? setImmediate() : setTimeout(pause, undefined, { signal }).catch(() => {}));
    }
  }

  private async orRefusal<T>(
    what: string,
    work: (services: Services) => Promise<T>,
  ): Promise<T | { refusal: Refusal }> {
    try {
      return await work(await this.services());
    } catch (error) {
      return { refusal: refusalOf(error, what, this.log) };
    }
  }

  private answerOf({ content, extras }: Reply<unknown>): Answer {
    const { mediaType, body } =
      "json" in content ? { mediaType: "application/json", body: JSON.stringify(content.json) } : content;
    const head = { status: 200, ...extras, mediaType };
    if (typeof body !== "string" && Symbol.asyncIterator in body) {
      return { ...head, body: { stream: this.streams.open(body) } };
    }
    const bytes = typeof body === "string" ? encoder.encode(body) : new Uint8Array(body);
    return transfer({ ...head, body: bytes }, [bytes.buffer]);
  }
}
