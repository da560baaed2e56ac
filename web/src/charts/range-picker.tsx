import { CalendarRange } from "lucide-react";
import { useState } from "react";
import { Button, IconButton } from "../ui/button.js";
import { Dialog, DialogActions } from "../ui/dialog.js";
import { TextField } from "../ui/form.js";
import { Segmented } from "../ui/segmented.js";
import { formatStretch } from "./time-labels.js";
import { DAY_MS, PRESETS, type RangeParams, type TimeRange } from "./time-range.js";

interface RangePickerProps {
  range: TimeRange | undefined;
  /** Names every parameter, so that it can be spread over the URL's. */
  onChange: (params: RangeParams) => void;
}

export function RangePicker({ range, onChange }: RangePickerProps) {
  const [isPicking, setPicking] = useState(false);
  const choose = (params: RangeParams) => {
    setPicking(false);
    onChange({ range: undefined, from: undefined, to: undefined, ...params });
  };
  const { preset, from, to } = range ?? {};
  return (
    <div className="row wrap">
      <Segmented label="Time range" choices={PRESETS} value={preset} onChange={(value) => choose({ range: value })} />
      {!preset && from !== undefined && to !== undefined ? (
        <Button icon={CalendarRange} onClick={() => setPicking(true)}>
          {formatStretch(from, to)}
        </Button>
      ) : (
        <IconButton icon={CalendarRange} label="Choose the days" onClick={() => setPicking(true)} />
      )}
      {isPicking && <DayPicker range={range} onChange={choose} onClose={() => setPicking(false)} />}
    </div>
  );
}

const dayOf = (time: number) => new Date(time - new Date(time).getTimezoneOffset() * 60_000).toISOString().slice(0, 10);

function DayPicker({ range, onChange, onClose }: RangePickerProps & { onClose: () => void }) {
  const [from, setFrom] = useState(() => dayOf(range?.from ?? Date.now() - 6 * DAY_MS));
  const [to, setTo] = useState(() => dayOf(range?.to ? range.to - 1 : Date.now()));
  const day = { type: "date", required: true, max: "9999-01-01" };
  return (
    <Dialog title="Choose the days" onClose={onClose}>
      <form className="stack" action={() => onChange({ from, to })}>
        <div className="fields">
          <TextField
            {...day}
            label="First day"
            min="1970-01-02"
            value={from}
            onChange={(e) => setFrom(e.target.value)}
          />
          <TextField {...day} label="Last day" min={from} value={to} onChange={(e) => setTo(e.target.value)} />
        </div>
        <DialogActions>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary">
            Show these days
          </Button>
        </DialogActions>
      </form>
    </Dialog>
  );
}
