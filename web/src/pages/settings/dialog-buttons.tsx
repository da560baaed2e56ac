import { type LucideIcon, Pencil, Plus, Trash2 } from "lucide-react";
import { type ComponentProps, useState } from "react";
import { usePermissions } from "../../api/session.js";
import { Button, IconButton } from "../../ui/button.js";
import { FormDialog } from "../../ui/write-form.js";
import { useHold } from "./held.js";

interface DialogButtonProps extends Omit<ComponentProps<typeof FormDialog>, "onClose"> {
  /** What the button says. By default the dialog's `action`. */
  label?: string;
  icon?: LucideIcon;
  /** For a row of a list: the label is only read aloud. */
  iconOnly?: boolean;
}

/** A button, for owners alone, that opens a `FormDialog`. */
export function DialogButton({ label, icon, iconOnly, ...dialog }: DialogButtonProps) {
  const [isOpen, setOpen] = useState(false);
  const hold = useHold();
  const show = (isShown: boolean) => {
    setOpen(isShown);
    hold(isShown);
  };
  const open = () => show(true);
  if (!usePermissions().isOwner) return null;
  return (
    <>
      {iconOnly && icon ? (
        <IconButton icon={icon} label={label ?? dialog.action} onClick={open} />
      ) : (
        <Button icon={icon} variant={dialog.danger ? "danger" : undefined} onClick={open}>
          {label ?? dialog.action}
        </Button>
      )}
      {isOpen && <FormDialog {...dialog} onClose={() => show(false)} />}
    </>
  );
}

export function AddButton({ title, ...dialog }: Omit<DialogButtonProps, "label" | "icon">) {
  return <DialogButton icon={Plus} label={title} title={title} {...dialog} />;
}

type RowButtonProps = Pick<DialogButtonProps, "title" | "write" | "children"> & { label: string; action?: string };

export function EditButton(props: RowButtonProps) {
  return <DialogButton iconOnly icon={Pencil} action="Save" {...props} />;
}

export function RemoveButton(props: RowButtonProps) {
  return <DialogButton iconOnly icon={Trash2} action="Remove" danger {...props} />;
}
