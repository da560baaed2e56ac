import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";
import { type Packed, SharedTable, type SharedValues } from "../../core/history/index.js";
import type { Span, TraceHeader } from "../../core/model/index.js";
import type { Fragment, PackedFragment } from "../formats/fragment.js";
import type { Chunk } from "../store/database/schema.js";
import { spanKeysOf } from "../store/traces/chunks.js";
import { type FirstPage, FirstPageReader } from "./first-pages.js";
import { unpackersByTable, unpackSteps } from "./unpack-trace.js";

// A fragment is stored as pages of Brotli-compressed JSON, in the encoding of `core/history`. A page refers only to
// shared values in itself and in earlier pages, so the start of a long trace can be read alone.

const FORMAT = 2;
export const PAGE_SPANS = 200;
const PAGE_CHARACTERS = 1 << 20;

export interface StoredFragment extends Fragment {
  /** Set on a merged trace: the header, sent or derived, that goes with these spans in this order. */
  assembled?: TraceHeader;
}

interface Page {
  format: typeof FORMAT;
  /** On a fragment's first page only. Fragments that name one `table` share its values. */
  head?: Omit<StoredFragment, "spans"> & { table?: string | undefined };
  shared: SharedValues;
  spans: Span[];
}

/** JSON.stringify escapes a surrogate only when it stands alone. */
const wellFormed = (json: string) =>
  json.includes("\\ud")
    ? json.replace(/\\(?:\\|ud[89a-f]..)/g, (found) => (found === "\\\\" ? found : "\ufffd"))
    : json;

function chunkOf(page: Omit<Page, "format">, first_span: number): Chunk {
  const text = Buffer.from(wellFormed(JSON.stringify({ format: FORMAT, ...page })));
  // On real runs, quality 1 is as small as gzip's quickest level, at under half its cost.
  const body = brotliCompressSync(text, { params: { [constants.BROTLI_PARAM_QUALITY]: 1 } });
  return { first_span, bytes: text.length, span_keys: spanKeysOf(page.spans), body };
}

/** A fragment as it arrived, in one page. */
export function encodeArrival({ traceId, header, redaction, table, shared, spans }: PackedFragment): Chunk[] {
  return [chunkOf({ head: { traceId, header, redaction, table: table?.id }, shared, spans }, 0)];
}

/** A whole trace, in as many pages as it needs. */
export function encodeMerged({ spans, header, assembled, ...rest }: StoredFragment): Chunk[] {
  const table = new SharedTable();
  const [sent, whole] = [header && table.pack(header), assembled && table.pack(assembled)];
  const head = { ...rest, header: sent?.value, assembled: whole?.value };
  const chunks: Chunk[] = [];
  let next = 0;
  do {
    const first = next;
    const packed: Packed<Span>[] = [];
    for (
      let limit = table.weight + PAGE_CHARACTERS;
      next < spans.length && packed.length < PAGE_SPANS && table.weight < limit;
    ) {
      const span = table.pack(spans[next++] as Span);
      packed.push(span);
      limit -= span.weight;
    }
    const shared = table.take([sent, whole, ...packed].flatMap((step) => step?.needs ?? []));
    chunks.push(chunkOf({ ...(first === 0 && { head }), shared, spans: packed.map(({ value }) => value) }, first));
  } while (next < spans.length);
  return chunks;
}

/** The fragments in a trace's chunks, which must come in the order of `seq` and then `first_span`. */
export function decodeFragments(chunks: Pick<Chunk, "body">[]): StoredFragment[] {
  const fragments: StoredFragment[] = [];
  const unpackerOf = unpackersByTable();
  let unpacker = unpackerOf(undefined);
  const firstPages = new FirstPageReader();
  for (const { body } of chunks) {
    const page: Page | FirstPage = JSON.parse(brotliDecompressSync(body).toString());
    if (page.head) {
      const { table, ...head } = page.head as NonNullable<Page["head"]>;
      fragments.push({ ...head, spans: [] });
      unpacker = unpackerOf(table);
    }
    if (page.format === FORMAT)
      unpackSteps(unpacker, page.shared, [page.head?.header, page.head?.assembled, ...page.spans]);
    for (const span of page.format === FORMAT ? page.spans : firstPages.spansOf(page))
      fragments.at(-1)?.spans.push(span);
  }
  return fragments;
}
