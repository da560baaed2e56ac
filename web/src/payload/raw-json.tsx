import { useMemo } from "react";
import type { Json } from "../../../core/model/index.js";
import { LineList } from "./line-list.js";
import { linesOf } from "./lines.js";

const UNDECORATED = new Map<never, never>();

export function RawJson({ value }: { value: Json }) {
  const lines = useMemo(() => linesOf(JSON.stringify(value, null, 2), ""), [value]);
  return (
    <div className="payload">
      <LineList lines={lines} decorations={UNDECORATED} />
    </div>
  );
}
