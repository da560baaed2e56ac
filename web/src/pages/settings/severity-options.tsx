import { SEVERITY_LOOKS } from "../../ui/badge.js";

export const SEVERITY_OPTIONS = Object.entries(SEVERITY_LOOKS).map(([severity, { label }]) => (
  <option key={severity} value={severity}>
    {label}
  </option>
));
