import { endOf, matchAt, type Rule, report } from "./rule.js";

// `x{20}x*` rather than `x{20,}`, which overflows V8's stack on a match of some megabytes.
const atLeast = (count: number, set: string) => `[${set}]{${count}}[${set}]*`;
const alphanumeric = (count: number, more = "") => atLeast(count, `A-Za-z0-9${more}`);
const urlSafe = (count: number) => alphanumeric(count, "_-");
const hex = (count: number) => atLeast(count, "0-9a-f");

/** A key's prefixes, and the rest of its shape. */
const SHAPES: [prefixes: string, rest: string][] = [
  // Models and their tools
  ["sk-", `[A-Za-z0-9]${urlSafe(15)}`], // OpenAI, Anthropic, OpenRouter, DeepSeek, Langfuse
  ["AIza", urlSafe(35)], // Google
  ["AQ.Ab", urlSafe(40)], // Gemini
  ["gsk_", alphanumeric(16)], // Groq
  ["xai- pplx- csk-", alphanumeric(20)], // xAI, Perplexity, Cerebras
  ["hf_ r8_ fw_", alphanumeric(22)], // Hugging Face, Replicate, Fireworks
  ["nvapi- tvly- pcsk_ lsv2_", urlSafe(20)], // NVIDIA, Tavily, Pinecone, LangSmith
  ["tgp_v1_ wandb_v1_ jina_", urlSafe(40)], // Together, Weights & Biases, Jina
  ["fc- e2b_", `${hex(32)}(?![\\w-])`], // Firecrawl, E2B
  ["al_ sk_ dapi", alphanumeric(32)], // Tellwatch, ElevenLabs, Databricks
  // Clouds
  ["AKIA ASIA", "[0-9A-Z]{16}(?![A-Za-z0-9])"], // AWS
  ["ABSK bedrock-api-key-", alphanumeric(60, "+/=")], // Bedrock
  ["ya29.", String.raw`${alphanumeric(20, "_.-")}(?<!\.)`], // Google OAuth
  ["LTAI", alphanumeric(16)], // Alibaba
  ["cfk_ cfut_ cfat_ cfoat_", String.raw`${urlSafe(40)}(?:\.${urlSafe(40)})?`], // Cloudflare
  ["vcp_ vci_ vca_ vcr_ vck_ rnd_", alphanumeric(20)], // Vercel, Render
  ["HRKU- tskey- pscale_tkn_ pscale_pw_ dp.pt.", urlSafe(30)], // Heroku, Tailscale, PlanetScale, Doppler
  ["fm2_ ops_eyJ", alphanumeric(60, "_+/=-")], // Fly, 1Password
  ["GOCSPX- sb_secret_ hvs. hvb.", urlSafe(20)], // Google OAuth, Supabase, Vault
  ["dop_v1_ doo_v1_ dor_v1_", hex(40)], // DigitalOcean
  ["sbp_ nfp_ glsa_", alphanumeric(30, "_")], // Supabase, Netlify, Grafana
  // Code hosting and packages
  ["ghp_ gho_ ghu_ ghs_ ghr_ npm_", alphanumeric(30)], // GitHub, npm
  ["ghs_", String.raw`\d{1,12}_eyJ${alphanumeric(30, "_.-")}(?<!\.)`], // GitHub's installation tokens that hold a JWT
  ["github_pat_", alphanumeric(22, "_")],
  ["glpat- glrt- gldt- glptt- gloas-", String.raw`${urlSafe(20)}(?:\.\w\w\.\w{9})?`], // GitLab
  ["ATATT ATCTT ATBB", alphanumeric(28, "_=-")], // Atlassian, Bitbucket
  ["pypi-AgE dckr_pat_ dckr_oat_", urlSafe(20)], // PyPI, Docker
  // Payments
  ["sk_live_ sk_test_ rk_live_ rk_test_", alphanumeric(10)], // Stripe
  ["whsec_", alphanumeric(20, "+/=")],
  ["sq0atp- sq0csp-", urlSafe(22)], // Square
  ["pdl_live_apikey_ pdl_sdbx_apikey_", urlSafe(40)], // Paddle
  ["access-production- access-sandbox-", `${hex(8)}(?:-${hex(4)}){4}`], // Plaid
  ["shpat_ shpca_ shppa_ shpss_", hex(32)], // Shopify
  ["access_token$production$", String.raw`[a-z0-9]{16}\$${hex(32)}`], // Braintree
  // Messaging and work
  ["xoxa- xoxb- xoxe- xoxp- xoxr- xoxs- xapp-", alphanumeric(10, "-")], // Slack
  ["SG.", String.raw`[\w-]{16,32}\.${urlSafe(16)}`], // SendGrid
  ["lin_api_ ntn_", alphanumeric(30)], // Linear, Notion
  ["sntrys_ sntryu_", alphanumeric(40, "_+/=")], // Sentry
];

const shapes = SHAPES.map(([prefixes, rest]) => `(?:${prefixes.replace(/[.$]/g, "\\$&").replaceAll(" ", "|")})${rest}`);
const PROVIDER_KEY = new RegExp(`(?<![A-Za-z0-9])(?=[\\w.$+/-]{15})(?:${shapes.join("|")})`, "y");

export const providerKeys: Rule = {
  cues: SHAPES.flatMap(([prefixes]) => prefixes.split(" ")),
  startsWord: true,
  check: (scan, at) => report(scan, "api_key", at, endOf(PROVIDER_KEY, scan.text, at)),
};

/** A key whose fixed part comes after `before`. */
function markedKey(before: string, mark: string, after: string): Rule {
  const expression = new RegExp(`(?=${mark})(?<=(${before}))${mark}${after}`, "y");
  return {
    cues: [mark],
    check(scan, at) {
      const match = matchAt(expression, scan.text, at);
      return match ? report(scan, "api_key", at - (match[1] as string).length, at + match[0].length) : at;
    },
  };
}

export const MARKED_KEYS = [
  markedKey("[A-Za-z0-9]{52}", "JQQJ99", alphanumeric(18)), // Azure's AI services
  markedKey(String.raw`[\w~.-]{3}\d`, "Q~", String.raw`[\w~.-]{31,34}`), // Microsoft Entra
  markedKey("(?:pi|seti)_[A-Za-z0-9]{14,32}", "_secret_", alphanumeric(20)), // Stripe's client secrets
  markedKey(String.raw`\d{8,10}`, ":AA", urlSafe(32)), // Telegram
];
