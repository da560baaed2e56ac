export * from "./attributes.js";
export * from "./batch.js";
export * from "./collections.js";
export * from "./json.js";
export * from "./json-text.js";
export type * from "./llm.js";
export * from "./markers.js";
export * from "./text-map.js";
export * from "./trace.js";
