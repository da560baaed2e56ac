/** Text as one word of a POSIX shell's command, so that pasting it runs nothing else. */
export function shellWord(text: string): string {
  return /^[\w@%+:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** What must follow a command for it to work on this project. */
export const projectFlag = (project: string) => (project === "default" ? "" : ` --project ${shellWord(project)}`);
