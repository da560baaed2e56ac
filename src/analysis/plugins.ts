import { z } from "zod";
import { problemsOf } from "../formats/problems.js";
import type { Detector } from "./detectors/detector.js";
import { DETECTORS } from "./detectors/index.js";
import { THROWN_ERROR } from "./issues.js";
import { COMMON_SETTINGS } from "./settings.js";

const optionSchema = z
  .strictObject({ description: z.string(), default: z.number(), min: z.number().optional() })
  .refine((option) => option.default >= (option.min ?? option.default), "its default is below its min");

const detectorSchema = z.strictObject({
  name: z
    .string()
    .max(64)
    .regex(/^[a-z][a-z\d]*(?:-[a-z\d]+)*$/, "must be in kebab case, such as large-refund"),
  description: z.string().min(1).max(1000),
  waitsForEnd: z.boolean().optional(),
  options: z
    .record(z.string(), optionSchema)
    .refine(
      (options) => Object.keys(options).every((name) => /^[a-z]\w*$/i.test(name) && !COMMON_SETTINGS.includes(name)),
      `each name must be one word, and none of ${COMMON_SETTINGS.join(", ")}`,
    )
    .optional(),
  detect: z
    .custom<() => unknown>((value) => typeof value === "function", "must be a function")
    .refine((detect) => !detect.constructor.name.startsWith("Async"), "must not be async"),
});

/** Throws unless each of these keeps to the contract, under a name that no other detector has. */
export function checkPlugins(plugins: readonly unknown[]): asserts plugins is Detector[] {
  const taken = new Set([THROWN_ERROR, ...DETECTORS.map(({ name }) => name)]);
  for (const plugin of plugins) {
    const { error } = detectorSchema.safeParse(plugin);
    const { name } = Object(plugin);
    const faults = error ? problemsOf(error, () => "").map(({ message }) => message) : [];
    if (taken.has(name)) faults.push("another detector has that name");
    const which = typeof name === "string" ? `the detector ${JSON.stringify(name)}` : "a detector";
    if (faults.length > 0) throw new TypeError(`${which} is not valid: ${faults.join("; ")}`);
    taken.add(name);
  }
}
