import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { testCommand } from "./test-command.js";

/** The words that a shell makes of the command. */
const wordsOf = (command: string) =>
  execFileSync("sh", ["-c", `npx() { shift; printf '%s\\0' "$@"; }; ${command}`], { encoding: "utf8" }).split("\0");

test.skipIf(process.platform === "win32").each(["plain-1", "it's $(echo x) `echo y`; z", "two\nlines", "--help"])(
  "the id %j reaches the command as one argument",
  (id) => {
    const words = wordsOf(testCommand(id, "http://localhost:4318", "my project"));
    expect(words[id.startsWith("-") ? words.indexOf("--") + 1 : 1]).toBe(id);
    expect(words[words.indexOf("--project") + 1]).toBe("my project");
  },
);
