import { type ChildProcess, fork } from "node:child_process";
import type { FromAgent, Setup, ToAgent } from "./agent-process.js";
import { type Attempt, type AttemptResult, type Executor, timeoutError } from "./attempt.js";
import { failedAttempt } from "./turn.js";

const LOAD_TIMEOUT_MS = 120_000;
/** How long after its timeout a process may take to send the trace, before it counts as stuck in a loop. */
const GRACE_MS = 2000;

type Answer = FromAgent | { ended: string } | { silent: true };

function ask(child: ChildProcess, message: ToAgent, timeoutMs: number): Promise<Answer> {
  return new Promise((resolve) => {
    const settle = (answer: Answer) => {
      clearTimeout(timer);
      child.off("message", onMessage).off("exit", onExit);
      resolve(answer);
    };
    // The agent's own code may use process.send too.
    const isOurs = (answer: FromAgent) => ["ready", "loadError", "result"].some((key) => key in Object(answer));
    const onMessage = (answer: FromAgent) => isOurs(answer) && settle(answer);
    const onExit = (code: number | null, signal: string | null) => settle({ ended: signal ?? `exit code ${code}` });
    const timer = setTimeout(() => settle({ silent: true }), timeoutMs);
    child.on("message", onMessage).on("exit", onExit);
    child.send(message, (error) => error && settle({ ended: error.message }));
  });
}

/** Gives each running attempt a process to itself, so that a crash or an endless loop fails one case alone. */
export class ProcessPool implements Executor {
  readonly #all = new Set<ChildProcess>();
  readonly #idle: ChildProcess[] = [];
  #isClosed = false;

  constructor(
    private readonly setup: Setup,
    private readonly env: NodeJS.ProcessEnv,
  ) {}

  /** Rejects only when the agent cannot be loaded, or after `close`. */
  async run(attempt: Attempt): Promise<AttemptResult> {
    // Closing fails the running attempts, and one that is tried again would start a process that nothing ends.
    if (this.#isClosed) throw new Error("The experiment has stopped.");
    const idle = this.#idle.pop();
    const child = idle?.connected ? idle : await this.#start();
    const answer = await ask(child, { attempt }, attempt.timeoutMs + GRACE_MS);
    if ("result" in answer && !answer.result.wasInterrupted) this.#idle.push(child);
    else this.#end(child);
    if ("result" in answer) return answer.result;
    return failedAttempt(
      attempt,
      "ended" in answer ? new Error(`The agent's process ended: ${answer.ended}.`) : timeoutError(attempt),
    );
  }

  close(): void {
    this.#isClosed = true;
    for (const child of this.#all) this.#end(child);
  }

  async #start(): Promise<ChildProcess> {
    // What the agent prints goes to stderr, so that stdout holds only the report.
    const child = fork(new URL("./agent-process.js", import.meta.url), {
      env: this.env,
      execArgv: [],
      serialization: "advanced",
      stdio: ["ignore", 2, 2, "ipc"],
    });
    this.#all.add(child);
    const answer = await ask(child, { setup: this.setup }, LOAD_TIMEOUT_MS);
    if ("ready" in answer) return child;
    this.#end(child);
    if ("loadError" in answer) throw new Error(answer.loadError);
    throw new Error(
      `Cannot load the agent: ${"ended" in answer ? `its process ended with ${answer.ended}` : "it took over two minutes"}.`,
    );
  }

  #end(child: ChildProcess): void {
    this.#all.delete(child);
    child.kill("SIGKILL");
  }
}
