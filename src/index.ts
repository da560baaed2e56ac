export type { Call, ModelStep, Reply, Step } from "../core/conversation/index.js";
export * from "../sdk/src/index.js";
export {
  type Abstention,
  type Detector,
  type DetectorContext,
  type DetectorOption,
  defineDetector,
  type Observation,
} from "./analysis/detectors/detector.js";
export type { Finding, Summary, Unchecked } from "./analysis/summary.js";
export { openTraceStore as openStore, type TraceStore } from "./pipeline/trace-store.js";
