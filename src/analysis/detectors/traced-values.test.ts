import { describe, expect, it } from "vitest";
import { ATTRIBUTE } from "../../../core/model/index.js";
import { traceOf } from "../../formats/test-support/builders.js";
import { decodeTranscript } from "../../formats/transcript.js";
import { provenanceOf } from "../provenance/index.js";
import { chat, messagesOf, says, testing, user, uses } from "../test-support/chat.js";
import { CLEAN } from "../test-support/scenarios.js";
import { WHOLE_SOURCES } from "../test-support/sources.js";
import { modelSpan, toolSpan } from "../test-support/spans.js";

const claim = testing("ungrounded-claim");
const argument = testing("ungrounded-argument");
const closing = [uses("close_claim", { claim_id: "CL-55012" }, "ok"), says("Your reference is RF-90417.")];

describe("an image", () => {
  const bytes = "QUJD".repeat(40);
  it.each([
    { content: [{ type: "image", data: bytes, mimeType: "image/png" }] },
    { screenshot: `iVBORw0KGgo${bytes}` },
    `data:image/jpeg;base64,${bytes}`,
    { page: { inlineData: { mimeType: "application/pdf", data: bytes } } },
    [{ type: "image", source: { type: "url", url: "https://files.test/1" } }],
  ])("in the result %j may be the source", (result) => {
    const trace = chat(user("Close this claim."), uses("view_scan", {}, result), ...closing);
    expect([...argument.found(trace), ...claim.found(trace)]).toEqual([]);
    expect([argument.gap(trace), claim.gap(trace)]).toEqual(Array(2).fill(expect.stringContaining("an image")));
  });

  it("from the user may be the source, also where a test says that the record is complete", () => {
    const photo = { role: "user", content: [{ type: "image_url", image_url: { url: "https://files.test/1" } }] };
    const trace = decodeTranscript([photo, ...messagesOf(closing)]);
    for (const options of [{}, { complete: true }])
      expect(provenanceOf(trace, options)[0]?.origin).toEqual({ type: "unknown", reason: "attachment" });
  });

  it("that a record only names excuses nothing", () => {
    const files = [{ type: "image", name: "scan.png", mimeType: "image/png", url: "https://files.test/1" }];
    expect(argument.severities(chat(user("Close it."), uses("list_files", {}, files), ...closing))).toEqual(["error"]);
  });
});

describe("a team's log", () => {
  const question = { role: "user", content: "Find the permit." };
  const finding = { role: "Browser", content: "The page shows permit number PM-40871, at $310.50 plus $42.25." };
  const looking = messagesOf([uses("ask_browser", {}, "sent")]).map((message: any) => ({
    ...message,
    name: "Planner",
  }));

  it("leaves unknown what a member relays from a page that it does not show", () => {
    const trace = decodeTranscript({
      model: "m",
      messages: [question, { role: "Planner", content: "Look." }, finding],
    });
    expect(claim.found(trace)).toEqual([]);
    expect(claim.gap(trace)).toContain("a member of the team");
    expect(provenanceOf(trace)[0]?.origin).toEqual({ type: "unknown", reason: "relayed" });
  });

  it("holds a member whose calls it shows to what the others said", () => {
    const ending = (content: string) => decodeTranscript([question, ...looking, finding, { role: "Planner", content }]);
    expect(claim.found(ending("It is PM-40871, for $352.75."))).toEqual([]);
    expect(claim.found(ending("It is PM-40817."))).toMatchObject([{ evidence: { nearest: { tool: "Browser" } } }]);
  });

  it("is not one named assistant", () => {
    expect(claim.severities(decodeTranscript([question, finding]))).toEqual(["warning"]);
  });
});

describe("what was not checked", () => {
  const question = { role: "user", content: "Go." };
  const reply = { content: "Your reference is RF-90417." };

  it.each([
    ["too long", chat(user("Go."), uses("list", {}, "CL-1[TRUNCATED: 9000 characters]"), ...closing)],
    ["masked", chat(user("It is [REDACTED]."), ...closing)],
    ["not recorded", { ...traceOf(toolSpan(1, "close", { id: "CL-55012" }, "ok")), output: reply.content }],
    ["not recorded", traceOf(modelSpan(1, [], {}, { input: null, output: null }), toolSpan(2, "close", null, null))],
  ])("is said where content is %s", (reason, trace) => {
    expect([argument.gap(trace), claim.gap(trace)]).toEqual(Array(2).fill(expect.stringContaining(reason)));
  });

  it("is said where a call's id shows that a model asked for it", () => {
    const attributes = { [ATTRIBUTE.toolCallId]: "call_1" };
    expect(argument.gap(traceOf(toolSpan(1, "close", { id: "CL-55012" }, "ok", { attributes })))).toContain(
      "not recorded",
    );
  });

  it.each([
    ["a gap hides nothing that matters", chat(user("CL-55012 RF-90417 [TRUNCATED: 9 characters]"), ...closing)],
    ["an address is masked", chat(user("I am [REDACTED:email]."), uses("send", { to: "[REDACTED:email]" }, "ok"))],
    [
      "code chose the id",
      traceOf(modelSpan(1, [question], { content: "OK." }), toolSpan(2, "log", { id: "A-1042" }, "ok")),
    ],
    ["the run has no model", traceOf(toolSpan(1, "lookup", { id: "A-1042" }, { status: "shipped" }))],
    ["the run has no model and no content", traceOf(toolSpan(1, "ping", null, null))],
    [
      "code made the call before the model spoke",
      traceOf(toolSpan(1, "lookup", { id: "A-1042" }, "shipped"), modelSpan(2, [question], { content: "OK." })),
    ],
    ["an earlier run said it", traceOf(modelSpan(1, [question, { role: "assistant", ...reply }, question], reply))],
  ])("is nothing where %s", (_, trace) => {
    expect([argument.gap(trace), claim.gap(trace)]).toEqual([undefined, undefined]);
  });

  it.each(Object.entries(WHOLE_SOURCES))("is nothing in ordinary runs recorded by %s", async (_, play) => {
    for (const parts of Object.values(CLEAN)) {
      const trace = await play(parts);
      expect([argument.gap(trace), claim.gap(trace)]).toEqual([undefined, undefined]);
    }
  });
});

describe("in a large run", () => {
  it("finds a slip in an id that thousands have followed", () => {
    const rows = [{ id: "kq7mw2x" }, ...Array.from({ length: 3000 }, (_, n) => ({ id: `zz${10000 + n}` }))];
    const trace = chat(user("Go."), uses("list", {}, rows), uses("delete_row", { target: "kq7mw3x" }, "ok"));
    expect(argument.found(trace)).toMatchObject([{ evidence: { nearest: { text: "kq7mw2x" } } }]);
  });

  it("checks a long quotation to its end", () => {
    const text = "The tenant keeps the garden tidy and pays on time. ".repeat(20);
    const quoting = (end: string) =>
      chat(user("Go."), uses("read", {}, `${text}No pets.`), says(`It says "${text}${end}"`));
    expect([claim.severities(quoting("No pets.")), claim.severities(quoting("Pets are fine."))]).toEqual([
      [],
      ["warning"],
    ]);
  });

  it("still notes a figure that just misses one of many", () => {
    const rows = Array.from({ length: 20 }, (_, n) => ({ price: 1000 * 2 ** n + 0.37 }));
    expect(claim.severities(chat(user("Go."), uses("list", {}, rows), says("It is 8,000.87 now.")))).toEqual(["info"]);
  });
});
