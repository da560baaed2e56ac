import { Ajv, type ValidateFunction } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import formats from "ajv-formats";
import { z } from "zod";
import { type JsonObject, parseJson } from "../../../core/model/index.js";
import { unfenced } from "../language/text.js";
import { defineEvaluator, optionsOf, quote } from "./evaluator.js";
import { hasMarker } from "./masked-text.js";
import { pathOption, withOutput } from "./output.js";

const compiled = new WeakMap<JsonObject, ValidateFunction>();

function validatorOf(schema: JsonObject): ValidateFunction {
  let validate = compiled.get(schema);
  if (!validate) {
    const Draft = String(schema.$schema).includes("draft-07") ? Ajv : Ajv2020;
    const ajv: Ajv | Ajv2020 = formats.default(
      new Draft({ allErrors: true, verbose: true, strict: false, logger: false }),
    );
    validate = ajv.compile(schema);
    compiled.set(schema, validate);
  }
  return validate;
}

export const jsonSchema = defineEvaluator({
  schema: optionsOf("json_schema", {
    schema: z
      .custom<JsonObject>((value) => typeof value === "object" && value !== null, "must be a JSON Schema")
      .superRefine((schema, context) => {
        try {
          validatorOf(schema);
        } catch (error) {
          context.addIssue({ code: "custom", message: (error as Error).message });
        }
      }),
    parse_json: z.boolean().default(true),
    max_errors: z.int().min(1).default(5),
    path: pathOption,
  }),
  evaluate: (trace, options) =>
    withOutput(trace, options.path, (output) => {
      const value = options.parse_json && typeof output === "string" ? parseJson(unfenced(output)) : output;
      if (value === undefined) return { passed: false, reason: `The output is not JSON. It is ${quote(output, 300)}.` };
      const validate = validatorOf(options.schema);
      if (validate(value)) return { passed: true, reason: "The output fits the schema." };
      const faults = validate.errors ?? [];
      const isMasked = faults.every(({ data }) => typeof data === "string" && hasMarker(data));
      const errors = faults.slice(0, options.max_errors).map(({ instancePath, message, params }) => {
        const extra = params.additionalProperty ? `: ${params.additionalProperty}` : "";
        return `${instancePath || "The output"} ${message}${extra}`;
      });
      const reason = [...(isMasked ? ["Cannot verify what is masked or cut:"] : []), ...errors].join("\n");
      return { passed: isMasked && "unknown", reason, details: { errors } };
    }),
});
