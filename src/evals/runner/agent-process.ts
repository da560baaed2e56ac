// The child process in which a module's agent runs, one attempt at a time.
import { AsyncLocalStorage } from "node:async_hooks";
import { relative } from "node:path";
import { configureRedaction, DEFAULT_REDACTOR, type RedactionSettings } from "../../../core/redaction/index.js";
import { instrumentFetch } from "../../../sdk/src/index.js";
import { importFunction, importModule, type ModuleExport } from "../../pipeline/user-module.js";
import { clientOf } from "../models.js";
import type { ModelChoice, SuiteDefinition } from "../suite/schema.js";
import type { Agent } from "./agent.js";
import type { Attempt, AttemptResult } from "./attempt.js";
import { conduct, type Players } from "./conduct.js";

/** Functions cannot be sent to a process, so what is absent here is read from `suiteModule`. */
export interface Setup {
  agent: ModuleExport | undefined;
  userModel: ModelChoice | undefined;
  suiteModule: string | undefined;
  imports: string[];
  redaction: RedactionSettings;
}

export type ToAgent = { setup: Setup } | { attempt: Attempt };
export type FromAgent = { ready: true } | { loadError: string } | { result: AttemptResult };

const owner = new AsyncLocalStorage<{ attempt: Attempt; interrupt: AbortController; hasEnded: boolean }>();
let current: ReturnType<typeof owner.getStore>;
let players: Players;
let loading = "";

const send = (message: FromAgent) => process.send?.(message);

async function load({ agent, userModel, suiteModule, imports, redaction }: Setup): Promise<Players> {
  configureRedaction(redaction);
  // First, because provider clients keep the fetch that they find when they are made.
  instrumentFetch();
  for (loading of imports) await importModule(loading);
  loading = agent?.file ?? suiteModule ?? "";
  const suite = suiteModule ? ((await importModule(suiteModule)).default as SuiteDefinition) : undefined;
  const user = userModel ?? suite?.user_model ?? suite?.judge;
  return {
    agent: agent ? await importFunction<Agent>(agent) : (suite?.agent as Agent),
    user: user ? clientOf(user) : undefined,
  };
}

function failLoading(error: unknown): void {
  const cause = error instanceof Error ? error.message : String(error);
  send({ loadError: `Cannot load ${relative(".", loading)}: ${DEFAULT_REDACTOR(cause)}` });
}

/** Fails the case whose code threw. What an earlier case left running must not fail the present one. */
function blame(error: unknown): void {
  const culprit = owner.getStore() ?? current;
  if (!culprit) failLoading(error);
  else if (!culprit.hasEnded) culprit.interrupt.abort(error);
  else console.error(DEFAULT_REDACTOR(`warning: case ${culprit.attempt.caseId} failed after it had ended: ${error}`));
}

const exit = process.exit.bind(process);
process.exit = (code) => {
  const error = new Error(`The agent called process.exit(${code ?? ""}).`);
  blame(error);
  throw error;
};
process
  .on("uncaughtException", blame)
  .on("unhandledRejection", blame)
  .on("disconnect", () => exit());

process.on("message", async (message: ToAgent) => {
  if ("setup" in message) {
    players = await load(message.setup);
    send({ ready: true });
    return;
  }
  const run = { attempt: message.attempt, interrupt: new AbortController(), hasEnded: false };
  current = run;
  const result = await owner.run(run, () =>
    conduct(players, run.attempt, { interrupt: run.interrupt, ownsProcess: true }),
  );
  run.hasEnded = true;
  send({ result });
});
