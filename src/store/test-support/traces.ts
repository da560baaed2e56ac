import type { Span, Trace } from "../../../core/model/index.js";
import { fragmentOf } from "../../formats/fragment.js";
import { DAY_MS, HOUR_MS } from "../durations.js";
import type { Store } from "./databases.js";

/** On the hour, so that tests can name the rollups that runs fall in. */
export const T0 = Date.UTC(2026, 2, 1, 12);
export { DAY_MS as DAY, HOUR_MS as HOUR };

export function spanOf(id: string, fields: Partial<Span> = {}): Span {
  const times = { startTime: T0, endTime: (fields.startTime ?? T0) + 10 };
  const empty = { input: null, output: null, error: null, usage: null, attributes: {} };
  return { id, traceId: "", parentId: null, kind: "custom", name: id, status: "ok", ...times, ...empty, ...fields };
}

export function traceOf(id: string, fields: Partial<Trace> = {}): Trace {
  const { startTime = T0, spans = [] } = fields;
  const ended = {
    endTime: startTime + 1000,
    status: "ok",
    input: "Hello",
    output: "Hello there",
    error: null,
  } as const;
  return {
    id,
    name: "agent",
    startTime,
    ...ended,
    metadata: {},
    ...fields,
    spans: spans.map((span) => ({ ...span, traceId: id })),
  };
}

/** What `tellwatch eval` marks its runs with. */
export const trial = { metadata: { experiment: "e1", case: "refund", repetition: 0 } };

export const running = { status: "running", endTime: null } as const;

export const toolSpan = (id: string, name: string, fields: Partial<Span> = {}) =>
  spanOf(id, { kind: "tool_call", name, input: {}, output: "fine", ...fields });

export const failedTool = (id: string, name = "refund") =>
  toolSpan(id, name, { status: "error", output: null, error: { type: "Error", message: "The ledger is locked" } });

export const modelSpan = (id: string, model: string, costUsd: number, fields: Partial<Span> = {}) =>
  spanOf(id, {
    kind: "llm_call",
    model,
    input: { messages: [{ role: "user", content: "Hello" }] },
    output: { content: "Hello there" },
    usage: { inputTokens: 100, outputTokens: 10, costUsd },
    ...fields,
  });

/** Text that does not compress, and that no redactor takes for a secret. */
export function noise(seed: number, words: number): string {
  let state = seed + 1;
  const letter = () => {
    state = (Math.imul(state, 1103515245) + 12345) >>> 0;
    return String.fromCharCode(97 + ((state >>> 16) % 26));
  };
  return Array.from({ length: words }, () => Array.from({ length: 7 }, letter).join("")).join(" ");
}

/** Model calls that each resend the whole conversation, as separate objects. */
export function chatSpans(calls: number, words = 100): Span[] {
  const texts = Array.from({ length: calls }, (_, at) => noise(at, words));
  return texts.map((_, call) =>
    modelSpan(`call-${call}`, "m", 0, {
      startTime: T0 + call,
      input: {
        messages: texts.slice(0, call + 1).map((content, at) => ({ role: at % 2 ? "assistant" : "user", content })),
      },
    }),
  );
}

export async function put(store: Store, traces: Trace[], project = "default") {
  const result = await store.ingest(project, traces.map(fragmentOf));
  await store.analyseAll();
  return result;
}

export const found = async (store: Store, q = "", project = "default") =>
  (await store.listTraces(project, { q, limit: 1000 })).traces.map((summary) => summary.id);

/** A clock for a store's `now` that moves only when told to. */
export function clock(time = T0 + HOUR_MS / 2) {
  return { now: () => time, advance: (ms: number) => (time += ms) };
}

/** A run whose one tool call failed for good, which is one issue for each tool's name. */
export const brokenRun = (id: string, fields: Partial<Trace> = {}, tool = "refund") =>
  traceOf(id, {
    output: null,
    ...fields,
    spans: [failedTool("f", tool), ...(fields.spans ?? [])],
  });

export const detectorsIn = async (store: Store, id: string) =>
  (await store.getTrace("default", id))?.summary.findings.map((finding) => finding.detector);

export const eventTypes = async (store: Store, project = "default") =>
  (await store.readEvents(project)).map((event) => event.type);
