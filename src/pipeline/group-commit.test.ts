import { describe, expect, it } from "vitest";
import { fragmentOf } from "../formats/fragment.js";
import { DATABASES, openTables, openTestStore, testLocation } from "../store/test-support/databases.js";
import { spanOf, traceOf } from "../store/test-support/traces.js";

const whole = (id: string, spanCount: number) => ({
  ...fragmentOf(traceOf(id, { spans: Array.from({ length: spanCount }, (_, at) => spanOf(`s${at}`)) })),
  exclusive: true,
});

describe.each(DATABASES)("requests that arrive together on $name", ({ location }) => {
  it("are each told what became of their own spans", async () => {
    const store = await openTestStore(location);
    await store.ingest("default", [whole("taken", 1)]);
    const sent = [[whole("a", 2)], [whole("taken", 5)], [], [whole("b", 3), whole("c", 1)]];
    expect(await Promise.all(sent.map((fragments) => store.ingest("default", fragments)))).toMatchObject([
      { spans: 2, refused: [] },
      { spans: 0, refused: [{ traceId: "taken", cause: "conflict", spans: 5 }] },
      { spans: 0, refused: [] },
      { spans: 4, refused: [] },
    ]);
    expect(await store.analyseAll()).toBe(4);
  });

  it("stay in their own projects, and may be more than one transaction holds", async () => {
    const store = await openTestStore(location);
    await store.createProject({ id: "other" });
    const many = (prefix: string) => Array.from({ length: 300 }, (_, at) => whole(`${prefix}${at}`, 1));
    await Promise.all([
      store.ingest("default", many("a")),
      store.ingest("other", [whole("theirs", 1)]),
      store.ingest("default", many("b")),
    ]);
    expect(await store.pendingCount()).toBe(601);
    expect(await store.getTrace("other", "theirs")).toBeDefined();
    expect(await store.getTrace("default", "theirs")).toBeUndefined();
  });

  it("do not fail for the fault of one", async () => {
    const place = await testLocation(location);
    const store = await openTestStore(place);
    await store.ingest("default", [whole("damaged", 1)]);
    await (await openTables(place)).sql
      .updateTable("chunks")
      .set({ body: Buffer.from("not Brotli") })
      .execute();

    const sent = [whole("before", 1), whole("damaged", 1), whole("after", 2)];
    expect(await Promise.allSettled(sent.map((fragment) => store.ingest("default", [fragment])))).toMatchObject([
      { value: { spans: 1 } },
      { status: "rejected" },
      { value: { spans: 2 } },
    ]);
    expect((await store.getTrace("default", "after"))?.trace.spans).toHaveLength(2);
  });
});
