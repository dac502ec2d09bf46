// The control that selects the columns of a pasted table.

import { TextField } from "../controls.jsx";

export const isTableText = (text) => text.trim().includes("\n");

/** The placeholder shows the columns that `query` read. */
export function ColumnsField({ query, ...binding }) {
  const columns = query.result?.columns;
  return (
    <TextField
      label="Columns"
      placeholder={columns ? `${columns.outcome}, ${columns.weight}` : "automatic"}
      help="Of a pasted table: the outcomes, then the weights, by heading or number"
      {...binding}
    />
  );
}
