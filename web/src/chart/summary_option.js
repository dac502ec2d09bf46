// The ECharts option of the Summary view: a row for each output, with its range as a line, one standard
// deviation to each side of the mean as a bar, and the mean as a dot.

import { convertToFloat, formatDecimal } from "../format.js";
import { createAxis, createBaseOption, createTooltip, wrapLabel } from "./base_option.js";
import { THEME_COLOURS, getSeriesStyle } from "./series_styles.js";

const AXIS_HEIGHT = 70; // pixels
const LINE_HEIGHT = 14;
const UNBOUNDED_DEVIATION_COUNT = 4; // how far the line of an unbounded output is drawn

export function createSummaryChart(outputs) {
  const rows = outputs
    .map((output, index) => ({ ...output, index }))
    .filter(({ mean }) => mean !== null && Number.isFinite(convertToFloat(mean)));
  const rowHeight = 4 + LINE_HEIGHT * (rows.some(({ name }) => name.length > 16) ? 2 : 1);
  return {
    getOption: (viewport) => createSummaryOption(rows, outputs.length, viewport),
    minHeight: AXIS_HEIGHT + rowHeight * rows.length,
  };
}

function createSummaryOption(rows, outputCount, { theme, width, height }) {
  function renderTooltip(rowIndex) {
    const { name, mean, sd, min, max } = rows[rowIndex];
    const statistics = {
      Mean: formatDecimal(mean),
      Deviation: formatDecimal(sd),
      Lowest: min ?? "unbounded",
      Highest: max ?? "unbounded",
    };
    return createTooltip(
      name,
      Object.entries(statistics).map((cells) => ({ cells })),
    );
  }
  const barWidth = Math.min(14, (0.5 * (height - AXIS_HEIGHT)) / rows.length);
  return {
    ...createBaseOption(theme, renderTooltip, { axis: "y", type: "shadow" }),
    xAxis: createAxis(theme, {
      scale: true,
      name:
        width < 500 ? "Mean ± deviation, and range" : "Mean, one standard deviation to each side, and range",
    }),
    yAxis: createAxis(theme, {
      type: "category",
      inverse: true,
      data: rows.map((_, rowIndex) => String(rowIndex)),
      axisLine: { show: false },
      axisLabel: {
        color: THEME_COLOURS[theme].text,
        interval: 0,
        hideOverlap: false,
        lineHeight: LINE_HEIGHT,
        formatter: (rowIndex) => wrapLabel(rows[rowIndex].name, width < 600 ? 18 : 32, 2),
      },
    }),
    series: rows.flatMap(({ index, sd, min, max, ...output }, rowIndex) => {
      const color = getSeriesStyle(index, outputCount, theme).colour;
      const mean = convertToFloat(output.mean);
      const getBound = (outcome, sign) =>
        outcome === null ? mean + UNBOUNDED_DEVIATION_COUNT * sign * sd : convertToFloat(outcome);
      const createLine = (xs, lineStyle) => ({
        type: "line",
        data: xs.map((x) => [x, rowIndex]),
        color,
        lineStyle,
        symbol: "none",
      });
      const type = min === null || max === null ? "dashed" : "solid";
      return [
        createLine([getBound(min, -1), getBound(max, 1)], { width: 1.5, type }),
        createLine([mean - sd, mean + sd], { width: barWidth }),
        { ...createLine([mean]), symbol: "emptyCircle", symbolSize: barWidth + 2 },
      ];
    }),
  };
}
