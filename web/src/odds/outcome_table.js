// Outputs aligned by outcome, as the data of the table and the chart.
// An output comes from the handler: {name, min, max, error, odds: [[outcome, probability, fraction?]], partial}.
// It is `partial` if possible outcomes between its rows are omitted.

import { compareOutcomes, convertToFloat, createRange, formatOneIn, formatPercent } from "../format.js";

const MAX_TRANSPOSED_OUTCOME_COUNT = 100;
const MAX_SERIES_POINT_COUNT = 3000; // a screen cannot resolve more
const MAX_TOTAL_POINT_COUNT = 50_000;
const MAX_BAR_COUNT = 120;
// P(X ≥ x) changes just after an outcome, and P(X ≤ x) at an outcome.
const STEP_POSITIONS = { "at-least": "start", "at-most": "end" };

export class OutcomeTable {
  constructor(outputs, view) {
    Object.assign(this, { outputs, view, isCumulative: view in STEP_POSITIONS });
    const outcomes = outputs.flatMap(({ odds }) => odds.map(([outcome]) => outcome));
    this.outcomes = outputs.length > 1 ? [...new Set(outcomes)].sort(compareOutcomes) : outcomes;
    this.peaks = outputs.map(({ odds }) =>
      odds.reduce((peak, [, probability]) => Math.max(peak, probability), 0),
    );
    this.maxProbability = Math.max(0, ...this.peaks);
    // Two decimal places would show only zeros for a die with very many outcomes.
    this.decimalPlaces = Math.max(2, 2 + Math.ceil(-Math.log10(100 * this.maxProbability || 1)));
  }

  formatOutcome(outcome) {
    return `${{ "at-least": "≥ ", "at-most": "≤ " }[this.view] ?? ""}${outcome}`;
  }

  /** Return {probability, isCertain, fraction} of an output at any outcome, or {} if that row was omitted. */
  getCell(outputIndex, outcome) {
    const { odds, min, max, error, partial } = this.outputs[outputIndex];
    if (!odds.length) return { probability: 0 };
    const rowIndex = bisectLeft(odds, ([rowOutcome]) => compareOutcomes(rowOutcome, outcome) < 0);
    const isListed = rowIndex < odds.length && compareOutcomes(odds[rowIndex][0], outcome) === 0;
    const minOrder = min === null ? 1 : compareOutcomes(outcome, min);
    const maxOrder = max === null ? -1 : compareOutcomes(outcome, max);
    const [row, isPossible, isCertain] = {
      "at-least": [odds[rowIndex], maxOrder <= 0, minOrder <= 0],
      "at-most": [odds[isListed ? rowIndex : rowIndex - 1], minOrder >= 0, maxOrder >= 0],
    }[this.view] ?? [isListed && odds[rowIndex], minOrder >= 0 && maxOrder <= 0, min === max && min !== null];
    if (!isPossible) return { probability: 0 };
    if (partial && !isListed && !isCertain) return {};
    if (row) return { probability: row[1], isCertain, fraction: row[2] };
    // Outcomes beyond the listed ones are possible but were trimmed by rounding.
    return { probability: error && (rowIndex === 0 || rowIndex === odds.length) ? Number.MIN_VALUE : 0 };
  }

  /** Return the outcomes without the long tails that stay below `threshold` times the peak of their output. */
  getSignificantOutcomes(threshold = 1 / 2000) {
    const bounds = this.outputs.flatMap(({ odds, min, max }, outputIndex) => {
      if (!odds.length) return [];
      const cutoff = threshold * this.peaks[outputIndex];
      const isSignificant = ([, probability]) =>
        probability > cutoff && (!this.isCumulative || probability < 1 - cutoff);
      const hasLongTail = min === null || max === null || odds.length > MAX_BAR_COUNT;
      const firstIndex = hasLongTail ? odds.findIndex(isSignificant) : -1;
      const rows =
        firstIndex < 0
          ? [odds[0], odds.at(-1)]
          : [odds[Math.max(0, firstIndex - 1)], odds[odds.findLastIndex(isSignificant) + 1] ?? odds.at(-1)];
      return rows.map(([outcome]) => outcome);
    });
    bounds.sort(compareOutcomes);
    return this.outcomes.slice(this.outcomes.indexOf(bounds[0]), this.outcomes.indexOf(bounds.at(-1)) + 1);
  }

  /** Return the outcomes that become series in the transposed view, evenly sampled if they are too many. */
  getTransposedOutcomes() {
    if (this.outcomes.length <= MAX_TRANSPOSED_OUTCOME_COUNT) return this.outcomes;
    const outcomes = this.getSignificantOutcomes();
    const stride = Math.ceil(outcomes.length / MAX_TRANSPOSED_OUTCOME_COUNT);
    return outcomes.filter((_, index) => index % stride === 0);
  }

  /** Return the plot for `createLineChart`, with a series for each output. `useBars` applies to the first. */
  createPlot(useBars = this.outputs.length === 1) {
    const outcomes = this.getSignificantOutcomes();
    // Outcomes that floats cannot distinguish go on a category axis.
    const isNumeric = outcomes.every((outcome) => Math.abs(convertToFloat(outcome)) < 1e15);
    const xs = outcomes.map(isNumeric ? convertToFloat : (_, index) => index);
    const xByOutcome = new Map(outcomes.map((outcome, index) => [outcome, xs[index]]));
    const [minX, maxX] = [xs[0], xs.at(-1)];
    const isInteger = xs.every(Number.isInteger);
    const findIndex = (x) =>
      Math.min(
        xs.length - 1,
        bisectLeft(xs, (other) => other < x),
      );
    const getOutcome = (x) => (isNumeric && Number.isInteger(x) ? x : outcomes[findIndex(x)]);
    const maxPointCount = Math.min(MAX_SERIES_POINT_COUNT, MAX_TOTAL_POINT_COUNT / this.outputs.length);

    const series = this.outputs.map(({ name, odds, partial }, outputIndex) => {
      const getPoint = (x) => [x, this.getCell(outputIndex, getOutcome(x)).probability];
      if (useBars && outputIndex === 0 && isInteger && maxX - minX < MAX_BAR_COUNT) {
        return { name, isBar: true, points: createRange(minX, maxX + 1).map(getPoint) };
      }
      let points = odds
        .filter(([outcome]) => xByOutcome.has(outcome))
        .map(([outcome, probability]) => [xByOutcome.get(outcome), probability]);
      if (this.isCumulative && points.length) {
        if (points[0][0] > minX) points.unshift(getPoint(minX));
        if (points.at(-1)[0] < maxX) points.push(getPoint(maxX));
      } else if (isInteger && !partial) points = insertZerosInGaps(points);
      return { name, points: downsamplePoints(points, maxPointCount) };
    });
    return {
      series,
      labels: isNumeric ? null : outcomes,
      minX,
      maxX,
      isInteger,
      isProbability: true,
      isCumulative: this.isCumulative,
      step: STEP_POSITIONS[this.view],
      snapX:
        isInteger && this.isCumulative ? Math.round : (x) => xs[findIndex(isInteger ? Math.round(x) : x)],
      getCell: (outputIndex, x) => this.#getPlotCell(outputIndex, getOutcome(x)),
      getTitle: (x) => this.formatOutcome(getOutcome(x)),
    };
  }

  /** Return the plot with a series for each outcome, across the outputs. */
  createTransposedPlot() {
    const outcomes = this.getTransposedOutcomes();
    return {
      series: outcomes.map((outcome) => ({
        name: this.formatOutcome(outcome),
        points: this.outputs.map((_, x) => [x, this.getCell(x, outcome).probability]),
      })),
      labels: this.outputs.map(({ name }) => name),
      isProbability: true,
      isCumulative: this.isCumulative,
      getCell: (seriesIndex, x) => this.outputs[x] && this.#getPlotCell(x, outcomes[seriesIndex]),
      getTitle: (x) => this.outputs[x].name,
    };
  }

  #getPlotCell(outputIndex, outcome) {
    const { probability, isCertain, fraction } = this.getCell(outputIndex, outcome);
    if (!probability) return null;
    const percent = formatPercent(probability, isCertain, this.decimalPlaces);
    return { value: probability, texts: [percent, fraction ?? formatOneIn(probability)] };
  }
}

/** Return the index of the first of the sorted `items` for which `isBefore` is false. */
function bisectLeft(items, isBefore) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isBefore(items[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Bring the line down to zero across impossible integers, where it would otherwise suggest a probability. */
function insertZerosInGaps(points) {
  return points.flatMap((point, index) => {
    const [x] = point;
    const nextX = points[index + 1]?.[0];
    if (!(nextX > x + 1)) return [point];
    return [point, ...[...new Set([x + 1, nextX - 1])].map((gapX) => [gapX, 0])];
  });
}

/** Keep the end points and the minimum and maximum of each bucket, so that no spike is lost. */
function downsamplePoints(points, maxCount) {
  if (points.length <= maxCount) return points;
  const bucketSize = Math.ceil((2 * points.length) / maxCount);
  const keptPoints = new Set([points[0], points.at(-1)]);
  for (let start = 0; start < points.length; start += bucketSize) {
    const bucket = points.slice(start, start + bucketSize);
    keptPoints.add(bucket.reduce((min, point) => (point[1] < min[1] ? point : min)));
    keptPoints.add(bucket.reduce((max, point) => (point[1] > max[1] ? point : max)));
  }
  return points.filter((point) => keptPoints.has(point));
}
