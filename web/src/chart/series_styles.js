// The colour, dash pattern and marker of each series. Colour is never the only distinction.

import { color } from "echarts/core";

export const THEME_COLOURS = {
  light: { surface: "#ffffff", text: "#1d2530", muted: "#5b6675", divider: "#e6e9ee", axis: "#aab2bd" },
  dark: { surface: "#171c23", text: "#e4e8ee", muted: "#98a3b3", divider: "#272e38", axis: "#505a68" },
};

// The Okabe-Ito palette, which colour-blind readers can distinguish, ordered for each background.
const CATEGORICAL_PALETTES = {
  light: ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#1d2530"],
  dark: ["#56b4e9", "#e69f00", "#009e73", "#cc79a7", "#f0e442", "#d55e00", "#e4e8ee"],
};
// Larger sets of series usually come from a loop, so their hue follows their order.
const ORDERED_PALETTES = {
  light: ["#4a1486", "#1f5fd0", "#0097a7", "#2e9e3f", "#b59a00", "#e8690b", "#c2182b"],
  dark: ["#b08cf5", "#5c9dff", "#2fd0d8", "#63d66b", "#ecd93c", "#ff9d42", "#ff6370"],
};
const DASH_PATTERNS = [null, [7, 3], [2, 2]];
// SVG paths in a 10 by 10 box.
const MARKER_PATHS = [
  "M0 5a5 5 0 1 0 10 0a5 5 0 1 0-10 0z",
  "M1 1h8v8h-8z",
  "M5 0l5 9h-10z",
  "M5 0l5 5l-5 5l-5-5z",
  "M0 1h10l-5 9z",
];

/** Series that have no natural order pass a null `seriesCount`, and cycle through the categorical palette. */
export function getSeriesStyle(index, seriesCount, theme) {
  const palette = CATEGORICAL_PALETTES[theme];
  const isOrdered = seriesCount > palette.length;
  return {
    colour: isOrdered
      ? color.lerp(index / (seriesCount - 1), ORDERED_PALETTES[theme])
      : palette[index % palette.length],
    dashPattern: isOrdered ? DASH_PATTERNS[index % DASH_PATTERNS.length] : null,
    markerPath: MARKER_PATHS[index % MARKER_PATHS.length],
  };
}
