// The API as its clients in this repository see it. All of it follows from the list of routes.
import type { ParamNames } from "./route.js";
import type * as groups from "./routes/groups.js";

type Listed = (typeof groups)[keyof typeof groups][number];

/** By method, then by path under /api/v1. */
type Api = {
  [Method in Listed["method"]]: {
    [Route in Extract<Listed, { method: Method }> as Route["path"] extends `/api/v1${infer Path}`
      ? Path
      : never]: NonNullable<Route["types"]>;
  };
};

export type Method = keyof Api;
export type PathOf<M extends Method = "GET"> = keyof Api[M] & string;

type TypeOf<M extends Method, Path extends PathOf<M>, Part extends string> = Api[M][Path][Part & keyof Api[M][Path]];

/** The values in a route's path and in its query. */
export type ParamsOf<Path extends PathOf<M>, M extends Method = "GET"> = Record<ParamNames<Path>, string> &
  TypeOf<M, Path, "query">;
export type BodyOf<Path extends PathOf<M>, M extends Method> = TypeOf<M, Path, "body">;
export type ReplyOf<Path extends PathOf<M>, M extends Method = "GET"> = TypeOf<M, Path, "reply">;
