import { z } from "zod";
import {
  apiKeySchema,
  invitationSchema,
  KEY_SCOPES,
  memberSchema,
  ROLES,
  type Role,
} from "../../store/access/types.js";
import { projectSchema } from "../../store/types.js";
import { createKey, emailSchema, invite, nameSchema } from "../access/accounts.js";
import { found, HttpError } from "../errors.js";
import { defineRoute, Reply, type RouteRequest } from "../route.js";

const role = z.enum(ROLES);

async function changeMember({ store, project, params }: RouteRequest<"/:id">, newRole: Role | undefined) {
  found((await store.access.rolesOf(params.id)).get(project), "member");
  await store.access.setRole(project, params.id, newRole);
}

export const teamRoutes = [
  defineRoute({
    method: "POST",
    path: "/api/v1/projects",
    summary: "Makes a project. The owner of any project may, and owns the new one.",
    access: "owner",
    body: z.object({ id: z.string(), name: nameSchema.optional() }),
    response: z.object({ project: projectSchema }),
    async handle({ store, actor, body }) {
      const project = await store.createProject(body);
      if (actor.kind === "person") await store.access.setRole(project.id, actor.id, "owner");
      return new Reply({ json: { project } }, { status: 201 });
    },
  }),

  defineRoute({
    method: "PATCH",
    path: "/api/v1/project",
    summary: "Renames the project.",
    access: "owner",
    body: z.object({ name: nameSchema }),
    async handle({ store, project, body }) {
      await store.renameProject(project, body.name);
    },
  }),

  defineRoute({
    method: "DELETE",
    path: "/api/v1/project",
    summary: "Deletes the project with its traces, keys and settings. It must be named.",
    access: "owner",
    lane: "background",
    async handle({ store, project, caller }) {
      if (!caller.project) throw new HttpError(400, "Name the project to delete, with ?project=ID.");
      await store.deleteProject(project);
    },
  }),

  defineRoute({
    method: "GET",
    path: "/api/v1/members",
    summary: "Lists the project's people and open invitations.",
    access: "owner",
    response: z.object({ members: z.array(memberSchema), invitations: z.array(invitationSchema) }),
    async handle({ store: { access }, project }) {
      return { members: await access.listMembers(project), invitations: await access.listInvitations(project) };
    },
  }),

  defineRoute({
    method: "PATCH",
    path: "/api/v1/members/:id",
    summary: "Changes a person's role.",
    access: "owner",
    body: z.object({ role }),
    handle: (request) => changeMember(request, request.body.role),
  }),

  defineRoute({
    method: "DELETE",
    path: "/api/v1/members/:id",
    summary: "Takes a person out of the project.",
    access: "owner",
    handle: (request) => changeMember(request, undefined),
  }),

  defineRoute({
    method: "POST",
    path: "/api/v1/invitations",
    summary: "Makes an invitation link, which is shown once and works once.",
    access: "owner",
    body: z.object({ email: emailSchema, role }),
    response: z.object({ invitation: invitationSchema, url: z.string() }),
    async handle({ store, project, actor, caller, body }) {
      // The guest's account would close the server to the one who invited them.
      if (actor.kind !== "person") throw new HttpError(409, "Make your own account before you invite others.");
      const json = await invite(store, { ...body, project }, { origin: caller.origin, personId: actor.id });
      return new Reply({ json }, { status: 201 });
    },
  }),

  defineRoute({
    method: "DELETE",
    path: "/api/v1/invitations/:id",
    summary: "Withdraws an invitation.",
    access: "owner",
    async handle({ store, project, params }) {
      found(await store.access.deleteInvitation(project, params.id), "invitation");
    },
  }),

  defineRoute({
    method: "GET",
    path: "/api/v1/keys",
    summary: "Lists the project's API keys, without their secrets.",
    access: "owner",
    response: z.object({ keys: z.array(apiKeySchema) }),
    handle: async ({ store, project }) => ({ keys: await store.access.listKeys(project) }),
  }),

  defineRoute({
    method: "POST",
    path: "/api/v1/keys",
    summary: "Makes an API key. Its secret is in this reply and nowhere else.",
    access: "owner",
    body: z.object({ name: nameSchema, scope: z.enum(KEY_SCOPES) }),
    response: z.object({ key: apiKeySchema, secret: z.string() }),
    async handle({ store, project, body }) {
      return new Reply({ json: await createKey(store, { ...body, project }) }, { status: 201 });
    },
  }),

  defineRoute({
    method: "DELETE",
    path: "/api/v1/keys/:id",
    summary: "Revokes an API key, at once and on every server.",
    access: "owner",
    async handle({ store, project, params }) {
      found(await store.access.revokeKey(project, params.id), "key");
    },
  }),
];
