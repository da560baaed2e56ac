import { useSyncExternalStore } from "react";
import { storage } from "./storage.js";

const listeners = new Set<() => void>();

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

/** A choice that this browser remembers. The first of `choices` is the default. */
export function usePreference<const T extends string>(name: string, choices: readonly [T, ...T[]]) {
  const key = `tellwatch.${name}`;
  const stored = useSyncExternalStore(subscribe, () => storage.getItem(key));
  const choose = (choice: T) => {
    storage.setItem(key, choice);
    for (const listener of listeners) listener();
  };
  return [choices.find((choice) => choice === stored) ?? choices[0], choose] as const;
}
