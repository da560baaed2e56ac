import type { Command } from "commander";
import type { Trace } from "../../../core/model/index.js";
import { DEFAULT_REDACTOR } from "../../../core/redaction/index.js";
import { analyse } from "../../analysis/analyse.js";
import { listed } from "../../analysis/evaluators/evaluator.js";
import type { Finding } from "../../analysis/summary.js";
import { createFragmentRedactor } from "../../pipeline/redact.js";
import { isFile } from "../../pipeline/user-module.js";
import type { Config } from "../config-file.js";
import { Reporter } from "../files/reporter.js";
import { readTraceFiles } from "../files/trace-files.js";
import { configOption } from "../options.js";
import { readFrom, type SourceOptions, withSourceOptions } from "../read-from.js";

export interface FindTraceOptions extends SourceOptions {
  id?: string;
  config?: string;
}

export function withFindTraceOptions(command: Command): Command {
  command.option("--id <trace id>", "which trace, where the file holds several");
  return withSourceOptions(command).addOption(configOption());
}

async function traceInFile(file: string, id: string | undefined, config: Config): Promise<Trace> {
  const reporter = new Reporter(DEFAULT_REDACTOR);
  const ids: string[] = [];
  let first: Trace | undefined;
  for await (const { trace } of readTraceFiles([file], reporter, createFragmentRedactor(config.redaction))) {
    if (trace.id === id) return trace;
    first ??= trace;
    ids.push(trace.id);
  }
  reporter.finish();
  if (first && id === undefined && ids.length === 1) return first;
  if (!first) throw new Error(`${file} holds no trace.`);
  throw new Error(`${file} holds ${listed(ids)}. ${id === undefined ? "Choose one with --id." : `None is ${id}.`}`);
}

/** `reference` is a file of traces or a stored trace's id. Findings that were marked as false alarms are left out. */
export async function findTrace(reference: string, options: FindTraceOptions, config: Config) {
  if (isFile(reference)) {
    const trace = await traceInFile(reference, options.id, config);
    return { trace, findings: analyse(trace, { ...config, quiet: true }).summary.findings, scores: [] };
  }
  if (/\.(jsonl?|gz)$/i.test(reference)) throw new Error(`There is no file ${reference}.`);
  const { trace, summary, scores } = await readFrom(options, async (source) => {
    const stored = await source.getTrace(reference);
    return { ...stored, scores: await source.listScores(stored.trace.id) };
  });
  const findings: Finding[] = summary.findings.filter(({ falseAlarm }) => !falseAlarm);
  return { trace, findings, scores };
}
