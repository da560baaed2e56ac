import { cachedByName } from "../../../core/model/index.js";
import { wordSet, wordsOfName } from "../language/text.js";
import { idKey } from "./figures.js";

const ID_WORDS = wordSet("id ids uuid guid sku ref reference number no num arn isbn pnr sha");

/** A field whose name says that it holds an identifier: `orderId`, `item_ids`, `tracking_number`. */
export const isIdField = cachedByName((name) => {
  const words = wordsOfName(name);
  const last = words.at(-1) ?? "";
  if (!ID_WORDS.has(last)) return false;
  return (
    !["number", "no", "num"].includes(last) ||
    (words.length > 1 && !/^(?:page|line|step|max|thought)/.test(words.at(-2) ?? ""))
  );
});

/** How many characters differ between two keys, counting a swap of neighbours as one; `Infinity` past `most`. */
export function slipsBetween(a: string, b: string, most: number): number {
  if (a.length !== b.length) {
    const [short, long] = a.length < b.length ? [a, b] : [b, a];
    let same = 0;
    while (same < short.length && short[same] === long[same]) same++;
    return long.length === short.length + 1 && long.endsWith(short.slice(same)) ? 1 : Number.POSITIVE_INFINITY;
  }
  let slips = 0;
  for (let at = 0; at < a.length && slips <= most; at++) {
    if (a[at] === b[at]) continue;
    slips++;
    if (a[at] === b[at + 1] && a[at + 1] === b[at]) at++;
  }
  return slips <= most ? slips : Number.POSITIVE_INFINITY;
}

/** Every key that is one slip from this one. */
export function* slipsFrom(key: string): Generator<string> {
  for (let at = 0; at <= key.length; at++) {
    const [head, tail] = [key.slice(0, at), key.slice(at + 1)];
    yield head + tail;
    yield head + tail.charAt(0) + key.charAt(at) + tail.slice(1);
    for (const other of "0123456789abcdefghijklmnopqrstuvwxyz")
      yield* [head + other + tail, head + other + key.slice(at)];
  }
}

/** The series that an id may be of. `ORD-1042` shares one with `ORD-7731`, and `X7K2P9` with `4WQ150`. */
export function seriesOf(text: string): string[] {
  const key = idKey(text);
  if (/^[\da-f]{32}$/.test(key)) return ["uuid"];
  const prefix = /^([a-z]*)\d{3,}$/.exec(key)?.[1] ?? /^([a-z]{2,12})[-_][\w-]*\d/i.exec(text)?.[1]?.toLowerCase();
  const series = prefix || (prefix === "" && key.length >= 7) ? [`${prefix} ${key.length}`] : [];
  return /^(?!\d+$)[A-Z\d]{6,}$/.test(text) ? [...series, `CODE ${key.length}`] : series;
}

const STANDARD = /^(?:iso|iec|ieee|rfc|sha|aes|rsa|utf|cve|cwe|pep|ecma|covid|gpt|fips|nist|hmac|rtx|gtx)[-_]?\d/i;
const ID_SHAPES = [
  /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i,
  /^[A-Z]{1,6}[-_](?:\d{3,}|[A-Z\d]*\d[A-Z\d]*-\d{3,})(?:-\d+)*$/,
  /^(?:[a-z]{2,12}_){1,3}(?=(?:[A-Za-z]*\d){2})[A-Za-z\d]{4,}$/,
  /^(?=(?:[a-z]*\d){4})(?=\d*[a-z])[a-z\d]{12,}$/i,
];

/** Nobody would take it for a word or a product's name: a UUID, `INV-2024-0012`, `ord_8f3k2`, a long code. */
export function looksLikeId(text: string): boolean {
  return ID_SHAPES.some((shape) => shape.test(text)) && !STANDARD.test(text);
}
