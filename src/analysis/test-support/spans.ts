import type { Span } from "../../../core/model/index.js";
import { span } from "../../formats/test-support/builders.js";

// For traces that no transcript can make. `n` gives a span its id and its place in time.

const nth = (n: number, fields: Partial<Span>) => span(`s${n}`, { startTime: n, endTime: n + 0.5, ...fields });

export const modelSpan = (n: number, messages: object[], response: object, fields: Partial<Span> = {}) =>
  nth(n, {
    kind: "llm_call",
    name: "model",
    input: { messages } as any,
    output: { content: null, ...response },
    ...fields,
  });

export const toolSpan = (n: number, name: string, input: any, output: any, fields: Partial<Span> = {}) =>
  nth(n, { kind: "tool_call", name, input, output, ...fields });

export const asked = (...toolCalls: object[]) => ({ role: "assistant", content: null, toolCalls });
