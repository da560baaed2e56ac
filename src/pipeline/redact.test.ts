import { describe, expect, it } from "vitest";
import type { Trace } from "../../core/model/index.js";
import { fingerprintOf } from "../../core/redaction/index.js";
import { KEYS, spanWith, traceWith } from "../../core/redaction/test-support/samples.js";
import { type Fragment, fragmentOf } from "../formats/fragment.js";
import { OpenTraces } from "./open-traces.js";
import { createFragmentRedactor, redactionPolicySchema, storedIdOf } from "./redact.js";
import { unpackTrace } from "./unpack-trace.js";

const redactorFor =
  (policy: object, salt = "salt") =>
  (given: Fragment) => {
    const fragment = createFragmentRedactor(
      redactionPolicySchema.parse(policy),
      salt,
    )(new OpenTraces().visit().pack(given).fragment);
    unpackTrace([fragment]);
    return fragment;
  };
const redacted = (policy: object, trace: Partial<Trace>) => redactorFor(policy)(fragmentOf(traceWith(trace)));
const input = `ada@example.com 4111111111111111 ${KEYS.openai}`;
const ALWAYS = "[REDACTED:card_number] [REDACTED:api_key]";

describe("a project's redaction policy", () => {
  it.each([
    [{}, "[REDACTED:email]"],
    [
      { mode: "fingerprint", fingerprintKey: "k" },
      `[REDACTED:email:fp=${fingerprintOf("email", "ada@example.com", "k")}]`,
    ],
    [{ mode: "fingerprint" }, `[REDACTED:email:fp=${fingerprintOf("email", "ada@example.com", "salt")}]`],
    [{ mode: "secrets" }, "ada@example.com"],
    [{ allow: ["*@example.com"] }, "ada@example.com"],
  ])("%j covers data that no SDK has redacted", (policy, address) => {
    const { header } = redacted(policy, { input });
    expect(header?.input).toBe(`${address} ${ALWAYS}`);
    expect(header).not.toHaveProperty("redaction");
  });

  it("lets an SDK's mode stand, and checks again for secrets and the project's patterns", () => {
    const { header } = redacted(
      { patterns: ["EMP-\\d+"] },
      { input, output: "EMP-1", userId: "ada@example.com", redaction: "test" },
    );
    expect(header).toMatchObject({
      input: `ada@example.com ${ALWAYS}`,
      output: "[REDACTED:secret]",
      userId: "ada@example.com",
      redaction: "test",
    });
  });

  it("reaches names, ids, keys, attributes and errors, and a second pass changes nothing", () => {
    const text = `ada@example.com ${KEYS.openai}`;
    const error = { type: text, message: text, stack: text };
    const span = spanWith({ name: text, model: text, error, attributes: { [text]: text, user_id: text } });
    const result = redacted(
      {},
      { name: text, userId: text, sessionId: text, metadata: { [text]: 1 }, error, spans: [span] },
    );
    expect(JSON.stringify(result)).not.toMatch(/ada@|sk-proj/);
    expect(redactorFor({}, "another salt")(result)).toEqual(result);
  });

  it("keeps distinct users distinct, in headers and in attributes, from an SDK or not", () => {
    const policy = redactionPolicySchema.parse({});
    const stored = (userId: string) => redacted({}, { userId, redaction: "strict" }).header?.userId;
    const ada = storedIdOf("ada@example.com", policy, "salt");
    expect(ada).toMatch(/^\[REDACTED:email:id=[0-9a-f]{12}\]$/);
    expect(["ada@example.com", "Ada@example.com", "user-42"].map(stored)).toEqual([ada, ada, "user-42"]);
    expect(stored("bob@example.com")).not.toBe(ada);
    expect(storedIdOf("ada@example.com", policy, "another salt")).not.toBe(ada);
    const { spans } = redacted({}, { spans: [spanWith({ attributes: { user_id: "ada@example.com" } })] });
    expect(spans[0]?.attributes.user_id).toBe(ada);
  });

  it("masks an id that the project lists among its keys", () => {
    const { header } = redacted({ keys: ["session_id"] }, { sessionId: "c1", userId: "u1" });
    expect(header).toMatchObject({ sessionId: expect.stringMatching(/^\[REDACTED:secret:id=/), userId: "u1" });
  });

  it("keeps shared messages shared", () => {
    const messages = [{ role: "user", content: input }];
    const { spans } = redacted(
      {},
      { spans: [spanWith({ input: { messages } }), spanWith({ input: { messages: [...messages] } })] },
    );
    const [first, second] = spans.map((span) => (span.input as any).messages[0]);
    expect(first.content).toBe(`[REDACTED:email] ${ALWAYS}`);
    expect(second).toBe(first);
  });

  it("refuses a bad pattern or an unknown setting by name", () => {
    const issuesOf = (policy: object) => redactionPolicySchema.safeParse(policy).error?.issues;
    expect(issuesOf({ patterns: ["ok", "("] })).toMatchObject([
      { path: ["patterns", 1], message: expect.stringContaining("Unterminated group") },
    ]);
    expect(issuesOf({ pattern: [] })).toMatchObject([{ keys: ["pattern"] }]);
  });
});
