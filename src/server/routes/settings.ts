import { z } from "zod";
import { jsonObjectSchema } from "../../formats/schemas.js";
import type { Pipeline } from "../../pipeline/index.js";
import { sectionsFromFile } from "../file-settings.js";
import { parseWith } from "../parse-request.js";
import { defineRoute } from "../route.js";
import { described, sentRevision } from "./schemas.js";

async function shown(pipeline: Pipeline, project: string) {
  const settings = await pipeline.settingsWithRevision(project);
  const { fingerprintKey, ...redaction } = settings.redaction;
  return {
    ...settings,
    redaction,
    hasFingerprintKey: fingerprintKey !== undefined,
    fromFile: await sectionsFromFile(pipeline, project),
    detectorCatalog: (await pipeline.detectorCatalog(project)).map(({ name, description, options = {} }) => ({
      name,
      description,
      options: Object.entries(options).map(([option, about]) => ({ name: option, ...about })),
    })),
  };
}

export type SettingsView = Awaited<ReturnType<typeof shown>>;

const settingsView = described<SettingsView>(
  "`redaction` (without its key), `analysis`, `prices`, `retentionDays`, `revision`, `hasFingerprintKey` and `detectorCatalog`. " +
    "`fromFile` names the sections that the server's config file replaces at each start.",
);

export const settingsRoutes = [
  defineRoute({
    method: "GET",
    path: "/api/v1/settings",
    summary: "Gives the project's redaction policy, detectors, prices and retention.",
    access: "viewer",
    response: settingsView,
    handle: ({ pipeline, project }) => shown(pipeline, project),
  }),

  defineRoute({
    method: "PATCH",
    path: "/api/v1/settings",
    summary: "Replaces the sections that are given. A stored `fingerprintKey` stays unless another is sent.",
    access: "owner",
    body: z.strictObject({
      redaction: jsonObjectSchema.optional().describe("As `redaction` in tellwatch.yaml."),
      analysis: jsonObjectSchema.optional().describe("`detectors`, `rules` and `tools`, as in tellwatch.yaml."),
      prices: jsonObjectSchema.optional().describe("As `prices` in tellwatch.yaml."),
      retentionDays: z.number().nullish().describe("Null keeps traces for ever."),
      revision: sentRevision,
    }),
    response: settingsView,
    async handle({ pipeline, project, body: { revision, ...body } }) {
      const whole = { ...(await pipeline.getSettings(project)), ...body };
      const checked = parseWith(await pipeline.changeSchema(project), whole, "request body");
      const changes = Object.fromEntries(Object.entries(checked).filter(([section]) => section in body));
      await pipeline.updateSettings(project, changes, revision);
      return shown(pipeline, project);
    },
  }),

  defineRoute({
    method: "POST",
    path: "/api/v1/redact",
    summary: "Masks a text by the project's redaction policy, to try the policy out. Nothing is stored.",
    access: "owner",
    lane: "read",
    body: z.object({ text: z.string().max(100_000) }),
    response: z.object({ text: z.string() }),
    handle: async ({ pipeline, project, body }) => ({ text: String((await pipeline.redactor(project))(body.text)) }),
  }),

  defineRoute({
    method: "POST",
    path: "/api/v1/reanalyze",
    summary: "Queues every stored trace for analysis with the present settings.",
    access: "member",
    lane: "background",
    response: z.object({ queued: z.int() }),
    handle: async ({ pipeline, project }) => ({ queued: await pipeline.store.reanalyse(project) }),
  }),
];
