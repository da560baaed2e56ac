import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import type { ParamsOf, PathOf, ReplyOf } from "../../../src/server/api.js";
import { read } from "./client.js";

const PAGE_SIZE = 50;

type PagedPath = { [Path in PathOf]: ReplyOf<Path> extends { nextCursor: string | null } ? Path : never }[PathOf];

/** A list that is paged by cursor. With `everyMs` it is live until older pages have been asked for. */
export function usePaged<Path extends PagedPath>(path: Path, params: ParamsOf<Path>, everyMs?: number) {
  return useInfiniteQuery({
    queryKey: [path, params, "paged"],
    queryFn: ({ pageParam, signal }) => read(path, { ...params, limit: PAGE_SIZE, cursor: pageParam }, signal),
    initialPageParam: "",
    getNextPageParam: (page) => page.nextCursor,
    placeholderData: keepPreviousData,
    refetchOnWindowFocus: false,
    refetchInterval: ({ state }) => state.data?.pages.length === 1 && (everyMs ?? false),
  });
}
