import { cached } from "../model/index.js";
import { CueTable } from "./cues.js";
import type { KeyClassifier } from "./keys.js";
import type { MaskType } from "./markers.js";
import type { Finder } from "./patterns.js";
import { assignments } from "./rules/assignments.js";
import { atSigns, spelledAddresses } from "./rules/at-signs.js";
import { DECLARATIONS } from "./rules/declarations.js";
import { ibans } from "./rules/ibans.js";
import { findIpAddresses } from "./rules/ip-addresses.js";
import { namedValues } from "./rules/named-values.js";
import { numbers } from "./rules/numbers.js";
import { PHRASES } from "./rules/phrases.js";
import { MARKED_KEYS, providerKeys } from "./rules/provider-keys.js";
import type { Found, Scan } from "./rules/rule.js";
import { SENTENCES } from "./rules/sentences.js";
import { TABLES } from "./rules/tables.js";
import { authSchemes, jsonWebTokens, privateKeys } from "./rules/tokens.js";

const RULES = [
  namedValues,
  atSigns,
  privateKeys,
  jsonWebTokens,
  providerKeys,
  authSchemes,
  ibans,
  numbers,
  ...MARKED_KEYS,
  ...PHRASES,
  ...DECLARATIONS,
  ...SENTENCES,
  ...TABLES,
  spelledAddresses,
];

/** Built on first use, and shared by all redactors: one for those with keys of their own, and one for the rest. */
const tableFor = cached((hasAddedKeys: boolean) => new CueTable([assignments(hasAddedKeys), ...RULES]));

/** Finds secrets and personal data with one pass for all the rules' cues, and anchored checks where they occur. */
export class Scanner {
  readonly #keys: KeyClassifier;
  readonly #cues: CueTable;
  readonly #patterns: Finder[];
  readonly #skipped: Set<MaskType>;
  readonly #findsAddresses: boolean;
  readonly #longestPlain: number;

  constructor(keys: KeyClassifier, patterns: Finder[], skipped: Set<MaskType>) {
    this.#keys = keys;
    this.#cues = tableFor(keys.hasAdded);
    this.#patterns = patterns;
    this.#skipped = skipped;
    this.#findsAddresses = !skipped.has("ip_address");
    this.#longestPlain = this.#findsAddresses || patterns.length > 0 ? 0 : 48;
  }

  /** A quick answer for most short texts: true only where there is nothing to find, with any escapes read. */
  isPlain(text: string): boolean {
    return text.length <= this.#longestPlain && this.#cues.isPlain(text);
  }

  /** In no order; findings may overlap. */
  scan(text: string, label: string): Found[] {
    const scan: Scan = { text, label, keys: this.#keys, found: [], lastName: undefined, hasReadHeadings: false };
    this.#cues.search(scan);
    if (this.#findsAddresses) findIpAddresses(scan);
    if (this.#patterns.length > 0) this.#findPatterns(scan);
    return scan.found.length === 0 ? scan.found : scan.found.filter((found) => !this.#skipped.has(found.type));
  }

  #findPatterns({ text, found }: Scan): void {
    for (const find of this.#patterns) {
      for (const range of find(text)) found.push({ ...range, type: "secret" });
    }
  }
}
