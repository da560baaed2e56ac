import { Histories } from "../../core/history/index.js";
import type { Json, JsonObject, Span } from "../../core/model/index.js";

/** A page as database format 1 wrote it. Each of a span's lists is a path in it and ranges of the fragment's table. */
export interface FirstPage {
  format: 1;
  head?: object;
  shared: Json[];
  spans: [span: JsonObject, lists: [path: string[], firstsAndCounts: number[]][]][];
}

/** Reads the pages of one trace, in order. */
export class FirstPageReader {
  #table: Json[] = [];
  readonly #histories = new Histories();

  spansOf({ head, shared, spans }: FirstPage): Span[] {
    this.#table = head ? shared : this.#table.concat(shared);
    return spans.map(([span, lists]) => {
      for (const [path, ranges] of lists) {
        const items: Json[] = [];
        for (let range = 0; range < ranges.length; range += 2) {
          const [first = 0, count = 0] = ranges.slice(range, range + 2);
          for (let index = first; index < first + count; index++) items.push(this.#table[index] as Json);
        }
        const owner = path.slice(0, -1).reduce((object, key) => object[key] as JsonObject, span);
        this.#histories.hold(owner, path.at(-1) as string, items);
      }
      return span as unknown as Span;
    });
  }
}
