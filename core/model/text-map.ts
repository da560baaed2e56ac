/** V8 hashes longer strings by their length alone, so a Map of many would be quadratic. */
const LONGEST_HASHED = 16_383;
const SAMPLES = 8;

/**
 * A map keyed by long texts. A Map would hash every character of each, which costs about half as much as scanning it;
 * this reads a few, and the rest only of texts that those do not tell apart.
 */
export class TextMap<Value> {
  readonly #slots = new Map<number | string, { text: string; value: Value }>();
  #pieces: Map<string, number> | undefined;

  get(text: string): Value | undefined {
    const held = this.#slots.get(sampleOf(text));
    return (held && held.text !== text ? this.#slots.get(this.#wholeKeyOf(text)) : held)?.value;
  }

  set(text: string, value: Value): void {
    const sample = sampleOf(text);
    const isTaken = (this.#slots.get(sample)?.text ?? text) !== text;
    this.#slots.set(isTaken ? this.#wholeKeyOf(text) : sample, { text, value });
  }

  /** The numbers of its pieces, each of which V8 hashes in full. */
  #wholeKeyOf(text: string): string {
    this.#pieces ??= new Map();
    let key = "";
    for (let at = 0; at < text.length; at += LONGEST_HASHED) {
      const piece = text.slice(at, at + LONGEST_HASHED);
      if (!this.#pieces.has(piece)) this.#pieces.set(piece, this.#pieces.size);
      key += `${this.#pieces.get(piece)} `;
    }
    return key;
  }
}

function sampleOf(text: string): number {
  let sample = text.length;
  for (let index = 0; index <= SAMPLES; index++) {
    sample = (Math.imul(sample, 31) + text.charCodeAt((((text.length - 1) * index) / SAMPLES) | 0)) & 0x3fffffff;
  }
  return sample;
}
