import { projectId, useApi } from "./client.js";

export const useSession = () => useApi("/session");

/** What the visitor may do in this project. The server decides; this only hides what it would refuse. */
export function usePermissions() {
  const role = useSession().data?.projects.find(({ id }) => id === projectId)?.role;
  return { canWrite: role === "member" || role === "owner", isOwner: role === "owner" };
}

/** Whether traces must come with an API key. A server with no accounts asks for one once any has been made. */
export function useIngestNeedsKey(): boolean {
  const isLocal = useSession().data?.state === "local";
  const keys = useApi("/keys", undefined, { enabled: isLocal }).data?.keys ?? [];
  return !isLocal || projectId !== "default" || keys.length > 0;
}
