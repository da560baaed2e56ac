import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { UNKNOWN } from "../lib/format.js";
import { searchLink } from "../traces/links.js";
import "./charts.css";

interface TileProps {
  label: string;
  value: string;
  note: string;
  /** The search that it leads to. */
  q?: string;
  corner?: ReactNode;
}

/** One figure in a row of `.tiles`, with its name above and a note below. */
export function Tile({ label, value, note, q, corner }: TileProps) {
  const inside = (
    <>
      {corner}
      <p className="small muted">{label}</p>
      <b className={value === UNKNOWN ? "figure muted" : "figure"}>{value}</b>
      <p className="small muted">{note}</p>
    </>
  );
  if (q === undefined) return <div className="tile">{inside}</div>;
  return (
    <Link {...searchLink(q)} className="tile">
      {inside}
    </Link>
  );
}
