import type { FileSection } from "../../api/types.js";
import { Sentence } from "../../ui/sentence.js";
import { Notice } from "../../ui/states.js";

/** Warns that these settings are replaced at each start. Nothing where there are none. */
export function FileNotice({ sections }: { sections: FileSection[] }) {
  if (sections.length === 0) return null;
  const names = sections.map((name) => `\`${name}\``).join(" and ");
  return (
    <Notice tone="warning">
      <b>
        <Sentence text={`The server's config file sets ${names}.`} />
      </b>{" "}
      {sections.includes("redaction")
        ? "Masking that is added here stays, but a change that masks less is undone when the server next starts."
        : "A change that is saved here is undone when the server next starts."}{" "}
      To keep it, make it in that file, which is usually <code className="inline-code">tellwatch.yaml</code>.
    </Notice>
  );
}
