import { isDeepStrictEqual } from "node:util";
import { StoreInputError } from "../errors.js";
import { requireRevision, revisionOf } from "../revisions.js";
import { changeProject } from "./change.js";
import type { MonitoringDatabase, MonitoringSql } from "./tables.js";
import type { Channel, Rule, StoredChannel, WatchedRule } from "./types.js";

const MOST_PER_PROJECT = 100;

/** With their secrets still sealed. */
export function channelsOf(from: MonitoringSql, project: string): Promise<Channel[]> {
  return from
    .selectFrom("alert_channels")
    .select(["id", "name", "type", "url", "secret"])
    .where("project", "=", project)
    .orderBy("created_at")
    .orderBy("id")
    .execute();
}

/** Of one project, or of all. */
export async function rulesOf(from: MonitoringSql, project?: string): Promise<WatchedRule[]> {
  const all = from
    .selectFrom("alert_rules as r")
    .innerJoin("projects as p", (join) => join.onRef("p.id", "=", "r.project").on("p.deleting", "=", 0))
    .leftJoin("alert_incidents as i", (join) =>
      join.on("i.firing", "=", 1).onRef("i.project", "=", "r.project").onRef("i.rule_id", "=", "r.id"),
    )
    .select(["r.project", "r.rule", "i.id", "i.calm_since"])
    .orderBy("r.created_at")
    .orderBy("r.id");
  const rows = await (project === undefined ? all : all.where("r.project", "=", project)).execute();
  return rows.map((row) => ({
    project: row.project,
    rule: JSON.parse(row.rule),
    incident: row.id === null ? undefined : { id: row.id, calmSince: row.calm_since },
  }));
}

const partsOf = (rule: Rule) => ({ "the rule": rule });
export const ruleRevision = (rule: Rule) => revisionOf(partsOf(rule));

function refuseMore(stored: unknown[], what: string) {
  if (stored.length < MOST_PER_PROJECT) return;
  throw new StoreInputError("invalid", `A project may have at most ${MOST_PER_PROJECT} alert ${what}.`);
}

async function requireChannels(trx: MonitoringSql, project: string, { channels }: Rule) {
  const known = new Set((await channelsOf(trx, project)).map(({ id }) => id));
  const unknown = channels.find((id) => !known.has(id));
  if (unknown !== undefined) throw new StoreInputError("invalid", `There is no channel ${JSON.stringify(unknown)}.`);
}

/** Nobody is told, because it is the rule that changed and not the figure. */
async function endIncident(trx: MonitoringSql, project: string, ruleId: string) {
  await trx
    .updateTable("alert_incidents")
    .set({ firing: 0, resolved_at: Date.now() })
    .where((eb) => eb.and({ firing: 1, project, rule_id: ruleId }))
    .execute();
}

export function ruleRepository(db: MonitoringDatabase) {
  const { keyring } = db;
  return {
    async listChannels(project: string): Promise<StoredChannel[]> {
      return (await channelsOf(db.sql, project)).map(({ url, secret, ...channel }) => ({
        ...channel,
        url: keyring.open(url),
        secret: secret && keyring.open(secret),
      }));
    },

    listRules: (project?: string) => rulesOf(db.sql, project),

    addChannel(project: string, { url, secret, ...channel }: Channel): Promise<void> {
      return changeProject(db, project, async (trx) => {
        refuseMore(await channelsOf(trx, project), "channels");
        await trx
          .insertInto("alert_channels")
          .values({
            project,
            ...channel,
            url: keyring.seal(url),
            secret: secret && keyring.seal(secret),
            created_at: Date.now(),
          })
          .execute();
      });
    },

    async updateChannel(
      project: string,
      id: string,
      { name, url, secret }: Partial<Omit<Channel, "id" | "type">>,
    ): Promise<void> {
      await db.sql
        .updateTable("alert_channels")
        .set({ id, name, url: url && keyring.seal(url), secret: secret && keyring.seal(secret) })
        .where((eb) => eb.and({ project, id }))
        .execute();
    },

    deleteChannel(project: string, id: string): Promise<boolean> {
      return changeProject(db, project, async (trx) => {
        const user = (await rulesOf(trx, project)).find(({ rule }) => rule.channels.includes(id))?.rule.name;
        if (user !== undefined) {
          throw new StoreInputError("conflict", `The rule "${user}" sends to this channel. Change that rule first.`);
        }
        const deletion = trx.deleteFrom("alert_channels").where((eb) => eb.and({ project, id }));
        return (await deletion.executeTakeFirstOrThrow()).numDeletedRows > 0;
      });
    },

    addRule(project: string, rule: Rule): Promise<void> {
      return changeProject(db, project, async (trx) => {
        refuseMore(await rulesOf(trx, project), "rules");
        await requireChannels(trx, project, rule);
        await trx
          .insertInto("alert_rules")
          .values({ project, id: rule.id, rule: JSON.stringify(rule), created_at: Date.now() })
          .execute();
      });
    },

    /** Undefined if there is no such rule. Turning it off or changing its condition ends its incident. */
    replaceRule(project: string, rule: Rule, revision?: string): Promise<WatchedRule | undefined> {
      return changeProject(db, project, async (trx) => {
        const stored = (await rulesOf(trx, project)).find((one) => one.rule.id === rule.id);
        if (!stored) return undefined;
        requireRevision(revision, partsOf(stored.rule), ["the rule"]);
        await requireChannels(trx, project, rule);
        await trx
          .updateTable("alert_rules")
          .set({ rule: JSON.stringify(rule) })
          .where((eb) => eb.and({ project, id: rule.id }))
          .execute();
        if (rule.enabled && isDeepStrictEqual(rule.condition, stored.rule.condition)) return { ...stored, rule };
        await endIncident(trx, project, rule.id);
        return { project, rule, incident: undefined };
      });
    },

    deleteRule(project: string, id: string): Promise<boolean> {
      return changeProject(db, project, async (trx) => {
        await endIncident(trx, project, id);
        const deletion = trx.deleteFrom("alert_rules").where((eb) => eb.and({ project, id }));
        return (await deletion.executeTakeFirstOrThrow()).numDeletedRows > 0;
      });
    },
  };
}
