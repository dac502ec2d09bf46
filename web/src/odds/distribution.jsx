// The chart and table of a response of the odds tool.

import { useMemo } from "preact/hooks";
import { ChartWithLegend } from "../chart/chart.jsx";
import { createLineChart } from "../chart/line_option.js";
import { createSummaryChart } from "../chart/summary_option.js";
import { formatDecimal, formatPercent, truncateText } from "../format.js";
import { OutputBands } from "../sweep/bands.jsx";
import { OutcomeTable } from "./outcome_table.js";
import { ProbabilityTable, SummaryTable } from "./tables.jsx";

export const VIEW_LABELS = {
  normal: "Normal",
  "at-least": "At least",
  "at-most": "At most",
  summary: "Summary",
};
const CHART_TITLES = {
  normal: "Chance of each outcome",
  "at-least": "Chance of at least each outcome",
  "at-most": "Chance of at most each outcome",
  summary: "Summary",
};

function formatSpread({ mean, sd, odds }) {
  if (mean === null) return odds.length ? "" : "no outcomes";
  return sd === null ? formatDecimal(mean) : `${formatDecimal(mean)} ± ${formatDecimal(sd)}`;
}

/** A series stays hidden through edits for as long as it keeps its index and its name. */
export const getSeriesKey = (name, index) => `${index} ${name}`;

/** Return the line chart of `plot` for `ChartWithLegend`, without the series whose keys are in `hiddenKeys`. */
export function createLegendChart(plot, hiddenKeys) {
  const names = plot.series.map(({ name }) => name);
  const hiddenIndices = new Set(
    names.keys().filter((index) => hiddenKeys.includes(getSeriesKey(names[index], index))),
  );
  return { ...createLineChart(plot, hiddenIndices), names, hiddenIndices };
}

/** Return the model that the chart, its exported images and the table share, or null if there is no output. */
export function useDistributionModel(result, transposed, hiddenKeys) {
  const layout = useMemo(() => {
    if (!result?.outputs?.length) return null;
    const table = new OutcomeTable(result.outputs, result.view);
    if (result.view === "summary") return { table };
    return {
      table,
      isTransposed: transposed,
      plot: transposed ? table.createTransposedPlot() : table.createPlot(),
    };
  }, [result, transposed]);
  return useMemo(() => {
    if (!layout) return null;
    const chart = {
      ...(layout.plot ? createLegendChart(layout.plot, hiddenKeys) : createSummaryChart(result.outputs)),
      title: CHART_TITLES[result.view],
      details: layout.isTransposed ? null : result.outputs.map(formatSpread),
    };
    return { ...layout, result, chart };
  }, [layout, hiddenKeys]);
}

export function Distribution({ model, showChart = true, onToggleSeries }) {
  const { result, chart, table, plot, isTransposed } = model;
  // Every keystroke renders the tab, and must not wait for a large table.
  return useMemo(
    () => (
      <>
        {result.bands && <OutputBands outputs={result.outputs} bands={result.bands} />}
        {showChart && <ChartWithLegend chart={chart} onToggle={onToggleSeries} />}
        {result.contest && <Contest result={result} />}
        {plot ? (
          <ProbabilityTable table={table} isTransposed={isTransposed} />
        ) : (
          <SummaryTable outputs={result.outputs} />
        )}
      </>
    ),
    [model, showChart],
  );
}

function Contest({ result: { outputs, contest, exact_contest: exactContest } }) {
  const [first, second] = outputs;
  const isCertain = Object.values(contest).filter(Boolean).length === 1;
  return (
    <p class="contest">
      <code>{first.name}</code> against <code>{second.name}</code>:
      {["win", "tie", "lose"].map((key) => (
        <span>
          {" "}
          {key} <strong>{formatPercent(contest[key], isCertain)}</strong>
          {typeof exactContest?.[key] === "string" && ` (${truncateText(exactContest[key])})`}
        </span>
      ))}
    </p>
  );
}

/** Return the notes on a distribution, as children for `Notes`. */
export function listDistributionNotes({ result, table, plot, isTransposed }) {
  const outputNotes = result.outputs.flatMap(({ name, notes }) =>
    notes.map((note) => [<strong>{name}</strong>, `: ${note}`]),
  );
  const isSampled = isTransposed && plot.series.length < table.outcomes.length;
  return isSampled
    ? [`Transposed, ${plot.series.length} of ${table.outcomes.length} outcomes are shown.`, ...outputNotes]
    : outputNotes;
}
