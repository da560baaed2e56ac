import { CueTable } from "./cues.js";
import type { KeyClassifier } from "./keys.js";
import type { MaskType } from "./markers.js";
import { rangesOf } from "./patterns.js";
import { assignments } from "./rules/assignments.js";
import { atSigns } from "./rules/at-signs.js";
import { ibans } from "./rules/ibans.js";
import { findIpAddresses } from "./rules/ip-addresses.js";
import { namedValues } from "./rules/named-values.js";
import { numbers } from "./rules/numbers.js";
import { PHRASES } from "./rules/phrases.js";
import { MARKED_KEYS, providerKeys } from "./rules/provider-keys.js";
import type { Found, Rule, Scan } from "./rules/rule.js";
import { authSchemes, jsonWebTokens, privateKeys } from "./rules/tokens.js";

const RULES = [
  atSigns,
  privateKeys,
  jsonWebTokens,
  providerKeys,
  authSchemes,
  ibans,
  numbers,
  ...MARKED_KEYS,
  ...PHRASES,
];

/** Finds secrets and personal data with one pass for all the rules' cues, and anchored checks where they occur. */
export class Scanner {
  readonly #rules: Rule[];
  readonly #cues: CueTable;
  readonly #patterns: RegExp[];
  readonly #skipped: Set<MaskType>;

  constructor(keys: KeyClassifier, patterns: RegExp[], skipped: Set<MaskType>) {
    this.#rules = [assignments(keys), namedValues(keys), ...RULES];
    this.#cues = new CueTable(this.#rules);
    this.#patterns = patterns;
    this.#skipped = skipped;
  }

  /** In no order; findings may overlap. */
  scan(text: string, label: string): Found[] {
    const scan: Scan = { text, label, found: [] };
    const resumeAt: number[] = [];
    this.#cues.search(text, (cued, at) => {
      for (const index of cued) {
        if (at >= (resumeAt[index] ?? -1)) resumeAt[index] = (this.#rules[index] as Rule).check(scan, at);
      }
    });
    if (!this.#skipped.has("ip_address")) findIpAddresses(scan);
    for (const pattern of this.#patterns) {
      for (const range of rangesOf(pattern, text)) scan.found.push({ ...range, type: "secret" });
    }
    return scan.found.length === 0 ? scan.found : scan.found.filter((found) => !this.#skipped.has(found.type));
  }
}
