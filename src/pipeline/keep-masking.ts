import type { RedactionPolicy } from "./redact.js";

/**
 * The policy that masks whatever the stored one or the file does, with the parts of the file that were not followed.
 * `file` holds only what was written. An allowance removes masking too, so only those of both stay.
 */
export function keepingMasking(stored: RedactionPolicy, file: Partial<RedactionPolicy>) {
  const withheld: string[] = [];
  const lacking = (wanted: string[], from: string[]) => wanted.filter((entry) => !from.includes(entry));
  const union = (list: "patterns" | "keys") => {
    const kept = lacking(stored[list], file[list] ?? []);
    if (kept.length > 0) withheld.push(`${list} that it lacks`);
    return [...(file[list] ?? []), ...kept];
  };
  const common = (list: "allow" | "allowKeys") => {
    const added = lacking(file[list] ?? [], stored[list]);
    if (added.length > 0) withheld.push(`what it adds to ${list}`);
    return lacking(file[list] ?? [], added);
  };
  const unwritten = stored.mode === "secrets" ? "strict" : stored.mode;
  const isLaxer = file.mode === "secrets" && stored.mode !== "secrets";
  if (isLaxer) withheld.push("personal data");
  if (stored.ipAddresses && !file.ipAddresses) withheld.push("IP addresses");
  const fingerprintKey = file.fingerprintKey ?? stored.fingerprintKey;
  const policy: RedactionPolicy = {
    mode: isLaxer ? stored.mode : (file.mode ?? unwritten),
    ...(fingerprintKey && { fingerprintKey }),
    patterns: union("patterns"),
    keys: union("keys"),
    allow: common("allow"),
    allowKeys: common("allowKeys"),
    ipAddresses: stored.ipAddresses || file.ipAddresses === true,
  };
  return { policy, withheld };
}
