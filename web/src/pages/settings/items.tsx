import type { ReactNode } from "react";

/** The rows of a card, or with none, a sentence on what would be there. */
export function Items({ empty, children }: { empty?: ReactNode; children: ReactNode[] }) {
  return children.length > 0 ? <ul className="items">{children}</ul> : <p className="no-items muted small">{empty}</p>;
}

/** `children` are its buttons. */
export function Item({ title, detail, children }: { title: ReactNode; detail?: ReactNode; children?: ReactNode }) {
  return (
    <li>
      <div className="grow">
        <div className="item-title">{title}</div>
        {detail && <div className="muted small">{detail}</div>}
      </div>
      <div className="item-actions">{children}</div>
    </li>
  );
}
