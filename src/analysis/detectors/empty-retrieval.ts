import { succeeded } from "../../../core/conversation/index.js";
import { isSearchTool } from "../language/tool-names.js";
import { isEmptyResult } from "./call-facts.js";
import { defineDetector } from "./detector.js";
import { about, brief, placeOfSentence, quoted } from "./evidence.js";
import { proseOf, UNKNOWN_LANGUAGE } from "./reply-facts.js";
import { turnsOf } from "./turns.js";

export const emptyRetrieval = defineDetector({
  name: "empty-retrieval",
  description: "A search or a retrieval found nothing, and the reply answers anyway without saying so.",
  waitsForEnd: true,
  *detect(run) {
    const searches = run.calls.filter(({ span, name }) => span?.kind === "retrieval" || isSearchTool(name));
    const empty = searches.filter((call) => succeeded(call) && isEmptyResult(call.result));
    const lastBefore = new Map(
      empty.flatMap((call) =>
        turnsOf(run)
          .answersTo(call)
          .slice(0, 1)
          .map((reply) => [reply, call] as const),
      ),
    );
    for (const [reply, call] of lastBefore) {
      const results = turnsOf(run).callsLeadingTo(reply).filter(succeeded);
      if (!results.every((each) => isEmptyResult(each.result))) continue;
      const { language, sentences, admissions, requests } = proseOf(reply);
      const [first] = sentences;
      if (!language) yield UNKNOWN_LANGUAGE;
      if (!language || !first || requests()[0]?.sentence === first || admissions().length > 0) continue;
      yield {
        severity: "warning",
        ...about(call),
        message: `${call.name} found nothing, yet the reply answers ${quoted(first.text)}`,
        title: `The reply answers although ${call.name} found nothing`,
        evidence: {
          tool: call.name,
          arguments: brief(call.arguments),
          result: brief(call.result),
          place: placeOfSentence(reply, first),
        },
      };
    }
  },
});
