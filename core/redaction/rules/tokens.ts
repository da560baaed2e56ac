import type { MaskType } from "../markers.js";
import { endOf, matchAt, type Rule, report } from "./rule.js";

const JWT_PARTS = /(?=\.eyJ)(?<=([\w-]*))\.eyJ[\w-]{5}[\w-]*\.[\w-]*/y;

export const jsonWebTokens: Rule = {
  cues: [".eyJ"],
  check(scan, at) {
    const { 0: rest = "", 1: header = "" } = matchAt(JWT_PARTS, scan.text, at) ?? [];
    const offset = header.search(/(?<![A-Za-z0-9])eyJ.{5}/);
    if (offset >= 0) report(scan, "token", at - header.length + offset, at + rest.length);
    return at;
  },
};

const PEM_HEADER = /-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----/y;
const PEM_FOOTER = /-----END [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----/g;
const PEM_LINE =
  /\s*(?:[A-Za-z0-9+/=]{16}[A-Za-z0-9+/=]*|(?:Proc-Type|DEK-Info): [\w,-]*|(?<=\n)[A-Za-z0-9+/=]+(?![^\r\n"'\\]))/y;
const withoutFooter = new WeakSet<object>();

export const privateKeys: Rule = {
  cues: ["-BEGIN"],
  check(scan, cue) {
    const at = Math.max(cue - 4, 0);
    let end = endOf(PEM_HEADER, scan.text, at);
    if (end === at) return at;
    const footerEnd = withoutFooter.has(scan) ? end : endOf(PEM_FOOTER, scan.text, end);
    if (footerEnd > end) return report(scan, "private_key", at, footerEnd);

    // A key that was cut short is still most of a key.
    withoutFooter.add(scan);
    const body = end;
    for (let next = endOf(PEM_LINE, scan.text, end); next > end; next = endOf(PEM_LINE, scan.text, end)) end = next;
    return end > body ? report(scan, "private_key", at, end) : end;
  },
};

const SCHEME = /(?<![A-Za-z0-9])(?:(bearer)|basic)\s+([\w.~+/-]{8}[\w.~+/-]*=*)/iy;
/** "Bearer authentication", "bearer instruments". */
const ENGLISH_NOUN = /^[A-Z]?[a-z]{3,12}(?:tion|ment|itie|tial)s?\.?$/;
const USER_AND_PASSWORD = /^[^\p{C}\ufffd:]*:[^\p{C}\ufffd]*\n?$/u;

function schemeType(bearer: string | undefined, credentials: string): MaskType | undefined {
  if (bearer) return ENGLISH_NOUN.test(credentials) ? undefined : "token";
  if (!/.[A-Z\d]/.test(credentials)) return undefined;
  const decoded = Buffer.from(credentials.slice(0, 4096), "base64").toString();
  return USER_AND_PASSWORD.test(decoded) ? "password" : undefined;
}

export const authSchemes: Rule = {
  cues: ["bearer ", "basic "],
  startsWord: true,
  check(scan, at) {
    const match = matchAt(SCHEME, scan.text, at);
    if (!match?.[2]) return at;
    const type = schemeType(match[1], match[2]);
    const end = at + match[0].length;
    if (type) report(scan, type, end - match[2].length, end);
    return at;
  },
};
