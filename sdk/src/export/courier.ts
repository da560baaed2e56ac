import { type Json, valueAt } from "../../../core/model/index.js";
import { cutStep, type Encoded, type Outbound, type Protocol, type Step, wholeWeight } from "./entry.js";
import { type Answer, BAD_HEADER, postWithRetries } from "./http.js";
import { Patience } from "./patience.js";
import { type DeliverySettings, urlOf } from "./settings.js";
import type { Tally } from "./tally.js";

// Under the 1 MB that common proxies accept by default.
const BATCH_BYTES = 900_000;
const SMALLEST_BATCH_BYTES = 32_000;
const SMALLEST_CUT_BYTES = 1000;

const DEADLINE = "the flush did not finish within flushTimeoutMs";

/** Takes redacted entries to the server in batches, and accounts for each one. */
export class Courier {
  /** Shrinks when the server, or a proxy before it, refuses a batch as too large. */
  batchBytes = BATCH_BYTES;
  readonly patience = new Patience();

  constructor(
    private readonly protocol: Protocol,
    private readonly settings: DeliverySettings,
    private readonly tally: Tally,
  ) {}

  /** The entry ready to be sent, cut if it is too large. */
  admit(entry: Outbound): Outbound {
    const { maxSpanBytes } = this.settings;
    return entry.type === "score" || this.protocol.admit(entry, maxSpanBytes) ? entry : this.#cut(entry, maxSpanBytes);
  }

  #cut(step: Step, maxBytes: number): Step {
    const cut = cutStep(step, maxBytes);
    this.protocol.admit(cut, Number.POSITIVE_INFINITY);
    return cut;
  }

  *batchesOf(entries: Outbound[]): Generator<Encoded & { entries: Outbound[] }> {
    for (let rest = entries; rest.length > 0; ) {
      const encoded = this.protocol.encode(rest, this.batchBytes);
      yield { ...encoded, entries: rest.slice(0, encoded.taken) };
      rest = rest.slice(encoded.taken);
    }
  }

  /** Once `signal` is aborted, what is left is dropped. */
  async deliver(entries: Outbound[], signal: AbortSignal): Promise<void> {
    const { settings, protocol, tally, patience } = this;
    const { endpoint } = settings;
    if (!endpoint) return tally.droppedEntries(entries, "the endpoint is not a usable URL");
    for (const batch of this.batchesOf(entries)) {
      const { body, path } = batch;
      const { isRetryable } = protocol;
      const onOutage = (last: Answer) => tally.delayed(causeOf(last, endpoint));
      const answer = await postWithRetries({
        url: urlOf(endpoint, path),
        body,
        settings,
        isRetryable,
        signal,
        patience,
        onOutage,
      });
      if (isTooLarge(answer)) await this.#deliverSmaller(batch.entries, body.length, signal);
      else if (answer.status && answer.status < 300) {
        const { refused, again = [] } = batch.settle(answer.body);
        const unsent = new Set(again);
        tally.sent(
          batch.entries.filter((entry) => !unsent.has(entry)),
          refused,
        );
        await this.deliver(again, signal);
      } else tally.droppedEntries(batch.entries, signal.aborted ? deadlineCause(endpoint) : causeOf(answer, endpoint));
    }
  }

  async #deliverSmaller(entries: Outbound[], refusedBytes: number, signal: AbortSignal): Promise<void> {
    const [first] = entries;
    const half = Math.floor(refusedBytes / 2);
    if (entries.length > 1) {
      this.batchBytes = Math.min(this.batchBytes, Math.max(half, SMALLEST_BATCH_BYTES));
      const middle = Math.ceil(entries.length / 2);
      await this.deliver(entries.slice(0, middle), signal);
      await this.deliver(entries.slice(middle), signal);
      return;
    }
    const step = first?.type === "score" || half < SMALLEST_CUT_BYTES ? undefined : first;
    const cut = step && this.#cut(step, Math.min(half, wholeWeight(step) / 2));
    if (cut && wholeWeight(cut) < wholeWeight(step)) await this.deliver([cut], signal);
    else this.tally.droppedEntries(entries, "the server refused it as too large (413)");
  }
}

/** A trace past the server's limit of spans is refused with 413 too, and smaller requests would not help it. */
function isTooLarge(answer: Answer): boolean {
  return answer.status === 413 && !isPastTraceLimit(answer.body);
}

const isPastTraceLimit = (body: Json | undefined) => valueAt(body, "code") === "trace-limit";

export function deadlineCause(endpoint: URL | undefined): string {
  return `${DEADLINE}${endpoint ? ` (sending to ${endpoint.origin})` : ""}`;
}

function causeOf(answer: Answer, { origin }: URL): string {
  if (answer.status === undefined) {
    if (answer.failure === BAD_HEADER) return "the API key or a header has a character that HTTP does not allow";
    return `${origin} could not be reached (${answer.failure})`;
  }
  if (isPastTraceLimit(answer.body)) return `a run is past the limit that ${origin} sets for one trace`;
  const hint = answer.status === 401 || answer.status === 403 ? " (check the API key)" : "";
  const isWrongPlace = answer.status === 404 || answer.status < 400;
  return `${origin} answered ${answer.status}${isWrongPlace ? " (check the endpoint)" : hint}`;
}
