import { z } from "zod";
import { defineEvaluator, type EvalContext, listed, listOption, optionsOf, quote, textOption } from "./evaluator.js";
import { fingerprintHint, heldText } from "./masked-text.js";
import { pathOption, textOf, withOutput } from "./output.js";
import { TypedScalar } from "./typed-scalar.js";

const texts = listOption(textOption);

const typedText = (value: unknown) => (value instanceof TypedScalar ? value.text : value);

function wantedTexts(options: { text?: string[]; texts?: string[] }, { expected }: EvalContext): string[] {
  const given = [...(options.text ?? []), ...(options.texts ?? [])];
  return given.length > 0 ? given : (texts.safeParse([expected].flat().map(typedText)).data ?? []);
}

export const contains = defineEvaluator({
  schema: optionsOf("contains", {
    text: texts.optional().describe("A text or a list of them. Defaults to the case's expected."),
    texts: texts.optional(),
    mode: z.enum(["all", "any"]).default("all"),
    case_sensitive: z.boolean().default(true),
    path: pathOption,
  }),
  lacks: (options, context) =>
    wantedTexts(options, context).length === 0 ? "needs a text, or the case's expected" : undefined,
  evaluate: (trace, options, context) =>
    withOutput(trace, options.path, (output) => {
      const text = textOf(output);
      const wanted = wantedTexts(options, context);
      const fold = (value: string) => (options.case_sensitive ? value : value.toLowerCase());
      const answers = wanted.map((part) => heldText(text, part.normalize("NFC"), context.fingerprintKey, fold));
      const [found = [], missing = [], hidden = []] = [true, false, "unknown"].map((answer) =>
        wanted.filter((_, index) => answers[index] === answer),
      );
      const quoted = (parts: string[]) => listed(parts.map((part) => quote(part)));
      const isAny = options.mode === "any";
      const verdict = { score: found.length / wanted.length, details: { found, missing, hidden } };
      if (found.length >= (isAny ? 1 : wanted.length)) {
        return { ...verdict, passed: true, score: 1, reason: `The output contains ${quoted(found)}.` };
      }
      if (isAny ? hidden.length > 0 : missing.length === 0) {
        const reason = `Cannot verify ${quoted(hidden)}: that part of the output is masked or cut${fingerprintHint(text)}.`;
        return { ...verdict, passed: "unknown", reason };
      }
      return { ...verdict, passed: false, reason: `The output lacks ${quoted(missing)}. It is ${quote(text, 300)}.` };
    }),
});
