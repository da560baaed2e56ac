export { type Cassette, type RecordedCall, readCassette, writeCassette } from "./cassette.js";
export { cassetteFromTrace } from "./cassette-from-trace.js";
export { type Divergence, DivergenceError } from "./divergence.js";
export { MockLLM, type MockLLMOptions, type MockReply, type MockRequest, type MockScript } from "./mock-llm.js";
export type { CassetteMode } from "./playback.js";
export type { StandIn } from "./stand-ins.js";
export { type CassetteOptions, withCassette } from "./with-cassette.js";
