import type { SpanKind } from "../../../core/model/index.js";
import type { LiveSpan } from "./live.js";

function doNothing(): void {}

/** What `span` gives outside a run, so that the app needs no test for one. Nothing set on it is copied or kept. */
export function inertSpan(name: string, kind: SpanKind): LiveSpan {
  const attributes = {};
  return {
    isRecording: false,
    id: "",
    traceId: "",
    parentId: null,
    kind,
    name,
    startTime: 0,
    endTime: null,
    latencyMs: null,
    status: "running",
    input: null,
    output: null,
    error: null,
    usage: null,
    attributes,
    metadata: attributes,
    inputTokens: undefined,
    outputTokens: undefined,
    costUsd: undefined,
    errorMessage: undefined,
    end: doNothing,
    [Symbol.dispose]: doNothing,
  };
}
