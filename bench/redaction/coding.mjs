// What the default redactor masks in coding agents' logs, which hold much code and few secrets.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";

const MARKER = /\[REDACTED:(\w+)\]/;
const SAMPLE_SIZE = 50;
const LABELS = JSON.parse(readFileSync(new URL("coding-labels.json", import.meta.url), "utf8"));

export const labelOf = ({ id }) =>
  ["needless", "madeUp", "real"].find((label) => LABELS[label].includes(id)) ?? "unlabelled";

function* recordsIn(folder) {
  for (const name of readdirSync(folder, { recursive: true }).sort()) {
    if (!/\/.*\.(?:jsonl?|traj)(?:\.gz)?$/.test(name)) continue;
    const bytes = readFileSync(join(folder, name));
    const text = (name.endsWith(".gz") ? gunzipSync(bytes) : bytes).toString();
    for (const record of name.includes(".jsonl") ? text.trim().split("\n") : [text]) yield JSON.parse(record);
  }
}

/** Each marker in `redacted`, with what it stands for, worked out from the output alone. */
function* masksInText(original, redacted, key) {
  const pieces = redacted.split(MARKER);
  let start = pieces[0].length;
  for (let index = 1; index < pieces.length; index += 2) {
    // A marker that replaces a number or an object in JSON text brings quotes of its own.
    const isQuoted = pieces[index - 1].endsWith('"') && original[start - 1] !== '"';
    const quote = isQuoted ? /\\*"$/.exec(pieces[index - 1])[0].length : 0;
    const next = pieces[index + 1].slice(quote);
    start -= quote;
    const isLast = index === pieces.length - 2;
    const end = isLast ? original.length - next.length : original.indexOf(next.replace(/\\*"$/, ""), start + 1);
    const before = start === 0 ? `${key}: ` : original.slice(Math.max(start - 60, 0), start);
    yield { type: pieces[index], value: original.slice(start, end), before, after: original.slice(end, end + 20) };
    start = end + next.length;
  }
}

function* masksIn(original, redacted, key = "") {
  if (original === redacted) return;
  if (typeof redacted === "string") {
    yield* masksInText(typeof original === "string" ? original : JSON.stringify(original), redacted, key);
    return;
  }
  const copies = Object.entries(redacted);
  for (const [index, [name, value]] of Object.entries(original).entries()) {
    yield* masksIn(name, copies[index][0]);
    yield* masksIn(value, copies[index][1], name);
  }
}

/** Counts the masks by type, and takes as a sample the distinct ones with the lowest digests. */
export function codingMasks(dataFolder, redact) {
  const [counts, distinct] = [new Map(), new Map()];
  let characters = 0;
  for (const record of recordsIn(join(dataFolder, "coding"))) {
    characters += JSON.stringify(record).length;
    for (const mask of masksIn(record, redact(record))) {
      const id = createHash("sha256")
        .update(mask.before.slice(-20) + mask.value)
        .digest("hex")
        .slice(0, 10);
      counts.set(mask.type, (counts.get(mask.type) ?? 0) + 1);
      if (!distinct.has(id)) distinct.set(id, { id, ...mask });
    }
  }
  const all = [...distinct.values()].sort((a, b) => (a.id < b.id ? -1 : 1));
  return { characters, counts: [...counts].sort((a, b) => b[1] - a[1]), all, sample: all.slice(0, SAMPLE_SIZE) };
}
