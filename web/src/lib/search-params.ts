/** A route's `validateSearch`: the named parameters of the URL, each optional text. */
export function textParams<Name extends string>(...names: Name[]): NoInfer<Validator<Name>> {
  return (search) => {
    const given = names.filter((name) => typeof search[name] === "string");
    return Object.fromEntries(given.map((name) => [name, search[name]])) as Partial<Record<Name, string>>;
  };
}

type Validator<Name extends string> = (search: Record<string, unknown>) => Partial<Record<Name, string>>;

export type Params = Record<string, string | number | boolean | null | undefined>;

/** `?a=1`, or nothing when no parameter has a value. */
export function queryString(params: Params): string {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(params)) {
    if (value != null && value !== "") query.set(name, String(value));
  }
  return query.size > 0 ? `?${query}` : "";
}

/** The start page of another project. Follow it with a full page load. */
export const projectHref = (project: string) => `/${queryString({ project })}`;
