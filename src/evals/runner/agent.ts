export interface AgentContext {
  caseId: string;
  /** Counted from 1, as is `turn`. */
  repetition: number;
  turn: number;
  /** The conversation so far, ending with this turn's input. The case's own messages are as it wrote them. */
  // biome-ignore lint/suspicious/noExplicitAny: they are handed to whichever library the agent uses.
  messages: any[];
  /** The case's `user_id`, or one made for this run of the case. */
  userId: string;
  /** The suite's `model`, or `--model`. */
  model: string | undefined;
  /** Aborted at the timeout. */
  signal: AbortSignal;
}

/** Called once a turn. It returns the reply, a promise of it, or an async iterable of its text. */
// biome-ignore lint/suspicious/noExplicitAny: an agent types its input as whatever its cases hold.
export type Agent = (input: any, context: AgentContext) => unknown;
