import { isJsonObject, type Json, type JsonObject } from "../../../core/model/index.js";

const BYTES_TYPE =
  /^(?:Buffer|(?:Shared)?ArrayBuffer|DataView|Blob|File|(?:Big)?(?:Int|Uint|Float)\d+(?:Clamped)?Array)$/;
const SIZE_ALONE = /^\[\w+: \d+ bytes\]$/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what tells other bytes from text.
const CONTROL = /[\0-\x08\x0e-\x1a\x1c-\x1f]/;
const UTF_16 = /^(?:\xff\xfe|(?:[ -~\t\r\n]\0){4})/;
/** Such as the files of an archive or the variables of an environment, which NULs set apart. */
const WORDS = /[ -~]{6}/;

export const isBytesType = (type: string) => BYTES_TYPE.test(type);

/** Whether a trace's value has bytes in it, of which it holds only the size. */
export function lacksBytes(value: Json): boolean {
  if (typeof value === "string") return SIZE_ALONE.test(value);
  return (Array.isArray(value) || isJsonObject(value)) && Object.values(value).some(lacksBytes);
}

/** A view of the same memory. */
export function bufferOf(bytes: ArrayBufferView | ArrayBuffer): Buffer {
  return ArrayBuffer.isView(bytes) ? Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength) : Buffer.from(bytes);
}

/** Their text, which can be redacted and read in a diff, or else base64. */
export function bytesAsJson(bytes: Buffer): JsonObject {
  const latin1 = bytes.toString("latin1");
  if (bytes.length % 2 === 0 && UTF_16.test(latin1)) return { encoding: "utf16le", value: bytes.toString("utf16le") };
  const [hasControls, hasWords] = [CONTROL.test(latin1), WORDS.test(latin1)];
  const isUtf8 = process.getBuiltinModule("node:buffer").isUtf8(bytes);
  if (isUtf8 && (hasWords || !hasControls)) return { value: bytes.toString() };
  return hasWords && !hasControls ? { encoding: "latin1", value: latin1 } : { base64: bytes.toString("base64") };
}

/** Undefined where `value` is not text any more. Throws where its length does not suit the type. */
export function bytesOf(type: string, { base64, value, encoding, name, type: mediaType }: JsonObject): unknown {
  const [text, spelling] = typeof base64 === "string" ? [base64, "base64"] : [value, encoding];
  if (typeof text !== "string" || !isBytesType(type)) return undefined;
  // With memory of their own, since a small Buffer lies in a pool that `.buffer` would show.
  const bytes = new Uint8Array(Buffer.from(text, spelling as BufferEncoding));
  const { buffer } = bytes;
  if (type === "Buffer") return Buffer.from(buffer);
  if (type === "Blob") return new Blob([bytes], { type: String(mediaType ?? "") });
  if (type === "File") return new File([bytes], String(name), { type: String(mediaType ?? "") });
  return type.endsWith("ArrayBuffer") ? buffer : new (Reflect.get(globalThis, type))(buffer);
}

/** In letters alone, so that no redactor takes it for a key or a number. */
export function digestOf(type: string, base64: string): string {
  const digest = process.getBuiltinModule("node:crypto").createHash("sha256").update(base64).digest().subarray(0, 16);
  const letters = String.fromCharCode(...digest.map((byte) => 97 + (byte % 26)));
  return `[${type}: ${Buffer.byteLength(base64, "base64")} bytes, digest ${letters}]`;
}
