import type { JsonObject } from "../../../../core/model/index.js";
import type { BodyOf } from "../../../../src/server/api.js";
import { ApiError, queryClient, request } from "../../api/client.js";
import type { Alerts, Scoring, Settings } from "../../api/types.js";
import { changesBetween, merged } from "./merge.js";

const MOST_CHANGES_SHOWN = 10;

/** A route's reply, as far as saving goes. */
interface Target<Reply, Change> {
  read(): Promise<Reply>;
  /** What a change may replace, by name. */
  partsOf(reply: Reply): object;
  /** Saves with the revision of `over`. */
  write(change: Change, over: Reply): Promise<unknown>;
}

/** For the reply that a form was filled from, and the parts that it saves: the newer one that its user was told of. */
const toldOf = new WeakMap<object, Map<string, object>>();

const asJson = (value: object): JsonObject => JSON.parse(JSON.stringify(value));

function conflict(changes: string[]): ApiError {
  const error = "Someone else changed these settings after you opened them, so nothing was saved.";
  const lines = [error, ...changes.slice(0, MOST_CHANGES_SHOWN)];
  if (changes.length > MOST_CHANGES_SHOWN) lines.push(`And ${changes.length - MOST_CHANGES_SHOWN} more.`);
  lines.push("What you entered is still here. Save again to add it to their changes.");
  return new ApiError(409, { code: "stale-revision", error, details: lines.map((message) => ({ path: "", message })) });
}

/** Saves a change that was made from `base`. If others have changed the same parts, it says so first, and then merges. */
async function saveOver<Reply extends object, Change extends object>(
  { read, partsOf, write }: Target<Reply, Change>,
  base: Reply,
  change: Change,
): Promise<void> {
  const names = Object.keys(change);
  const parts = (reply: Reply) =>
    asJson(Object.fromEntries(Object.entries(partsOf(reply)).filter(([name]) => names.includes(name))));
  const told = toldOf.get(base) ?? new Map<string, object>();
  toldOf.set(base, told);
  for (let known = (told.get(names.join()) as Reply | undefined) ?? base; ; ) {
    try {
      await write(merged(parts(base), asJson(change), parts(known)) as Change, known);
      return;
    } catch (error) {
      if (!(error instanceof ApiError) || error.body.code !== "stale-revision") throw error;
      const latest = await read();
      const changes = changesBetween(parts(known), parts(latest));
      // Asking again with the same revision would never end.
      if (JSON.stringify(latest) === JSON.stringify(known)) throw error;
      known = latest;
      if (changes.length === 0) continue;
      told.set(names.join(), latest);
      queryClient.invalidateQueries();
      throw conflict(changes);
    }
  }
}

type SettingsChange = Pick<BodyOf<"/settings", "PATCH">, "redaction" | "prices" | "retentionDays"> & {
  [Part in keyof Settings["analysis"]]?: object;
};

const SETTINGS: Target<Settings, SettingsChange> = {
  read: () => request("GET", "/settings"),
  partsOf: (settings) => ({ ...settings, ...settings.analysis }),
  write({ redaction, prices, retentionDays, ...parts }, { analysis: stored, revision }) {
    const analysis = Object.keys(parts).length > 0 ? { ...stored, ...parts } : undefined;
    return request("PATCH", "/settings", { body: { redaction, prices, retentionDays, analysis, revision } });
  },
};

type ScoringChange = BodyOf<"/scoring", "PATCH">;

const SCORING: Target<Scoring, ScoringChange> = {
  read: () => request("GET", "/scoring"),
  partsOf: ({ judge, ...scoring }) => ({ ...scoring, judge: judge && { model: judge.model, baseUrl: judge.baseUrl } }),
  write: (change, { revision }) => request("PATCH", "/scoring", { body: { ...change, revision } }),
};

export const saveSettings = (base: Settings, change: SettingsChange) => saveOver(SETTINGS, base, change);

export const saveScoring = (base: Scoring, change: ScoringChange) => saveOver(SCORING, base, change);

export function saveAlertRule(base: Alerts, id: string, rule: BodyOf<"/alerts/rules", "POST">) {
  const target: Target<Alerts, typeof rule> = {
    read: () => request("GET", "/alerts"),
    partsOf: ({ rules }) => rules.find((one) => one.id === id) ?? {},
    write: (change, { revisions }) =>
      request("PUT", "/alerts/rules/:id", { params: { id }, body: { ...change, revision: revisions[id] } }),
  };
  return saveOver(target, base, rule);
}
