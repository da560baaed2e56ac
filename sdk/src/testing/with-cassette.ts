import { existsSync } from "node:fs";
import { withInterceptor } from "../tracing/context.js";
import { prepareReplay } from "../tracing/replay-preparation.js";
import { type Cassette, readCassette, writeCassette } from "./cassette.js";
import { DivergenceError } from "./divergence.js";
import { CASSETTE_MODES, type CassetteMode, Playback, type PlaybackOptions } from "./playback.js";

export interface CassetteOptions extends Omit<PlaybackOptions, "mode"> {
  /** Defaults to `TELLWATCH_CASSETTE_MODE`, else `strict`. */
  mode?: CassetteMode | undefined;
  /** With `fallthrough` or `live-model`: the file is rewritten with this run's calls. */
  recordNew?: boolean | undefined;
}

function open(source: string | Cassette, mode: CassetteMode, isSaved: boolean): Cassette {
  if (typeof source !== "string") return source;
  if (mode !== "record" && existsSync(source)) return readCassette(source);
  if (isSaved) return { metadata: {}, calls: [] };
  throw new Error(`There is no cassette at ${source}. Record it with TELLWATCH_CASSETTE_MODE=record.`);
}

/**
 * Runs `fn` with its model and tool calls answered from a cassette, or recorded into one.
 * Rejects with a DivergenceError if the run leaves the cassette, even when the agent catches that error.
 */
export async function withCassette<T>(source: string | Cassette, fn: () => T): Promise<Awaited<T>>;
export async function withCassette<T>(
  source: string | Cassette,
  options: CassetteOptions,
  fn: () => T,
): Promise<Awaited<T>>;
export async function withCassette<T>(source: string | Cassette, ...rest: [() => T] | [CassetteOptions, () => T]) {
  const [options, fn] = rest.length === 1 ? [{}, rest[0]] : rest;
  const mode = options.mode ?? ((process.env.TELLWATCH_CASSETTE_MODE || "strict") as CassetteMode);
  if (!CASSETTE_MODES.includes(mode)) {
    throw new Error(`"${mode}" is not a cassette mode. Use one of ${CASSETTE_MODES.join(", ")}.`);
  }
  const isSaved =
    mode === "record" || (options.recordNew === true && (mode === "fallthrough" || mode === "live-model"));
  const { metadata, calls } = open(source, mode, isSaved);
  const playback = new Playback(calls, { ...options, mode });
  await prepareReplay();
  const [ending] = await Promise.allSettled([(async () => withInterceptor(playback, fn))()]);

  const divergence = playback.divergence(ending.status === "fulfilled");
  if (divergence) throw new DivergenceError(divergence);
  // A run that threw is saved too, since a failure path is worth replaying.
  if (isSaved && typeof source === "string") writeCassette(source, { metadata, calls: await playback.recording() });
  if (ending.status === "rejected") throw ending.reason;
  return ending.value;
}
