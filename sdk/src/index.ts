export type {
  Json,
  JsonObject,
  LLMClient,
  LLMRequest,
  LLMResponse,
  Message,
  Span,
  SpanError,
  SpanKind,
  Status,
  ToolCall,
  ToolSpec,
  Trace,
  TraceSink,
  Usage,
} from "../../core/model/index.js";
export {
  configureRedaction as configure,
  createRedactor,
  DEFAULT_PATTERNS,
  DEFAULT_REDACTOR,
  DEFAULT_SENSITIVE_KEYS,
  PatternRedactor,
  REDACTED,
  type RedactionSettings,
  type Redactor,
  type RedactorOptions,
  redactTrace,
} from "../../core/redaction/index.js";
export {
  type ClientTraceOptions,
  type ScoreOptions,
  type SessionOptions,
  Tellwatch,
  type TellwatchOptions,
} from "./export/client.js";
export { flush } from "./export/flush.js";
export { Recorder } from "./export/manual-recorder.js";
export { createOtlpSink, type OtlpSink, type OtlpSinkOptions } from "./export/otlp.js";
export { run, score } from "./export/run.js";
export type { DeliveryStats } from "./export/tally.js";
export { instrumentFetch, traceFetch } from "./integrations/fetch.js";
export { createLLMClient, type LLMClientOptions, LLMError } from "./integrations/llm-clients.js";
export { MockLLM, type MockLLMOptions, type MockReply, type MockScript } from "./testing/mock-llm.js";
export { currentSession, currentSpan, currentTrace } from "./tracing/context.js";
export type { LiveSpan, LiveTrace, RunOptions, SpanEnding, SpanOptions } from "./tracing/live.js";
export { span } from "./tracing/span.js";
export {
  clearTraces,
  getRawTraces,
  getTraces,
  setCurrentToolCallId,
  type ToolTrace,
  withTraces,
} from "./tracing/tool-traces.js";
export {
  TOOL_NAME_ATTR,
  type ToolOptions,
  type TraceOptions,
  trace,
  wrapTool,
  wrapTool as traceTool,
} from "./tracing/wrap-function.js";
export { TracedLLM, type WrapLLMOptions, wrapLLM } from "./tracing/wrap-llm.js";
