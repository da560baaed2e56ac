export { type ModelCall, modelCallsOf, modelOf, toolCallsOf } from "./calls.js";
export { readConversation, spanOfCall, succeeded } from "./conversation.js";
export { pairResults } from "./pair-results.js";
export { ownName, toolKey } from "./tool-key.js";
export type * from "./types.js";
