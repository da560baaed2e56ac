/** Without the server or the namespace before it. */
export const ownName = (name: string) => name.split(/__|[.:/]/).findLast(Boolean) ?? name;

/** Equal for spellings of one tool's name: `lookupOrder`, `lookup_order`, `mcp__shop__lookup_order`. */
export function toolKey(name: string): string {
  return ownName(name)
    .toLowerCase()
    .replace(/[\s_-]/g, "");
}

/** Whether a tool's name fits a name from the settings, in which `*` stands for anything. */
export function matchesTool(pattern: string, name: string): boolean {
  if (!pattern.includes("*"))
    return toolKey(pattern) === toolKey(name) && (name.endsWith(pattern) || !/__|[.:/]/.test(pattern));
  return fits(pattern, name) || (ownName(pattern) === pattern && fits(snakeCase(pattern), snakeCase(ownName(name))));
}

const snakeCase = (name: string) => name.replace(/(?<=[a-z\d])(?=[A-Z])|-/g, "_").toLowerCase();

function fits(pattern: string, name: string): boolean {
  const [first = "", ...parts] = pattern.split("*");
  const last = parts.pop() ?? "";
  let at = first.length;
  for (const part of parts) {
    at = name.indexOf(part, at);
    if (at < 0) return false;
    at += part.length;
  }
  return name.startsWith(first) && name.endsWith(last) && at <= name.length - last.length;
}
