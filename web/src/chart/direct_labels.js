// Greedy placement of each curve's name on the plot, without overlaps.

import { CHARACTER_WIDTH, sanitizeLabel } from "./base_option.js";

const LABEL_HEIGHT = 13; // pixels
const MAX_LABEL_LENGTH = 24;
const MAX_CANDIDATE_COUNT = 40;

const doBoxesOverlap = (first, second) =>
  Math.abs(first.x - second.x) < (first.width + second.width) / 2 + 1 &&
  Math.abs(first.y - second.y) < (first.height + second.height) / 2 + 1;

/** Give each curve the first of its candidate points at which its label fits. */
function placeLabels(curves, plot, isVertical) {
  const boxes = [];
  const labels = curves.map(({ text, candidates }) => {
    const textWidth = text.length * CHARACTER_WIDTH * 0.9;
    for (const [rank, point] of candidates.entries()) {
      const [x, y] = plot.convertToPixels(point);
      for (const isRotated of isVertical ? [true, false] : [false]) {
        const [width, height] = isRotated ? [LABEL_HEIGHT, textWidth] : [textWidth, LABEL_HEIGHT];
        const offsetX = Math.max(0, width / 2 + 4 - x) + Math.min(0, plot.width + 16 - x - width / 2);
        const offsetY = plot.isCentred ? 0 : height / 2 + 5;
        const box = { x: x + offsetX, y: y + offsetY, width, height };
        const isInside = box.y + height / 2 <= plot.height + 12 && box.y >= height / 2;
        if (!isInside || boxes.some((other) => doBoxesOverlap(box, other))) continue;
        boxes.push(box);
        // ECharts applies the offset in the label's rotated frame.
        return { text, point, rank, isRotated, offset: isRotated ? [offsetY, offsetX] : [offsetX, -offsetY] };
      }
    }
    return null;
  });
  const penalty = labels.reduce((sum, label) => sum + (label ? Math.sign(label.rank) : 3), 0);
  return { labels, penalty };
}

/**
 * Return a label {text, point, offset, isRotated} for each of `series`, or null where none fits.
 * `plot` is {width, height, convertToPixels, isCentred}, with y pointing up. Labels prefer the peak of a curve,
 * or with `isCentred` its 50% level. They are rotated if that displaces clearly fewer of them.
 */
export function layOutDirectLabels(series, plot) {
  const getCost = ([, y]) => (plot.isCentred ? Math.abs(y - 0.5) : -y);
  const curves = series.map(({ name, points }) => {
    const sortedPoints = points.filter(([, y]) => y != null).sort((a, b) => getCost(a) - getCost(b));
    const stride = Math.ceil(sortedPoints.length / MAX_CANDIDATE_COUNT);
    return {
      text: sanitizeLabel(name, MAX_LABEL_LENGTH),
      candidates: sortedPoints.filter((_, index) => index % stride === 0),
    };
  });
  const [horizontal, vertical] = [false, true].map((isVertical) => placeLabels(curves, plot, isVertical));
  return (horizontal.penalty > vertical.penalty + 3 ? vertical : horizontal).labels;
}
