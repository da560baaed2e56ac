// Seeded runs of an agent that reads one file a step, and resends all its history with each model call.
import { setTimeout as sleep } from "node:timers/promises";
import { Tellwatch, wrapLLM, wrapTool } from "../../sdk/dist/esm/sdk/src/index.js";
import { prose, seeded } from "../store/workload.mjs";

const OPENING = [
  { role: "system", content: prose(seeded(3), 600) },
  { role: "user", content: "Read the reports and tell me which of them disagree." },
];

function* stepsOf({ steps, bytes }) {
  const random = seeded(steps);
  for (let step = 0; step < steps; step++) {
    const call = { id: `call_${step}`, name: "read_report", arguments: { page: step } };
    yield { call, text: Buffer.from(prose(random, bytes / 3).slice(0, bytes)).toString() };
  }
}

/** Records one run with the SDK. With `pauseMs` it lasts long enough to be sent in many batches while it runs. */
export async function record(endpoint, { compactEvery = Number.POSITIVE_INFINITY, pauseMs = 0, ...size }) {
  const client = new Tellwatch({ endpoint, compress: false, flushTimeoutMs: 300_000 });
  let next;
  let distinctBytes = JSON.stringify(OPENING).length;
  const model = wrapLLM({
    model: "gpt-4o",
    complete: async () => ({ content: null, toolCalls: [next.call], usage: null }),
  });
  const readReport = wrapTool(async (_page) => next.text, { name: "read_report" });
  const id = await client.session("reader", async (trace) => {
    let messages = [...OPENING];
    let count = 0;
    for (next of stepsOf(size)) {
      const { toolCalls } = await model.complete({ messages });
      const content = await readReport(next.call.arguments);
      messages.push(
        { role: "assistant", content: null, toolCalls },
        { role: "tool", toolCallId: next.call.id, content },
      );
      distinctBytes += content.length;
      if (++count % compactEvery === 0) messages = [...OPENING, { role: "user", content: `Read so far: ${count}.` }];
      if (pauseMs > 0) await sleep(pauseMs);
    }
    return trace.id;
  });
  await client.flush();
  if (client.stats.droppedSpans > 0) throw new Error(`The SDK dropped ${client.stats.droppedSpans} spans.`);
  return { id, distinctBytes, cutSpans: client.stats.truncatedSpans };
}

/** The same run as a chat transcript. */
export function transcriptOf(size) {
  const messages = [...stepsOf(size)].flatMap(({ call: { id, name, arguments: args }, text }) => [
    { role: "assistant", content: null, tool_calls: [{ id, function: { name, arguments: JSON.stringify(args) } }] },
    { role: "tool", tool_call_id: id, content: text },
  ]);
  return { id: `steps-${size.steps}`, messages: [...OPENING, ...messages, { role: "assistant", content: "None do." }] };
}
