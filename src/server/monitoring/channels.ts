import { createHmac, randomBytes } from "node:crypto";
import type { StoredChannel } from "../../store/monitoring/types.js";
import { HttpError } from "../errors.js";
import type { Services } from "../services.js";
import { lockedMessage } from "./locked.js";
import type { AlertMessage } from "./messages.js";

export const SEND_TIMEOUT_MS = 10_000;
const SECRET_PREFIX = "whsec_";

export const newSecret = () => SECRET_PREFIX + randomBytes(32).toString("base64");

/** As Standard Webhooks has it, so that its libraries can verify a request. */
function signatureHeaders(secret: string, id: string, body: string) {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const key = Buffer.from(secret.slice(SECRET_PREFIX.length), "base64");
  const signature = createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64");
  return { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": `v1,${signature}` };
}

/** Slack reads `<!channel>` as a mention and `<url|words>` as a link. */
const escaped = (text: string) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

function slackMessage({ data: { project, summary, url, rule } }: AlertMessage) {
  const plain = (text: string) => ({ type: "plain_text", text: escaped(text), emoji: false });
  const link = { type: "mrkdwn", text: `<${escaped(url)}|Open in Tellwatch>`, verbatim: true };
  return {
    text: escaped(summary),
    mrkdwn: false,
    unfurl_links: false,
    unfurl_media: false,
    blocks: [
      { type: "section", text: plain(summary) },
      { type: "context", elements: [plain(rule ? `${rule.name}, in ${project}` : project), link] },
    ],
  };
}

export interface SendFailure {
  /** It names neither the URL, whose path may be a secret, nor anything that the receiver wrote. */
  message: string;
  /** The receiver wants no more. */
  isFinal?: boolean;
  retryAfterMs?: number;
}

function failureOf(error: Error): SendFailure {
  if (error instanceof HttpError) return { message: error.message };
  if (error.name === "TimeoutError") return { message: `The receiver gave no answer in ${SEND_TIMEOUT_MS / 1000} s.` };
  const { code = error.name } = (error.cause ?? {}) as { code?: string };
  return { message: `The receiver could not be reached (${code}).` };
}

/** Undefined when it was delivered. `id` stays the same in every attempt, so that a receiver can tell a repeat. */
export async function send(
  { fetch }: Services,
  { type, url, secret }: StoredChannel,
  id: string,
  message: AlertMessage,
): Promise<SendFailure | undefined> {
  if (url === undefined || secret === undefined) return { message: lockedMessage("The channel's URL") };
  const body = JSON.stringify(type === "slack" ? slackMessage(message) : message);
  const signature = secret === null ? {} : signatureHeaders(secret, id, body);
  const headers = { "content-type": "application/json", "user-agent": "Tellwatch", ...signature };
  try {
    const response = await fetch(url, { method: "POST", headers, body, signal: AbortSignal.timeout(SEND_TIMEOUT_MS) });
    await response.body?.cancel().catch(() => {});
    if (response.ok) return undefined;
    const retryAfterMs = Number(response.headers.get("retry-after")) * 1000 || 0;
    return { message: `The receiver answered ${response.status}.`, isFinal: response.status === 410, retryAfterMs };
  } catch (error) {
    return failureOf(error as Error);
  }
}
