// Replies with all that providers add to plain text, and the events in which they stream them. These are written out,
// not rendered, so that they can show what a replay loses.

/** Noise of the kind that ids and signatures are, which a redactor could take for a key. */
const opaque = (length: number) =>
  Buffer.from(Array.from({ length }, (_, at) => (at * at * 31 + at * 17 + 5) % 256)).toString("base64");

export const SIGNATURE = opaque(300);

export const scored = (...tokens: string[]) =>
  tokens.map((token, at) => {
    const chosen = { token, logprob: -0.25 * (at + 1), bytes: [...Buffer.from(token)] };
    return { ...chosen, top_logprobs: [chosen, { token: "No", logprob: -9.5, bytes: [78, 111] }] };
  });

const chatHead = {
  id: "chatcmpl-B9MBs8CjcvOU2jLn4n570S5qMJKcT",
  created: 1741569952,
  model: "gpt-4.1-2025-04-14",
  service_tier: "default",
  system_fingerprint: "fp_44709d6fcb",
};
const chatUsage = {
  prompt_tokens: 19,
  completion_tokens: 10,
  total_tokens: 29,
  prompt_tokens_details: { cached_tokens: 0, audio_tokens: 0 },
  completion_tokens_details: {
    reasoning_tokens: 0,
    audio_tokens: 0,
    accepted_prediction_tokens: 0,
    rejected_prediction_tokens: 0,
  },
};

/** `parts` are the choices of the chunks before the last. */
export function chatReply(message: object, parts: object[], choice: object = {}, finish_reason = "stop") {
  const chunk = (fields: object) => ({ ...chatHead, object: "chat.completion.chunk", ...fields });
  const whole = { role: "assistant", content: null, refusal: null, annotations: [], ...message };
  return {
    body: {
      ...chatHead,
      object: "chat.completion",
      choices: [{ index: 0, message: whole, logprobs: null, finish_reason, ...choice }],
      usage: chatUsage,
    },
    events: [
      ...[{ delta: { role: "assistant" } }, ...parts, { delta: {}, finish_reason }].map((part) =>
        chunk({ choices: [{ index: 0, logprobs: null, finish_reason: null, ...part }], obfuscation: "x7Qp" }),
      ),
      chunk({ choices: [], usage: chatUsage }),
      "data: [DONE]\n\n",
    ],
  };
}

export const chatText = (...pieces: string[]) =>
  chatReply(
    { content: pieces.join("") },
    pieces.map((content) => ({ delta: { content } })),
  );

export const chatWithLogprobs = (...tokens: string[]) =>
  chatReply(
    { content: tokens.join("") },
    scored(...tokens).map((one) => ({ delta: { content: one.token }, logprobs: { content: [one], refusal: null } })),
    { logprobs: { content: scored(...tokens), refusal: null } },
  );

export const RESPONSE_ID = "resp_67ccd2bed1ec8190b14f964abc0542670bb6a6b452d3795b";

export function responsesReply(...output: any[]) {
  const body = {
    id: RESPONSE_ID,
    object: "response",
    created_at: 1741476542,
    status: "completed",
    background: false,
    error: null,
    incomplete_details: null,
    instructions: null,
    max_output_tokens: null,
    model: "gpt-4.1-2025-04-14",
    output,
    parallel_tool_calls: true,
    previous_response_id: null,
    reasoning: { effort: null, summary: null },
    service_tier: "default",
    store: true,
    temperature: 1,
    text: { format: { type: "text" } },
    tool_choice: "auto",
    tools: [],
    top_p: 1,
    truncation: "disabled",
    usage: {
      input_tokens: 36,
      input_tokens_details: { cached_tokens: 0 },
      output_tokens: 87,
      output_tokens_details: { reasoning_tokens: 0 },
      total_tokens: 123,
    },
    user: null,
    metadata: {},
  };
  const events = [
    { type: "response.created", response: { ...body, status: "in_progress", output: [], usage: null } },
    ...output.flatMap((item, output_index) => [
      { type: "response.output_item.added", output_index, item },
      { type: "response.output_item.done", output_index, item },
    ]),
    { type: "response.completed", response: body },
  ];
  return { body, events };
}

export const outputMessage = (...content: object[]) => ({
  id: "msg_67ccd2bf17f0819081ff3bb2cf6508e60bb6a6b452d3795b",
  type: "message",
  status: "completed",
  role: "assistant",
  content,
});

export const outputText = (text: string, more: object = {}) => ({
  type: "output_text",
  text,
  annotations: [],
  ...more,
});

function blockEvents(block: any): [object, ...object[]] {
  if (block.type === "text") {
    const citations = (block.citations ?? []).map((citation: object) => ({ type: "citations_delta", citation }));
    return [
      { ...block, text: "", ...(block.citations && { citations: [] }) },
      ...citations,
      { type: "text_delta", text: block.text },
    ];
  }
  if (block.type === "thinking") {
    const { thinking, signature } = block;
    return [
      { ...block, thinking: "", signature: "" },
      { type: "thinking_delta", thinking },
      { type: "signature_delta", signature },
    ];
  }
  return block.input
    ? [
        { ...block, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(block.input) },
      ]
    : [block];
}

export function messagesReply(content: object[], stop_reason = "end_turn", stop_sequence: string | null = null) {
  const usage = {
    input_tokens: 25,
    cache_creation_input_tokens: 0,
    cache_read_input_tokens: 0,
    output_tokens: 40,
    service_tier: "standard",
  };
  const head = { id: "msg_013Zva2CMHLNnXjNJJKqJ2EF", type: "message", role: "assistant", model: "claude-sonnet-4-5" };
  const blocks = content
    .map(blockEvents)
    .flatMap(([content_block, ...deltas], index) => [
      { type: "content_block_start", index, content_block },
      ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ]);
  const opening = {
    ...head,
    content: [],
    stop_reason: null,
    stop_sequence: null,
    usage: { ...usage, output_tokens: 1 },
  };
  return {
    body: { ...head, content, stop_reason, stop_sequence, usage },
    events: [
      { type: "message_start", message: opening },
      ...blocks,
      { type: "message_delta", delta: { stop_reason, stop_sequence }, usage: { output_tokens: 40 } },
      { type: "message_stop" },
    ],
  };
}
