import { randomUUID } from "node:crypto";
import { z } from "zod";
import type { Store } from "../../store/index.js";
import { CHANNEL_TYPES, type StoredChannel } from "../../store/monitoring/types.js";
import { nameSchema } from "../access/accounts.js";
import { found, HttpError } from "../errors.js";
import { newSecret, send } from "../monitoring/channels.js";
import { testMessage } from "../monitoring/messages.js";
import { defineRoute, Reply } from "../route.js";

const urlSchema = z.string().trim().max(2000);

export const channelSchema = z.object({
  id: z.string(),
  name: z.string(),
  type: z.enum(CHANNEL_TYPES),
  origin: z.string().nullable().describe("Of its URL. The rest may be a secret, and is never sent back."),
  needsUrl: z
    .literal(true)
    .optional()
    .describe("Its URL is encrypted under a key that this server lacks, and so has no origin."),
});

const savedChannel = z.object({
  channel: channelSchema,
  secret: z.string().optional().describe("A webhook's new signing secret. It is never sent again."),
});

export function shownChannel({ id, name, type, url, secret }: StoredChannel): z.output<typeof channelSchema> {
  if (url === undefined || secret === undefined) return { id, name, type, origin: null, needsUrl: true };
  return { id, name, type, origin: new URL(url).origin };
}

async function storedChannel(store: Store, project: string, id: string): Promise<StoredChannel> {
  const channel = (await store.monitoring.listChannels(project)).find((one) => one.id === id);
  return found(channel, "channel");
}

export const alertChannelRoutes = [
  defineRoute({
    method: "POST",
    path: "/api/v1/alerts/channels",
    summary: "Adds a webhook or a Slack channel for alerts.",
    access: "owner",
    body: z.strictObject({ name: nameSchema, type: z.enum(CHANNEL_TYPES), url: urlSchema }),
    response: savedChannel,
    async handle({ store, project, body, checkUrl }) {
      checkUrl(body.url);
      const secret = body.type === "webhook" ? newSecret() : undefined;
      const channel = { id: randomUUID(), ...body, secret: secret ?? null };
      await store.monitoring.addChannel(project, channel);
      return new Reply({ json: { channel: shownChannel(channel), secret } }, { status: 201 });
    },
  }),

  defineRoute({
    method: "PATCH",
    path: "/api/v1/alerts/channels/:id",
    summary: "Changes a channel's name or URL, or replaces a webhook's signing secret.",
    access: "owner",
    body: z.strictObject({ name: nameSchema, url: urlSchema, newSecret: z.boolean() }).partial(),
    response: savedChannel,
    async handle({ store, project, params, body: { newSecret: wantsSecret, ...change }, checkUrl }) {
      const { type, secret: stored } = await storedChannel(store, project, params.id);
      if (change.url !== undefined) checkUrl(change.url);
      if (wantsSecret && type !== "webhook") throw new HttpError(400, "Only a webhook has a signing secret.");
      const isLost = stored === undefined && change.url !== undefined;
      const secret = wantsSecret || isLost ? newSecret() : undefined;
      await store.monitoring.updateChannel(project, params.id, { ...change, secret });
      return { channel: shownChannel(await storedChannel(store, project, params.id)), secret };
    },
  }),

  defineRoute({
    method: "DELETE",
    path: "/api/v1/alerts/channels/:id",
    summary: "Deletes a channel that no rule uses.",
    access: "owner",
    async handle({ store, project, params }) {
      found(await store.monitoring.deleteChannel(project, params.id), "channel");
    },
  }),

  defineRoute({
    method: "POST",
    path: "/api/v1/alerts/channels/:id/test",
    summary: "Sends a test message to a channel, once.",
    access: "owner",
    lane: "read",
    async handle({ project, params, ...services }) {
      const channel = await storedChannel(services.store, project, params.id);
      const failure = await send(services, channel, randomUUID(), testMessage(services, project));
      if (failure) throw new HttpError(502, failure.message);
    },
  }),
];
