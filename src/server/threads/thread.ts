import { MessageChannel, Worker } from "node:worker_threads";
import { type Endpoint, wrap } from "comlink";
import type { Backend, BackendOptions } from "../backend.js";
import { HttpError } from "../errors.js";
import { errorFields, type Log, type LogWriter } from "../log.js";
import type { LaneName } from "../route.js";
import type { Lane } from "./lane.js";

const threadEnded = () => new HttpError(503, "A worker thread ended. Try again shortly.", { retryAfterSeconds: 1 });

const RESTART_MS = 1000;
/** Room for a request's or a trace's values to die young. A thread keeps what it has once needed. */
const YOUNG_HEAP_MB: Record<LaneName, number> = { write: 12, background: 12, long: 6, read: 3 };

/** One lane's worker thread. It starts at the first call, and again if it dies; calls that were under way then fail. */
export class Thread {
  private worker: Worker | undefined;
  private backend: Backend | undefined;
  private readonly interrupts = new Set<(error: Error) => void>();
  private isStopping = false;
  private runsJobs = false;

  constructor(
    private readonly lane: LaneName,
    private readonly options: BackendOptions,
    private readonly log: Log,
  ) {}

  readonly call: Lane = (call) => {
    if (!this.backend) this.start();
    const { worker, backend } = this;
    if (!worker || !backend) return Promise.reject(threadEnded());
    return new Promise((resolve, reject) => {
      this.interrupts.add(reject);
      call(backend)
        .finally(() => this.interrupts.delete(reject))
        .then(resolve, reject);
    });
  };

  startJobs(): void {
    this.runsJobs = true;
    this.call((backend) => backend.startJobs()).catch(() => {});
  }

  async stop(): Promise<void> {
    this.isStopping = true;
    await this.call((backend) => backend.close()).catch(() => {});
    await this.worker?.terminate();
  }

  private start(): void {
    if (this.isStopping) return;
    const { port1, port2 } = new MessageChannel();
    this.backend = wrap(port1 as unknown as Endpoint) as unknown as Backend;
    this.worker = new Worker(new URL("./worker.js", import.meta.url), {
      workerData: { options: this.options, port: port2 },
      transferList: [port2],
      // With 2 GB or more, V8 lets a heap grow to four times what is in use before it collects; under that, to twice.
      resourceLimits: { maxYoungGenerationSizeMb: YOUNG_HEAP_MB[this.lane], maxOldGenerationSizeMb: 2000 },
    });
    this.worker.on("message", ([level, fields, message]: Parameters<LogWriter>) => this.log[level](fields, message));
    this.worker.on("error", (error) => this.log.error(errorFields(error), "a worker thread failed"));
    this.worker.on("exit", () => {
      this.worker = undefined;
      for (const interrupt of this.interrupts) interrupt(threadEnded());
      this.interrupts.clear();
      setTimeout(() => this.start(), RESTART_MS).unref();
    });
    if (this.runsJobs) this.startJobs();
  }
}
