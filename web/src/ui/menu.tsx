import { type ComponentProps, type ReactNode, type ToggleEvent, useId, useRef } from "react";
import { Button } from "./button.js";

interface MenuProps extends ComponentProps<typeof Button> {
  /** What the button says. */
  label: ReactNode;
  /** Plain links and buttons. */
  children: ReactNode;
}

/** A button with a list of links or buttons that drops from it. */
export function Menu({ label, children, ...button }: MenuProps) {
  const id = useId();
  const anchor = useRef<HTMLButtonElement>(null);
  const place = ({ currentTarget: menu }: ToggleEvent<HTMLDivElement>) => {
    const box = anchor.current?.getBoundingClientRect();
    if (!box) return;
    const [onLeft, onTop] = [box.left < innerWidth / 2, box.top < innerHeight / 2];
    menu.style.left = onLeft ? `${box.left}px` : "auto";
    menu.style.right = onLeft ? "auto" : `${innerWidth - box.right}px`;
    menu.style.top = onTop ? `${box.bottom + 4}px` : "auto";
    menu.style.bottom = onTop ? "auto" : `${innerHeight - box.top + 4}px`;
  };
  return (
    <>
      <Button ref={anchor} popoverTarget={id} {...button}>
        {label}
      </Button>
      <div
        id={id}
        className="menu raised"
        popover="auto"
        onBeforeToggle={place}
        onClickCapture={({ currentTarget }) => currentTarget.hidePopover()}
      >
        {children}
      </div>
    </>
  );
}
