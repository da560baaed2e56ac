/** Without the server or the namespace before it. */
export const ownName = (name: string) => name.split(/__|[.:/]/).findLast(Boolean) ?? name;

/** Equal for spellings of one tool's name: `lookupOrder`, `lookup_order`, `mcp__shop__lookup_order`. */
export function toolKey(name: string): string {
  return ownName(name)
    .toLowerCase()
    .replace(/[\s_-]/g, "");
}
