import type { Conversation, Place } from "../../../core/conversation/index.js";
import { addTo, isJsonObject, valueAt } from "../../../core/model/index.js";
import { provenanceOf } from "../provenance/index.js";
import type { Link, Operand, Origin, Source } from "../provenance/types.js";
import type { Finding } from "../summary.js";
import { shown } from "./clip.js";
import { excerptOf } from "./excerpt.js";
import { contentFinder, holds, placeResolver } from "./places.js";
import type { Content, DerivationView, Mark, SourceView, ValueDetail } from "./types.js";

/** More would not be on screen together, and one huge argument must not swell a page of entries. */
const MAX_MARKS = 500;

/** A trace's provenance links, arranged for showing. */
export class Values {
  readonly links: Link[];
  readonly #bySpan = new Map<string | null, Mark[]>();
  readonly #contentAt: (place: Place) => Content;

  constructor(
    conversation: Conversation,
    private readonly entryAt: (place: Place) => number | null,
  ) {
    this.links = provenanceOf(conversation);
    this.#contentAt = contentFinder(conversation);
    this.links.forEach((link, value) => {
      const { place, requestPlace } = link;
      for (const at of requestPlace ? [place, requestPlace] : [place]) {
        addTo(this.#bySpan, at.spanId, { ...at, value, origin: isComposed(link) ? "composed" : link.origin.type });
      }
    });
  }

  marksIn(content: Content): Mark[] {
    return this.#resolved((this.#bySpan.get(content.spanId) ?? []).filter((mark) => holds(content, mark)));
  }

  marksOn(spanId: string | null): Mark[] {
    return this.#resolved(this.#bySpan.get(spanId) ?? []);
  }

  /** The value that a finding is about, if it is about one. */
  valueOf(finding: Finding): number | null {
    const place = placeOf(finding);
    const isSame = (mark: Mark) =>
      place && holds(place, mark) && place.path.length === mark.path.length && `${place.range}` === `${mark.range}`;
    return (place && this.#bySpan.get(place.spanId)?.find(isSame)?.value) ?? null;
  }

  detail(value: number): ValueDetail | undefined {
    const link = this.links[value];
    if (!link) return undefined;
    const { kind, text, tool, place } = link;
    return {
      in: link.in,
      kind,
      text,
      tool,
      place,
      entry: this.entryAt(place),
      origin: isComposed(link) ? { type: "composed" } : this.#origin(link.origin, text),
    };
  }

  #resolved(marks: Mark[]): Mark[] {
    const resolvers = new Map<string, (place: Place) => Place>();
    return marks.slice(0, MAX_MARKS).map(({ value, origin, ...place }) => {
      const content = this.#contentAt(place);
      const key = content.path.join();
      const resolve = resolvers.get(key) ?? placeResolver(content);
      resolvers.set(key, resolve);
      return { ...resolve(place), value, origin };
    });
  }

  #origin(origin: Origin, text: string): ValueDetail["origin"] {
    if (origin.type === "unknown") return origin;
    if (origin.type === "nowhere") return { type: "nowhere", nearest: origin.nearest && this.#source(origin.nearest) };
    return this.#operand({ text, ...origin });
  }

  #operand(operand: Operand): SourceView | DerivationView {
    if (operand.type !== "derived") return this.#source(operand);
    return { ...operand, operands: operand.operands.map((inner) => this.#operand(inner)) };
  }

  #source(source: Source): SourceView {
    const content = this.#contentAt(source.place);
    const place = placeResolver(content)(source.place);
    const { excerpt, excerptPlace } = excerptOf(content, place);
    const start = valueAt(shown(content).value, ...place.path.slice(content.path.length));
    const isShown = start !== undefined && (typeof start !== "string" || (place.range?.[1] ?? 0) <= start.length);
    const name = !place.range && place.path.at(-1) === source.text && { isName: true as const };
    return {
      ...source,
      place: { ...place, ...name },
      entry: isShown ? this.entryAt(source.place) : null,
      excerpt,
      excerptPlace: { ...excerptPlace, ...name },
    };
  }
}

const isComposed = ({ kind, text, origin }: Link) => origin.type === "nowhere" && kind === "text" && /\s/.test(text);

export function placeOf({ evidence }: Finding): Place | undefined {
  const place = isJsonObject(evidence) ? evidence.place : undefined;
  return isJsonObject(place) && Array.isArray(place.path) ? (place as unknown as Place) : undefined;
}
