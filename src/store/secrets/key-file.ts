import { randomBytes } from "node:crypto";
import { chownSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";

/** Where the key is kept for a SQLite file, or with none given for PostgreSQL, whose files are out of reach. */
export function keyFileOf(sqliteFile?: string): string {
  const { TELLWATCH_SECRET_KEY_FILE: named, XDG_DATA_HOME: dataHome } = process.env;
  if (named?.trim()) return resolve(named.trim());
  if (sqliteFile !== undefined) return resolve(`${sqliteFile}.key`);
  return join(dataHome || join(homedir(), ".local", "share"), "tellwatch", "secret.key");
}

/** Undefined if it is missing or cannot be read: all but the secrets must open without it. */
export function readKeyFile(path: string): string | undefined {
  try {
    return readFileSync(path, "utf8").trim();
  } catch {
    return undefined;
  }
}

/** Never replaces a file, so of several processes that make one at once, all end up with the first one's key. */
export function makeKeyFile(path: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  try {
    writeFileSync(path, `${randomBytes(32).toString("hex")}\n`, { flag: "wx", mode: 0o600, flush: true });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EEXIST") return;
    // On a full disk it may be there, empty.
    rmSync(path, { force: true });
    throw error;
  }
  // After `sudo tellwatch migrate`, the server's own user must be able to read it.
  const { uid, gid } = statSync(dirname(path));
  if (process.getuid?.() === 0 && uid !== 0) chownSync(path, uid, gid);
}
