import { projectFlag, shellWord } from "../../lib/command-line.js";

/** The command that makes a stored trace into a test. */
export function testCommand(traceId: string, server: string, project: string): string {
  const options = `--server ${shellWord(server)}${projectFlag(project)} --agent ./agent.ts`;
  // An id that starts with a dash would be read as an option.
  const words = traceId.startsWith("-") ? [options, "--", shellWord(traceId)] : [shellWord(traceId), options];
  return `npx tellwatch test-from ${words.join(" ")}`;
}
