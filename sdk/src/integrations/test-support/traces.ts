import type { Trace } from "../../../../core/model/index.js";
import { run } from "../../index.js";

/** Runs `work` as a run, and gives its trace with what it returned or threw. */
export async function traced<T>(work: () => T | Promise<T>) {
  const { sink, next } = traceCollector();
  const outcome: { result?: Awaited<T>; error?: any } = {};
  try {
    outcome.result = await run("test", { sink }, async () => await work());
  } catch (error) {
    outcome.error = error;
  }
  const trace = await next();
  return { ...outcome, trace, spans: trace.spans };
}

export function traceCollector() {
  const traces: Trace[] = [];
  let taken = 0;
  let wake = () => {};
  return {
    traces,
    sink(trace: Trace) {
      traces.push(trace);
      wake();
    },
    async next(): Promise<Trace> {
      if (taken === traces.length) await new Promise<void>((resolve) => (wake = resolve));
      return traces[taken++]!;
    },
  };
}

/** A trace's spans as indented lines of kind and name. */
export function outline({ spans }: Trace, parentId: string | null = null, indent = ""): string[] {
  return spans
    .filter((span) => span.parentId === parentId)
    .flatMap((span) => [`${indent}${span.kind} ${span.name}`, ...outline({ spans } as Trace, span.id, `${indent}  `)]);
}

export const ofKind = ({ spans }: Trace, kind: string) => spans.filter((span) => span.kind === kind);
