export { type ListPiece, payloadsOf, piecesOf, type SharedValues, type Step } from "./encoding.js";
export { RecentLists } from "./overlap.js";
export type { Packed, SharedValue } from "./packer.js";
export { openItem, Rewriter } from "./rewriter.js";
export { Histories, SharedList } from "./shared-list.js";
export { lacking, SharedTable, type TableLink, totalWeight, valuesOf } from "./shared-table.js";
export { UnpackError, Unpacker } from "./unpacker.js";
