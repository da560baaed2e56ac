import { useMutation } from "@tanstack/react-query";
import { Check, Copy, X } from "lucide-react";
import { copyText } from "../lib/clipboard.js";
import { IconButton } from "./button.js";

/** `text` may be a function, for a value that is costly to write out. */
export function CopyButton({ text, label = "Copy" }: { text: string | (() => string); label?: string }) {
  const copy = useMutation({
    mutationFn: () => copyText(typeof text === "string" ? text : text()),
  });
  return (
    <IconButton
      small
      icon={copy.isSuccess ? Check : copy.isError ? X : Copy}
      label={copy.isSuccess ? "Copied" : copy.isError ? "The browser refused to copy" : label}
      onClick={() => copy.mutate()}
      onPointerLeave={copy.reset}
      onBlur={copy.reset}
    />
  );
}

export function CodeBlock({ code }: { code: string }) {
  return (
    <div className="code-block">
      <pre>{code}</pre>
      <CopyButton text={code} />
    </div>
  );
}
