import type { UseQueryResult } from "@tanstack/react-query";
import { createContext, type ReactNode, use, useState } from "react";
import { Loaded } from "../../ui/states.js";

const Holding = createContext<(isHeld: boolean) => void>(() => {});

/** For a dialog to say that it is open. */
export const useHold = () => use(Holding);

interface HeldProps<Data> {
  query: UseQueryResult<Data>;
  children: (data: Data) => ReactNode;
}

/** As `Loaded`, but the data stays the same while a dialog within is open, so that what it edits cannot go away. */
export function Held<Data>({ query, children }: HeldProps<Data>) {
  const [held, setHeld] = useState<Data>();
  return (
    <Holding value={(isHeld) => setHeld(isHeld ? query.data : undefined)}>
      <Loaded query={query}>{(data) => children(held ?? data)}</Loaded>
    </Holding>
  );
}
