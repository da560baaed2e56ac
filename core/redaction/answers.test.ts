import { describe, expect, it } from "vitest";
import type { Json } from "../model/index.js";
import { createRedactor, redactTrace } from "./index.js";
import { spanWith, traceWith } from "./test-support/samples.js";

const exchange = (question: string, reply: string) => [
  { role: "assistant", content: question },
  { role: "user", content: reply },
];
const MASK = "[REDACTED:password]";

describe("the reply to a question", () => {
  it.each([
    ["What is your password?", "«swordfish»"],
    ["To go on, I need your account password.", "Sure, it's «blue whale tail»"],
    ["Your password, please.", "«swordfish»"],
    ["Please give me your user name and password.", "ada, and «Summer24!»"],
    ["Please enter the 6-digit code.", "«482 913»"],
    ["I have sent a code to your phone. What is it?", "I got «482913» just now"],
    ["What are your order number and PIN?", "Order 1234567, and «4821»"],
    ["¿Cuál es tu contraseña?", "«pezespada»"],
    ["Quel est votre mot de passe ?", "«espadon»"],
    ["Wie lautet Ihr Passwort?", "«Schwertfisch»"],
    ["Qual è la tua password?", "«pescespada»"],
    ["Ваш пароль?", "«swordfish»"],
    ["Какой у вас пароль?", "«лето2024»"],
    ["请输入您的密码", "«swordfish»"],
    ["パスワードを教えてください。", "«swordfish»"],
    ["आपका पासवर्ड क्या है?", "«swordfish»"],
    ["What is your password?", "I forgot it"],
    ["What is your password?", "why?"],
    ["Did you forget your password?", "yesterday"],
    ["I have reset your password. Anything else?", "Nothing"],
    ["I will never ask you to share your password.", "Great"],
    ["Which password library do you want?", "bcrypt"],
    ["What is your phone number, or your date of birth?", "1985-06-15"],
  ])("%s %s", (question, reply) => {
    const expected = exchange(question, reply.replace(/«.*»/, MASK));
    expect(createRedactor()(exchange(question, reply.replace(/[«»]/g, "")))).toEqual(expected);
    expect(createRedactor()(expected)).toEqual(expected);
  });

  it.each<(text: string, isUser: boolean) => Json>([
    (text, isUser) => ({ role: isUser ? "user" : "assistant", content: [{ type: "text", text }] }),
    (text, isUser) => ({ role: isUser ? "user" : "model", parts: [{ text }] }),
    (text, isUser) => ({ type: isUser ? "human" : "ai", data: { content: text } }),
    (text, isUser) => ({ id: ["messages", isUser ? "HumanMessage" : "AIMessage"], kwargs: { content: text } }),
  ])("is found in each shape of message: %#", (message) => {
    const holding = (reply: string) => [message("What is your password?", false), message(reply, true)];
    expect(createRedactor()(holding("swordfish"))).toEqual(holding(MASK));
  });
});

describe("an answer", () => {
  it("is masked in every step of its trace, earlier ones too, and in no other trace", () => {
    const holding = (secret: string) =>
      traceWith({
        input: secret,
        spans: [
          spanWith({ input: { query: `log in with ${secret}`, fish: "swordfishes" } }),
          spanWith({ input: { messages: exchange("What is your password?", secret) } }),
        ],
      });
    const redactor = createRedactor();
    expect(redactTrace(holding("swordfish"), redactor)).toEqual({ ...holding(MASK), redaction: "strict" });
    expect(redactTrace(traceWith({ id: "another", input: "swordfish" }), redactor).input).toBe("swordfish");
  });

  it("is masked where it opens the run after the one that asked", () => {
    const redactor = createRedactor();
    const turn = (id: string, sessionId: string, input: string, output: string) =>
      redactTrace(traceWith({ id, sessionId, input, output }), redactor).input;
    turn("1", "ada", "Log me in", "What is your password?");
    expect(turn("2", "bob", "swordfish", "A fine fish.")).toBe("swordfish");
    expect(turn("3", "ada", "swordfish", "Welcome.")).toBe(MASK);
    expect(turn("4", "ada", "refunds", "Here they are.")).toBe("refunds");
  });

  it("is masked where a tool asked for it", () => {
    const span = spanWith({ kind: "tool_call", input: { question: "What is your PIN?" }, output: "4821" });
    expect(redactTrace(traceWith({ spans: [span] }), createRedactor()).spans[0]?.output).toBe(MASK);
  });
});
