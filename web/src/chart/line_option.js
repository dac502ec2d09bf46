// The ECharts option of a line chart, which may draw a series as bars or as steps.

import { createRange } from "../format.js";
import {
  createAxis,
  createBaseOption,
  createCategoryAxis,
  createTooltip,
  formatAxisPercent,
} from "./base_option.js";
import { layOutDirectLabels } from "./direct_labels.js";
import { THEME_COLOURS, getSeriesStyle } from "./series_styles.js";

const MAX_MARKER_COUNT = 60; // on one line
const MAX_MARKED_SERIES_COUNT = 10;
const MAX_LABELLED_SERIES_COUNT = 100;
const MAX_TOOLTIP_STOP_COUNT = 3000;

/**
 * Return {getOption, findSeries} for `plot`, without the series whose indices are in the Set `hiddenIndices`.
 *
 * `plot.series` is a list of {name, points: [[x, y]], isBar}. The x axis has the categories `plot.labels` at
 * 0, 1, 2..., or else runs from `minX` to `maxX`. `getCell(seriesIndex, x)` returns {value, texts}, or null if
 * the tooltip should omit the series, and `getTitle(x)` names a position. Optional: `step`, `isInteger`,
 * `isProbability`, `isCumulative`, `isUnordered`, `snapX(x)`, `xName`.
 */
export function createLineChart(plot, hiddenIndices) {
  const visibleIndices = createRange(0, plot.series.length).filter((index) => !hiddenIndices.has(index));
  const listCells = (x) =>
    visibleIndices.flatMap((seriesIndex) => {
      const cell = plot.getCell(seriesIndex, x);
      return cell ? [{ seriesIndex, ...cell }] : [];
    });
  return {
    getOption: (viewport) => createLineOption(plot, visibleIndices, listCells, viewport),
    /** Return the index of the series that is nearest to a point in data coordinates. */
    findSeries(x, y) {
      const cells = visibleIndices.length > 1 ? listCells(plot.snapX?.(x) ?? Math.round(x)) : [];
      const getDistance = ({ value }) => Math.abs(value - y);
      return cells.sort((first, second) => getDistance(first) - getDistance(second))[0]?.seriesIndex;
    },
  };
}

function createLineOption(plot, visibleIndices, listCells, { theme, width, height, getHighlightedIndex }) {
  const { series, labels, isProbability, isCumulative } = plot;
  const styles = series.map((_, index) =>
    getSeriesStyle(index, plot.isUnordered ? null : series.length, theme),
  );

  /** List every series. If they cannot fit, list the neighbours of the highlighted one. */
  function renderTooltip(x) {
    const cells = listCells(x);
    const maxRowCount = width < 600 ? 24 : 48;
    const rowCount = cells.length > maxRowCount ? maxRowCount - 1 : cells.length;
    const centre = cells.findIndex(({ seriesIndex }) => seriesIndex === getHighlightedIndex());
    const start = Math.max(0, Math.min(centre - (rowCount >> 1), cells.length - rowCount));
    const rows = cells.slice(start, start + rowCount).map(({ seriesIndex, texts }) => ({
      seriesIndex,
      colour: styles[seriesIndex].colour,
      cells: [series[seriesIndex].name, ...texts],
    }));
    if (cells.length > rowCount) rows.push({ cells: [`and ${cells.length - rowCount} more`] });
    return createTooltip(plot.getTitle(x), rows, getHighlightedIndex());
  }

  const margin = labels ? 0.5 : series.some(({ isBar }) => isBar) || plot.minX === plot.maxX ? 0.7 : 0;
  const [minX, maxX] = labels ? [-margin, labels.length - margin] : [plot.minX - margin, plot.maxX + margin];
  // Unordered series are alternative fits that lie on top of each other, where a label would be ambiguous.
  const isLabelled =
    !plot.isUnordered && visibleIndices.length > 1 && visibleIndices.length <= MAX_LABELLED_SERIES_COUNT;
  const visibleSeries = visibleIndices.map((index) => series[index]);
  const directLabels = isLabelled && layOutDirectLabels(visibleSeries, estimatePlotArea());

  /** ECharts chooses the exact margins and y range later, so this errs on the small side. */
  function estimatePlotArea() {
    const values = visibleSeries.flatMap(({ points }) => points.map(([, y]) => y ?? 0));
    const minY = values.reduce((min, y) => Math.min(min, y), 0);
    const maxY = isCumulative ? 1 : 1.15 * values.reduce((max, y) => Math.max(max, y), 0);
    const area = { width: width - 80, height: height - 45, isCentred: isCumulative };
    const convertToPixels = ([x, y]) => [
      (area.width * (x - minX)) / (maxX - minX),
      (area.height * (y - minY)) / (maxY - minY || 1),
    ];
    return { ...area, convertToPixels };
  }

  const seriesOptions = visibleIndices.map((index, position) => ({
    ...createSeriesOption(plot, index, styles[index]),
    markPoint: directLabels?.[position] && createLabelOption(directLabels[position], styles[index], theme),
  }));
  return {
    ...createBaseOption(theme, renderTooltip),
    xAxis: labels ? createCategoryAxis(theme, labels, width) : createNumericAxis(plot, margin, theme, width),
    yAxis: createAxis(theme, {
      min: isProbability ? 0 : null,
      max: isProbability ? ({ max }) => (isCumulative || max > 0.9 ? 1 : null) : null,
      boundaryGap: [0, isLabelled ? "6%" : 0],
      axisLine: { show: false },
      axisTick: { show: false },
      axisLabel: isProbability ? { formatter: formatAxisPercent } : {},
    }),
    series: [...seriesOptions, ...createTooltipStops(plot)],
  };
}

function createNumericAxis({ minX, maxX, isInteger, xName }, margin, theme, width) {
  return createAxis(theme, {
    name: xName,
    min: minX - margin,
    max: maxX + margin,
    minInterval: isInteger ? 1 : 0,
    splitNumber: Math.min(18, Math.floor(width / (22 + 9 * String(Math.round(maxX)).length))),
    splitLine: { show: false },
    axisLabel: margin || maxX - minX > 40 ? { showMinLabel: false, showMaxLabel: false } : {},
    containShape: false,
  });
}

/** The tooltip snaps to data points. An invisible series lets it stop at impossible outcomes too. */
function createTooltipStops({ step, isInteger, labels, minX, maxX }) {
  if (!step || !isInteger || labels || maxX - minX > MAX_TOOLTIP_STOP_COUNT) return [];
  const data = createRange(minX, maxX + 1).map((x) => [x, 0]);
  return [{ type: "line", data, symbol: "none", silent: true, lineStyle: { opacity: 0 } }];
}

function createSeriesOption({ series, step, isUnordered }, index, { colour, dashPattern, markerPath }) {
  const { points, isBar } = series[index];
  const common = { name: String(index), data: points, color: colour, silent: true };
  if (isBar) {
    const itemStyle = { borderRadius: [3, 3, 0, 0], opacity: series.length > 1 ? 0.3 : 0.9 };
    const emphasis = { focus: "series" };
    return { ...common, type: "bar", barMaxWidth: 56, barCategoryGap: "18%", itemStyle, emphasis };
  }
  const isCrowded = !isUnordered && series.length > MAX_MARKED_SERIES_COUNT;
  return {
    ...common,
    type: "line",
    step,
    symbol: `path://${markerPath}`,
    symbolSize: 7,
    showSymbol: points.length <= (isCrowded ? 1 : MAX_MARKER_COUNT),
    lineStyle: { width: isCrowded ? 1.6 : 2, type: dashPattern ?? "solid" },
    emphasis: { focus: "series", scale: false, lineStyle: { width: 3.5 } },
    blur: { lineStyle: { opacity: 0.25 }, itemStyle: { opacity: 0.25 } },
  };
}

function createLabelOption({ text, point, offset, isRotated }, { colour }, theme) {
  const label = {
    formatter: () => text,
    offset,
    rotate: isRotated ? 90 : 0,
    color: colour,
    fontSize: 11,
    fontWeight: 600,
    textBorderColor: THEME_COLOURS[theme].surface,
    textBorderWidth: 4,
  };
  const itemStyle = { color: "transparent" };
  return { silent: true, symbol: "circle", symbolSize: 1, itemStyle, label, data: [{ coord: point }] };
}
