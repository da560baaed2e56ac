import { MessageReader } from "../../../core/dialects/index.js";
import { endOfString, isJsonObject, type Json, setMember, structured, TextMap } from "../../../core/model/index.js";

/** An object that stands in a list of a JSON text, and in no other such object. */
interface Element {
  text: string;
  value: Json;
  /** The text that it stands in, and its place among that text's elements. */
  owner: ParsedText;
  place: number;
}

interface ParsedText {
  length: number;
  elements: Element[];
  /** Made when an element is first not where it was expected. */
  byText?: TextMap<Element>;
}

const SHORTEST_REMEMBERED = 1024;
/** A history and its tools, for two agents that work side by side. */
const TEXTS_REMEMBERED = 4;
const [QUOTE, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [...'"[]{}'].map((mark) => mark.charCodeAt(0));

/** The index after the object that starts at `start`. */
function endOfObject(text: string, start: number): number {
  let depth = 0;
  for (let at = start; at < text.length; ) {
    const code = text.charCodeAt(at++);
    if (code === QUOTE) at = endOfString(text, at);
    else if (code === OPEN_OBJECT) depth++;
    else if (code === CLOSE_OBJECT && --depth === 0) return at;
  }
  return text.length;
}

/** `text` with `{ "n": 0 }`, `{ "n": 1 }`… in place of its elements. `skip` gives the length of the one at an index. */
function outlineOf(text: string, skip: (start: number) => number): string {
  const isList: boolean[] = [];
  let outline = "";
  let copied = 0;
  for (let at = 0, count = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) at = endOfString(text, at + 1) - 1;
    else if (code === CLOSE_LIST || code === CLOSE_OBJECT) isList.pop();
    else if (code === OPEN_OBJECT && isList.at(-1)) {
      outline += `${text.slice(copied, at)}{"n":${count++}}`;
      copied = at + skip(at);
      at = copied - 1;
    } else if (code === OPEN_LIST || code === OPEN_OBJECT) isList.push(code === OPEN_LIST);
  }
  return outline + text.slice(copied);
}

function filled(outline: Json, elements: Element[]): Json {
  const fill = (item: Json) =>
    isJsonObject(item) ? (elements[item.n as number] as Element).value : filled(item, elements);
  if (Array.isArray(outline)) return outline.map(fill);
  if (isJsonObject(outline)) for (const key in outline) setMember(outline, key, filled(outline[key] as Json, elements));
  return outline;
}

function find(text: string, parsed: ParsedText): Element | undefined {
  if (!parsed.byText) {
    parsed.byText = new TextMap();
    for (const element of parsed.elements.toReversed()) parsed.byText.set(element.text, element);
  }
  return parsed.byText.get(text);
}

/**
 * What the earlier spans of one trace held. OpenTelemetry repeats the history in each model call, as JSON text. A message
 * that comes again is only compared with its earlier copy, and is the same object for all that reads it afterwards.
 */
export class TraceMemory {
  readonly messages = new MessageReader();
  #texts: ParsedText[] = [];

  /** Roughly the characters that it holds. */
  get size(): number {
    return this.#texts.reduce((sum, { length }) => sum + length, 0);
  }

  /** As `structured`. */
  parse(text: Json): Json {
    if (typeof text !== "string" || text.length < SHORTEST_REMEMBERED || !/^\s*[[{]/.test(text))
      return structured(text);
    const parsed: ParsedText = { length: text.length, elements: [] };
    const repeated = new Map<ParsedText, number>();
    let earlier: Element | undefined;
    const outline = outlineOf(text, (start) => {
      earlier = earlier?.owner.elements[earlier.place + 1];
      // The new slice is the one to keep: the earlier one would hold on to all of its text.
      let own = text.slice(start, start + (earlier?.text.length ?? 0));
      if (own !== earlier?.text) {
        own = text.slice(start, endOfObject(text, start));
        earlier = this.#texts.reduce<Element | undefined>((found, other) => found ?? find(own, other), undefined);
      }
      if (earlier) repeated.set(earlier.owner, (repeated.get(earlier.owner) ?? 0) + own.length);
      parsed.elements.push({
        text: own,
        value: earlier?.value ?? structured(own),
        owner: parsed,
        place: parsed.elements.length,
      });
      return own.length;
    });
    const value = structured(outline);
    if (typeof value === "string" || parsed.elements.some((element) => typeof element.value === "string")) return text;
    if (parsed.elements.length === 0) return value;

    // A text takes the place of those that it mostly repeats. The tools' results between two calls are the first to go.
    const others = this.#texts.filter((other) => (repeated.get(other) ?? 0) * 2 < other.length);
    this.#texts = [parsed, ...others.sort((a, b) => b.length - a.length).slice(0, TEXTS_REMEMBERED - 1)];
    return filled(value, parsed.elements);
  }
}

export type MemoryOf = (traceId: string) => TraceMemory;
