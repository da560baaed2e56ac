// Loading these takes longer than most commands' work, so it waits for the first condition. Compiling is synchronous, and
// not every supported Node can `require` a module: scripts/build.mjs bundles this file, which turns each into a function.

export const cel = (): typeof import("@marcbachmann/cel-js") => require("@marcbachmann/cel-js");
export const re2 = (): typeof import("re2js") => require("re2js");
