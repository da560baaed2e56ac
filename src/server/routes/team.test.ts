import { describe, expect, test } from "vitest";
import { put, traceOf } from "../../store/test-support/traces.js";
import { DATABASES, openTestApp } from "../test-support/app.js";
import { signedIn, withKey } from "../test-support/people.js";
import { agentRun, batchOf } from "../test-support/runs.js";

describe.each(DATABASES)("on $name", ({ location }) => {
  test("a key is shown once, sends to its own project, and stops when revoked", async () => {
    const app = await openTestApp(location);
    await app.send("POST", "/api/v1/projects", { id: "shop" });
    const { key, secret } = (await app.send("POST", "/api/v1/keys?project=shop", { name: "prod", scope: "ingest" }))
      .body;
    expect(secret).toMatch(/^al_[0-9a-f]{32}$/);
    const listed = (await app.get("/api/v1/keys?project=shop")).body;
    expect(listed.keys).toEqual([{ ...key, name: "prod", hint: secret.slice(0, 7), revokedAt: null }]);
    expect(JSON.stringify(listed)).not.toContain(secret);

    const send = () =>
      app.send("POST", "/api/v1/batches", batchOf(agentRun("t1")), { authorization: `Bearer ${secret}` });
    expect((await send()).status).toBe(200);
    expect((await app.get("/api/v1/traces/t1?project=shop")).status).toBe(200);
    expect((await app.get("/api/v1/traces/t1")).status).toBe(404);

    expect((await app.send("DELETE", `/api/v1/keys/${key.id}`)).status).toBe(404);
    expect((await app.send("DELETE", `/api/v1/keys/${key.id}?project=shop`)).status).toBe(200);
    expect((await send()).status).toBe(401);
  });

  test("roles change at once, a project keeps an owner, and who leaves takes their invitations along", async () => {
    const app = await openTestApp(location);
    const owner = await signedIn(app.store, "owner");
    const member = await signedIn(app.store, "member");
    const [memberId, ownerId] = (await app.get("/api/v1/members", owner)).body.members.map(({ id }: any) => id);
    expect((await app.send("PATCH", `/api/v1/members/${ownerId}`, { role: "viewer" }, owner)).status).toBe(409);
    expect((await app.send("DELETE", `/api/v1/members/${ownerId}`, undefined, owner)).status).toBe(409);

    await app.send("POST", "/api/v1/invitations", { email: "spare@example.test", role: "owner" }, owner);
    await app.send("PATCH", `/api/v1/members/${memberId}`, { role: "owner" }, owner);
    await app.send("DELETE", `/api/v1/members/${ownerId}`, undefined, member);
    expect((await app.get("/api/v1/traces", owner)).status).toBe(403);
    expect((await app.get("/api/v1/members", member)).body).toMatchObject({
      members: [{ id: memberId }],
      invitations: [],
    });
    expect((await app.send("PATCH", `/api/v1/members/${ownerId}`, { role: "owner" }, member)).status).toBe(404);
  });

  test("an invitation that is still open ends when its guest is given a role in another way", async () => {
    const app = await openTestApp(location);
    const owner = await signedIn(app.store, "owner");
    await app.send("POST", "/api/v1/projects", { id: "shop" }, owner);
    for (const project of ["default", "shop"]) {
      const guest = { email: "viewer@default.test", role: "owner" };
      await app.send("POST", `/api/v1/invitations?project=${project}`, guest, owner);
    }
    await signedIn(app.store, "viewer");
    expect((await app.get("/api/v1/members", owner)).body.invitations).toEqual([]);
    expect((await app.get("/api/v1/members?project=shop", owner)).body.invitations).toHaveLength(1);
  });

  test("a project that is being deleted lets no key or person in", async () => {
    const app = await openTestApp(location);
    await app.store.createProject({ id: "shop" });
    const callers = [await withKey(app.store, "read", "shop"), await signedIn(app.store, "owner", "shop")];
    const runs = Array.from({ length: 201 }, (_, at) => traceOf(`t${at}`));
    await put(app.store, runs, "shop");

    const deleting = app.store.deleteProject("shop");
    while (await app.store.getProject("shop"));
    const replies = await Promise.all(callers.map((headers) => app.get("/api/v1/overview?project=shop", headers)));
    await deleting;
    expect(replies.map(({ status }) => status)).toEqual([401, 403]);
  });

  test("a key that was made while its project went does not open a new one of the same id", async () => {
    const app = await openTestApp(location);
    await app.store.createProject({ id: "shop" });
    await app.store.deleteProject("shop");
    const late = await withKey(app.store, "read", "shop");
    await app.send("POST", "/api/v1/projects", { id: "shop" }, await signedIn(app.store, "owner"));
    expect((await app.get("/api/v1/traces", late)).status).toBe(401);
  });

  test("a deleted project leaves nothing to a new one of the same id", async () => {
    const app = await openTestApp(location);
    const owner = await signedIn(app.store, "owner");
    const create = () => app.send("POST", "/api/v1/projects", { id: "shop" }, owner);
    expect([(await create()).status, (await create()).status]).toEqual([201, 409]);
    expect((await app.send("POST", "/api/v1/projects", { id: "no spaces/" }, owner)).status).toBe(400);
    await app.send("PATCH", "/api/v1/project?project=shop", { name: "The shop" }, owner);
    expect((await app.get("/api/v1/session", owner)).body.projects).toContainEqual({
      id: "shop",
      name: "The shop",
      role: "owner",
    });
    const viewer = await signedIn(app.store, "viewer", "shop");
    await app.send("POST", "/api/v1/keys?project=shop", { name: "prod", scope: "read" }, owner);
    await app.send("POST", "/api/v1/batches?project=shop", batchOf(agentRun("t1")), owner);

    expect((await app.send("DELETE", "/api/v1/project", undefined, owner)).status).toBe(400);
    expect((await app.send("DELETE", "/api/v1/project?project=shop", undefined, owner)).status).toBe(200);
    await create();
    expect((await app.get("/api/v1/keys?project=shop", owner)).body.keys).toEqual([]);
    expect((await app.get("/api/v1/traces/t1?project=shop", owner)).status).toBe(404);
    expect((await app.get("/api/v1/traces?project=shop", viewer)).status).toBe(403);
  });
});
