import { parseJson, valueAt } from "../../../core/model/index.js";
import type { Context } from "../context.js";
import type { Dialect } from "../database/dialect.js";
import { type Database, withTables } from "../database/types.js";
import { withLock } from "../locks.js";
import type { MonitoringSql, MonitoringTables } from "../monitoring/tables.js";
import type { Keyring } from "./keyring.js";

/** The tables that hold secrets: each project's judge key, and each channel's URL and signing secret. */
export const SECRET_TABLES = ["projects", "alert_channels"];

/** How long a server that lacks a secret's key leaves the work that needs it to one that has the key. */
export const LEFT_TO_OTHERS_MS = 60_000;

export function judgeKeyIn(settings: string): string | undefined {
  const key = valueAt(parseJson(settings), "scoring", "judge", "apiKey");
  return typeof key === "string" ? key : undefined;
}

/** Puts what `change` makes of each stored secret in its place, in one project or in all. Returns how many there are. */
export async function changeSecrets(trx: MonitoringSql, change: (stored: string) => string, only?: string) {
  let count = 0;
  const counted = (stored: string) => {
    count++;
    return change(stored);
  };
  const projects = trx.selectFrom("projects").select(["id", "settings"]).where("settings", "like", '%"apiKey":"%');
  for (const { id, settings } of await (only ? projects.where("id", "=", only) : projects).execute()) {
    const stored = judgeKeyIn(settings);
    const apiKey = stored === undefined ? stored : counted(stored);
    if (apiKey === stored) continue;
    const sections = JSON.parse(settings);
    sections.scoring.judge.apiKey = apiKey;
    await trx.updateTable("projects").set("settings", JSON.stringify(sections)).where("id", "=", id).execute();
  }
  const channels = trx.selectFrom("alert_channels").select(["project", "id", "url", "secret"]);
  for (const { project, id, ...stored } of await (only ? channels.where("project", "=", only) : channels).execute()) {
    for (const column of ["url", "secret"] as const) {
      const before = stored[column];
      const after = before === null ? before : counted(before);
      if (after === before) continue;
      const channel = trx.updateTable("alert_channels").where((eb) => eb.and({ project, id, [column]: before }));
      await channel.set(column, after).execute();
    }
  }
  return count;
}

/** Brings a secret under the key that `to` seals with. One that neither can open stays as it is. */
const resealed = (from: Keyring, to: Keyring) => (sealed: string) => {
  const secret = to.isCurrent(sealed) ? undefined : (from.open(sealed) ?? to.open(sealed));
  return secret === undefined ? sealed : to.seal(secret);
};

/** For a database that has been given another's rows. `target.sql` is a transaction that has it to itself. */
export async function adoptSecrets(target: Dialect, from: Keyring): Promise<void> {
  await changeSecrets(withTables<MonitoringTables>(target).sql, resealed(from, target.keyring));
}

/** Brings a project's secrets under the present key, and counts those that are under one which is not here. */
export async function resealSecrets({ db }: Context, project: string): Promise<{ locked: number }> {
  const monitoring: Database<MonitoringTables> = withTables(db);
  const { keyring } = db;
  const stored: string[] = [];
  const note = (sealed: string) => {
    stored.push(sealed);
    return sealed;
  };
  await changeSecrets(monitoring.sql, note, project);
  const opened = stored.filter((sealed) => keyring.open(sealed) !== undefined);
  if (opened.some((sealed) => !keyring.isCurrent(sealed))) {
    await withLock(monitoring, "settings", project, (trx) => changeSecrets(trx, resealed(keyring, keyring), project));
  }
  return { locked: stored.length - opened.length };
}
