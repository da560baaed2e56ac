import type { ReactNode } from "react";
import type { Json } from "../../../../../core/model/index.js";
import type { Content, Mark } from "../../../../../src/analysis/views/types.js";
import { usePreference } from "../../../lib/preference.js";
import { Payload } from "../../../payload/payload.js";
import { RawJson } from "../../../payload/raw-json.js";
import { CopyButton } from "../../../ui/copy.js";

/** Enough for most values whole, while a long one leaves the next section within reach. */
const FOLD_AT = 28;

export function Section({ title, actions, children }: { title: string; actions?: ReactNode; children: ReactNode }) {
  return (
    <section className="inspector-section column">
      <div className="row">
        <h3 className="grow">{title}</h3>
        {actions}
      </div>
      {children}
    </section>
  );
}

export const usePayloadFormat = () => usePreference("payloads", ["formatted", "raw"]);

export const isBlank = (value: Json | undefined) =>
  value == null || (typeof value === "object" && !Array.isArray(value) && Object.keys(value).length === 0);

interface PayloadSectionProps {
  title: string;
  content: Content;
  marks?: Mark[];
  prose?: boolean;
  actions?: ReactNode;
  /** A better formatted view than the outline. */
  children?: ReactNode;
}

/** A value under a heading, formatted or as raw JSON. Nothing when it is blank. */
export function PayloadSection({ title, content, marks, prose, actions, children }: PayloadSectionProps) {
  const [format] = usePayloadFormat();
  const { value } = content;
  if (isBlank(value)) return null;
  const text = () => (typeof value === "string" ? value : JSON.stringify(value, null, 2));
  return (
    <Section
      title={title}
      actions={
        <>
          {actions}
          <CopyButton text={text} label={`Copy the ${title.toLowerCase()}`} />
        </>
      }
    >
      {format === "raw" ? (
        <RawJson value={value} />
      ) : (
        children || <Payload content={content} marks={marks} prose={prose} foldAt={FOLD_AT} />
      )}
    </Section>
  );
}
