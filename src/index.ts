export * from "../sdk/src/index.js";
export type { Finding, Summary } from "./analysis/summary.js";
export { openTraceStore as openStore, type TraceStore } from "./pipeline/trace-store.js";
