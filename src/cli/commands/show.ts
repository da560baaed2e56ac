import { type Command, Option } from "commander";
import { TraceText } from "../../mcp/trace-text.js";
import { wholeNumber } from "../options.js";
import { readFrom, type SourceOptions, withSourceOptions } from "../read-from.js";
import { paint, terminalLine, terminalText } from "../terminal.js";

interface Options extends SourceOptions {
  all?: boolean;
  step?: number;
}

const PAINTS: [start: RegExp, (line: string) => string][] = [
  [/^error |^value .*: NO SOURCE/, paint.red],
  [/^warning /, paint.yellow],
  [/^#\d+! /, paint.bold],
];

function linesOf(text: TraceText, { all, step }: Options): string[] {
  if (step) return text.step(step);
  const steps = text.steps(all ? { from: 1, to: text.stepCount } : undefined);
  const hint = `${steps.includes("…") ? "--all shows every step. " : ""}--step N shows one in full, with the source of each value.`;
  return [...text.verdict(), ...(steps.length > 0 ? ["", ...steps, "", hint] : [])];
}

export function register(program: Command): void {
  const command = program
    .command("show")
    .description("Show a stored trace: its findings first, then the steps that led to them.")
    .argument("<id>", "the trace's id")
    .option("--all", "show every step of a long run")
    .addOption(
      new Option("--step <n>", "show this step in full, with the source of each value").argParser(wholeNumber(1)),
    )
    .addOption(new Option("--json", "print { trace, summary }").conflicts(["all", "step"]));
  withSourceOptions(command).action(async (id: string, options: Options) => {
    const { trace, summary } = await readFrom(options, (source) => source.getTrace(id));
    if (options.json) return console.log(terminalLine(JSON.stringify({ trace, summary })));
    const lines = linesOf(new TraceText({ trace, summary }), options).map(terminalText);
    console.log(lines.map((line) => PAINTS.find(([start]) => start.test(line))?.[1](line) ?? line).join("\n"));
  });
}
