import { expect, test } from "vitest";
import { excerpt, shorten } from "./shorten.js";

test("marks a cut, and only a cut", () => {
  expect(shorten("refund", 6)).toBe("refund");
  expect(shorten("refunded", 6)).toBe("refund…");
  expect(shorten("refund", 0)).toBe("…");
});

test("keeps or drops a surrogate pair whole", () => {
  expect(shorten("ab😀cd", 3)).toBe("ab…");
  expect(shorten("ab😀cd", 4)).toBe("ab😀…");
  expect(excerpt("ab😀cd", 4)).toBe("ab…");
});

test("an excerpt is one line, no longer than was asked", () => {
  expect(excerpt(" Order\n\n  shipped\t")).toBe("Order shipped");
  expect(excerpt("Order shipped today", 10)).toBe("Order shi…");
  expect(excerpt(`Order${" ".repeat(100)}shipped`, 10)).toBe("Order …");
});
