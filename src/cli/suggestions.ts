import { DEFAULT_DATABASE, DEFAULT_PROJECT } from "./options.js";

// Commands that we print for the user to paste.

const shellWord = (text: string) => (/^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

/** The command that shows a trace which was stored in this database and project. */
export function showCommand(traceId: string, { db, project }: { db: string; project: string }): string {
  const words = ["tellwatch show", shellWord(traceId)];
  // A URL may hold a password, so it is never shown.
  if (db !== (process.env.TELLWATCH_DB ?? DEFAULT_DATABASE))
    words.push("--db", db.includes("://") ? "<url>" : shellWord(db));
  if (project !== (process.env.TELLWATCH_PROJECT ?? DEFAULT_PROJECT)) words.push("--project", shellWord(project));
  return words.join(" ");
}

export const evalCommand = (suiteFile: string) => `npx tellwatch eval ${shellWord(suiteFile)}`;
