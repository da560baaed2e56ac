import type { ComponentProps, ReactNode } from "react";
import { usePaged } from "../api/paged.js";
import { Paged } from "../ui/paged.js";
import { TraceTable } from "./trace-table.js";

const LIVE_MS = 2000;

export const useTraces = (q: string, live = true) => usePaged("/traces", { q }, live ? LIVE_MS : undefined);

interface TraceListProps extends Omit<ComponentProps<typeof TraceTable>, "traces"> {
  query: ReturnType<typeof useTraces>;
  empty: ReactNode;
}

/** The traces that `useTraces` finds, with paging and every state. */
export function TraceList({ query, empty, ...table }: TraceListProps) {
  return (
    <Paged query={query} itemsOf={(page) => page.traces} empty={empty}>
      {(traces) => <TraceTable traces={traces} {...table} />}
    </Paged>
  );
}
