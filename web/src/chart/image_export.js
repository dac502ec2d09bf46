// A chart as a standalone PNG or SVG file: on white, with a title, and with a legend of every series.

import { init } from "echarts/core";
import { downloadFile } from "../controls.jsx";
import { CHARACTER_WIDTH, sanitizeLabel } from "./base_option.js";
import { THEME_COLOURS } from "./series_styles.js";

const IMAGE_WIDTH = 1200; // pixels
const PLOT_HEIGHT = 550;
const TITLE_HEIGHT = 60;
const MARGIN = 24;
const LEGEND_ROW_HEIGHT = 22;
const LEGEND_MARKER_WIDTH = 50;
const MAX_NAME_LENGTH = 120;
const MAX_CANVAS_HEIGHT = 16_000;

/** Return a legend for each column that `names` need, and the height of the tallest. */
function layOutLegend(names, seriesOptions, top) {
  const seriesNames = seriesOptions.flatMap(({ name }) => name ?? []);
  const formatter = (index) => sanitizeLabel(names[index], MAX_NAME_LENGTH);
  const maxLength = Math.max(0, ...seriesNames.map((index) => formatter(index).length));
  const columnWidth = LEGEND_MARKER_WIDTH + CHARACTER_WIDTH * maxLength;
  const rowCount = Math.ceil(seriesNames.length / Math.floor((IMAGE_WIDTH - 2 * MARGIN) / columnWidth));
  const columns = Map.groupBy(seriesNames, (_, position) => Math.floor(position / rowCount));
  const legend = [...columns].map(([columnIndex, data]) => ({
    orient: "vertical",
    left: MARGIN + columnIndex * columnWidth,
    top,
    bottom: "auto",
    itemGap: 7,
    textStyle: { color: THEME_COLOURS.light.text },
    data,
    formatter,
  }));
  return { legend, legendHeight: rowCount * LEGEND_ROW_HEIGHT + MARGIN };
}

/** Download `chart`, {getOption, minHeight, title, names}, in `format`: "png" or "svg". */
export async function downloadChartImage(format, { getOption, minHeight = 0, title, names }) {
  const { surface, text } = THEME_COLOURS.light;
  const plotHeight = Math.max(PLOT_HEIGHT, minHeight);
  const option = getOption({ theme: "light", width: IMAGE_WIDTH - 2 * MARGIN, height: plotHeight });
  const plotBottom = TITLE_HEIGHT + plotHeight;
  const { legend, legendHeight = 0 } = names ? layOutLegend(names, option.series, plotBottom + 12) : {};
  const height = plotBottom + legendHeight + 12;
  const renderer = format === "svg" ? "svg" : "canvas";
  const instance = init(document.createElement("div"), null, { width: IMAGE_WIDTH, height, renderer });
  instance.setOption({
    ...option,
    backgroundColor: surface,
    title: { text: sanitizeLabel(title, 120), left: 20, top: 16, textStyle: { color: text, fontSize: 16 } },
    grid: { ...option.grid, left: MARGIN, right: MARGIN + 8, top: TITLE_HEIGHT, bottom: height - plotBottom },
    legend,
  });
  const pixelRatio = Math.min(2, MAX_CANVAS_HEIGHT / height);
  const content =
    format === "svg"
      ? instance.renderToSVGString()
      : await new Promise((resolve) => instance.renderToCanvas({ pixelRatio }).toBlob(resolve));
  instance.dispose();
  downloadFile(`odds.${format}`, format === "svg" ? "image/svg+xml" : "image/png", content);
}
