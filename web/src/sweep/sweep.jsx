// The result of a sweep: a line chart, heat maps or stacked bars.

import { useMemo, useState } from "preact/hooks";
import { ChartWithLegend } from "../chart/chart.jsx";
import { Select } from "../controls.jsx";
import { formatCount, truncateText } from "../format.js";
import { createLegendChart } from "../odds/distribution.jsx";
import { VirtualTable, measureColumn } from "../odds/virtual_table.jsx";
import { BandLegend, BandValues, StackedBar } from "./bands.jsx";
import { createGridImage } from "./image_options.js";
import { STATISTIC_LABELS, SweepModel, formatParameters } from "./model.js";

const GRID_PAGE_SIZE = 8;
const THRESHOLD_STATISTICS = ["at-least", "at-most", "exactly"];
const ARROW_STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

/** Return {model, grids, chart, hasLineChart}, or null without a result. `chart` is null if no image fits. */
export function useSweepLayout(result, hiddenKeys) {
  const layout = useMemo(() => {
    const model = result && new SweepModel(result);
    return model && { model, grids: model.listGrids() };
  }, [result]);
  return useMemo(() => {
    if (!layout) return null;
    const { model, grids } = layout;
    const hasLineChart = model.sweptNames.length === 1 && !model.bandNames.length;
    const chart = hasLineChart
      ? { ...createLegendChart(model.createPlot(), hiddenKeys), title: model.title }
      : createGridImage(model, grids);
    return { ...layout, chart, hasLineChart };
  }, [layout, hiddenKeys]);
}

/** `value` is a statistic as on the command line, such as "at-least:15", or "" for the default. */
export function StatisticInput({ value, onChange }) {
  const [name, threshold] = value.split(":");
  const selectStatistic = (newName) =>
    onChange(THRESHOLD_STATISTICS.includes(newName) ? `${newName}:${threshold ?? 1}` : newName);
  return (
    <div class="statistic field">
      <Select
        label="Statistic"
        options={{ "": "Mean, or chance of success", ...STATISTIC_LABELS }}
        value={name}
        onChange={selectStatistic}
      />
      {threshold !== undefined && (
        <input
          aria-label="Threshold"
          value={threshold}
          onInput={(event) => onChange(`${name}:${event.target.value}`)}
        />
      )}
    </div>
  );
}

/** `onOpenCell(parameters)` is called when a cell is clicked. */
export function Sweep({ layout, onToggleSeries, onOpenCell }) {
  const { model, grids, chart, hasLineChart } = layout;
  const [gridCount, setGridCount] = useState(GRID_PAGE_SIZE);
  // Every keystroke renders the tab, and must not wait for a large table.
  return useMemo(
    () => (
      <>
        {hasLineChart && <ChartWithLegend chart={chart} onToggle={onToggleSeries} />}
        {grids.slice(0, gridCount).map((grid) => (
          <>
            <div class="toolbar grid-heading">
              <h2>{truncateText(grid.title, 300)}</h2>
              {model.bandNames.length > 0 && <BandLegend names={model.bandNames} />}
            </div>
            <Grid model={model} grid={grid} isOnlyGrid={grids.length === 1} onOpenCell={onOpenCell} />
          </>
        ))}
        {grids.length > gridCount && (
          <button class="show-more" onClick={() => setGridCount(gridCount + GRID_PAGE_SIZE)}>
            Show more of the {formatCount(grids.length)} grids
          </button>
        )}
      </>
    ),
    [layout, gridCount],
  );
}

/** A table of buttons, of which one is in the tab order. The arrow keys move between them. */
function Grid({ model, grid, isOnlyGrid, onOpenCell }) {
  const { rowLabels, columnLabels, corner, title } = grid;
  const [activePosition, setActivePosition] = useState([0, 0]);
  const activeRow = Math.min(activePosition[0], rowLabels.length - 1);
  const activeColumn = Math.min(activePosition[1], columnLabels.length - 1);
  const bandCount = model.bandNames.length;
  const decimalPlaces = grid.columnName ? 1 : 2;

  function handleKey(event) {
    const step = ARROW_STEPS[event.key];
    const position = event.target.dataset.position?.split(",");
    if (!step || !position) return;
    event.preventDefault();
    const nextPosition = position.map((index, axis) => Number(index) + step[axis]);
    event.currentTarget.querySelector(`[data-position="${nextPosition}"]`)?.focus();
  }
  function renderCell(row, column) {
    const cell = grid.getCell(row, column);
    const intensity = model.getNumber(cell) === null ? 0 : model.getIntensity(cell);
    return (
      <td key={column} style={{ "--intensity": intensity }}>
        <button
          data-position={[row, column]}
          tabindex={row === activeRow && column === activeColumn ? 0 : -1}
          title={cell && (cell.error ?? formatParameters(cell.parameters))}
          aria-haspopup="dialog"
          onFocus={() => setActivePosition([row, column])}
          onClick={() => cell && onOpenCell(cell.parameters)}
        >
          {cell && <CellValue model={model} cell={cell} decimalPlaces={decimalPlaces} />}
        </button>
      </td>
    );
  }
  const extremes = [model.minValue, model.maxValue].filter(Number.isFinite);
  const valueWidth = bandCount
    ? 1 + (decimalPlaces + 6) * bandCount
    : measureColumn(
        extremes.map((value) => model.formatCell({ value }, decimalPlaces)),
        4,
        24,
      ) - 2;
  return (
    <VirtualTable
      class={`data-table heat-map ${isOnlyGrid ? "" : "stacked"}`}
      aria-label={title}
      onKeyDown={handleKey}
      corner={corner}
      columnHeaders={columnLabels.map((label) => truncateText(label, 300))}
      rowCount={rowLabels.length}
      renderRowHeader={(row) => (
        <th scope="row" class="number">
          {rowLabels[row]}
        </th>
      )}
      renderCell={renderCell}
      headerWidth={Math.max(
        measureColumn(rowLabels, 1, 24),
        Math.min(14, Math.ceil(1.2 * corner.length) + 3),
      )}
      columnWidth={grid.columnName ? valueWidth : Math.max(12, valueWidth)}
      rowHeight={bandCount ? 44 : 34}
    />
  );
}

function CellValue({ model, cell, decimalPlaces }) {
  if (cell.error) return <span class="failed">error</span>;
  if (!model.bandNames.length) return model.formatCell(cell, decimalPlaces);
  const probabilities = model.bandNames.map((band) => cell.value[band]);
  return (
    <>
      <BandValues names={model.bandNames} probabilities={probabilities} decimalPlaces={decimalPlaces} />
      <StackedBar probabilities={probabilities} />
    </>
  );
}
