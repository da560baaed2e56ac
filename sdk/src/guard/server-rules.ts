import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { mkdir, rename, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { type CompiledRule, compileRules } from "../../../core/rules/index.js";
import { environmentVariable, LOCAL_ENDPOINT, urlOf } from "../export/settings.js";
import { outsideContext } from "../tracing/context.js";
import { randomHex } from "../tracing/ids.js";
import { warnOnce } from "../tracing/warn.js";

export interface ServerOptions {
  /** TELLWATCH_ENDPOINT by default, else a server on this machine. */
  endpoint?: string | undefined;
  /** An ingest key. TELLWATCH_API_KEY by default. */
  apiKey?: string | undefined;
  /** Where the rules are kept between starts. By default under `.tellwatch/` in the current folder. */
  cacheFile?: string | undefined;
  /** How old the rules may be before a run fetches them again, in the background. 60,000 by default. */
  refreshMs?: number | undefined;
}

const TIMEOUT_MS = 5000;
const RETRY_WITHOUT_RULES_MS = 1000;

/** A project's rules as its server last gave them. Nothing that goes wrong with the server changes them. */
export class ServerRules {
  rules: CompiledRule[] | undefined;
  /** Never rejects. */
  fetching: Promise<void> | undefined;
  /** Why the last fetch failed. */
  failure: string | undefined;
  readonly #url: string;
  readonly #headers: Record<string, string>;
  readonly #cacheFile: string;
  readonly #refreshMs: number;
  #text = "";
  #askedAt = Number.NEGATIVE_INFINITY;

  constructor(options: ServerOptions) {
    const endpoint = options.endpoint || environmentVariable("TELLWATCH_ENDPOINT") || LOCAL_ENDPOINT;
    const apiKey = options.apiKey?.trim() ?? environmentVariable("TELLWATCH_API_KEY");
    if (!/^https?:\/\/[^@]+$/.test(endpoint) || !URL.canParse(endpoint))
      throw new TypeError(
        "The guard's endpoint must be a URL that starts with http:// or https:// and holds no password.",
      );
    this.#url = urlOf(new URL(endpoint), "/api/v1/guard/rules");
    this.#headers = apiKey ? { authorization: `Bearer ${apiKey}` } : {};
    this.#refreshMs = options.refreshMs ?? 60_000;
    const source = createHash("sha256").update(`${this.#url} ${apiKey}`).digest("hex").slice(0, 16);
    this.#cacheFile = resolve(options.cacheFile ?? join(".tellwatch", `guard-${source}.json`));
    try {
      this.#adopt(readFileSync(this.#cacheFile, "utf8"));
    } catch {
      // A cache that is missing or damaged is written anew.
    }
  }

  refreshIfOld(): void {
    const age = performance.now() - this.#askedAt;
    if (this.fetching || age < (this.rules ? this.#refreshMs : RETRY_WITHOUT_RULES_MS)) return;
    this.fetching = outsideContext(() => this.#refresh()).finally(() => {
      this.#askedAt = performance.now();
      this.fetching = undefined;
    });
  }

  #adopt(text: string): void {
    this.rules = compileRules(JSON.parse(text).rules);
    this.#text = text;
  }

  async #refresh(): Promise<void> {
    try {
      const signal = AbortSignal.timeout(TIMEOUT_MS);
      const response = await fetch(this.#url, { headers: this.#headers, redirect: "error", signal });
      const text = await response.text();
      if (!response.ok) throw new Error(`it answered ${response.status}`);
      if (text === this.#text) return;
      this.#adopt(text);
    } catch (error) {
      const { message, cause } = error as Error;
      this.failure = `the guard could not load its rules from ${this.#url}: ${Object(cause).code ?? message}.`;
      warnOnce(
        `${this.failure} ${this.rules ? "It keeps the ones that it has." : "It blocks every tool until it can."}`,
      );
      return;
    }
    await this.#save().catch(() => warnOnce(`the guard cannot write ${this.#cacheFile}. Give it another cacheFile.`));
  }

  /** By renaming, since other processes may be reading it. */
  async #save(): Promise<void> {
    const draft = `${this.#cacheFile}.${randomHex(16)}`;
    await mkdir(dirname(draft), { recursive: true });
    await writeFile(draft, this.#text, { mode: 0o600 });
    await rename(draft, this.#cacheFile);
  }
}
