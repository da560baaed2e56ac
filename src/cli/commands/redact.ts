import type { Command } from "commander";
import type { Json, JsonObject } from "../../../core/model/index.js";
import type { Redactor } from "../../../core/redaction/index.js";
import { encodeProtobuf } from "../../formats/otlp/protobuf.js";
import { createPolicyRedactor } from "../../pipeline/redact.js";
import { redactDocument } from "../../pipeline/redact-document.js";
import { loadRedaction } from "../config-file.js";
import { type Document, readDocuments } from "../files/documents.js";
import { outputOption, refuseOverwriting, writeOutput } from "../files/output.js";
import { Reporter } from "../files/reporter.js";
import { configOption } from "../options.js";

const textOf = (value: Json, layout: Document["layout"]) => JSON.stringify(value, null, layout === "indented" ? 2 : 0);

async function* redactFile(path: string, redact: Redactor, reporter: Reporter): AsyncGenerator<string | Uint8Array> {
  let isInList = false;
  for await (const { value, place, layout } of readDocuments(path, reporter)) {
    const masked = redactDocument(value, redact);
    reporter.progress.runs++;
    const continuesList: boolean = isInList && Boolean(place.entry);
    if (isInList && !continuesList) yield "\n]\n";
    isInList = place.entry !== undefined;
    if (layout === "protobuf") yield encodeProtobuf("Request", masked as JsonObject);
    else if (isInList) yield `${continuesList ? "," : "["}\n${textOf(masked, layout)}`;
    else yield `${textOf(masked, layout)}\n`;
  }
  if (isInList) yield "\n]\n";
}

export function register(program: Command): void {
  program
    .command("redact")
    .description("Mask the secrets and personal data in a file, and keep its format, so that it can be shared.")
    .argument("[file]", "a trace file, transcript or any other JSON; - for standard input", "-")
    .addOption(outputOption())
    .addOption(configOption())
    .action(async (file: string, options: { output?: string; config?: string }) => {
      const redact = createPolicyRedactor(loadRedaction(options.config));
      const reporter = new Reporter(redact);
      refuseOverwriting(options.output, [file]);
      await writeOutput(redactFile(file, redact, reporter), options.output, reporter);
      reporter.finish();
    });
}
