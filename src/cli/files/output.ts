import { createWriteStream, statSync } from "node:fs";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { Option } from "commander";
import { terminalText } from "../terminal.js";
import type { Reporter } from "./reporter.js";

export function outputOption(): Option {
  return new Option("-o, --output <file>", "write to this file, gzipped if it ends in .gz (default: standard output)");
}

/** Opening a file to write empties it, so it must not be one that is still to be read. */
export function refuseOverwriting(output: string | undefined, inputs: string[]): void {
  const identity = (path: string) => {
    const stats = statSync(path, { throwIfNoEntry: false, bigint: true });
    return stats?.isFile() ? `${stats.dev}:${stats.ino}` : undefined;
  };
  const target = output === undefined ? undefined : identity(output);
  if (target !== undefined && inputs.some((input) => identity(input) === target)) {
    throw new Error(`${output} is also the input. Give --output another file.`);
  }
}

/** To a file or to standard output. A file is left as it was when none of the input could be read. */
export async function writeOutput(
  source: AsyncIterable<string | Uint8Array>,
  output: string | undefined,
  reporter: Reporter,
): Promise<void> {
  const rest = source[Symbol.asyncIterator]();
  const first = await rest.next();
  if (first.done && reporter.problems > 0) return;
  const chunks = (async function* () {
    if (!first.done) yield first.value;
    yield* { [Symbol.asyncIterator]: () => rest };
  })();
  // A pipe gets the exact bytes, and a terminal nothing that it would obey. A chunk may end inside a character.
  const decoder = new TextDecoder();
  const shown = (chunk: string | Uint8Array) =>
    process.stdout.isTTY
      ? terminalText(decoder.decode(Buffer.from(chunk), { stream: true }).replaceAll("\r\n", "\n"))
      : chunk;
  if (output === undefined || output === "-") for await (const chunk of chunks) await reporter.print(shown(chunk));
  else if (output.endsWith(".gz")) await pipeline(chunks, createGzip(), createWriteStream(output));
  else await pipeline(chunks, createWriteStream(output));
}
