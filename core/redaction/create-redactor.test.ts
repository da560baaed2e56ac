import fc from "fast-check";
import { describe, expect, it } from "vitest";
import type { Json } from "../model/index.js";
import { createRedactor, DEFAULT_SENSITIVE_KEYS, findMarkers, fingerprintOf } from "./index.js";
import { isMarker } from "./markers.js";
import { AGENTLENS, nearSecrets } from "./test-support/agentlens.js";
import { filler, JWT, KEYS } from "./test-support/samples.js";

const redact = createRedactor();

describe("keys", () => {
  it("case 26: match by whole words in any letter style", () => {
    const kept = { max_tokens: 256, promptTokens: 9, nextPageToken: "abc", secretary: "Ada", has_password: true };
    expect(redact({ ...kept, accessToken: "x", "X-Api-Key": "y", PGPASSWORD: "z", "db.password_hash": 1 })).toEqual({
      ...kept,
      accessToken: "[REDACTED:token]",
      "X-Api-Key": "[REDACTED:api_key]",
      PGPASSWORD: "[REDACTED:password]",
      "db.password_hash": "[REDACTED:password]",
    });
  });

  it("include every default key, whatever its value", () => {
    for (const key of DEFAULT_SENSITIVE_KEYS) {
      for (const value of [1, null, ["a"], { a: 1 }])
        expect((redact({ [key]: value }) as any)[key]).toMatch(/^\[REDACTED:/);
    }
  });

  it("are read from pairs of name and value", () => {
    expect(
      redact({ headers: [["Cookie", "x"]], env: [{ name: "API_KEY", value: "x" }], required: ["token", "id"] }),
    ).toEqual({
      headers: [["Cookie", "[REDACTED:secret]"]],
      env: [{ name: "API_KEY", value: "[REDACTED:api_key]" }],
      required: ["token", "id"],
    });
  });

  it("are read from the item before, and from the field that is typed into", () => {
    const holding = (secret: string) => ({
      argv: ["login", "--password", secret, "--token", "-v"],
      rawHeaders: ["Host", "password", "Accept", "*/*", "X-Password", secret],
      parameter: { Name: "DB_PASSWORD", Value: secret },
      typed: { selector: "input[name=password]", text: secret },
      part: { type: "text", text: "swordfish" },
    });
    expect(redact(holding("swordfish"))).toEqual(holding("[REDACTED:password]"));
  });

  it("with two meanings go by their value", () => {
    const kept = { session_key: "chat-42", pwd: "/home/ada", credentials: "include", pincode: 560001, auth: "none" };
    expect(redact(kept)).toEqual(kept);
    const secrets = { session_key: filler(24), pwd: "swordfish", credentials: "ada:x", pincode: 4821, auth: "ada:x" };
    expect(Object.values(redact(secrets) as object).filter((value) => !isMarker(value))).toEqual([]);
  });

  it("say what a number is", () => {
    const ids = { order_id: "4111111111111111", user_id: 4155550132, ticket_id: "415-555-0132" };
    expect(redact({ ...ids, phone: { home: 4155550132 }, paid: 4111111111111111, ssn: 123456789 })).toEqual({
      ...ids,
      phone: { home: "[REDACTED:phone]" },
      paid: "[REDACTED:card_number]",
      ssn: "[REDACTED:ssn]",
    });
    const phones = (number: Json) => ({ phones: [{ type: "home", number }], phone2: number });
    expect(redact(phones("4155550132"))).toEqual(phones("[REDACTED:phone]"));
  });

  it("are masked themselves, and no entry is lost", () => {
    const result = redact(JSON.parse('{"a@example.com":1,"b@example.com":2,"__proto__":{"token":"x"}}'));
    expect(JSON.stringify(result)).toBe(
      '{"[REDACTED:email]":1,"[REDACTED:email] (2)":2,"__proto__":{"token":"[REDACTED:token]"}}',
    );
  });

  it("leave a tool's schema whole, but for a sample of the secret", () => {
    const properties = { token: { description: "A token" }, api_key: { anyOf: [{ type: "string" }] }, secret: {} };
    const schemaWith = (sample: string) => ({
      properties: { ...properties, password: { type: "string", default: sample } },
    });
    expect(redact(schemaWith("hunter2"))).toEqual(schemaWith("[REDACTED:password]"));
    expect(redact({ password: { type: "string", value: "x" } })).toEqual({ password: "[REDACTED:password]" });
  });
});

describe("options", () => {
  it("add patterns and keys", () => {
    const custom = createRedactor({ patterns: [/EMP-(?<secret>\d+)/, "[A-Z]{8}"], keys: ["session_id"] });
    expect(custom({ sessionId: 1, text: 'EMP-12 {"session-id": 5} ada@example.com' })).toEqual({
      sessionId: "[REDACTED:secret]",
      text: 'EMP-[REDACTED:secret] {"session-id": "[REDACTED:secret]"} [REDACTED:email]',
    });
  });

  it("allow values and keys", () => {
    const custom = createRedactor({ allow: ["Help@Shop.com", "*@example.org", /^\+1 800/], allowKeys: ["token"] });
    const kept = { text: "help@shop.com, a@example.org, +1 800 555 0199, token=ethereum", token: "ETH" };
    expect(custom({ ...kept, other: "b@shop.com", inner: { token: KEYS.groq } })).toEqual({
      ...kept,
      other: "[REDACTED:email]",
      inner: { token: "[REDACTED:api_key]" },
    });
  });

  it("mask IP addresses when asked", () => {
    const rest = "at 12:30:45, list[1::2], std::vec, 1.2.3.4.5";
    expect(createRedactor({ ipAddresses: true })(`10.0.0.1:80 and 2001:db8::1 ${rest}`)).toBe(
      `[REDACTED:ip_address]:80 and [REDACTED:ip_address] ${rest}`,
    );
  });
});

describe("fingerprints", () => {
  const fingerprinting = createRedactor({ fingerprintKey: "k" });
  const printOf = (text: string) => findMarkers(fingerprinting(text) as string)[0]?.fingerprint;

  it.each([
    ["email", ["ada@example.com", "Ada@Example.COM", "ada%40example.com", "_ada@example.com_"], "bob@example.com"],
    ["phone", ["+1 (415) 555-0132", "415.555.0132", "+14155550132", "tel: 14155550132"], "+1 515 555 0132"],
    ["phone", ["+44 20 7946 0958", "020 7946 0958", "+44 (0)20 7946 0958", "0044 20 7946 0958"], "020 7946 0959"],
  ] as const)("are one for the spellings of one %s", (type, spellings, other) => {
    const expected = fingerprintOf(type, spellings[0], "k");
    expect(expected).toMatch(/^[0-9a-f]{12}$/);
    expect(spellings.map(printOf)).toEqual(spellings.map(() => expected));
    expect(printOf(other)).not.toBe(expected);
    expect(fingerprintOf(type, spellings[0], "other key")).not.toBe(expected);
  });

  it("are never given to secrets or cards", () => {
    expect(fingerprinting(`4111111111111111 password=ada@example.com`)).toBe(
      "[REDACTED:card_number] password=[REDACTED:password]",
    );
  });
});

describe("on generated values", () => {
  const planted = fc.constantFrom(
    ...[...Object.values(KEYS), JWT, "ada@example.com", "4111 1111 1111 1111", "+44 20 7946 0958"].map((secret) => ({
      secret,
      holder: secret as Json,
    })),
    { secret: "5555555555554444", holder: { card: 5555555555554444 } },
    { secret: "hunter2", holder: { userPassword: "hunter2" } },
    { secret: "hunter2", holder: { "client-secret": [{ old: "hunter2" }] } },
    { secret: "hunter2", holder: "mysql://root:hunter2@db/app" },
  );
  const noise = fc.jsonValue({ maxDepth: 1 }) as fc.Arbitrary<Json>;
  const prose = fc.string({ maxLength: 20 });
  const wrapper = fc.oneof(
    noise.map((other) => (value: Json) => [other, value, other]),
    fc.tuple(prose, noise).map(([key, other]) => (value: Json) => ({ other, [key]: value })),
    fc.constant((value: Json) => JSON.stringify(value)),
    fc.constant((value: Json) => JSON.stringify(value, null, 2)),
    fc.constant((value: Json) => (typeof value === "string" ? { [value]: 1 } : value)),
    fc.tuple(prose, prose).map(
      ([a, b]) =>
        (value: Json) =>
          `${a}\n${JSON.stringify(value)} ${b}`,
    ),
  );

  it("no planted secret survives, the input is unchanged, and a second pass changes nothing", () => {
    const property = fc.property(planted, fc.array(wrapper, { maxLength: 6 }), ({ secret, holder }, wrappers) => {
      const value = wrappers.reduce<Json>((inner, wrap) => wrap(inner), holder);
      const before = JSON.stringify(value);
      const result = redact(value);
      expect(JSON.stringify(result)).not.toContain(secret.slice(-7));
      expect(JSON.stringify(value)).toBe(before);
      expect(redact(result)).toEqual(result);
    });
    fc.assert(property, { seed: 3, numRuns: 3000 });
  });

  it("JSON text stays JSON", () => {
    const word = fc.constantFrom(
      ...["password", "token: ", "secret=", "cookie", "mysql -p", "password is ", "a@b.co"],
      ...['"', "'", "\\", "\n", "x1", " ", ",", "["],
    );
    const text = fc.array(word, { maxLength: 3 }).map((words) => words.join(""));
    const leaf = fc.oneof(text, fc.constantFrom(4111111111111111, 12, null));
    const value = fc.dictionary(text, fc.oneof(leaf, fc.array(leaf, { maxLength: 3 })), { maxKeys: 4 });
    fc.assert(
      fc.property(value, (original) => void JSON.parse(redact(JSON.stringify(original)) as string)),
      { seed: 4, numRuns: 3000 },
    );
  });

  it("nothing is left that agentlens's expressions find, and a second pass changes nothing", () => {
    const property = fc.property(nearSecrets, (text) => {
      const result = redact(text) as string;
      const found = AGENTLENS.flatMap((pattern) => [...result.matchAll(pattern)]);
      const left = found.map((match) => match.groups?.secret ?? match[0]);
      expect(left.filter((secret) => /Z9QZ9QZ9/.test(secret))).toEqual([]);
      expect(redact(result)).toBe(result);
    });
    fc.assert(property, { seed: 5, numRuns: 10_000 });
  });
});
