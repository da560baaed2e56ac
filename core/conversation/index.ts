export { isEmbedding, type ModelCall, modelCallsOf, modelOf, toolCallsOf } from "./calls.js";
export { REPLY_KEYS, readConversation, spanOfCall, succeeded } from "./conversation.js";
export {
  BY_ARGUMENTS,
  BY_ARGUMENTS_ALONE,
  BY_ID,
  BY_NAME,
  callsAnswered,
  cluesOf,
  pairResults,
  Requests,
} from "./pairing.js";
export { type Prevention, preventionIn, preventionNotice, preventionOf } from "./prevention.js";
export { matchesTool, ownName, toolKey } from "./tool-key.js";
export type * from "./types.js";
