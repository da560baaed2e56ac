import type { LucideIcon } from "lucide-react";

interface Choice<T> {
  value: T;
  label: string;
  icon?: LucideIcon;
}

interface SegmentedProps<T> {
  label: string;
  choices: readonly Choice<T>[];
  value: T | undefined;
  onChange: (value: T) => void;
  iconsOnly?: boolean;
}

/** One of a few choices, all in sight. */
export function Segmented<T extends string>({ label, choices, value, onChange, iconsOnly }: SegmentedProps<T>) {
  return (
    <fieldset className="segmented" aria-label={label}>
      {choices.map(({ icon: Icon, ...choice }) => (
        <button
          key={choice.value}
          type="button"
          aria-pressed={choice.value === value}
          title={iconsOnly ? choice.label : undefined}
          onClick={() => onChange(choice.value)}
        >
          {Icon && <Icon />}
          <span className={iconsOnly ? "visually-hidden" : undefined}>{choice.label}</span>
        </button>
      ))}
    </fieldset>
  );
}
