import { type KeyboardEvent, type SyntheticEvent, useId, useState } from "react";
import { useApi } from "../../../api/client.js";
import { TextArea, TextField } from "../../../ui/form.js";
import { completionsOf, type Subject } from "./completions.js";

type Control = HTMLInputElement | HTMLTextAreaElement;

interface CompletingFieldProps {
  of: Subject;
  label: string;
  name: string;
  hint?: string;
  placeholder?: string;
  defaultValue?: string;
  required?: boolean;
  rows?: number;
}

/** A field of the rule's form that offers the tools and fields of real runs. */
export function CompletingField({ of: subject, rows, ...field }: CompletingFieldProps) {
  const id = useId();
  const known = useApi("/rules/vocabulary").data;
  const [typing, setTyping] = useState<{ control: Control; before: string; tool: string }>();
  const [active, setActive] = useState(-1);
  const { typed = "", options = [] } =
    (typing && known && completionsOf(subject, typing.before, typing.tool, known)) ?? {};

  const offer = (control: Control) => {
    const tool = control.form ? `${new FormData(control.form).get("tool") ?? ""}` : "";
    setTyping({ control, tool, before: control.value.slice(0, control.selectionStart ?? undefined) });
    setActive(-1);
  };
  const close = () => setTyping(undefined);
  const accept = (text: string) => {
    if (!typing) return;
    const { control, before } = typing;
    const rest = /^\w*/.exec(control.value.slice(before.length))?.[0] ?? "";
    control.setRangeText(text, before.length - typed.length, before.length + rest.length, "end");
    control.dispatchEvent(new Event("input", { bubbles: true }));
    if (/[.(]$|[( ]"$/.test(text)) offer(control);
    else close();
  };
  const onKeyDown = (event: KeyboardEvent<Control>) => {
    if (event.nativeEvent.isComposing || options.length === 0) return;
    const chosen = options[active];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) setActive(((active + 1 + step + options.length + 1) % (options.length + 1)) - 1);
    else if (chosen && (event.key === "Enter" || event.key === "Tab")) accept(chosen.text);
    else if (event.key === "Escape") close();
    else return /^(Arrow|Home|End)/.test(event.key) ? close() : undefined;
    event.preventDefault();
  };
  const control = {
    ...field,
    autoComplete: "off",
    autoCapitalize: "off",
    spellCheck: false,
    "aria-autocomplete": "list" as const,
    "aria-controls": id,
    "aria-activedescendant": options[active] && `${id}-${active}`,
    onFocus: ({ currentTarget }: SyntheticEvent<Control>) => currentTarget.value === "" && offer(currentTarget),
    onChange: ({ currentTarget }: SyntheticEvent<Control>) => offer(currentTarget),
    onClick: ({ currentTarget }: SyntheticEvent<Control>) => offer(currentTarget),
    onBlur: close,
    onKeyDown,
  };
  const top = typing && typing.control.offsetTop + typing.control.offsetHeight + 4;
  return (
    <div className="completing">
      {subject === "condition" ? <TextArea {...control} rows={rows ?? 3} /> : <TextField {...control} />}
      <div
        id={id}
        className="completions raised"
        role="listbox"
        aria-label="Completions"
        hidden={!options[0]}
        style={{ top }}
      >
        {options.map(({ text, description }, index) => (
          <div
            key={text}
            id={`${id}-${index}`}
            role="option"
            tabIndex={-1}
            aria-selected={index === active}
            ref={index === active ? (option) => void option?.scrollIntoView({ block: "nearest" }) : undefined}
            onMouseDown={(event) => {
              event.preventDefault();
              accept(text);
            }}
          >
            <code className="truncate">{text.replace(/"\)\.$|(?<=\w)"$/, "")}</code>
            <span className="muted small truncate">{description}</span>
          </div>
        ))}
      </div>
    </div>
  );
}
