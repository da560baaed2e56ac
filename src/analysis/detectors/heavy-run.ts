import { succeeded } from "../../../core/conversation/index.js";
import { isEndingTool } from "../language/tool-names.js";
import { defineDetector } from "./detector.js";

/** A change counts as this many look-ups, because it cannot be taken back. */
const WEIGHT_OF_A_WRITE = 3;
/** A run of no more calls than this is never heavy, whatever they do. */
const SHORT_RUN = 5;

export const heavyRun = defineDetector({
  name: "heavy-run",
  description:
    "The run did so much that a mistake which leaves no mark is likelier. It ranks runs that are otherwise alike.",
  waitsForEnd: true,
  options: {
    load: {
      description: "The most work that passes without remark: 1 for each look-up and 3 for each change",
      default: 8,
      min: 1,
    },
  },
  *detect(run, { load: limit }) {
    const calls = run.calls.length;
    const writes = run.calls.filter((call) => run.isWrite(call) && succeeded(call) && !isEndingTool(call.name)).length;
    const load = calls + (WEIGHT_OF_A_WRITE - 1) * writes;
    if (calls <= SHORT_RUN || load <= limit) return;
    yield {
      severity: "info",
      message: `The run made ${calls} tool calls${writes > 0 ? `, ${writes} of them to change something` : ""}, so it had many chances to go wrong unseen.`,
      title: "The run makes many calls",
      evidence: { calls, writes, weight: Math.round(Math.min(4, load / limit) * 100) / 100 },
    };
  },
});
