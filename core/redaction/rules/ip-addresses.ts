import { report, type Scan } from "./rule.js";

const OCTET = String.raw`(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)`;
const IPV4 = String.raw`(?<![\w.])(?<!version:? )(?:${OCTET}\.){3}${OCTET}(?!\.?\d|\w)`;
const IPV6 = String.raw`(?<![\w:])(?:[\da-f]{0,4}:){2,7}(?:(?:${OCTET}\.){3}${OCTET}|[\da-f]{0,4})(?![\w:])`;
const ADDRESSES = new RegExp(`${IPV4}|${IPV6}`, "gi");

/** Tells an address from a time, a MAC address, a slice such as `[1::2]` and a name such as `abc::def`. */
function isAddress(candidate: string): boolean {
  if (!candidate.includes(":")) return true;
  const halves = candidate.split("::").length;
  return halves === 1
    ? candidate.split(":").length === 8
    : halves === 2 && /\d/.test(candidate) && /\w{4}/.test(candidate);
}

export function findIpAddresses(scan: Scan): void {
  for (const { 0: candidate, index } of scan.text.matchAll(ADDRESSES)) {
    if (isAddress(candidate)) report(scan, "ip_address", index, index + candidate.length);
  }
}
