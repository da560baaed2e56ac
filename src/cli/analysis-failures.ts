import type { AnalysisStep } from "../pipeline/analyse.js";
import { terminalLine } from "./terminal.js";

export function warnOfFailures({ failed }: AnalysisStep): void {
  for (const { traceId, error } of failed) {
    console.error(terminalLine(`warning: trace ${traceId} was not fully analysed: ${error}`));
  }
}
