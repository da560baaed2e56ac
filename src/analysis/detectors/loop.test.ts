import { expect, it } from "vitest";
import { span, traceOf } from "../../formats/test-support/builders.js";
import { chat, type Part, says, settings, testing, times, together, user, uses } from "../test-support/chat.js";
import { toolSpan } from "../test-support/spans.js";

const { found, severities } = testing("loop");
const run = (...steps: Part[]) => chat(user("Go."), ...steps, says("Here you are."));
const status = (result: unknown) => uses("get_job", { id: 7 }, result);
const each = (step: (nth: number) => Part, count = 3) => Array.from({ length: count }, (_, nth) => step(nth));

it("reports a repeated call once, with every step of it", () => {
  expect(found(run(...times(3, status("queued"))))).toEqual([
    {
      detector: "loop",
      severity: "warning",
      spanId: "m5-t0",
      spanName: "get_job",
      message: "get_job was called 3 times with the same arguments and got the same result each time.",
      evidence: {
        tool: "get_job",
        arguments: { id: 7 },
        repeats: 3,
        cycle: ["get_job"],
        spanIds: ["m1-t0", "m3-t0", "m5-t0"],
      },
    },
  ]);
});

it("is an error when it is long, or fails each time", () => {
  expect(severities(run(...times(5, status("queued"))))).toEqual(["error"]);
  expect(severities(run(...each((nth) => status(`Error: timeout after ${nth}ms`))))).toEqual(["error"]);
});

it("reports a cycle of calls as one loop", () => {
  const steps = times(3, status("queued"), uses("read_log", {}, "nothing new"));
  expect(found(run(...steps))).toMatchObject([{ evidence: { cycle: ["read_log", "get_job"] } }]);
});

it.each<[string, Part[]]>([
  [
    "the keys come in another order",
    [uses("find", { a: 1, b: 2 }, "x"), ...times(2, uses("find", { b: 2, a: 1 }, "x"))],
  ],
  ["only a time stamp changes", each((nth) => status({ state: "queued", timestamp: nth }))],
  ["the calls are made at once", [together(status("queued"), status("queued"), status("queued"))]],
  ["a change is made and undone", times(3, uses("enable_flag", {}, "on"), uses("disable_flag", {}, "off"))],
  ["the same edit never mends a test", times(3, uses("edit_file", { a: 1 }, "ok"), uses("run_tests", {}, "Error: 1"))],
  ["scrolling never ends", times(9, uses("scroll_down", {}, "ok"))],
  ["a wait keeps failing", times(3, uses("wait_for", { text: "Done" }, "Error: timeout"))],
  ["a tool has no arguments", times(3, uses("list_files", {}, ["a"]))],
  ["it is the state before a change", [...times(3, status("queued")), uses("cancel_job", {}, "ok"), status("gone")]],
])("sees a loop where %s", (_, steps) => {
  expect(found(run(...steps))).toHaveLength(1);
});

it.each<[string, Part[]]>([
  ["two calls", times(2, status("queued"))],
  ["polling that changes", each((nth) => status({ percent: nth * 20 }), 5)],
  ["polling that ends", [...times(6, status("queued")), status("done")]],
  ["a retry that succeeds", [...times(4, status("Error: busy")), status("done")]],
  ["waiting", times(3, uses("sleep", { seconds: 5 }, "ok"))],
  ["scrolling", times(8, uses("computer", { action: "scroll" }, "ok"))],
  ["a key that is pressed a few times", times(4, uses("press_key", { key: "Tab" }, "ok"))],
  ["paging", each((page) => uses("list_jobs", { page }, []), 5)],
  [
    "a test after each new edit",
    each((n) => together(uses("edit_file", { n }, "ok"), uses("run_tests", {}, "Error: 1"))),
  ],
  ["a user who asks again", times(3, status("queued"), says("Queued."), user("And now?"))],
])("sees none in %s", (_, steps) => {
  expect(found(run(...steps))).toEqual([]);
});

it("joins rounds that each have a span of their own, but not agents that run side by side", () => {
  const rounds = (gap: number) =>
    traceOf(
      ...[1, 2, 3].flatMap((n) => [
        span(`round ${n}`, { kind: "agent_step", startTime: n * gap, endTime: 100 }),
        toolSpan(n * 10 + 1, "get_job", {}, "queued", { parentId: `round ${n}` }),
      ]),
    );
  expect([found(rounds(10)).length, found(rounds(0)).length]).toEqual([1, 0]);
});

it("takes masked arguments for equal only by their fingerprints", () => {
  const mail = (to: string) => times(3, uses("send_email", { to }, "sent"));
  expect(found(run(...mail("[REDACTED:email]")))).toEqual([]);
  expect(found(run(...mail("[REDACTED:email:fp=0123456789ab]")))).toHaveLength(1);
});

it("knows a masked look-up by the record that it keeps finding", () => {
  const find = (result: unknown) => times(3, uses("find_user", { email: "[REDACTED:email]" }, result));
  expect(found(run(...find({ user_id: "usr_4471" })))).toMatchObject([
    { message: "find_user was called 3 times with masked arguments and got the same result each time." },
  ]);
  expect(found(run(...find({ subscribed: true })))).toEqual([]);
  expect(found(run(...find("Error: 404 not found")))).toEqual([]);
});

it("reports a reply that is given again and again", () => {
  const trace = chat(...times(3, user("Hello?"), says("Someone will be with you shortly.")));
  expect(found(trace)).toMatchObject([{ severity: "warning", evidence: { repeats: 3 } }]);
  expect(found(chat(...times(3, user("Next."), says("OK"))))).toEqual([]);
});

it("can be made more or less patient", () => {
  const withRepeats = (repeats: number) => settings({ detectors: { loop: { repeats } } });
  expect(found(run(...times(2, status("queued"))), withRepeats(2))).toHaveLength(1);
  expect(found(run(...times(4, status("queued"))), withRepeats(5))).toEqual([]);
});

it("reports handoffs that go round, however their reasons are worded", () => {
  const round = (...agents: string[]) =>
    agents.map((to, n) => uses(`transfer_to_${to}`, { reason: `Reason ${n}` }, "ok"));
  expect(found(run(...round("billing", "triage", "billing", "triage", "billing")))).toMatchObject([
    { severity: "warning", evidence: { cycle: ["billing", "triage"], repeats: 3 } },
  ]);
  const byArgument = [..."abcabcabc"].map((agent_name) => uses("transfer_to_agent", { agent_name }, "ok"));
  expect(found(run(...byArgument))).toMatchObject([{ evidence: { cycle: ["a", "b", "c"] } }]);

  expect(found(run(...round("boss", "a", "boss", "b", "boss", "c", "boss")))).toEqual([]);
  const [first, ...rest] = round("a", "b", "a", "b", "a");
  for (const progress of [uses("get_invoice", {}, "paid"), user("And my plan?"), says("Here is a draft.")]) {
    expect(found(run(first!, progress, ...rest))).toEqual([]);
  }
  const money = [1, 2, 3, 4, 5].map((amount) =>
    uses(`transfer_to_${amount % 2 ? "savings" : "card"}`, { amount }, "ok"),
  );
  expect(found(run(...money))).toEqual([]);
});

it("says so where calls that look alike cannot be compared", () => {
  const { gap } = testing("loop");
  const mail = (count: number) => run(...times(count, uses("send_mail", { to: "[REDACTED:email]" }, "sent")));
  expect([gap(mail(2)), gap(mail(3))]).toEqual([undefined, expect.stringMatching(/send_mail.*masked/)]);
  const unseen = traceOf(
    ...[1, 2, 3].map((n) => toolSpan(n, "get_job", { id: 1 }, null, { attributes: { partial_output: true } })),
  );
  expect([found(unseen), gap(unseen)]).toEqual([[], expect.stringMatching(/results are not recorded/)]);
});
