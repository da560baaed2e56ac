/** The fields of a finding's evidence that point at steps, and mean something only on the trace's page. */
export const POINTS_AT_STEPS = /^(place|spanIds?|\w+SpanIds?)$/;
