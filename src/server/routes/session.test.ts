import { afterEach, describe, expect, test, vi } from "vitest";
import { DAY_MS } from "../../store/durations.js";
import { createSetupToken } from "../access/accounts.js";
import { DATABASES, openTestApp, type TestApp } from "../test-support/app.js";
import { cookieFrom, signedIn } from "../test-support/people.js";

const OWNER = { email: "owner@example.test", password: "correct horse battery" };

const stateOf = async (app: TestApp, headers = {}) => (await app.get("/api/v1/session", headers)).body.state;
const signIn = (app: TestApp, who: object, headers = {}) => app.send("POST", "/api/v1/session", who, headers);
const passDays = (days: number) => vi.setSystemTime(Date.now() + days * DAY_MS);
afterEach(() => void vi.useRealTimers());

async function invitationToken(
  app: TestApp,
  headers: Record<string, string>,
  email: string,
  role = "viewer",
  project = "default",
) {
  const { body } = await app.send("POST", `/api/v1/invitations?project=${project}`, { email, role }, headers);
  return new URL(body.url).hash.slice(1);
}

describe.each(DATABASES)("on $name", ({ location }) => {
  test("the first owner closes a loopback server, and can sign out, in, and change the password", async () => {
    const app = await openTestApp(location);
    await app.store.createProject({ id: "shop", name: "Shop" });
    expect(await stateOf(app)).toBe("local");
    const short = await app.send("POST", "/api/v1/setup", { ...OWNER, password: "short" });
    expect(short.body.error).toContain("10 characters");

    const setup = await app.send("POST", "/api/v1/setup", OWNER);
    expect(setup.body.projects.map(({ id, role }: any) => `${id} ${role}`).sort()).toEqual([
      "default owner",
      "shop owner",
    ]);
    expect(setup.headers.get("set-cookie")).toMatch(/HttpOnly.*SameSite=Lax/);
    expect([await stateOf(app), await stateOf(app, cookieFrom(setup))]).toEqual(["signed-out", "signed-in"]);
    await app.send("DELETE", "/api/v1/session", undefined, cookieFrom(setup));
    expect(await stateOf(app, cookieFrom(setup))).toBe("signed-out");

    const session = cookieFrom(await signIn(app, { ...OWNER, email: " Owner@Example.test " }));
    const change = (current: string) =>
      app.send("PUT", "/api/v1/session/password", { current, password: "another long one" }, session);
    expect((await change("not the password")).body.code).toBe("bad-credentials");
    const renewed = cookieFrom(await change(OWNER.password));
    expect([await stateOf(app, session), await stateOf(app, renewed)]).toEqual(["signed-out", "signed-in"]);
    expect((await signIn(app, OWNER)).status).toBe(401);

    passDays(31);
    expect(await stateOf(app, renewed)).toBe("signed-out");
  });

  test("elsewhere the first owner needs the token, which makes one owner even in a race", async () => {
    const app = await openTestApp(location, { site: { host: "0.0.0.0", publicUrl: "https://tellwatch.test" } });
    const token = await createSetupToken(app.store);
    const setUp = (email: string, token: string) => app.send("POST", "/api/v1/setup", { ...OWNER, email, token });
    expect((await setUp("a@example.test", "guess")).status).toBe(403);
    const replies = await Promise.all([setUp("a@example.test", token), setUp("b@example.test", token)]);
    const [made, ...others] = replies.filter(({ status }) => status === 200);
    expect(others).toEqual([]);
    expect(await app.store.access.listPeople()).toHaveLength(1);
    expect(made!.headers.get("set-cookie")).toMatch(/^__Host-tellwatch_session=.*Secure/);
    expect(await stateOf(app, cookieFrom(made!))).toBe("signed-in");
    expect((await setUp("c@example.test", token)).status).toBe(403);
  });

  test("an invitation works once, and for someone with an account only with their password", async () => {
    const app = await openTestApp(location);
    const owner = await signedIn(app.store, "owner");
    const accept = (token: string, password: string) =>
      app.send("POST", "/api/v1/invitations/accept", { token, password });
    const lookUp = (token: string) => app.send("POST", "/api/v1/invitations/look-up", { token });

    const token = await invitationToken(app, owner, "guest@example.test");
    expect((await lookUp(token)).body).toMatchObject({
      email: "guest@example.test",
      role: "viewer",
      hasAccount: false,
    });
    expect((await accept(token, "short")).status).toBe(400);
    expect((await accept(token, "the guest's words")).body.projects).toMatchObject([{ id: "default", role: "viewer" }]);
    expect((await accept(token, "the guest's words")).status).toBe(404);

    await app.send("POST", "/api/v1/projects", { id: "shop" }, owner);
    const second = await invitationToken(app, owner, "guest@example.test", "member", "shop");
    expect((await lookUp(second)).body.hasAccount).toBe(true);
    expect((await accept(second, "someone else's words")).status).toBe(401);
    expect((await accept(second, "the guest's words")).body.projects).toHaveLength(2);

    const [withdrawn, late] = [
      await invitationToken(app, owner, "a@example.test"),
      await invitationToken(app, owner, "b@example.test"),
    ];
    const { invitations } = (await app.get("/api/v1/members", owner)).body;
    expect(
      (await app.send("DELETE", `/api/v1/invitations/${invitations[0].id}?project=shop`, undefined, owner)).status,
    ).toBe(404);
    await app.send("DELETE", `/api/v1/invitations/${invitations[0].id}`, undefined, owner);
    expect([(await lookUp(withdrawn)).status, (await lookUp(late)).status]).toEqual([404, 200]);
    passDays(8);
    expect((await lookUp(late)).status).toBe(404);
  });

  test("wrong passwords are limited for an address, on every server, whatever it claims to be", async () => {
    const site = { trustedProxies: 1 };
    const app = await openTestApp(location, { site });
    const second = await openTestApp(app.database, { site });
    await app.send("POST", "/api/v1/setup", { ...OWNER, token: await createSetupToken(app.store) });
    const from = (address: string, claim = 0) => ({ "x-forwarded-for": `198.51.100.${claim}, ${address}` });

    const guesses = await Promise.all(
      Array.from({ length: 12 }, (_, n) =>
        signIn(n % 2 ? app : second, { ...OWNER, password: `guess ${n}` }, from("203.0.113.1", n)),
      ),
    );
    expect(guesses.map(({ status }) => status).sort()).toEqual([...Array(10).fill(401), 429, 429]);
    const blocked = await signIn(app, OWNER, from("203.0.113.1"));
    expect(blocked.body.error).toContain("10 failed sign-ins");
    expect(Number(blocked.headers.get("retry-after"))).toBeGreaterThan(60);
    expect((await signIn(app, OWNER, from("203.0.113.2"))).status).toBe(200);
    passDays(1);
    expect((await signIn(app, OWNER, from("203.0.113.1"))).status).toBe(200);
  });
});

test("an unknown address and a wrong password get the same answer", async () => {
  const app = await openTestApp();
  await app.send("POST", "/api/v1/setup", OWNER);
  const unknown = await signIn(app, { ...OWNER, email: "nobody@example.test" });
  expect(unknown.status).toBe(401);
  expect((await signIn(app, { ...OWNER, password: "wrong" })).body).toEqual(unknown.body);
});
