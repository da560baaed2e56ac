import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { setImmediate } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { fragmentOf } from "../formats/fragment.js";
import { backup, moveDatabase, restore } from "../pipeline/backup.js";
import type { Store } from "./test-support/databases.js";
import {
  DATABASES,
  openTables,
  openTestStore,
  rowsIn,
  sqliteLocation,
  testLocation,
} from "./test-support/databases.js";
import { brokenRun, chatSpans, found, put, traceOf } from "./test-support/traces.js";

async function fill(store: Store) {
  await store.createProject({ id: "shop" });
  await store.updateSettings("shop", { retentionDays: 9 });
  const many = Array.from({ length: 120 }, (_, at) => traceOf(`t${at}`, { userId: `user ${at % 7}` }));
  await put(store, [...many, brokenRun("odd\0id", { input: "退款 needle", spans: chatSpans(3) })], "shop");
  await store.addScores("shop", [{ traceId: "t1", name: "helpful", value: 0.1 }]);
  await store.experiments.save("shop", { id: "e", suite: "support", createdAt: 1.5 }, {});
  await store.ingest("default", [fragmentOf(traceOf("waiting"))]);
}

async function expectSame(from: string, to: string) {
  expect(await rowsIn(await openTables(to))).toEqual(await rowsIn(await openTables(from)));
  const copy = await openTestStore(to);
  expect(await found(copy, "退款 needle failed:refund", "shop")).toEqual(["odd\0id"]);
  expect([await copy.analyseAll(), await found(copy, "hello")]).toEqual([1, ["waiting"]]);
}

describe.each(DATABASES)("backups on $name", ({ location }) => {
  it("restores every row and the word index, and replaces data only when told to", async () => {
    const [place, target, file] = [await testLocation(location), await testLocation(location), await sqliteLocation()];
    await fill(await openTestStore(place));
    await backup(place, file);
    expect([readdirSync(dirname(file)), statSync(file).mode & 0o777]).toEqual([["tellwatch.db"], 0o600]);
    await expect(backup(place, file)).rejects.toThrow("never overwrites");

    const saved = readFileSync(file);
    const occupant = await openTestStore(target);
    await put(occupant, [traceOf("occupant")]);
    await expect(restore(file, target)).rejects.toThrow("already holds data");
    expect(await found(occupant, "hello")).toEqual(["occupant"]);
    await restore(file, target, { replace: true });
    await expectSame(place, target);
    expect(readFileSync(file).equals(saved)).toBe(true);
  });

  it("holds one moment, though a server goes on writing", async () => {
    const [place, file] = [await testLocation(location), await sqliteLocation()];
    const store = await openTestStore(place);
    await put(store, [brokenRun("0")]);
    let isDone = false;
    const taking = backup(place, file).finally(() => (isDone = true));
    for (let at = 1; !isDone; at++) {
      await put(store, [brokenRun(`${at}`)]);
      await setImmediate();
    }
    await taking;

    const copy = await openTestStore(file, { now: () => Date.now() + 60_000 });
    await copy.analyseAll();
    const ids = (await found(copy, "refund")).map(Number).sort((a, b) => a - b);
    expect(ids).toEqual([...ids.keys()]);
    expect(await copy.listIssues("default")).toMatchObject([{ count: ids.length }]);
    expect((await copy.overview("default")).total.runs).toBe(ids.length);
  });

  it("moves a whole SQLite database over", async () => {
    const [file, target] = [await sqliteLocation(), await location()];
    await fill(await openTestStore(file));
    await moveDatabase(file, target);
    await expect(moveDatabase(file, target)).rejects.toThrow("already holds data");
    await expectSame(file, target);
  });
});

it("refuses to restore what is no whole backup, before it touches the target", async () => {
  const [place, file] = [await sqliteLocation(), await sqliteLocation()];
  const store = await openTestStore(place);
  await put(store, [traceOf("t", { spans: chatSpans(20) })]);
  await backup(place, file);
  const whole = readFileSync(file);
  for (const [content, message] of [
    ["", "holds no Tellwatch data"],
    ['{"id":"a trace file"}\n', "not a Tellwatch database"],
    [whole.subarray(0, whole.length - 8192), "damaged"],
    [Buffer.from(whole).fill(0xff, whole.length - 8192), "damaged"],
  ] as const) {
    writeFileSync(file, content);
    await expect(restore(file, place, { replace: true })).rejects.toThrow(message);
  }
  await expect(restore(`${file}.missing`, place)).rejects.toThrow("There is no database at");
  await expect(restore(place, place, { replace: true })).rejects.toThrow("the same database");
  expect(await found(store)).toEqual(["t"]);
});
