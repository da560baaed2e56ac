import { describe, expect, it } from "vitest";
import { DATABASES, openTestStore, openTwoStores } from "../store/test-support/databases.js";
import { modelSpan, put, traceOf } from "../store/test-support/traces.js";

describe.each(DATABASES)("projects and settings on $name", ({ location }) => {
  it("creates, renames and lists projects, and refuses a bad or taken id", async () => {
    const store = await openTestStore(location);
    await store.createProject({ id: "shop" });
    await store.renameProject("shop", " The shop ");
    expect(await store.listProjects()).toMatchObject([{ id: "default" }, { id: "shop", name: "The shop" }]);
    await expect(store.createProject({ id: "shop" })).rejects.toMatchObject({ mistake: "conflict" });
    await expect(store.createProject({ id: "My Shop" })).rejects.toThrow("lower-case letters");
    await expect(store.renameProject("none", "Name")).rejects.toMatchObject({ mistake: "not-found" });
  });

  it("keeps every section when two servers change different ones at once", async () => {
    const [store, other] = await openTwoStores(location);
    await Promise.all([
      store.updateSettings("default", { retentionDays: 30 }),
      other.updateSettings("default", { prices: { own: { input: 1000, output: 0 } } }),
      other.changeSection("default", "scoring", () => ({ sampleRate: 1 })),
    ]);
    expect(await other.getSettings("default")).toMatchObject({ retentionDays: 30, redaction: { mode: "strict" } });
    expect(await store.getSection("default", "scoring")).toEqual({ sampleRate: 1 });
    await put(store, [traceOf("t", { spans: [modelSpan("m", "own", 0, { usage: { inputTokens: 100 } })] })]);
    expect((await store.getTrace("default", "t"))?.summary.costUsd).toBeCloseTo(0.1);
  });

  it("names what is wrong with a change, and stores none of it", async () => {
    const store = await openTestStore(location);
    const change = { retentionDays: 7, analysis: { detectors: { lop: "off" } } };
    await expect(store.updateSettings("default", change)).rejects.toThrow(/"lop"[\s\S]*analysis\.detectors/);
    await expect(store.updateSettings("default", { retentionDays: 0 })).rejects.toThrow("retentionDays");
    expect((await store.getSettings("default")).retentionDays).toBeNull();
  });
});
