/** V8 hashes longer strings by their length alone, so a Map of many would be quadratic. */
const LONGEST_HASHED = 16_383;
const SAMPLES = 8;

/**
 * A cache keyed by long texts. A Map would hash every character of each, which costs about half as much as scanning
 * it; this reads a few, and the rest only of texts that those do not tell apart. It may forget a very long one.
 */
export class TextMap<Value> {
  readonly #slots = new Map<number | string, { text: string; value: Value }>();

  get(text: string): Value | undefined {
    let held = this.#slots.get(sampleOf(text));
    if (held && held.text !== text) held = this.#slots.get(text);
    return held?.value;
  }

  set(text: string, value: Value): void {
    const sample = sampleOf(text);
    const isTaken = text.length <= LONGEST_HASHED && (this.#slots.get(sample)?.text ?? text) !== text;
    this.#slots.set(isTaken ? text : sample, { text, value });
  }
}

function sampleOf(text: string): number {
  let sample = text.length;
  for (let index = 0; index <= SAMPLES; index++) {
    sample = (Math.imul(sample, 31) + text.charCodeAt((((text.length - 1) * index) / SAMPLES) | 0)) & 0x3fffffff;
  }
  return sample;
}
