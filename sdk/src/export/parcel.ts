import type { Score, Span, TraceHeader } from "../../../core/model/index.js";
import type { Redactor } from "../../../core/redaction/index.js";
import { beginOutgoing, type Outgoing, redactorFailure } from "../tracing/outgoing.js";
import { DROPPED_SPANS } from "../tracing/recorder.js";
import type { RecordingSpan } from "../tracing/recording-span.js";
import { cutEntry, type Outbound, spanEntry, traceEntry } from "./entry.js";

/** The run, or other origin, that parcels belong to. */
export interface Source {
  /** Null where nothing is to be masked, or all has been. */
  readonly redactor: Redactor | null;
  /** How the payloads were masked before they got here. */
  readonly redaction?: TraceHeader["redaction"];
  /** Set once its redactor has thrown. Nothing more of it is sent. */
  failure?: string;
  /** How many of its spans have been lost so far. A header that is sent later says so. */
  droppedSpans?: number;
}

/** Records as they wait in the queue: not yet redacted or serialised, which is kept off the app's own path. */
export interface Parcel {
  source: Source;
  spans: (RecordingSpan | Span)[];
  header?: TraceHeader;
  score?: Score;
  /** Roughly the memory that it holds. */
  bytes: number;
}

/** Redacts parcels that are sent together, so that content repeated between them is scanned once. */
export function openParcels(parcels: Parcel[], maxSpanBytes: number): Outbound[] {
  const passes = new Map<Redactor | null, Outgoing>();
  const opened = parcels.map((parcel) => {
    const { source } = parcel;
    try {
      const outgoing = passes.get(source.redactor) ?? beginOutgoing(source.redactor, { sharesUnchanged: true });
      passes.set(source.redactor, outgoing);
      return source.failure ? [] : entriesOf(parcel, outgoing);
    } catch (error) {
      source.failure = redactorFailure(error);
      return [];
    }
  });
  const records: Outbound[] = [];
  const scores: Outbound[] = [];
  for (const [index, entries] of opened.entries()) {
    if (parcels[index]?.source.failure) continue;
    for (const entry of entries) {
      if (entry.type === "score") scores.push(entry);
      else records.push(entry.weight > maxSpanBytes ? cutEntry(entry, maxSpanBytes) : entry);
    }
  }
  return records.concat(scores);
}

function entriesOf({ source, spans, header, score }: Parcel, outgoing: Outgoing): Outbound[] {
  const redaction = outgoing.mode ?? source.redaction;
  const entries = spans.map((span) => spanEntry(outgoing.span(span), { redaction, source }));
  if (header) entries.push(traceEntry(withLosses(outgoing.header(header), source)));
  if (score) {
    const record = score.comment ? { ...score, comment: String(source.redactor?.(score.comment)) } : score;
    entries.push({ type: "score", record, weight: 0 });
  }
  return entries;
}

function withLosses(header: TraceHeader, { droppedSpans }: Source): TraceHeader {
  if (!droppedSpans) return header;
  const total = droppedSpans + (Number(header.metadata[DROPPED_SPANS]) || 0);
  return { ...header, metadata: { ...header.metadata, [DROPPED_SPANS]: total } };
}
