import { type ComponentProps, type ReactNode, useId } from "react";

interface FieldProps {
  label: string;
  hint?: ReactNode;
}

interface ControlProps {
  id: string;
  className: string;
  "aria-describedby": string | undefined;
}

function Field({ label, hint, children }: FieldProps & { children: (control: ControlProps) => ReactNode }) {
  const id = useId();
  const hintId = hint ? `${id}-hint` : undefined;
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, className: "input", "aria-describedby": hintId })}
      {hint && (
        <p id={hintId} className="small muted">
          {hint}
        </p>
      )}
    </div>
  );
}

export function TextField({ label, hint, ...input }: FieldProps & ComponentProps<"input">) {
  return <Field {...{ label, hint }}>{(control) => <input {...control} {...input} />}</Field>;
}

export function TextArea({ label, hint, ...input }: FieldProps & ComponentProps<"textarea">) {
  return <Field {...{ label, hint }}>{(control) => <textarea rows={3} {...control} {...input} />}</Field>;
}

export function SelectField({ label, hint, ...select }: FieldProps & ComponentProps<"select">) {
  return <Field {...{ label, hint }}>{(control) => <select {...control} {...select} />}</Field>;
}

export function Checkbox({ label, hint, ...input }: FieldProps & ComponentProps<"input">) {
  return (
    <label className="checkbox">
      <input type="checkbox" {...input} />
      <span>
        {label} {hint && <span className="muted small">{hint}</span>}
      </span>
    </label>
  );
}

interface RadioGroupProps {
  label: string;
  name: string;
  choices: readonly { value: string; label: string; hint: ReactNode }[];
  defaultValue: string;
  onChoose?: (value: string) => void;
}

/** One of a few choices that each need a sentence. */
export function RadioGroup({ label, name, choices, defaultValue, onChoose }: RadioGroupProps) {
  return (
    <fieldset className="radio-group">
      <legend>{label}</legend>
      {choices.map(({ value, ...text }) => (
        <Checkbox
          key={value}
          type="radio"
          {...{ name, value, ...text }}
          defaultChecked={value === defaultValue}
          onChange={() => onChoose?.(value)}
        />
      ))}
    </fieldset>
  );
}
