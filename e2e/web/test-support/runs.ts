import { expect, vi } from "vitest";
import type { Trace } from "../../../core/model/index.js";
import { messagesOf, type Part } from "../../../src/analysis/test-support/chat.js";
import { decodeTranscript } from "../../../src/formats/transcript.js";
import { batchOf } from "../../../src/server/test-support/runs.js";
import { read, write } from "./server.js";

/** The conversation as a run with this id. */
export function chatRun(id: string, parts: Part[], fields: Partial<Trace> = {}): Trace {
  return { ...decodeTranscript({ id, model: "gpt-4o", messages: messagesOf(parts) }, { now: Date.now() }), ...fields };
}

/** Sends the runs as the SDK would, and waits until the list of traces has them. */
export async function send(home: string, ...runs: Trace[]) {
  await write(home, "POST", "/batches", batchOf(...runs));
  const expectListed = async () => {
    const { traces } = await read(home, "/traces?limit=1000");
    expect(traces.map(({ id }) => id)).toEqual(expect.arrayContaining(runs.map(({ id }) => id)));
  };
  await vi.waitFor(expectListed, { timeout: 60_000, interval: 100 });
}
