import { hashKey, keepPreviousData, QueryCache, QueryClient, useMutation, useQuery } from "@tanstack/react-query";
import type { ErrorBody } from "../../../src/server/errors.js";
import { type Params, queryString } from "../lib/search-params.js";

/** Fixed for the life of the page: changing project loads it afresh, so nothing cached can cross over. */
export const projectId = new URLSearchParams(location.search).get("project") || "default";

export class ApiError extends Error {
  constructor(
    /** 0 when the server could not be reached. */
    readonly status: number,
    readonly body: ErrorBody,
  ) {
    super(body.error);
  }
}

/** `path` is relative to /api/v1. Also the `href` of a download. */
export function apiUrl(path: string, params: Params = {}): string {
  const query = queryString({ ...params, project: projectId }).slice(1);
  return `/api/v1${path}${path.includes("?") ? "&" : "?"}${query}`;
}

interface RequestOptions {
  params?: Params | undefined;
  body?: unknown;
  signal?: AbortSignal;
}

type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

export async function request<T>(method: Method, path: string, { params, body, signal }: RequestOptions = {}) {
  const response = await fetch(apiUrl(path, params), {
    method,
    signal,
    ...(method !== "GET" && { headers: { "content-type": "application/json" }, body: JSON.stringify(body) }),
  }).catch(() => {
    throw new ApiError(0, { code: "unreachable", error: "The server did not answer. Is Tellwatch still running?" });
  });
  const answer = await response.json().catch(() => undefined);
  if (response.ok && answer !== undefined) return answer as T;
  if (typeof answer?.error === "string") throw new ApiError(response.status, answer);
  // A proxy in between may answer with an error or a sign-in page of its own.
  const error = `The answer, with status ${response.status}, is not Tellwatch's. Is a proxy in the way?`;
  throw new ApiError(response.status, { code: "unreadable", error });
}

export const queryClient: QueryClient = new QueryClient({
  queryCache: new QueryCache({
    onError(error) {
      if (error instanceof ApiError && error.status === 401) queryClient.invalidateQueries({ queryKey: ["/session"] });
    },
  }),
  defaultOptions: {
    // A server on this machine answers while the browser is offline.
    queries: {
      networkMode: "always",
      staleTime: 1000,
      retry: (failures, error) =>
        failures < 1 && !(error instanceof ApiError && error.status >= 400 && error.status < 500),
    },
    mutations: { networkMode: "always" },
  },
});

export function apiQuery<T>(path: string, params?: Params) {
  return {
    queryKey: [path, params],
    queryFn: ({ signal }: { signal: AbortSignal }) => request<T>("GET", path, { params, signal }),
  };
}

interface ReadOptions {
  enabled?: boolean;
  /** Asks again this often while the tab is in view. */
  everyMs?: number;
  /** Goes on showing the last answer while other parameters load. */
  keepPrevious?: boolean;
  /** The answer holds for as long as this does, and stays on show while the next revision's loads. */
  revision?: string;
}

export function useApi<T>(path: string, params?: Params, options: ReadOptions = {}) {
  const { enabled, everyMs, keepPrevious, revision } = options;
  const { queryKey, queryFn } = apiQuery<T>(path, params);
  return useQuery<T>({
    queryFn,
    enabled,
    refetchInterval: everyMs,
    ...(revision === undefined
      ? { queryKey, placeholderData: keepPrevious ? keepPreviousData : undefined }
      : {
          queryKey: [...queryKey, revision],
          staleTime: "static",
          gcTime: 30_000,
          structuralSharing: false,
          placeholderData: (data, last) =>
            keepPrevious || hashKey(last?.queryKey.slice(0, -1) ?? []) === hashKey(queryKey) ? data : undefined,
        }),
  });
}

/** A write, after which everything on screen is read again. */
export function useWrite<Input = void, Result = unknown>(write: (input: Input) => Promise<Result>) {
  return useMutation({ mutationFn: write, onSuccess: () => queryClient.invalidateQueries() });
}
