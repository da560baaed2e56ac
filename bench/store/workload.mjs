// Seeded runs of a support agent, and the request bodies that carry them.
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { BATCH_PROTOCOL } from "../../dist/sdk/src/export/batch-protocol.js";
import { createOtlpSink } from "../../dist/sdk/src/export/otlp.js";

export const SPANS_PER_RUN = 10;
/** In every run, and in one run in 2,000. */
export const WORDS = { common: "order", rare: "zeppelin" };
/** Called in one run in 2,000. */
export const RARE_TOOL = "escalate_case";

const BODY_BYTES = 900_000;
const AGENTS = ["support", "billing", "returns"];
const MODELS = ["gpt-4o", "gpt-4o-mini", "gpt-4.1"];
const TOOLS = ["get", "list", "find"].flatMap((verb) =>
  ["order", "user", "parcel", "policy"].map((n) => `${verb}_${n}`),
);

/** Not the shared generator, which hashes for each number: a million spans draw a hundred million. */
export function seeded(seed) {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

const spell = seeded(1);
const syllable = () => "bdfgklmnprstv"[Math.floor(spell() * 13)] + "aeiou"[Math.floor(spell() * 5)];
const VOCABULARY = Array.from({ length: 20_000 }, (_, rank) =>
  Array.from({ length: 1 + Math.floor(Math.log10(rank + 1) * 0.8) }, syllable).join(""),
);

/** Words whose frequencies follow Zipf's law, as those of real text do. */
export const prose = (random, words) =>
  `${Array.from({ length: words }, () => VOCABULARY[Math.floor(VOCABULARY.length ** random()) - 1]).join(" ")}.`;

/** Five model calls that each resend the conversation, four tool calls and a step. One run in 50 ignores an error. */
function runOf(random, number, startTime, { system, words }) {
  const pick = (items) => items[Math.floor(random() * items.length)];
  const hex = (digits) => Array.from({ length: digits }, () => Math.floor(random() * 16).toString(16)).join("");
  const id = hex(32);
  const model = pick(MODELS);
  const isRare = number % 2000 === 7;
  const order = `A-${Math.floor(1e6 + random() * 9e6)}`;
  const input = `About ${WORDS.common} ${order}: ${prose(random, words / 2)}${isRare ? ` ${WORDS.rare}` : ""}`;
  const messages = [system, { role: "user", content: input }];
  const spans = [];
  let time = startTime;
  const add = (fields, ms) => {
    const empty = { parentId: null, status: "ok", error: null, usage: null, attributes: {} };
    spans.push({ id: hex(16), traceId: id, ...empty, startTime: time, endTime: time + ms, ...fields });
    time += ms + 1;
  };
  const ask = (output) => {
    const usage = { inputTokens: 300 * messages.length, outputTokens: Math.floor(20 + random() * 100) };
    const request = { messages: [...messages] };
    add({ kind: "llm_call", name: "chat", model, input: request, output, usage }, 300 * 10 ** random());
    messages.push({ role: "assistant", ...output });
  };

  add({ kind: "agent_step", name: "route", input: { order }, output: "support" }, 2);
  const first = Math.floor(random() * TOOLS.length);
  for (let turn = 0; turn < 4; turn++) {
    const name = isRare && turn === 0 ? RARE_TOOL : TOOLS[(first + turn) % TOOLS.length];
    const call = { id: `call_${hex(8)}`, name, arguments: { order } };
    ask({ content: null, toolCalls: [call] });
    const error = turn === 3 && number % 50 === 0 ? { type: "Error", message: "The service timed out" } : null;
    const output = error ? null : { order, total: Math.floor(random() * 1e5) / 100, note: prose(random, words) };
    const status = error ? "error" : "ok";
    add({ kind: "tool_call", name, input: call.arguments, output, error, status }, 20 * 30 ** random());
    messages.push({ role: "tool", toolCallId: call.id, content: JSON.stringify(output ?? error) });
  }
  const output = `Order ${order} has been updated. ${prose(random, words / 2)}`;
  ask({ content: output, toolCalls: [] });

  const who = { sessionId: `chat-${Math.floor(number / 3)}`, userId: `user-${Math.floor(random() * 5000)}` };
  const outcome = { status: "ok", input, output, error: null, metadata: { version: pick(["1.3", "1.4"]) } };
  return { id, name: pick(AGENTS), startTime, endTime: time, ...outcome, ...who, redaction: "strict", spans };
}

/** `spans` spans, evenly over the `ms` before `until`. `words` is the length of a tool's result. */
export function* runsOf({ spans, seed, words, ms = 60_000, until = Date.now() - 20_000 }) {
  const random = seeded(seed);
  const system = { role: "system", content: prose(seeded(2), words * 2) };
  const count = spans / SPANS_PER_RUN;
  for (let number = 0; number < count; number++) {
    yield runOf(random, number, until - ms + (ms * number) / count, { system, words });
  }
}

/** The bodies that the SDK would send, of at most `most` spans each. */
export function* batchBodies(runs, most = 500) {
  let entries = [];
  function* flush() {
    while (entries.length > 0) {
      const { body, taken } = BATCH_PROTOCOL.encode(entries, BODY_BYTES);
      entries = entries.slice(taken);
      yield Buffer.from(body);
    }
  }
  let spanCount = 0;
  for (const { spans, ...header } of runs) {
    const origin = { redaction: "strict", source: {} };
    const steps = [
      ...spans.map((record) => ({ type: "span", record, ...origin })),
      { type: "trace", record: header, ...origin },
    ];
    for (const step of steps) BATCH_PROTOCOL.admit(step, BODY_BYTES);
    entries.push(...steps);
    spanCount += spans.length;
    if (spanCount % most === 0) yield* flush();
  }
  yield* flush();
}

/** The bodies that the SDK's OTLP sink sends: OTLP/JSON in which each call repeats its history. */
export async function otlpBodies(runs) {
  const bodies = [];
  const collector = createServer(async (request, response) => {
    const body = await buffer(request);
    bodies.push(request.headers["content-encoding"] === "gzip" ? gunzipSync(body) : body);
    response.end("{}");
  });
  await once(collector.listen(0, "127.0.0.1"), "listening");
  const sink = createOtlpSink({ endpoint: `http://127.0.0.1:${collector.address().port}`, includeContent: true });
  let count = 0;
  for (const run of runs) {
    sink(run);
    if (++count % 200 === 0) await sink.flush();
  }
  await sink.flush();
  collector.close();
  return bodies;
}
