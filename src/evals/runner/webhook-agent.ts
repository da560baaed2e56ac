import { readMessages } from "../../../core/dialects/index.js";
import type { Span } from "../../../core/model/index.js";
import { isJsonObject } from "../../../core/model/index.js";
import { currentTrace } from "../../../sdk/src/index.js";
import { fromSpanError, startSpan } from "../../../sdk/src/internal.js";
import { quote } from "../../analysis/evaluators/evaluator.js";
import { parseJsonBytes } from "../../formats/parse-json.js";
import { decodeWebhookResponse, TOOLS_UNSEEN } from "../../formats/webhook.js";
import type { Agent } from "./agent.js";

const MAX_RESPONSE_BYTES = 64 * 1024 * 1024;

async function bodyOf(response: Response): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > MAX_RESPONSE_BYTES) throw new Error("The webhook's response is over the limit of 64 MiB.");
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Adds the webhook's tool calls to the current run, moved onto this machine's clock. */
function adopt(spans: Span[], sentAt: number): void {
  const shift = sentAt - (spans[0]?.startTime ?? sentAt);
  for (const { kind, name, input, output, error, status, attributes, startTime, endTime } of spans) {
    startSpan({ kind, name, input, attributes, startTime: startTime + shift })?.end({
      output,
      ...(error && { error: fromSpanError(error) }),
      ...(status === "cancelled" && { status }),
      endTime: (endTime ?? startTime) + shift,
    });
  }
}

/** An agent in any language: it is sent `{ messages, user_id }` and answers `{ reply, traces }`. */
export function webhookAgent(url: string, headers: Record<string, string>): Agent {
  return async (_input, { messages, userId, signal }) => {
    const sentAt = Date.now();
    const request = new Headers(headers);
    request.set("content-type", "application/json");
    const body = JSON.stringify({
      messages: (readMessages(messages) ?? []).map(({ role, content }) => ({ role, content })),
      user_id: userId,
    });
    const response = await fetch(url, { method: "POST", headers: request, body, signal }).catch((error: Error) => {
      const { message, code } = (error.cause ?? error) as NodeJS.ErrnoException;
      throw new Error(`The webhook at ${new URL(url).origin} could not be reached: ${message || code}`);
    });
    const bytes = await bodyOf(response);
    if (!response.ok) throw new Error(`The webhook answered ${response.status}: ${quote(bytes.toString(), 1000)}`);
    try {
      const answer = parseJsonBytes(bytes);
      if (!isJsonObject(answer) || answer.reply === undefined) throw new Error("it has no reply.");
      const { output, spans, metadata } = decodeWebhookResponse(answer);
      const trace = currentTrace();
      if (trace && metadata[TOOLS_UNSEEN]) trace.metadata[TOOLS_UNSEEN] = metadata[TOOLS_UNSEEN];
      adopt(spans, sentAt);
      return output;
    } catch (error) {
      throw new Error(`The webhook's response is not { reply, traces }: ${(error as Error).message}`);
    }
  };
}
