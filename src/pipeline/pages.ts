import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";
import type { Json, Span, TraceHeader } from "../../core/model/index.js";
import type { Fragment } from "../formats/fragment.js";
import type { Chunk } from "../store/database/schema.js";
import { spanKeysOf } from "../store/traces/chunks.js";
import { type PackedSpan, SpanPacker, unpackSpan } from "./shared-values.js";

// A fragment is stored as pages of Brotli-compressed JSON. A page refers only to shared values in itself and in earlier
// pages, so the start of a long trace can be read alone.

const FORMAT = 1;
const PAGE_SPANS = 200;
const PAGE_CHARACTERS = 1 << 20;

export interface StoredFragment extends Fragment {
  /** Set on a merged trace: the header, sent or derived, that goes with these spans in this order. */
  assembled?: TraceHeader;
}

interface Page {
  format: number;
  /** On the first page only. */
  head?: Omit<StoredFragment, "spans">;
  shared: Json[];
  spans: PackedSpan[];
}

/** JSON.stringify escapes a surrogate only when it stands alone. */
const wellFormed = (json: string) =>
  json.includes("\\ud")
    ? json.replace(/\\(?:\\|ud[89a-f]..)/g, (found) => (found === "\\\\" ? found : "\ufffd"))
    : json;

function chunkOf(json: string, first_span: number, spans: Span[]): Chunk {
  const text = Buffer.from(wellFormed(json));
  // On real runs, quality 1 is as small as gzip's quickest level, at under half its cost.
  const body = brotliCompressSync(text, { params: { [constants.BROTLI_PARAM_QUALITY]: 1 } });
  return { first_span, bytes: text.length, span_keys: spanKeysOf(spans), body };
}

export function encodeFragment({ spans, exclusive: _, ...head }: StoredFragment): Chunk[] {
  const packer = new SpanPacker();
  const chunks: Chunk[] = [];
  let next = 0;
  do {
    const first = next;
    const packed: string[] = [];
    for (let length = 0; next < spans.length && packed.length < PAGE_SPANS; ) {
      const text = JSON.stringify(packer.pack(spans[next++] as Span));
      packed.push(text);
      length += text.length;
      if (length + packer.addedLength > PAGE_CHARACTERS) break;
    }
    const start = first === 0 ? `"head":${JSON.stringify(head)},` : "";
    const json = `{"format":${FORMAT},${start}"shared":[${packer.added.splice(0)}],"spans":[${packed}]}`;
    packer.addedLength = 0;
    chunks.push(chunkOf(json, first, spans.slice(first, next)));
  } while (next < spans.length);
  return chunks;
}

/** The fragments in a trace's chunks, which must come in the order of `seq` and then `first_span`. */
export function decodeFragments(chunks: Pick<Chunk, "first_span" | "body">[]): StoredFragment[] {
  const several = chunks.some((chunk, at) => at > 0 && chunk.first_span === 0);
  const known = new Map<string, Json>();
  const acrossFragments = (value: Json) => {
    const text = JSON.stringify(value);
    if (!known.has(text)) known.set(text, value);
    return known.get(text) as Json;
  };

  const fragments: StoredFragment[] = [];
  let table: Json[] = [];
  for (const { body } of chunks) {
    const page: Page = JSON.parse(brotliDecompressSync(body).toString());
    if (page.head) {
      fragments.push({ ...page.head, spans: [] });
      table = [];
    }
    for (const value of page.shared) table.push(several ? acrossFragments(value) : value);
    for (const span of page.spans) fragments.at(-1)?.spans.push(unpackSpan(span, table));
  }
  return fragments;
}
