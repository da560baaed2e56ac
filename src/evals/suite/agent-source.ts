import { readFileSync } from "node:fs";
import { relative } from "node:path";
import type { z } from "zod";
import { isFile, moduleExportOf } from "../../pipeline/user-module.js";
import type { suiteSchema } from "./schema.js";
import type { AgentSource } from "./suite.js";

function fromEnvironment(text: string): string {
  return text.replace(/\$(?:\{(\w+)\}|([A-Z_][A-Z\d_]*))/g, (_, braced?: string, bare?: string) => {
    const value = process.env[braced ?? bare ?? ""];
    if (value === undefined) throw new Error(`agent needs the environment variable ${braced ?? bare}`);
    return value;
  });
}

function webhook(address: string, headers: Record<string, string>): AgentSource {
  const url = fromEnvironment(address);
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) throw new Error("agent is not an http or https URL");
  const filled = Object.entries(headers).map(([name, value]) => [name, fromEnvironment(value)]);
  return { kind: "webhook", url, headers: Object.fromEntries(filled) };
}

/** Read, not loaded: loading a script that is no module would run it, with its real tools. */
function whyNotRunnable(file: string): string | undefined {
  if (!isFile(file)) return "and there is no such file";
  if (!/\.[cm]?[jt]sx?$/i.test(file)) {
    return "which is not a JavaScript or TypeScript module; serve an agent in another language as a webhook, and give its URL";
  }
  if (/\bexports?\b/.test(readFileSync(file, "utf8"))) return undefined;
  return "which exports nothing; it must export a function (input, context) => reply";
}

export function agentSourceOf(agent: z.output<typeof suiteSchema>["agent"], folder: string): AgentSource {
  if (typeof agent === "function") return { kind: "function", agent };
  if (typeof agent === "object") return webhook(agent.url, agent.headers);
  if (/^(https?:|\$)/i.test(agent)) return webhook(agent, {});
  const source = moduleExportOf(agent, folder);
  const fault = whyNotRunnable(source.file);
  if (fault) throw new Error(`agent names ${relative(".", source.file)}, ${fault}`);
  return { kind: "module", ...source };
}
