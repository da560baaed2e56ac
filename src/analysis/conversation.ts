import { type Conversation, readConversation } from "../../core/conversation/index.js";
import type { Trace } from "../../core/model/index.js";
import { returnedFailure } from "./failure/failure.js";

/** The trace's conversation, with the failures that its tools' results report. */
export const conversationOf = (trace: Trace): Conversation => readConversation(trace, returnedFailure);
