import { warn } from "../tracing/warn.js";
import type { Outbound } from "./entry.js";
import type { Parcel } from "./parcel.js";

/** Counts since the client was made. A span or a run counts once it has ended. */
export interface DeliveryStats {
  sentSpans: number;
  droppedSpans: number;
  /** Spans that were sent with their payloads cut. */
  truncatedSpans: number;
  sentTraces: number;
  droppedTraces: number;
  sentScores: number;
  droppedScores: number;
  /** Roughly the memory that unsent records hold now. */
  queuedBytes: number;
}

const SENT = { span: "sentSpans", trace: "sentTraces", score: "sentScores" } as const;
const DROPPED = { span: "droppedSpans", trace: "droppedTraces", score: "droppedScores" } as const;

const hasEnded = (record: object) => !("status" in record) || record.status !== "running";

/** Counts what became of every record, and says once for each cause that some were lost. */
export class Tally {
  readonly stats: DeliveryStats = {
    sentSpans: 0,
    droppedSpans: 0,
    truncatedSpans: 0,
    sentTraces: 0,
    droppedTraces: 0,
    sentScores: 0,
    droppedScores: 0,
    queuedBytes: 0,
  };
  readonly #warned = new Set<string>();

  /** `refused`: how many of them the server said that it could not use. */
  sent(entries: Outbound[], refused: number): void {
    for (const entry of entries) {
      const { type, record } = entry;
      if (!hasEnded(record)) continue;
      this.stats[SENT[type]]++;
      if (entry.type === "score" || !entry.wasCut) continue;
      if (type === "span") this.stats.truncatedSpans++;
      this.#warnOnce("an oversized payload was cut; the trace shows where");
    }
    if (refused === 0) return;
    const type = entries[0]?.type === "score" ? "score" : "span";
    this.stats[SENT[type]] -= Math.min(refused, this.stats[SENT[type]]);
    this.stats[DROPPED[type]] += refused;
    this.#warnOnce("trace data was dropped: the server refused part of a batch");
  }

  delayed(cause: string): void {
    this.#warnOnce(`traces are waiting to be sent: ${cause}`);
  }

  droppedEntries(entries: Outbound[], cause: string): void {
    for (const entry of entries) {
      if (!hasEnded(entry.record)) continue;
      this.stats[DROPPED[entry.type]]++;
      if (entry.type === "span") entry.source.droppedSpans = (entry.source.droppedSpans ?? 0) + 1;
    }
    if (entries.length > 0) this.#warnOnce(`trace data was dropped: ${cause}`);
  }

  droppedParcel({ source, spans, header, score }: Parcel, cause: string): void {
    const endedSpans = spans.filter(hasEnded).length;
    source.droppedSpans = (source.droppedSpans ?? 0) + endedSpans;
    this.stats.droppedSpans += endedSpans;
    if (header && hasEnded(header)) this.stats.droppedTraces++;
    if (score) this.stats.droppedScores++;
    this.#warnOnce(`trace data was dropped: ${cause}`);
  }

  #warnOnce(message: string): void {
    if (this.#warned.has(message)) return;
    this.#warned.add(message);
    warn(`${message}. This is said once; \`stats\` on the client keeps count.`);
  }
}
