import type { AsyncLocalStorage } from "node:async_hooks";

export interface AgentsTrace {
  traceId: string;
  name: string;
  groupId?: string | null;
  metadata?: Record<string, unknown> | undefined;
}

export interface AgentsSpan {
  traceId: string;
  spanId: string;
  parentId: string | null;
  spanData: object;
  error: object | null;
}

/** What the Agents SDK keeps of where it stands. It turns `active` off when the workflow is over. */
export interface AgentsContext {
  active: boolean;
  trace?: AgentsTrace;
  span?: AgentsSpan & { setError(error: object): void };
}

export function agentsContext(): AgentsContext | undefined {
  const storage: AsyncLocalStorage<AgentsContext> | undefined = Reflect.get(
    globalThis,
    Symbol.for("openai.agents.core.asyncLocalStorage"),
  );
  return storage?.getStore();
}
