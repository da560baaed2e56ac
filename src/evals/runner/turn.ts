import type { Json, Span, Trace } from "../../../core/model/index.js";
import { DEFAULT_REDACTOR } from "../../../core/redaction/index.js";
import {
  beginOutgoing,
  captureRuns,
  FOLLOW,
  type FollowingSink,
  Recorder,
  toSpanError,
  withContext,
} from "../../../sdk/src/internal.js";
import type { Attempt, AttemptResult } from "./attempt.js";

const isAsyncIterable = (value: unknown): value is AsyncIterable<unknown> =>
  typeof value === "object" && value !== null && Symbol.asyncIterator in value;

async function wholeReply(reply: unknown): Promise<unknown> {
  if (!isAsyncIterable(reply)) return reply;
  const pieces: unknown[] = [];
  for await (const piece of reply) pieces.push(piece);
  return pieces.every((piece) => typeof piece === "string") ? pieces.join("") : pieces;
}

/** One input and its reply. An agent usually starts runs of its own, and their steps are this turn's steps. */
export class Turn {
  readonly #runs: Recorder[] = [];
  readonly #own: Recorder;
  #failure: Pick<Trace, "status" | "error"> | undefined;

  constructor({ name, metadata, userId }: Attempt, input: Json) {
    const collect: FollowingSink = () => {};
    collect[FOLLOW] = (recorder) => {
      this.#runs.push(recorder);
      return () => {};
    };
    this.#own = captureRuns(collect, () => new Recorder(name, { input, metadata, userId }));
  }

  async answer(agent: () => unknown): Promise<unknown> {
    const output = await withContext(this.#own.context, async () => wholeReply(await agent()));
    this.#own.finish({ output });
    return output;
  }

  /** Also after the reply, as when the agent left a rejection unhandled. */
  fail(error: unknown): void {
    this.#own.finish({ error });
    this.#failure = { status: "error", error: toSpanError(error) };
  }

  /** Masked as the agent masks its own runs, and by the default redactor in any case. */
  trace(): Trace {
    const agentsOwn = this.#runs.find(({ redactor }) => redactor !== DEFAULT_REDACTOR)?.redactor;
    const outgoing = beginOutgoing(agentsOwn ? (value) => DEFAULT_REDACTOR(agentsOwn(value)) : DEFAULT_REDACTOR);
    const metadata = Object.assign({}, ...this.#runs.toReversed().map((run) => run.trace.header().metadata));
    const header = outgoing.header({ ...this.#own.trace.header(), metadata, ...this.#failure });
    const closed = (span: Span): Span =>
      span.status === "running" ? { ...span, status: "cancelled", endTime: header.endTime } : span;
    const spans = this.#runs.flatMap((run) => run.trace.spans.map((span) => closed(outgoing.span(span))));
    return { ...outgoing.again(header), spans: spans.map(outgoing.again).sort((a, b) => a.startTime - b.startTime) };
  }
}

/** The result of an attempt of which nothing was seen. */
export function failedAttempt(attempt: Attempt, error: Error): AttemptResult {
  const turn = new Turn(attempt, attempt.turns[0] ?? null);
  turn.fail(error);
  return { turns: [turn.trace()], wasInterrupted: true };
}
