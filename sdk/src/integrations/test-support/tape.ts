import { expect } from "vitest";
import type { Trace } from "../../../../core/model/index.js";
import { withInterceptor } from "../../tracing/context.js";
import type { InterceptedCall, Outcome } from "../../tracing/interceptor.js";
import { traced } from "./traces.js";

export type Tape = { call: InterceptedCall; outcome?: Outcome }[];

/** The plainest of cassettes: calls in order, each of which must come again exactly. */
export async function record<T>(work: () => T | Promise<T>) {
  const tape: Tape = [];
  const begin = (call: InterceptedCall) => {
    const entry: Tape[number] = { call };
    tape.push(entry);
    return { record: (outcome: Outcome) => (entry.outcome = outcome) };
  };
  const run = await withInterceptor({ begin }, () => traced(work));
  return { ...run, tape: JSON.parse(JSON.stringify(tape)) as Tape };
}

export async function replay<T>(tape: Tape, work: () => T | Promise<T>) {
  const calls: InterceptedCall[] = [];
  const begin = (call: InterceptedCall) => ({ replay: tape[calls.push(call) - 1]!.outcome! });
  const run = await withInterceptor({ begin }, () => traced(work));
  const essentials = ({ byFramework: _, ...call }: InterceptedCall) => call;
  expect(calls.map(essentials)).toEqual(tape.map(({ call }) => essentials(call)));
  return run;
}

/** What a stored trace gives: no `wire` and no `delivery`. */
export function tapeOf({ spans }: Trace): Tape {
  return spans
    .filter(({ kind }) => kind === "llm_call" || kind === "tool_call")
    .map(({ kind, name, input, output, error, usage }) => ({
      call: { kind: kind === "llm_call" ? "llm" : "tool", name, input },
      outcome: { output, ...(error && { error }), ...(usage && { usage }) },
    }));
}

export async function refused<T>(work: () => T | Promise<T>) {
  const refusal = new Error("The cassette has no such call.");
  let asked = 0;
  const begin = () => {
    asked++;
    throw refusal;
  };
  const run = await withInterceptor({ begin }, () => traced(work));
  return { ...run, refusal, asked };
}
