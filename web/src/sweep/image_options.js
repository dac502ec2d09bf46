// ECharts options for exporting a grid of a sweep as an image. On the page, a grid is an HTML table.

import { color } from "echarts/core";
import { createAxis, createBaseOption, formatAxisPercent } from "../chart/base_option.js";
import { THEME_COLOURS, getSeriesStyle } from "../chart/series_styles.js";
import { formatProbability } from "./bands.jsx";

const MAX_COLUMN_COUNT = 24; // that fit the image with their values
const MAX_ROW_COUNT = 200;
const ROW_HEIGHT = 24; // pixels
const HEAT_COLOURS = ["#ffffff", "#6fa8d2"];
const MIN_LABELLED_PROBABILITY = 0.05;

const createLabelAxis = (name, labels, options) =>
  createAxis("light", {
    type: "category",
    name,
    data: labels.map(String),
    axisTick: { show: false },
    ...options,
  });

function createHeatMapOption(model, grid) {
  const data = grid.rowLabels.flatMap((_, row) =>
    grid.columnLabels.flatMap((_, column) => {
      const cell = grid.getCell(row, column);
      if (!cell) return [];
      const intensity = model.getNumber(cell) === null ? 0 : model.getIntensity(cell);
      const label = {
        color: THEME_COLOURS.light.text,
        formatter: () => model.formatCell(cell, 1),
      };
      return {
        value: [column, row, intensity],
        itemStyle: { color: color.lerp(intensity, HEAT_COLOURS) },
        label,
      };
    }),
  );
  return {
    ...createBaseOption("light"),
    xAxis: createLabelAxis(grid.columnName, grid.columnLabels, { position: "top" }),
    yAxis: createLabelAxis(grid.rowName, grid.rowLabels, { inverse: true, nameRotate: 0 }),
    series: [
      {
        type: "heatmap",
        data,
        label: { show: true },
        progressive: 0,
        itemStyle: { borderColor: "#fff", borderWidth: 1 },
      },
    ],
  };
}

function createStackedBarOption({ bandNames }, grid) {
  const formatter = ({ value }) => (value < MIN_LABELLED_PROBABILITY ? "" : formatProbability(value, 1));
  return {
    ...createBaseOption("light"),
    xAxis: createAxis("light", { max: 1, axisLabel: { formatter: formatAxisPercent } }),
    yAxis: createLabelAxis(grid.rowName, grid.rowLabels, { inverse: true, nameRotate: 0 }),
    series: bandNames.map((band, index) => ({
      type: "bar",
      name: String(index),
      stack: "bands",
      color: getSeriesStyle(index, bandNames.length, "light").colour,
      label: { show: true, formatter },
      data: grid.rowLabels.map((_, row) => grid.getCell(row, 0)?.value?.[band]),
    })),
  };
}

/** Return the chart of `grids` for `downloadChartImage`, or null if they do not fit one image. */
export function createGridImage(model, [grid, ...otherGrids]) {
  const hasBands = model.bandNames.length > 0;
  if (!grid || otherGrids.length || grid.rowLabels.length > MAX_ROW_COUNT) return null;
  if (grid.columnLabels.length > (hasBands ? 1 : MAX_COLUMN_COUNT)) return null;
  return {
    title: grid.title,
    minHeight: ROW_HEIGHT * (grid.rowLabels.length + 2),
    names: hasBands ? model.bandNames : undefined,
    getOption: () => (hasBands ? createStackedBarOption : createHeatMapOption)(model, grid),
  };
}
