import { describe, expect, test } from "vitest";
import { FAULTY_DATABASES, serverOn } from "./support/databases.js";
import { canMakeDisk, smallDisk } from "./support/disk.js";
import { Load } from "./support/load.js";

/** Causes a fault twice under load. `cause` returns the way to mend it. */
async function expectRecovery(url: string, cause: () => Promise<() => Promise<void>>) {
  const load = new Load(url);
  const health = async () => (await fetch(`${url}/healthz`)).status;
  for (let round = 0; round < 2; round++) {
    await load.untilMore("200", 50);
    const mend = await cause();
    await load.untilMore("503 retry-after", 4);
    await expect.poll(health).toBe(503);
    await mend();
    await expect.poll(health, { timeout: 60_000 }).toBe(200);
  }
  await load.untilMore("200", 50);
  await load.stop();
  expect([...load.answers.keys()].sort()).toEqual(["200", "503 retry-after"]);
  await load.expectNothingLost();
  console.log(`${load.acknowledged.size} traces checked after`, load.answers);
}

describe.each(FAULTY_DATABASES)("on $name, answers are retryable and nothing acknowledged is lost", ({ open }) => {
  test("when the database goes away and comes back", async () => {
    const database = await open();
    await expectRecovery((await serverOn(database)).url, database.interrupt);
  });

  test("when its disk fills up and is cleared", async ({ skip }) => {
    skip(!canMakeDisk, "a disk of its own needs Linux's unshare, with user namespaces allowed");
    const disk = await smallDisk();
    const database = await open(disk);
    const { url, output } = await serverOn(database);
    await expectRecovery(url, async () => {
      const clear = disk.fill();
      return async () => {
        clear();
        await database.revive?.();
      };
    });
    expect(output()).toMatch(/"errorCode":"(SQLITE_FULL|53100)"/);
  });
});
