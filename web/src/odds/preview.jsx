// A dialog with the distribution of a formula or a sweep cell. It leaves the Odds tab unchanged.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useQuery } from "../backend/request.js";
import { Status } from "../backend/status.jsx";
import { CopyButton, IconButton, RadioGroup } from "../controls.jsx";
import { toggleItem } from "../format.js";
import { encodeFragment } from "../store/link.js";
import { normalizeState } from "../store/state.js";
import { Distribution, VIEW_LABELS, getSeriesKey, useDistributionModel } from "./distribution.jsx";
import { sendOddsInput } from "./query.js";
import { selectOddsInput } from "./requests.js";

/** `fields` are those of the Odds tab; missing ones have their defaults. Without `title`, the text is the title. */
export function PreviewDialog({ title, fields, onClose }) {
  const dialogRef = useRef();
  const [{ view, hidden, ...otherFields }, setFields] = useState(() => normalizeState({ odds: fields }).odds);
  const updateFields = (changes) => setFields((previous) => ({ ...previous, ...changes }));
  const query = useQuery(selectOddsInput({ ...otherFields, view }), { send: sendOddsInput, debounceKey: "" });
  const model = useDistributionModel(query.result, false, hidden);
  const toggleSeries = (index) =>
    updateFields({ hidden: toggleItem(hidden, getSeriesKey(model.chart.names[index], index)) });
  useLayoutEffect(() => dialogRef.current.showModal(), []);

  const closeDialog = () => dialogRef.current.close();
  function handleKey(event) {
    if (event.key !== "Escape") return;
    event.preventDefault(); // so that no run is cancelled
    closeDialog();
  }
  const heading = title ?? fields.text.replaceAll("\n", ", ");
  const link = encodeFragment({ tab: "odds", odds: { ...otherFields, view, hidden } });
  return (
    <dialog
      class="odds"
      ref={dialogRef}
      aria-label={heading}
      closedby="any"
      onClose={onClose}
      onKeyDown={handleKey}
      data-focus-scope
    >
      <div class="toolbar heading">
        <h2>{heading}</h2>
        <IconButton icon="close" label="Close" onClick={closeDialog} />
      </div>
      <div class="toolbar">
        <RadioGroup
          label="Preview"
          options={VIEW_LABELS}
          value={view}
          onChange={(view) => updateFields({ view })}
        />
        <div class="buttons">
          {!title && <CopyButton getText={() => fields.text} />}
          <a href={link} target="_blank">
            Edit in a new window
          </a>
        </div>
      </div>
      <Status query={query} />
      {model && <Distribution model={model} onToggleSeries={toggleSeries} />}
    </dialog>
  );
}

export function FormulaButton({ text, onPreview }) {
  return (
    <button
      class="link formula"
      title="Show its odds"
      aria-haspopup="dialog"
      onClick={() => onPreview({ text })}
    >
      {text}
    </button>
  );
}
