import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "commander";
import { suiteJsonSchema } from "../../evals/suite/schema.js";
import { STARTER_AGENT, STARTER_SUITE } from "../evals/starter-files.js";
import { evalCommand } from "../suggestions.js";
import { terminalLine } from "../terminal.js";

export function register(program: Command): void {
  program
    .command("init")
    .description("Write an example agent and a suite that tests it.")
    .argument("[folder]", "where to write them", "evals")
    .option("--schema", "write only suite.schema.json, for your editor, replacing an older one")
    .action((folder: string, options: { schema?: boolean }) => {
      const examples = options.schema ? [] : Object.entries({ "suite.yaml": STARTER_SUITE, "agent.ts": STARTER_AGENT });
      const taken = examples.map(([name]) => join(folder, name)).find((file) => existsSync(file));
      if (taken) throw new Error(`${taken} already exists. Name another folder.`);
      mkdirSync(folder, { recursive: true });
      const schema = ["suite.schema.json", `${JSON.stringify(suiteJsonSchema())}\n`] as const;
      for (const [name, text] of [...examples, schema]) {
        writeFileSync(join(folder, name), text);
        console.log(terminalLine(`Wrote ${join(folder, name)}`));
      }
      if (!options.schema) console.log(`\n${terminalLine(`Run it: ${evalCommand(join(folder, "suite.yaml"))}`)}`);
    });
}
