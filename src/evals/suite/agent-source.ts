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

export function agentSourceOf(agent: z.output<typeof suiteSchema>["agent"], folder: string): AgentSource {
  if (typeof agent === "function") return { kind: "function", agent };
  if (typeof agent === "object") return webhook(agent.url, agent.headers);
  if (/^(https?:|\$)/i.test(agent)) return webhook(agent, {});
  const source = moduleExportOf(agent, folder);
  if (!isFile(source.file)) throw new Error(`agent names ${relative(".", source.file)}, and there is no such file`);
  return { kind: "module", ...source };
}
