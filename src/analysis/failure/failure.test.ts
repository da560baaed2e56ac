import { expect, it } from "vitest";
import { returnedFailure } from "./failure.js";

const failureOf = (name: string, result: any, args = {}) => returnedFailure({ name, arguments: args }, result, false);

const FAILURES: any[] = [
  "Error: order not found",
  "ERROR",
  "TypeError: Cannot read properties of undefined",
  "requests.exceptions.ConnectionError: Max retries exceeded",
  "Error executing tool refund: boom",
  "[error] no route to host",
  "❌ Payment failed",
  "Refund failed: card expired",
  "Order A-1042 not found",
  "No such order: A-1042",
  "No order found with id A-1042",
  "Permission denied",
  "Access denied for user 'app'",
  "Internal Server Error",
  "Service Unavailable",
  "Bad Gateway",
  "503 Service Unavailable",
  "HTTP 500",
  "Request failed with status code 502",
  "Request timed out after 30s",
  "Timeout after 30000ms",
  "Rate limit exceeded. Try again in 20s.",
  "connect ECONNREFUSED 10.0.0.5:5432",
  "ENOENT: no such file or directory, open 'a.txt'",
  "bash: yarn: command not found",
  "cat: notes.txt: No such file or directory",
  "fatal: not a git repository",
  "npm ERR! code E404",
  "Command failed with exit code 2",
  "Sorry, something went wrong.",
  "The payment service is currently unavailable.",
  "Database error: deadlock detected",
  "Insufficient funds",
  "Fehler: Bestellung nicht gefunden",
  "错误：订单不存在",
  "Traceback (most recent call last):\n  File \"a.py\", line 1\nKeyError: 'id'",
  "{'error': 'not allowed'}",
  "{'success': False, 'message': 'no'}",
  "{'status': 'error', 'message': 'no'}",
  '{"error": "upstream timeout"}',
  { error: "nope" },
  { error: true },
  { error: { code: "card_declined", message: "Your card was declined." } },
  { Error: "nope" },
  { errorCode: "E42", errorMessage: "nope" },
  { error_code: "LIMIT" },
  { ok: false },
  { success: false, message: "no" },
  { succeeded: false },
  { status: "error" },
  { status: "ERROR", message: "no" },
  { status: 404 },
  { status: "500" },
  { statusCode: 503, body: "" },
  { code: 500, message: "Internal error" },
  { exit_code: 2, stdout: "", stderr: "boom" },
  { isError: true, content: [{ type: "text", text: "boom" }] },
  [{ type: "text", text: "Error: boom" }],
  { result: { error: "nope" } },
  { data: null, errors: [{ message: "nope" }] },
  { detail: "Not Found" },
  "[Errno 13] Permission denied: 'a.txt'",
  "(sqlite3.OperationalError) no such table: user",
  'syntax error at or near "SELEC"',
  "The user denied this tool call.",
  { errcode: 40001, errmsg: "invalid credential" },
  { error_code: 17 },
  { exception: "SMTPAuthenticationError" },
  { data: {}, successful: false },
  { return_code: 2, stderr: "boom" },
  { output: "boom", metadata: { exit_code: 2 } },
  { content: [{ type: "text", text: "Error: boom" }], structuredContent: null, isError: false },
];

it.each(FAILURES.map((result) => [result]))("takes %j for a failure", (result) => {
  expect(failureOf("refund_order", result)).toBeTypeOf("string");
  expect(failureOf("get_order", result)).toBeTypeOf("string");
});

const SUCCESSES: any[] = [
  "OK",
  "",
  "Refund issued",
  "No errors found",
  "No results found",
  "No changes",
  "0 failed, 12 passed",
  "Errors: 0",
  "Error rate: 0.2%",
  "Error handling is described in chapter 3",
  "Timeout set to 30s",
  "500 rows written",
  "{'error': None, 'id': 7}",
  "{'success': True, 'error': ''}",
  null,
  0,
  [],
  { error: null, id: 1 },
  { error: "", id: 1 },
  { error: false },
  { error_code: 0 },
  { errors: [] },
  { error_count: 3 },
  { ok: true, error: "deprecated" },
  { status: 200 },
  { status: "pending" },
  { code: 415, city: "San Francisco" },
  { exit_code: 0, stderr: "warning: unused" },
  { exit_code: 1, stdout: "", stderr: "" },
  { found: false },
  { errcode: 0, errmsg: "ok" },
  { imported: 40, errors: "0 errors" },
  { accuracy: 0.93, error: 0.07 },
  { exit_code: 0, output: "Error: a line of the log" },
];

it.each(SUCCESSES.map((result) => [result]))("takes %j for no failure", (result) => {
  expect(failureOf("refund_order", result)).toBeUndefined();
  expect(failureOf("get_order", result)).toBeUndefined();
});

it.each([
  [{ status: "failed" }],
  [{ status: "declined", id: "ch_1" }],
  [{ errors: ["too long"] }],
  [{ results: [{ id: 1, error: "locked" }] }],
  [{ refunded: false, reason: "too late" }],
])("takes %j for a failure of a change, but for what a look-up found", (result) => {
  expect(failureOf("refund_order", result)).toBeTypeOf("string");
  expect(failureOf("get_order", { ...result, id: 1 })).toBeUndefined();
});

it("takes a long text that a look-up read for a document, however it begins", () => {
  const log = `Failed to connect, retrying\n${"connected\n".repeat(100)}`;
  expect(failureOf("read_file", log)).toBeUndefined();
});

it("gives the failure's own words", () => {
  expect(failureOf("pay", { error: { code: "x", message: "Declined." } })).toBe("Declined.");
  expect(failureOf("pay", "Traceback (most recent call last):\n  …\nKeyError: 'id'")).toBe("KeyError: 'id'");
  expect(failureOf("pay", { status: 429, message: "Slow down" })).toBe("Slow down");
  expect(returnedFailure({ name: "pay", arguments: {} }, "no way", true)).toBe("no way");
});

it.each<[string, unknown, object?]>([
  ["reject_expense", { id: "E-1", status: "rejected" }],
  ["decline_invite", "Invitation declined."],
  ["update_test_case", { status: "failed" }, { status: "FAILED" }],
  ["unlock_door", { locked: false }],
  ["set_alerts", { enabled: false }],
  ["check_availability", "Slot unavailable"],
  ["validate_vat", "Invalid checksum"],
  ["lint", { errors: [{ line: 3, message: "unused x" }] }],
  ["search_kb", "Unable to log in? Reset your password."],
  ["run_sql", { job_id: 7, status: "failed", error: "OOM" }, { sql: "select * from jobs limit 1" }],
])("takes a refusal for the answer that %s was to give: %j", (tool, result, args) => {
  expect(failureOf(tool, result, args)).toBeUndefined();
});

it.each<[string, unknown]>([
  ["reject_expense", { status: "failed" }],
  ["reject_expense", "Error: it was already rejected"],
  ["lock_door", { locked: false }],
  ["check_availability", "Service Unavailable"],
  ["validate_vat", "Invalid API key"],
])("still sees a failure of %s in %j", (tool, result) => {
  expect(failureOf(tool, result)).toBeTypeOf("string");
});

const TRACEBACK = "loading\nTraceback (most recent call last):\n  …\nKeyError: 'price'";

it.each([
  ["make", "gcc -c a.c\n[The command completed with exit code 2.]", true],
  ["make", "<returncode>2</returncode>\n<output>gcc -c a.c</output>", true],
  ["make", "gcc -c a.c\nProcess exited with code 1", true],
  ["make", "gcc -c a.c\nmake: *** [a.o] Error 1", true],
  ["git push", " ! [rejected] main\nerror: failed to push some refs", true],
  ["python plot.py", TRACEBACK, true],
  ["make", "Error: a line of the log\nExit code: 0", false],
  ["grep lodash a.js", "Exit code 1", false],
  ["tail -n 4 app.log", TRACEBACK, false],
  ["cat app.log | grep error", "error: one\nerror: two\n".repeat(50), false],
  ["./help", "On a fault it stops with exit code 2", false],
])("reads the output of the command %j: %j", (command, output, failed) => {
  expect(failureOf("bash", output, { command }) !== undefined).toBe(failed);
});

it.each<[string, unknown, object?]>([
  ["issue_refund", { order: "A-1", amount: 5, refunded: false }],
  ["issue_refund", { id: "r1", status: "requires_approval" }],
  ["issue_refund", { id: "r1", requires_approval: true }],
  ["send_batch", { ok: true, sent: ["a"], failed: ["b"] }],
  ["book_room", { booking: null, message: "Certification lapsed" }],
  ["book_room", { payment: { status: "failed" } }],
  ["update_record", [{ errorCode: "VALIDATION", message: "A contract is required" }]],
  ["transfer_funds", { code: 40012, msg: "限额", data: null }],
  ["run_sql", { rows_affected: 0 }, { sql: "UPDATE a SET b = 1" }],
  ["set_thermostat", "Device unreachable"],
  ["get_order", "<!DOCTYPE html><html><head><title>502 Bad Gateway</title></head></html>"],
  ["issue_refund", { type: "execution-denied" }],
])("sees that %s says no in %j", (tool, result, args) => {
  expect(failureOf(tool, result, args)).toBeTypeOf("string");
});

it.each<[string, unknown, object?]>([
  ["create_order", { id: 1, paid: false, shipped: false }],
  ["issue_refund", { refunded: false, amount_refunded: 500 }],
  ["submit_expense", { id: "E-1", status: "pending_approval" }],
  ["decide_request", { status: "rejected" }, { decision: "reject" }],
  ["send_batch", { sent: 2, failed: [] }],
  ["update_order", { id: 1, history: [{ status: "failed" }] }],
  ["set_autopay", { autopay: false, message: "Off from June" }, { enabled: false }],
  ["create_ticket", "Ticket 7: login failed", { title: "Login failed" }],
  ["run_sql", { rows_affected: 0 }, { sql: "CREATE INDEX i ON a (b)" }],
  ["fetch_page", "<html><head><title>Error handling in Rust</title></head></html>"],
])("sees no refusal of %s in %j", (tool, result, args) => {
  expect(failureOf(tool, result, args)).toBeUndefined();
});

it.each<[string, unknown, boolean, object?]>([
  ["change_flight", { fare: "BASIC", changePermitted: false }, true],
  ["set_visibility", { visible: true }, true, { visible: false }],
  ["make_transfer", { paymentId: "P-661", transactionStatus: "RJCT" }, true],
  ["book_room", false, true],
  ["toggle_light", false, false],
  ["cancel_debit", { sucesso: false }, true],
  ["add_test", { 状态: "未受理" }, true],
  ["assign_load", { violations: ["hours"] }, true],
  ["add_bonus", { linesAdded: 0, run: "April" }, true],
  ["enter_result", { result_id: "R-991", spec_check: "FAIL" }, false],
  ["start_cycle", { cycle: "C-509", complete: false }, false],
  ["disable_account", { Enabled: false, SignIn: "Denied" }, false],
  ["publish_post", { id: "p7", is_published: false, scheduled_for: "Friday" }, false],
  ["apply_migration", "NOTICE: index does not exist, skipping\nCOMMIT", false],
])("weighs the signs in what %s returned: %j", (tool, result, failed, args) => {
  expect(failureOf(tool, result, args) !== undefined).toBe(failed);
});
