import type { Span, Trace } from "../../model/index.js";

/** Made-up key material, built here so that secret scanners pass over this file. */
export const filler = (length: number, alphabet = "aB3dE5gH7jK9mN1pQ") => alphabet.repeat(length).slice(0, length);
const hex = (length: number) => filler(length, "0a1b2c3d4e5f6");

export const KEYS = {
  openai: `sk-proj-${filler(60)}`,
  anthropic: `sk-ant-api03-${filler(80)}`,
  google: `AIza${filler(35)}`,
  gemini: `AQ.Ab8${filler(47)}`,
  azure: `${filler(52)}JQQJ99${filler(26)}`,
  entra: `abc8Q~${filler(34)}`,
  cloudflare: `cfut_${filler(48)}`,
  vercel: `vck_${filler(56)}`,
  together: `tgp_v1_${filler(43)}`,
  firecrawl: `fc-${hex(32)}`,
  githubInstallation: `ghs_123456_eyJ${filler(20)}.eyJ${filler(60)}.${filler(40)}`,
  stripeClientSecret: `pi_${filler(24)}_secret_${filler(25)}`,
  plaid: `access-production-${[8, 4, 4, 4, 12].map(hex).join("-")}`,
  telegram: `123456789:AA${filler(33)}`,
  googleOAuth: `ya29.${filler(60)}`,
  groq: `gsk_${filler(52)}`,
  xai: `xai-${filler(80)}`,
  huggingFace: `hf_${filler(34)}`,
  replicate: `r8_${filler(37)}`,
  langSmith: `lsv2_pt_${hex(32)}_${hex(10)}`,
  aws: `AKIA${filler(16, "Q7XZ4")}`,
  digitalOcean: `dop_v1_${hex(64)}`,
  github: `ghp_${filler(36)}`,
  githubFineGrained: `github_pat_${filler(22)}_${filler(59)}`,
  gitlab: `glpat-${filler(20)}`,
  npm: `npm_${filler(36)}`,
  stripe: `sk_live_${filler(24)}`,
  stripeWebhook: `whsec_${filler(32)}`,
  slack: `xoxb-1234567890-${filler(24)}`,
  sendGrid: `SG.${filler(22)}.${filler(43)}`,
  tellwatch: `al_${hex(32)}`,
};
export const JWT = `eyJ${filler(17)}.eyJ${filler(30)}.${filler(43)}`;
export const PEM = `-----BEGIN RSA PRIVATE KEY-----\n${filler(64)}\n${filler(20)}==\n-----END RSA PRIVATE KEY-----`;

export function spanWith(fields: Partial<Span>): Span {
  return {
    id: "s1",
    traceId: "t1",
    parentId: null,
    kind: "tool_call",
    name: "lookup",
    startTime: 1748503543012.5,
    endTime: 1748503543020,
    status: "ok",
    input: null,
    output: null,
    error: null,
    usage: null,
    attributes: {},
    ...fields,
  };
}

export function traceWith(fields: Partial<Trace>): Trace {
  return {
    id: "t1",
    name: "agent",
    startTime: 1748503543000,
    endTime: 1748503544000,
    status: "ok",
    input: null,
    output: null,
    error: null,
    metadata: {},
    spans: [],
    ...fields,
  };
}
