// A table that renders only the cells near the viewport once it is large.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { createRange } from "../format.js";

const DEFAULT_ROW_HEIGHT = 28; // pixels
const MIN_DIGIT_WIDTH = 6; // pixels
const OVERSCAN = 2; // rows or columns rendered beyond each edge of the viewport
// A table within these limits is rendered completely, so that its text can wrap, and be searched and copied.
const MAX_COMPLETE_CELL_COUNT = 3000;
const MAX_COMPLETE_ROW_COUNT = 300;

/** Return the half-open range of indices to render, out of `totalCount`. */
function getRenderedRange(firstVisibleIndex, visibleCount, totalCount) {
  const start = Math.max(0, Math.min(firstVisibleIndex, totalCount - visibleCount) - OVERSCAN);
  return [start, Math.min(totalCount, start + visibleCount + 2 * OVERSCAN)];
}

/** Return a column width in characters that fits `texts`, within the given bounds. */
export const measureColumn = (texts, minLength, maxLength) =>
  Math.min(
    maxLength,
    4 + texts.reduce((length, text) => Math.max(length, String(text ?? "").length), minLength),
  );

/**
 * `renderRowHeader(row)` and `renderCell(row, column)` return elements. The table opens at `initialRow`.
 * Widths are in characters: `headerWidth`, and either one `columnWidth` or a list of `columnWidths`.
 */
export function VirtualTable({
  corner,
  columnHeaders,
  rowCount,
  renderRowHeader,
  renderCell,
  headerWidth,
  columnWidth,
  columnWidths,
  rowHeight = DEFAULT_ROW_HEIGHT,
  initialRow = 0,
  ...attributes
}) {
  const containerRef = useRef();
  const [firstRow, setFirstRow] = useState(0);
  const [firstColumn, setFirstColumn] = useState(0);
  const columnCount = columnHeaders.length;
  const tableWidth =
    headerWidth + (columnWidths?.reduce((sum, width) => sum + width) ?? columnCount * columnWidth);
  const isComplete =
    rowCount * (columnCount + 1) <= MAX_COMPLETE_CELL_COUNT && rowCount <= MAX_COMPLETE_ROW_COUNT;

  function updateViewport() {
    if (isComplete) return;
    const { scrollTop, scrollLeft, scrollWidth } = containerRef.current;
    setFirstRow(Math.floor(scrollTop / rowHeight));
    if (columnWidth) setFirstColumn(Math.floor(((scrollLeft / scrollWidth) * tableWidth) / columnWidth));
  }
  useLayoutEffect(() => {
    containerRef.current.scrollTop = initialRow * rowHeight;
    updateViewport();
  }, [initialRow, tableWidth, isComplete]);

  const [startRow, endRow] = isComplete
    ? [0, rowCount]
    : getRenderedRange(firstRow, Math.ceil(innerHeight / rowHeight), rowCount);
  const [startColumn, endColumn] =
    isComplete || columnWidths
      ? [0, columnCount]
      : getRenderedRange(firstColumn, Math.ceil(innerWidth / MIN_DIGIT_WIDTH / columnWidth), columnCount);
  const renderRowSpacer = (count) =>
    count > 0 && <tr aria-hidden="true" style={{ height: `${count * rowHeight}px` }} />;
  const renderColumnSpacer = (count) =>
    count > 0 && <td aria-hidden="true" style={{ width: `${count * columnWidth}ch` }} />;
  const renderColumns = (renderColumn) => [
    renderColumnSpacer(startColumn),
    createRange(startColumn, endColumn).map(renderColumn),
    renderColumnSpacer(columnCount - endColumn),
  ];
  return (
    <div
      class="data-table"
      ref={containerRef}
      tabindex="0"
      role="group"
      aria-label="Table"
      data-complete={isComplete}
      onScroll={updateViewport}
      {...attributes}
    >
      <table
        aria-rowcount={rowCount + 1}
        style={{ minWidth: `${tableWidth}ch`, "--row-height": `${rowHeight}px` }}
      >
        <thead>
          <tr>
            <th style={{ width: `${headerWidth}ch` }}>{corner}</th>
            {renderColumns((column) => (
              <th scope="col" style={{ width: columnWidths && `${columnWidths[column]}ch` }}>
                <div>{columnHeaders[column]}</div>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {renderRowSpacer(startRow)}
          {createRange(startRow, endRow).map((row) => (
            <tr key={row} aria-rowindex={row + 2}>
              {renderRowHeader(row)}
              {renderColumns((column) => renderCell(row, column))}
            </tr>
          ))}
          {renderRowSpacer(rowCount - endRow)}
        </tbody>
      </table>
    </div>
  );
}
