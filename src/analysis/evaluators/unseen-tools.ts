import type { Trace } from "../../../core/model/index.js";
import { TOOLS_UNSEEN } from "../../formats/webhook.js";
import type { Verdict } from "./evaluator.js";

/** The answer to any question about the run's tools, where its source did not report them all. */
export function unseenTools({ metadata }: Trace): Verdict | undefined {
  const cause = metadata[TOOLS_UNSEEN];
  return typeof cause === "string"
    ? { passed: "unknown", reason: `Cannot verify the tool calls: ${cause}.` }
    : undefined;
}
