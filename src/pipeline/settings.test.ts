import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { scratchFolder } from "../../e2e/support/scratch.js";
import { DATABASES, openTestStore, openTwoStores, type Store, testLocation } from "../store/test-support/databases.js";
import { found, modelSpan, put, toolSpan, traceOf } from "../store/test-support/traces.js";
import { withoutDefaults } from "./stored-settings.js";

const storedIn = async (store: Store) => JSON.parse((await store.readSettings("default"))!.settings);

const plugin = join(scratchFolder(), "plugin.mjs");
writeFileSync(
  plugin,
  `export default { name: "mine", description: "Ours.", options: { most: { description: "", default: 4 } },
    detect: (run) => run.calls.map(({ span }) => ({ severity: "error", span, message: "Seen.", title: "A call" })) };`,
);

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
    await expect(store.updateSettings("default", change)).rejects.toThrow(
      /nearest is loop[\s\S]*analysis\.detectors\.lop/,
    );
    await expect(store.updateSettings("default", { retentionDays: 0 })).rejects.toThrow("retentionDays");
    expect((await store.getSettings("default")).retentionDays).toBeNull();
  });

  it("stores only what differs from the defaults, also of settings that were stored in full", async () => {
    const store = await openTestStore(location, { plugins: [plugin] });
    const rules = [{ tool: "refund", forbidden: true as const }];
    const whole = await store.updateSettings("default", { analysis: { rules, detectors: { loop: { repeats: 5 } } } });
    const chosen = { analysis: { rules, detectors: { loop: { repeats: 5 } } } };
    expect(await storedIn(store)).toEqual(chosen);
    expect(whole.analysis.detectors).toMatchObject({ outlier: { enabled: true, factor: 3 }, mine: { most: 4 } });

    await store.replaceSections("default", () => whole);
    await store.updateSettings("default", { retentionDays: 7 });
    expect(await storedIn(store)).toEqual({ ...chosen, redaction: {}, retentionDays: 7 });
    await store.updateSettings("default", { retentionDays: null, analysis: {} });
    expect(await storedIn(store)).toEqual({ redaction: {} });
  });

  it("works with, and keeps, the settings of detectors and options that it does not know", async () => {
    const store = await openTestStore(location);
    const detectors = { gone: { severity: "info", words: ["a"] }, loop: { window: 9 } };
    await store.replaceSections("default", () => ({
      analysis: { detectors: { ...detectors, outlier: { factor: 0 } } },
    }));
    await put(store, [traceOf("t")]);
    expect(await found(store)).toEqual(["t"]);
    const settings = await store.getSettings("default");
    expect(settings.analysis.detectors.outlier?.factor).toBe(3);
    for (const analysis of [settings.analysis, {}]) {
      await store.updateSettings("default", { analysis });
      expect(await storedIn(store)).toEqual({ analysis: { detectors } });
    }
    const change = { analysis: { detectors: { loop: { depth: 1 } } } };
    await expect(store.updateSettings("default", change)).rejects.toThrow("analysis.detectors.loop.depth");
  });

  it("finds and keeps a plugin's findings where it is not loaded, until it is turned off", async () => {
    const place = await testLocation(location);
    const [having, lacking] = [await openTestStore(place, { plugins: [plugin] }), await openTestStore(place)];
    await expect(found(lacking, "finding:mine")).rejects.toThrow("is not a value of finding");
    await put(having, [traceOf("t", { spans: [toolSpan("a", "get_order")] })]);
    const state = async () => [
      await lacking.listTraces("default", { q: "finding:mine" }),
      await lacking.listIssues("default"),
    ];
    const before = await state();
    expect(before).toMatchObject([{ traces: [{ id: "t" }] }, [{ detector: "mine", title: "A call", count: 1 }]]);
    await lacking.reanalyse("default");
    expect((await lacking.getTrace("default", "t"))?.summary.findings).toMatchObject([{ detector: "mine" }]);
    expect(await lacking.analyseAll()).toBe(1);
    expect(await state()).toEqual(before);

    await lacking.updateSettings("default", { analysis: { detectors: { mine: "off" } } });
    await lacking.reanalyse("default");
    await lacking.analyseAll();
    expect(await state()).toMatchObject([{ traces: [] }, []]);
  });
});

it("strips defaults without touching its argument or the sections of others", () => {
  const scoring = { judge: null, evaluators: [], dailyBudget: {} };
  const detectors = { loop: { enabled: true, ignoreTools: [], repeats: 3 }, gone: { enabled: false, ignoreTools: [] } };
  const rules = [{ tool: "a", forbidden: true, severity: "error" }];
  const given = { scoring, redaction: { mode: "strict", keys: ["pin"] }, prices: {}, analysis: { detectors, rules } };
  const copy = structuredClone(given);
  expect(withoutDefaults(given)).toEqual({
    scoring,
    redaction: { keys: ["pin"] },
    analysis: { detectors: { gone: { enabled: false } }, rules: [{ tool: "a", forbidden: true }] },
  });
  expect(given).toEqual(copy);
});
