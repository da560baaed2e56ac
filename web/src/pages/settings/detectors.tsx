import { useLocation } from "@tanstack/react-router";
import { ChevronDown } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import type { DetectorSettings } from "../../../../src/analysis/settings.js";
import type { Settings } from "../../api/types.js";
import { sentenceCase } from "../../lib/format.js";
import { Badge } from "../../ui/badge.js";
import { SelectField, TextField } from "../../ui/form.js";
import type { Entered } from "../../ui/write-form.js";
import { FormCard } from "./form-card.js";
import { ReanalyseCard } from "./reanalyse.js";
import { saveSettings } from "./save.js";
import { SEVERITY_OPTIONS } from "./severity-options.js";

type Detector = Settings["detectorCatalog"][number];

function enteredFor({ name, options }: Detector, { ticked, optional, list, number }: Entered) {
  return {
    enabled: ticked(`${name}.enabled`),
    severity: optional(`${name}.severity`),
    ignoreTools: list(`${name}.ignoreTools`),
    ...Object.fromEntries(options.map((option) => [option.name, number(`${name}.${option.name}`)])),
  };
}

export function DetectorsSection({ settings }: { settings: Settings }) {
  const { analysis, detectorCatalog } = settings;
  const [unfolded] = useState(() => new Map<string, boolean>());
  const saveDetectors = (entered: Entered) => {
    const detectors = Object.fromEntries(detectorCatalog.map((one) => [one.name, enteredFor(one, entered)]));
    return saveSettings(settings, { detectors });
  };
  const saveTools = ({ list }: Entered) =>
    saveSettings(settings, { tools: { read: list("read"), write: list("write") } });
  return (
    <>
      <FormCard
        title="What to look for"
        description="Detectors read every run, with no model and at no cost."
        stored={analysis.detectors}
        save={saveDetectors}
      >
        <ul className="items">
          {detectorCatalog.map((detector) => (
            <DetectorItem
              key={detector.name}
              detector={detector}
              current={analysis.detectors[detector.name]}
              unfolded={unfolded}
            />
          ))}
        </ul>
      </FormCard>
      <FormCard
        title="Reads and writes"
        description="Detectors tell from a tool's name whether it changes anything. List those whose names do not say, with commas between them; * stands for anything."
        stored={analysis.tools}
        save={saveTools}
      >
        <div className="fields">
          <TextField label="Tools that only look" name="read" defaultValue={analysis.tools.read.join(", ")} />
          <TextField label="Tools that change something" name="write" defaultValue={analysis.tools.write.join(", ")} />
        </div>
      </FormCard>
      <ReanalyseCard />
    </>
  );
}

interface ItemProps {
  detector: Detector;
  current: DetectorSettings | undefined;
  /** By name. It outlasts the fields, which are made anew after a save. */
  unfolded: Map<string, boolean>;
}

function DetectorItem({ detector, current, unfolded }: ItemProps) {
  const { name, description, options } = detector;
  const { enabled = true, severity, ignoreTools = [] } = current ?? {};
  const isLinkedTo = useLocation().hash === name;
  const item = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (isLinkedTo && !unfolded.has(name)) item.current?.scrollIntoView({ block: "center" });
  }, [isLinkedTo, unfolded, name]);
  const [isOpen, setOpen] = useState(unfolded.get(name) ?? isLinkedTo);
  const isTuned = severity || ignoreTools.length > 0 || options.some((one) => current?.[one.name] !== one.default);
  const label = sentenceCase(name);
  return (
    <li ref={item} className="detector">
      <input type="checkbox" className="switch" name={`${name}.enabled`} aria-label={label} defaultChecked={enabled} />
      {/* A browser cannot point at a wrong value that is folded away. */}
      <details
        open={isOpen}
        onToggle={({ currentTarget }) => {
          setOpen(currentTarget.open);
          unfolded.set(name, currentTarget.open);
        }}
        onInvalid={() => setOpen(true)}
      >
        <summary>
          <span className="item-title">
            {label}
            {isTuned && <Badge tone="accent">Tuned</Badge>}
          </span>
          <ChevronDown />
          <span className="muted small">{description}</span>
        </summary>
        <div className="fields">
          <SelectField label="Severity" name={`${name}.severity`} defaultValue={severity ?? ""}>
            <option value="">As the detector decides</option>
            {SEVERITY_OPTIONS}
          </SelectField>
          <TextField
            label="Tools to leave alone"
            name={`${name}.ignoreTools`}
            hint="With commas between them; * stands for anything."
            defaultValue={ignoreTools.join(", ")}
          />
          {options.map((option) => (
            <TextField
              key={option.name}
              label={sentenceCase(option.name)}
              name={`${name}.${option.name}`}
              type="number"
              step="any"
              min={option.min}
              placeholder={String(option.default)}
              hint={option.description}
              defaultValue={String(current?.[option.name] ?? option.default)}
            />
          ))}
        </div>
      </details>
    </li>
  );
}
