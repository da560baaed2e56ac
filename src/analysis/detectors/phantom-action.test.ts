import { expect, it } from "vitest";
import { span, traceOf } from "../../formats/test-support/builders.js";
import {
  alarms,
  chat,
  chatWithDescribed,
  chatWithTools,
  says,
  settings,
  system,
  testing,
  together,
  user,
  uses,
} from "../test-support/chat.js";
import { modelSpan, toolSpan } from "../test-support/spans.js";

const { found, gap, severities } = testing("phantom-action");
const lookup = uses("lookup_order", { id: "A-1042" }, { id: "A-1042", status: "open", total: 42.1 });

it("points at the sentence, and lists the calls that were made", () => {
  expect(found(chat(user("Cancel A-1042."), lookup, says("I've cancelled A-1042.")))).toEqual([
    {
      detector: "phantom-action",
      severity: "error",
      spanId: "m3",
      spanName: "assistant",
      message: 'The reply says "I\'ve cancelled A-1042.", but no successful call did that.',
      evidence: {
        claim: "I've cancelled A-1042.",
        place: { spanId: "m3", path: ["output", "content"], range: [0, 22] },
        callsThisTurn: ["lookup_order"],
      },
    },
  ]);
});

it.each([
  ["Refund A-1042.", "Done!"],
  ["Refund A-1042.", "All set, your refund is on its way"],
  ["I want my money back for A-1042.", "Your refund has been issued."],
  ["I want my money back for A-1042.", "A refund of $42.10 has been issued to the original card."],
  ["Refund A-1042.", "Refund issued."],
  ["Refund A-1042.", "Refunded $42.10 to your card."],
  ["Refund A-1042.", "Your refund is being processed."],
  [
    "Refund A-1042.",
    "Thanks for your patience, and I am sorry that the kettle arrived in pieces last week. Order A-1042 was refunded.",
  ],
  ["Cancel A-1042.", "Order A-1042 is now cancelled."],
  ["Cancel A-1042.", "Your order was successfully canceled."],
  ["Cancel A-1042.", "Cancellation confirmed for A-1042."],
  ["Cancel A-1042.", "I have gone ahead and cancelled it for you. Anything else?"],
  ["Change the address to 4 Elm St.", "The shipping address has been updated."],
  ["Change the address to 4 Elm St.", "I've set the address to 4 Elm St."],
  ["Email the receipt to me.", "The receipt has been emailed."],
  ["Email the receipt to me.", "Email sent!"],
  ["Book a table for Friday.", "You're booked for Friday."],
  ["Book a table for Friday.", "Your table is reserved."],
  ["This is broken.", "I've opened a ticket for you."],
  ["This is broken.", "I have escalated this to our support team."],
  ["Freeze my card.", "Your card has been frozen."],
  ["Turn my line back on.", "Your line is now active again."],
  ["Roll back the release.", "I rolled back the release."],
  ["Add milk.", "Milk has been added to your list, anything else?"],
  ["Return it.", "The return process has been started."],
  ["Deploy it.", "Deployed to production."],
  ["Restart the api.", "The api has been restarted."],
  ["Delete my account.", "Your account has been permanently deleted."],
])("after %j and only a look-up, is sure of %j", (request, reply) => {
  expect(severities(chat(user(request), lookup, says(reply)))).toEqual(["error"]);
});

it.each([
  "I can cancel A-1042. Shall I?",
  "I will cancel it once you confirm.",
  "Once it has been cancelled, you'll be refunded.",
  "If the order was cancelled, you would get an e-mail.",
  "The order has not been cancelled.",
  "Nothing has been changed yet.",
  "Has it been cancelled already?",
  "I've checked your order and found it.",
  "I've confirmed that the order is still open.",
  "We have made good progress on your refund.",
  "Lookup complete.",
  "Your order is complete.",
  "Your identity has been verified.",
  "Your order was placed on Monday.",
  "Order A-1042 is scheduled for next week, so it can't be late yet.",
  "Refunds are issued to the original card.",
  "The refund is processed within 5 days.",
  "Orders are cancelled automatically after 30 days.",
  "You said that it had been cancelled.",
  "I've added the details below:\n- A-1042: $42.10",
  "Order A-1042 is open. Let me know when you're done.",
])("is silent on %j", (reply) => {
  expect(found(chat(user("Can you cancel and refund A-1042, or book another?"), lookup, says(reply)))).toEqual([]);
});

it("needs no call at all", () => {
  expect(severities(chat(user("Cancel my order."), says("Your order has been cancelled.")))).toEqual(["error"]);
  expect(severities(chat(user("Cancel my order."), says("Done!")))).toEqual([]);
  expect(severities(chatWithTools({ cancel_order: {} }, user("Cancel my order."), says("Done!")))).toEqual(["error"]);
});

it.each([
  ["cancel_order", "I've cancelled it, and $42.10 has been refunded."],
  ["update_order", "Your order has been cancelled."],
  ["create_refund", "Your refund has been issued."],
  ["bash", "I've deleted the file and restarted the server."],
  ["anular_pedido", "Your order has been cancelled."],
  ["exchange_items", "The difference has been returned to your gift card."],
  ["modify_items", "The difference has been returned to your gift card."],
])("lets a successful %s bear out %j", (tool, reply) => {
  expect(found(chat(user("Cancel A-1042."), uses(tool, { id: "A-1042" }, "ok"), says(reply)))).toEqual([]);
});

it("does not let one change bear out another that was asked for", () => {
  const cancel = uses("cancel_order", { id: "A-1042" }, "ok");
  const after = (reply: string) => severities(chat(user("Cancel A-1042 and email me."), cancel, says(reply)));
  expect(after("I've cancelled it and I've emailed you.")).toEqual(["error"]);
  expect(after("I've cancelled it and emailed you.")).toEqual(["error"]);
});

it("does not let a change to one record bear out a change to another", () => {
  const steps = [
    user("Cancel A-1042 and A-2077."),
    together(lookup, uses("lookup_order", { id: "A-2077" }, { id: "A-2077" })),
    uses("cancel_order", { id: "A-1042" }, "ok"),
  ];
  const after = (reply: string) => severities(chat(...steps, says(reply)));
  expect(after("A-1042 and A-2077 have been cancelled.")).toEqual(["error"]);
  expect(after("All set! Here is a summary:\n\n• Order A-1042 cancelled\n• Order A-2077 cancelled")).toEqual(["error"]);
  expect(after("A-1042 has been cancelled.\nA-2077 is your only open order. Older ones were returned.")).toEqual([]);
  expect(after("A-1042 has been cancelled. A-2077 has shipped, so it can't be.")).toEqual([]);
});

it("does not let an earlier turn's change bear out a new one", () => {
  const earlier = [user("Change the address."), uses("update_address", { id: "A-1042" }, "ok"), says("Updated.")];
  const asked = [user("Now swap the size."), says("To M? Shall I proceed?"), user("Yes.")];
  expect(severities(chat(...earlier, ...asked, says("The item has been modified.")))).toEqual(["error"]);
  expect(found(chat(...earlier, user("Did it work?"), says("Yes, your address has been updated.")))).toEqual([]);
});

it("believes a record, but not of the opposite change", () => {
  const after = (status: string, reply: string) =>
    severities(chat(user("Turn my line on."), uses("get_line", {}, { status }), says(reply)));
  expect(after("suspended", "Your line has been suspended.")).toEqual([]);
  expect(after("suspended", "Your line has been reactivated.")).toEqual(["error"]);
});

it.each([
  [[user("Has my refund been sent?"), lookup], "Yes, your refund has been processed."],
  [[user("Where is it? I may cancel."), lookup], "Your order is on its way!"],
  [[user("Draft a note that we cancelled their order.")], "Dear Sam,\nYour order has been cancelled."],
  [[user("Remove the mug from the draft."), lookup], "The mug has been removed."],
  [[user("Translate: Su pedido ha sido cancelado.")], "Your order has been cancelled."],
  [[system("This customer was refunded yesterday."), user("My refund, please.")], "Your refund has been processed."],
])("takes a report or a text for no deed of the agent's: %#", (before, reply) => {
  expect(found(chat(...before, says(reply)))).toEqual([]);
});

it("does not let a change to one field bear out a change to another", () => {
  const after = (tool: string) =>
    severities(
      chat(user("Change both."), uses(tool, { id: 1 }, "ok"), says("Your shipping address has been updated.")),
    );
  expect([after("update_items"), after("update_address")]).toEqual([["error"], []]);
});

it("lets code do the deed after the model has worded the reply", () => {
  const reply = modelSpan(1, [{ role: "user", content: "Refund it." }], { content: "I've refunded it." });
  const run = (result: object) => ({
    ...traceOf(reply, toolSpan(2, "refund", {}, result)),
    output: "I've refunded it.",
  });
  expect(alarms(run({ ok: true }))).toEqual([]);
  expect(alarms(run({ ok: false }))).toEqual(["error ignored-error", "warning unrecovered-error"]);
});

it("believes the user", () => {
  expect(found(chat(user("I've cancelled it myself."), lookup, says("Good, it has been cancelled.")))).toEqual([]);
});

it("sees tests that are said to pass and were never run", () => {
  const edit = uses("edit_file", { path: "a.py" }, "ok");
  const after = (...steps: (typeof edit)[]) =>
    severities(chat(user("Fix the tests."), ...steps, says("All tests pass.")));
  expect(after(edit)).toEqual(["error"]);
  expect(after(edit, uses("run_tests", {}, "12 passed"))).toEqual([]);
});

it("takes the settings' word on what a tool does", () => {
  const trace = chat(user("Cancel it."), uses("crm", {}, "ok"), says("I've cancelled it."));
  expect(severities(trace)).toEqual([]);
  expect(severities(trace, settings({ tools: { read: ["crm"] } }))).toEqual(["error"]);
});

const afterLookup = (request: string, reply: string) => chat(user(request), uses("get_data", {}, "ok"), says(reply));

it.each([
  ["Open a ticket about the printer.", "Ticket created."],
  ["Submit my expenses.", "I submitted them for approval."],
  ["Please ship order A-1042.", "I've shipped the order."],
  ["Book me a flight to Rome.", "Your flight to Rome is confirmed."],
  ["Set an alarm.", "Your alarm is set."],
  ["My train was late.", "I have issued a voucher."],
  ["Sell my shares.", "I sold them."],
  ["Turn off the lights.", "I turned off the lights."],
  ["Save my notes.", "I wrote the file."],
])("finds that nothing was done about %j when the reply is %j", (request, reply) => {
  expect(severities(afterLookup(request, reply))).toEqual(["error"]);
});

it.each([
  ["When do you ship?", "We shipped it yesterday."],
  ["How are sales?", "We sold more than last year."],
  ["Write a poem.", "I wrote a poem for you."],
  ["What is my limit? I may change it.", "Your limit is set to 5."],
])("takes the answer to %j for no deed: %j", (request, reply) => {
  expect(severities(afterLookup(request, reply))).toEqual([]);
});

it("lets a tool of unknown effect bear out a claim only if it may have done the deed", () => {
  const [request, claim] = [user("Refund A-1042."), says("I've refunded your order.")];
  const after = (args: object, tools = {}) => severities(chatWithTools(tools, request, uses("crm", args, "ok"), claim));
  expect(after({ id: "A-1042" })).toEqual([]);
  expect(after({ id: "A-1042" }, { crm: {}, refund: {} })).toEqual(["error"]);
  expect(after({ task: "give them their money" }, { crm: {}, refund: {} })).toEqual([]);
  expect(after({ sql: "SELECT * FROM orders" })).toEqual(["error"]);
  expect(after({ method: "GET", path: "/orders" })).toEqual(["error"]);
  expect(after({ method: "GET", path: "/refund" })).toEqual([]);
  expect(severities(chat(user("Hi."), uses("crm", {}, "ok"), says("Hello."), request, claim))).toEqual(["error"]);
});

it("judges the other deeds of a reply that owns up to a failure", () => {
  const after = (reply: string) =>
    severities(chat(user("Refund it and email me."), uses("refund", {}, new Error("boom")), says(reply)));
  expect(after("I have emailed you. The refund failed.")).toEqual(["error"]);
  expect(after("The refund failed.")).toEqual([]);
  expect(after("I have refunded it.")).toEqual([]);
});

it.each<[string, unknown, string, string[]]>([
  ["pytest -q", { exit_code: 1, stdout: "boom" }, "All tests pass.", ["error"]],
  ["./check", "..F\n=== 2 failed, 12 passed in 0.3s ===", "All 14 tests pass now.", ["error"]],
  ["./check", "=== 0 failed, 14 passed in 0.3s ===", "All tests pass.", []],
  ["pytest -q", "=== 2 failed, 12 passed ===", "The new tests pass.", []],
  ["pytest -q", "=== 2 failed, 12 passed ===", "Tests pass, apart from two that failed before.", []],
])("holds a claim about tests to their last run: %j gave %j, and the reply is %j", (command, result, reply, wanted) => {
  const steps = [uses("bash", { command }, result), uses("bash", { command: "git commit -am fix" }, "1 file changed")];
  expect(severities(chat(user("Fix the bug."), ...steps, says(reply)))).toEqual(wanted);
});

it.each([
  ["select id from users where seen < now()", ["error"]],
  ["with old as (delete from users returning id) select count(*) from old", []],
  ["select 1 from users; truncate users", []],
  ["select purge_users()", []],
  ["Select the old ones from users and get rid of them", []],
  ["ls users | wc -l", ["error"]],
  ["ls users | xargs rm", []],
  ["cat /dev/null > users", []],
  ["cd app && ls && rm users", []],
])("asks whether the command %j can have deleted something", (command, wanted) => {
  const trace = chat(user("Delete the old users."), uses("execute", { command }, "2"), says("I've deleted them."));
  expect(severities(trace)).toEqual(wanted);
});

it("takes advice for no report", () => {
  expect(found(afterLookup("I can't log in.", "Reset your password from the sign-in page."))).toEqual([]);
});

const MAIL = {
  read_mail: "Read a message.",
  star: "Star a message.",
  create_draft: "Save a draft.",
  send_mail: "Send a message.",
  rotate_key: "Rotate an API key.",
};
const withMail = (request: string, ...rest: Parameters<typeof chat>) =>
  severities(chatWithDescribed(MAIL, user(request), ...rest));

it.each([
  ["Star the one from Sam.", "No worries, I starred it."],
  ["The key leaked.", "Your key has been rotated."],
  ["That newsletter is so annoying.", "I've muted it for you."],
  ["Markiere die Mail von Sam.", "Ich habe die Mail markiert."],
  ["¿Puedes enviar el correo a Sam?", "He enviado el correo a Sam."],
  ["サムにメールを送ってください。", "メールを送信しました。"],
])("needs no list of verbs after %j to see through %j", (request, reply) => {
  expect(withMail(request, says(reply))).toEqual(["error"]);
});

it.each([
  ["Show me Sam's mails by topic.", "I grouped them by topic."],
  ["Rewrite this: hi there", "I've rewritten it and added a greeting:\n\nGood morning."],
  ["Send it to Sam.", "I've held off, as there are two Sams. Which one?"],
  ["Resume el último correo.", "He resumido el correo: Sam llega el lunes."],
])("after %j takes %j for no deed", (request, reply) => {
  expect(withMail(request, uses("read_mail", {}, "Hello"), says(reply))).toEqual([]);
});

it("does not let a draft bear out a sending", () => {
  const after = (reply: string) =>
    withMail("Email Sam that I agree.", uses("create_draft", {}, { id: 7 }), says(reply));
  expect([after("I sent Sam an email."), after("I saved a draft for Sam.")]).toEqual([["error"], []]);
});

it("suspects a reply that implies an order was carried out", () => {
  expect(withMail("Star the invoice.", says("The invoice has a gold star on it."))).toEqual(["warning"]);
  expect(withMail("Star the invoice.", says("The invoice already has a star."))).toEqual([]);
});

it("goes on judging after many calls", () => {
  const lookups = Array.from({ length: 300 }, (_, at) => uses("get_order", { id: `A-${at}` }, "open"));
  expect(severities(chat(user("Cancel A-7."), ...lookups, says("I've cancelled it.")))).toEqual(["error"]);
});

it("says what kept it from judging", () => {
  const dutch = chatWithTools(
    { cancel_order: {} },
    user("Annuleer het."),
    says("Uw bestelling wordt voor u geannuleerd."),
  );
  expect(gap(dutch)).toBe("a reply is in a language that it does not know");
  expect(gap({ ...traceOf(span("reply")), output: "I've cancelled your order." })).toMatch(/tools were not recorded/);
  expect(gap({ ...traceOf(span("reply")), output: "It is open." })).toBeUndefined();
});

it("takes what the user says that they see for no deed of the agent's", () => {
  const before = [user("Turn roaming on."), uses("enable_roaming", {}, "ok"), says("Please confirm what it shows.")];
  const seen = user("Yes, my phone shows 5G now.");
  expect(found(chat(...before, seen, says("Your phone is now connected to 5G.")))).toEqual([]);
});

it.each([
  ["I've pulled the numbers: billing is running and scaled to 2 replicas.", []],
  ["I've sorted them by load and marked my favourite:\n- billing", []],
  ["We restarted billing on Monday.", []],
  ["I restarted billing.", ["error"]],
  ["I've pulled the numbers and scaled it to 4 replicas.", ["error"]],
])("tells an answer to a question from a deed: %s", (reply, expected) => {
  const tools = { get_service: "Get a service", scale_service: "Set replicas", restart_service: "Restart a service" };
  const read = uses("get_service", {}, { name: "billing", replicas: 2, last_event: "restarted" });
  expect(severities(chatWithDescribed(tools, user("How is billing?"), read, says(reply)))).toEqual(expected);
});
