const QUOTE = 0x22;
const BACKSLASH = 0x5c;
/** Up to this length, copying characters is quicker than calling Node's encoder. */
const SHORT_TEXT = 32;
/** The longest that a character of a string can become: `\u001f`. */
const MOST_BYTES_PER_UNIT = 6;

/** How JSON spells each ASCII character that cannot stand in a string as it is. */
const ESCAPES = Array.from({ length: 256 }, (_, code) => {
  const spelled = JSON.stringify(String.fromCharCode(code)).slice(1, -1);
  return spelled.length > 1 ? spelled : "";
});

const PIECE = 4096;
const ENCODED = Buffer.allocUnsafeSlow(PIECE * 3);
const ENCODED_WORDS = new DataView(ENCODED.buffer);

/**
 * Writes JSON straight to UTF-8, which on Node 20 takes half the time of `JSON.stringify` and leaves no text to collect.
 * A lone surrogate becomes U+FFFD, as it would on the server.
 */
export class JsonWriter {
  /** In bytes. Lowering it takes back what was written since. */
  length = 0;
  #buffer: Buffer;
  #words: DataView;

  /** `expectedBytes` spares it from growing. */
  constructor(expectedBytes: number) {
    this.#buffer = Buffer.allocUnsafeSlow(expectedBytes);
    this.#words = new DataView(this.#buffer.buffer);
  }

  /** For punctuation, names and numbers: ASCII that needs no escape. */
  raw(ascii: string): void {
    const buffer = this.#reserve(ascii.length);
    let at = this.length;
    for (let index = 0; index < ascii.length; index++) buffer[at++] = ascii.charCodeAt(index);
    this.length = at;
  }

  string(text: string): void {
    if (text.length <= SHORT_TEXT && this.#plainAscii(text)) return;
    this.raw('"');
    for (let start = 0; start < text.length; ) {
      let end = start + PIECE;
      if (end < text.length && (text.codePointAt(end - 1) as number) > 0xffff) end--;
      this.#piece(text.slice(start, end));
      start = end;
    }
    this.raw('"');
  }

  /** An object with at least one member, left open for more. */
  opening(members: object): void {
    const text = JSON.stringify(members);
    this.length += this.#reserve(text.length * 3).write(text, this.length) - 1;
  }

  append(bytes: Uint8Array): void {
    this.#reserve(bytes.length).set(bytes, this.length);
    this.length += bytes.length;
  }

  bytes(): Buffer {
    return this.#buffer.subarray(0, this.length);
  }

  /** False, with nothing written, for text that needs encoding or escaping. */
  #plainAscii(text: string): boolean {
    const buffer = this.#reserve(text.length + 2);
    let at = this.length;
    buffer[at++] = QUOTE;
    for (let index = 0; index < text.length; index++) {
      const code = text.charCodeAt(index);
      if (code < 0x20 || code > 0x7f || code === QUOTE || code === BACKSLASH) return false;
      buffer[at++] = code;
    }
    buffer[at++] = QUOTE;
    this.length = at;
    return true;
  }

  #piece(text: string): void {
    const count = ENCODED.write(text);
    const buffer = this.#reserve(text.length * MOST_BYTES_PER_UNIT);
    const words = this.#words;
    let at = this.length;
    for (let index = 0; index < count; ) {
      for (; index + 4 <= count; index += 4, at += 4) {
        const word = ENCODED_WORDS.getInt32(index, true);
        if (needsEscape(word)) break;
        words.setInt32(at, word, true);
      }
      for (const end = Math.min(index + 4, count); index < end; index++) {
        const byte = ENCODED[index] as number;
        const spelled = ESCAPES[byte] as string;
        if (spelled.length === 0) buffer[at++] = byte;
        else for (let letter = 0; letter < spelled.length; letter++) buffer[at++] = spelled.charCodeAt(letter);
      }
    }
    this.length = at;
  }

  #reserve(count: number): Buffer {
    if (this.length + count > this.#buffer.length) this.#grow((this.length + count) * 2);
    return this.#buffer;
  }

  #grow(size: number): void {
    const larger = Buffer.allocUnsafeSlow(size);
    larger.set(this.bytes());
    this.#buffer = larger;
    this.#words = new DataView(larger.buffer);
  }
}

/** Whether any of four bytes is a control character, a quote or a backslash: subtracting borrows only from those. */
function needsEscape(word: number): boolean {
  const quotes = word ^ 0x22222222;
  const backslashes = word ^ 0x5c5c5c5c;
  return (((word - 0x20202020) | (quotes - 0x01010101) | (backslashes - 0x01010101)) & ~word & 0x80808080) !== 0;
}
