import { existsSync } from "node:fs";
import { relative } from "node:path";
import type { Json } from "../../../core/model/index.js";
import { DEFAULT_REDACTOR } from "../../../core/redaction/index.js";
import type { CassetteMode } from "../../../sdk/src/internal.js";
import { type Cassette, readCassette, writeCassette } from "../../../sdk/src/internal.js";
import type { Trial } from "../experiment.js";
import type { Attempt, AttemptPlayback, AttemptResult } from "./attempt.js";

export interface CassetteUse {
  mode: CassetteMode;
  /** Where a strict replay does not pass, run live and keep that recording if it does. */
  update: boolean;
  ignore: string[];
  realTools: string[];
}

export const isOffline = ({ mode, update }: Pick<CassetteUse, "mode" | "update">) =>
  !update && (mode === "strict" || mode === "lenient");

/** One case's cassette, for the length of an experiment. Its repetitions all start from the file as it was. */
export class CaseCassette {
  readonly #recorded: Cassette | undefined;
  /** How the run that was written ended. */
  #written: Trial["status"] | undefined;

  /** Throws if the file cannot be read. */
  constructor(
    private readonly file: string,
    private readonly use: CassetteUse,
  ) {
    this.#recorded = use.mode !== "record" && existsSync(file) ? readCassette(file) : undefined;
  }

  get isMissing(): boolean {
    return !this.#recorded && this.use.mode !== "record" && !this.use.update;
  }

  /** The ways to run the case. Each is tried if the one before did not pass. */
  playbacks(standIns: AttemptPlayback["standIns"]): AttemptPlayback[] {
    const { mode, update, ignore, realTools } = this.use;
    const calls = this.#recorded?.calls ?? [];
    const playback = (chosen: CassetteMode) => ({ calls, mode: chosen, ignore, realTools, standIns });
    if (!this.#recorded) return [playback("record")];
    if (!update) return [playback(mode)];
    return [playback("strict"), playback(mode === "fallthrough" ? mode : "live-model")];
  }

  /** Writes the run's recording if it should be kept, and says what was done. */
  keep({ playback, model, history }: Attempt, { recording, turns, wasInterrupted }: AttemptResult, { status }: Trial) {
    const mode = playback?.mode;
    const isRecording = mode === "record" || (this.use.update && mode !== "strict");
    const improves = this.#written === undefined || (this.#written !== "passed" && status === "passed");
    if (!isRecording || !improves) return undefined;
    const name = relative(".", this.file);
    // A first recording is kept even if it fails, or a suite with one failing case could never replay.
    const isWorthKeeping = !this.use.update || status === "passed" || (!this.#recorded && status === "failed");
    if (!recording || wasInterrupted || !isWorthKeeping) {
      return `${name} was not written, because the live run did not pass.`;
    }
    const lost =
      this.#recorded?.calls.some(({ kind }) => kind === "llm") && !recording.calls.some(({ kind }) => kind === "llm");
    if (lost || (recording.calls.length === 0 && this.#recorded?.calls.length)) {
      return `${name} was not written, because the live run made none of its calls. Use --mode record if that is meant.`;
    }
    this.#written = status;
    const userId = turns[0]?.userId;
    const given = { ...(userId && { userId }), ...(model && { model }), turns: turns.map(({ input }) => input) };
    const { history: _outdated, ...kept } = this.#recorded?.metadata ?? {};
    const metadata = { ...kept, ...given, ...(history && { history: DEFAULT_REDACTOR(history) as Json }) };
    writeCassette(this.file, { metadata, calls: recording.calls });
    const realTools = [...new Set(recording.liveTools)];
    return `Recorded ${name}.${realTools.length > 0 ? ` Really run: ${realTools.join(", ")}.` : ""}`;
  }
}
