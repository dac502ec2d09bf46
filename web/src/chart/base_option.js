// The parts of an ECharts option that all charts share.
// User text never reaches a template or HTML: series are named by index, and tooltips are DOM nodes.

import { truncateText } from "../format.js";
import { THEME_COLOURS } from "./series_styles.js";

const FONT_FAMILY = "system-ui, Segoe UI, Roboto, Helvetica, Arial, sans-serif"; // ECharts does not escape quotes in SVG
const TOOLTIP_COLUMN_LENGTH = 12; // rows
export const CHARACTER_WIDTH = 7; // pixels, on average

/** Return `name` as a label. ECharts caches text widths in a plain object, which "__proto__" would corrupt. */
export function sanitizeLabel(name, maxLength) {
  const text = truncateText(name, maxLength);
  return text in {} ? `${text} ` : text;
}

/** Break `name` into lines of `lineLength` characters, truncating it at about `maxLineCount` lines. */
export function wrapLabel(name, lineLength, maxLineCount) {
  const linePattern = new RegExp(`\\S.{0,${lineLength - 1}}(?= |$)|\\S{${lineLength}}`, "gu");
  const lines = truncateText(name, maxLineCount * lineLength).match(linePattern) ?? [];
  return lines.map((line) => sanitizeLabel(line, lineLength)).join("\n");
}

export function createAxis(theme, overrides) {
  const { muted, axis, divider } = THEME_COLOURS[theme];
  return {
    nameLocation: "middle",
    nameGap: 28,
    nameTextStyle: { color: muted },
    axisLine: { lineStyle: { color: axis }, onZero: false },
    splitLine: { lineStyle: { color: divider } },
    ...overrides,
    axisLabel: { color: muted, hideOverlap: true, ...overrides.axisLabel },
  };
}

export const formatAxisPercent = (probability) => `${Number((100 * probability).toPrecision(6))}%`;

/** Return a category axis of `labels`, each wrapped in its slot unless the slots are too narrow. */
export function createCategoryAxis(theme, labels, width) {
  const lineLength = Math.floor((width - 90) / labels.length / CHARACTER_WIDTH);
  const axisLabel =
    lineLength < 7
      ? { formatter: (index) => sanitizeLabel(labels[index], 22) }
      : { formatter: (index) => wrapLabel(labels[index], lineLength, 2), interval: 0, hideOverlap: false };
  const data = labels.map((_, index) => String(index));
  return createAxis(theme, { type: "category", data, axisLabel: { ...axisLabel, lineHeight: 15 } });
}

/** `renderTooltip(axisValue)` returns the tooltip's DOM node. */
export function createBaseOption(theme, renderTooltip, axisPointer) {
  const { surface, axis, text } = THEME_COLOURS[theme];
  return {
    animation: false,
    stateAnimation: { duration: 0 },
    textStyle: { fontFamily: FONT_FAMILY },
    grid: { left: 8, right: 26, top: 14, bottom: 6, outerBoundsMode: "same", outerBoundsContain: "all" },
    axisPointer: { triggerEmphasis: false },
    tooltip: {
      trigger: "axis",
      confine: true,
      transitionDuration: 0,
      padding: [6, 8],
      backgroundColor: surface,
      borderColor: axis,
      textStyle: { color: text, fontSize: 12, lineHeight: 15 },
      axisPointer: { lineStyle: { color: axis }, triggerEmphasis: false, ...axisPointer },
      formatter: ([{ axisValue }]) => renderTooltip(Number(axisValue)),
    },
  };
}

function createElement(tagName, className, ...children) {
  const element = Object.assign(document.createElement(tagName), { className });
  element.append(...children);
  return element;
}

/** Return a tooltip of `rows`, each {cells, colour, seriesIndex}, in as many columns as they need. */
export function createTooltip(title, rows, highlightedIndex) {
  const columnCount = Math.ceil(rows.length / TOOLTIP_COLUMN_LENGTH);
  const columnLength = Math.ceil(rows.length / columnCount);
  const rowElements = rows.map(({ colour, cells, seriesIndex }) => {
    const marker = createElement("td", "", colour ? "●" : "");
    marker.style.color = colour;
    const shownCells = columnCount > 1 ? cells.slice(0, 2) : cells;
    const cellElements = shownCells.map((cell) => createElement("td", "", truncateText(cell, 80)));
    const isHighlighted = seriesIndex !== undefined && seriesIndex === highlightedIndex;
    const row = createElement("tr", isHighlighted ? "highlighted" : "", marker, ...cellElements);
    row.dataset.seriesIndex = seriesIndex;
    return row;
  });
  const tables = Map.groupBy(rowElements, (_, index) => Math.floor(index / columnLength))
    .values()
    .map((column) => createElement("table", "", ...column));
  const heading = createElement("strong", "", truncateText(title, 80));
  return createElement("div", "tooltip", heading, createElement("div", "", ...tables));
}
