import { share } from "./state.js";

const { replayPreparations } = share({ replayPreparations: new Map<string, () => unknown>() });

/** What an integration has to put in place before a cassette is used, and must not put into an app that uses none. */
export function beforeReplay(integration: string, prepare: () => unknown): void {
  replayPreparations.set(integration, prepare);
}

export async function prepareReplay(): Promise<void> {
  await Promise.all([...replayPreparations.values()].map((prepare) => prepare()));
}
