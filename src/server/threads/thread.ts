import { MessageChannel, Worker } from "node:worker_threads";
import { type Endpoint, wrap } from "comlink";
import type { Backend, BackendOptions } from "../backend.js";
import { HttpError } from "../errors.js";
import { errorFields, type Log, type LogWriter } from "../log.js";

const threadEnded = () => new HttpError(503, "A worker thread ended. Try again shortly.", { retryAfterSeconds: 1 });

/** One worker thread's life. Calls that are under way when it dies fail, where comlink would leave them waiting. */
export class Thread {
  readonly exited: Promise<void>;
  private readonly worker: Worker;
  private readonly backend: Backend;
  private readonly interrupts = new Set<(error: Error) => void>();
  private hasExited = false;

  constructor(options: BackendOptions, log: Log) {
    const { port1, port2 } = new MessageChannel();
    this.backend = wrap(port1 as unknown as Endpoint) as unknown as Backend;
    this.worker = new Worker(new URL("./worker.js", import.meta.url), {
      workerData: { options, port: port2 },
      transferList: [port2],
      // Room for a decoded request to die young. Node 20 would let it grow to twice this, and keep it.
      resourceLimits: { maxYoungGenerationSizeMb: 24 },
    });
    this.worker.on("message", ([level, fields, message]: Parameters<LogWriter>) => log[level](fields, message));
    this.worker.on("error", (error) => log.error(errorFields(error), "a worker thread failed"));
    this.exited = new Promise((resolve) => {
      this.worker.on("exit", () => {
        this.hasExited = true;
        for (const interrupt of this.interrupts) interrupt(threadEnded());
        resolve();
      });
    });
  }

  get isIdle(): boolean {
    return this.interrupts.size === 0;
  }

  call<T>(call: (backend: Backend) => Promise<T>): Promise<T> {
    if (this.hasExited) return Promise.reject(threadEnded());
    return new Promise((resolve, reject) => {
      this.interrupts.add(reject);
      call(this.backend)
        .finally(() => this.interrupts.delete(reject))
        .then(resolve, reject);
    });
  }

  async stop(): Promise<void> {
    await this.call((backend) => backend.close()).catch(() => {});
    await this.worker.terminate();
  }
}
