import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    root: fileURLToPath(new URL("../..", import.meta.url)),
    include: ["e2e/faults/*.test.ts"],
    // Keeps the key for secrets on PostgreSQL out of the home folder.
    env: { XDG_DATA_HOME: join(tmpdir(), "tellwatch-test-data") },
    // One at a time, because each loads the machine and one of them measures what a server can hold.
    fileParallelism: false,
    reporters: "verbose",
    testTimeout: 900_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 240_000, interval: 250 } },
  },
});
