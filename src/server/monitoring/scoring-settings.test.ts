import { describe, expect, onTestFinished, test, vi } from "vitest";
import { DATABASES, openTestApp } from "../test-support/app.js";
import { KEY, openServers, startJudge } from "./test-support/setting.js";

describe.each(DATABASES)("on $name", ({ location }) => {
  test("a key is never sent back, and follows no new URL or provider unless it is entered again", async () => {
    const [first, second] = [await startJudge(() => "OK"), await startJudge(() => "OK")];
    const { app, call } = await openServers(location);
    const { model, baseUrl } = first.settings;
    const saved = await call("PATCH", "scoring", { judge: { ...first.settings, apiKey: ` ${KEY}\n` } });
    expect(saved).toMatchObject({ judge: { model, baseUrl, hasApiKey: true }, sampleRate: 0.1 });
    const read = [
      saved,
      await call("GET", "scoring"),
      await call("GET", "settings"),
      await call("PATCH", "settings", {}),
    ];
    expect(JSON.stringify(read)).not.toContain(KEY);

    for (const judge of [{ model, baseUrl: second.openaiUrl }, { model }, { model: "anthropic:claude", baseUrl }]) {
      expect(await app.send("PATCH", "/api/v1/scoring", { judge })).toMatchObject({
        status: 400,
        body: { code: "key-needed" },
      });
    }
    await call("PATCH", "scoring", { judge: { model: "openai:gpt-4o", baseUrl } });
    await call("PATCH", "scoring", { sampleRate: 0.5 });
    expect(await call("POST", "scoring/test")).toEqual({ model: "gpt-4o" });
    expect(first.requests[0]!.headers.authorization).toBe(`Bearer ${KEY}`);

    vi.stubEnv("OPENAI_API_KEY", "the-operators-key");
    await call("PATCH", "scoring", { judge: { model, baseUrl: second.openaiUrl, apiKey: null } });
    await call("POST", "scoring/test");
    vi.unstubAllEnvs();
    expect(second.requests[0]!.headers.authorization).toBeUndefined();
  });

  test("changes to different fields that come at once are all kept", async () => {
    const { call } = await openServers(location);
    const changes = [{ sampleRate: 0.5 }, { dailyBudget: { usd: 2, calls: 3 } }, { evaluators: [] }];
    await Promise.all(changes.map((change) => call("PATCH", "scoring", change)));
    expect(await call("GET", "scoring")).toMatchObject(Object.assign({}, ...changes));
  });
});

test("the server's own key serves the default project alone", async () => {
  const judge = await startJudge(() => "OK");
  const { app, call } = await openServers(DATABASES[0]!.location);
  await app.store.createProject({ id: "other" });
  const change = { judge: { model: judge.settings.model } };
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv("OPENAI_BASE_URL", judge.openaiUrl);
  vi.stubEnv("OPENAI_API_KEY", "");
  await call("PATCH", "scoring?project=other", change);
  vi.stubEnv("OPENAI_API_KEY", "the-operators-key");
  const refused = { status: 400, body: { code: "key-needed" } };
  expect(await app.send("POST", "/api/v1/scoring/test?project=other")).toMatchObject(refused);
  expect(await app.send("PATCH", "/api/v1/scoring?project=other", change)).toMatchObject(refused);
  await call("PATCH", "scoring", change);
  await call("POST", "scoring/test");
  expect(judge.requests.map(({ headers }) => headers.authorization)).toEqual(["Bearer the-operators-key"]);
});

test("a private judge needs the server's setting, also when it was saved by a server that had it", async () => {
  const judge = await startJudge(() => "OK");
  const { app, call } = await openServers(DATABASES[0]!.location);
  const strict = await openTestApp(app.database);
  const refused = { status: 400, body: { code: "private-address" } };
  expect(await strict.send("PATCH", "/api/v1/scoring", { judge: judge.settings })).toMatchObject(refused);

  vi.stubEnv("OLLAMA_BASE_URL", judge.openaiUrl);
  expect(await strict.send("PATCH", "/api/v1/scoring", { judge: { model: "ollama:llama3" } })).toMatchObject(refused);
  vi.unstubAllEnvs();

  await call("PATCH", "scoring", { judge: judge.settings });
  expect(await strict.send("POST", "/api/v1/scoring/test")).toMatchObject(refused);
  expect(judge.requests).toEqual([]);
});

test("a redirect or an endless reply from the judge is an error", async () => {
  const elsewhere = await startJudge(() => "OK");
  const redirect = { status: 307, headers: { location: `${elsewhere.openaiUrl}/chat/completions` } };
  const judge = await startJudge([redirect, "x".repeat(5_000_000)]);
  const { app, call } = await openServers(DATABASES[0]!.location);
  await call("PATCH", "scoring", { judge: judge.settings });
  const tested = async () => (await app.send("POST", "/api/v1/scoring/test")).body.error;
  expect([await tested(), await tested()]).toEqual([
    expect.stringContaining("redirect"),
    "The model's reply is over 4 MiB.",
  ]);
  expect(elsewhere.requests).toEqual([]);
});

test("a mistake in the settings is named with its place, and changes nothing", async () => {
  const app = await openTestApp();
  const before = (await app.get("/api/v1/scoring")).body;
  const mistakes: [object, string][] = [
    [{ judge: { model: "gpt-4o" } }, "Name the model as provider:model"],
    [{ judge: { model: "openai:gpt-4o", baseUrl: "judge.test/v1" } }, "must start with http"],
    [{ sampleRate: 10 }, "sampleRate: Too big"],
    [{ dailyBudget: { usd: -1, calls: 1 } }, "dailyBudget.usd"],
    [
      { evaluators: [{ type: "no_error" }, { type: "regx" }] },
      '1.type: "regx" is not an evaluator (the nearest is regex)',
    ],
    [
      { evaluators: [{ type: "no_findings", detectors: ["lop"] }] },
      '"lop", which is not a known detector (the nearest is loop)',
    ],
    [{ evaluators: [{ type: "no_findings", ignore: "empty_reply" }] }, "(the nearest is empty-reply)"],
    [{ evaluators: [{ type: "no_error" }, { type: "no_error" }] }, "evaluators.1: an earlier one has the same name"],
    [{ evaluators: [{ type: "llm_rubric" }] }, "evaluators.0.criteria"],
    [{ evaluators: [{ type: "contains" }] }, "evaluators.0: contains needs a text"],
    [{ evaluators: [{ type: "regex", pattern: "(" }] }, "evaluators.0.pattern"],
    [{ evaluators: [{ type: "custom", module: "./mine.js" }] }, "the server never does"],
  ];
  for (const [change, message] of mistakes) {
    const { status, body } = await app.send("PATCH", "/api/v1/scoring", { sampleRate: 0.9, ...change });
    expect([status, body.error]).toEqual([400, expect.stringContaining(message)]);
  }
  expect((await app.get("/api/v1/scoring")).body).toMatchObject({ ...before, status: {} });
});
