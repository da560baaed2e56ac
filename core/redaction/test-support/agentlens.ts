import fc from "fast-check";
import { filler } from "./samples.js";

/** The agentlens patterns as its documentation gives them: the reference for ours. */
export const AGENTLENS = [
  /-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?-----END [A-Z ]*PRIVATE KEY-----/dg,
  /\bsk-[A-Za-z0-9][A-Za-z0-9_-]{15,}/dg,
  /\bBearer\s+(?<secret>[A-Za-z0-9\-._~+/]{8,}=*)/dgi,
  /\b(?:AKIA|ASIA)[0-9A-Z]{16}\b/dg,
  /\bgh[pousr]_[A-Za-z0-9]{36,}\b/dg,
  /\bgithub_pat_[A-Za-z0-9_]{22,}\b/dg,
  /\bAIza[0-9A-Za-z\-_]{35}\b/dg,
  /\bxox[abprs]-[A-Za-z0-9-]{10,}/dg,
  /\beyJ[A-Za-z0-9_-]{5,}\.eyJ[A-Za-z0-9_-]{5,}\.[A-Za-z0-9_-]+/dg,
  /\b[\w-]*(?:api[_-]?key|secret|password|passwd|token)["']?\s*[:=]\s*["']?(?<secret>[^\s"',;&]{8,})/dgi,
];

export function agentlensRedact(text: string): string {
  let result = text;
  for (const pattern of AGENTLENS) {
    for (const { indices } of [...result.matchAll(pattern)].reverse()) {
      const [start, end] = indices!.groups?.secret ?? indices![0]!;
      result = `${result.slice(0, start)}[REDACTED]${result.slice(end)}`;
    }
  }
  return result;
}

const STARTS = [
  ...["-----BEGIN PRIVATE KEY-----", "-----BEGIN EC PRIVATE KEY-----", "-----END PRIVATE KEY-----"],
  ...["sk-", "Bearer ", "bearer\n", "AKIA", "ASIA", "ghp_", "ghs_", "github_pat_", "AIza", "xoxb-", "eyJ", ".eyJ"],
  ...["eyJabcde.eyJabcde.", "api_key=", "API-KEY: ", "my_secret = ", 'password":"', "passwd", "xtoken:", "token"],
];
const JOINTS = [" ", "\n", "-", "_", ".", "=", ":", '"', "'", ",", ";", "&", "/", "é"];

/** Pieces of secrets in any order, with lengths on both sides of each pattern's limits. */
export const nearSecrets = fc
  .array(
    fc.oneof(
      fc.constantFrom(...STARTS),
      fc.constantFrom(...JOINTS),
      fc.constantFrom(1, 4, 5, 7, 8, 9, 10, 15, 16, 21, 22, 35, 36).map((length) => filler(length, "Z9Q")),
    ),
    { maxLength: 14, size: "max" },
  )
  .map((pieces) => pieces.join(""));
