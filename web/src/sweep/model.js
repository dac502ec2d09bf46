// A response of the sweep tool, arranged as grids of cells.

import { convertToFloat, formatDecimal, formatPercent } from "../format.js";

export const STATISTIC_LABELS = {
  mean: "Mean",
  sd: "Deviation",
  median: "Median",
  min: "Lowest",
  max: "Highest",
  "at-least": "Chance of at least",
  "at-most": "Chance of at most",
  exactly: "Chance of exactly",
};
const INTEGER_STATISTICS = ["median", "min", "max"];

export const formatParameters = (parameters) =>
  Object.entries(parameters)
    .map(([name, value]) => `${name} = ${value}`)
    .join(", ");

export class SweepModel {
  #cellByKey;

  constructor(result) {
    const { request, parameters, cells, series, bands, is_probability: isProbability, statistic } = result;
    Object.assign(this, { request, seriesNames: series, bandNames: bands, isProbability, statistic });
    this.sweptNames = request.sweptNames;
    this.valuesByName = parameters;
    this.#cellByKey = new Map(cells.map((cell) => [this.#getKey(cell.series, cell.parameters), cell]));
    const numbers = cells.map((cell) => this.getNumber(cell)).filter(Number.isFinite);
    this.minValue = numbers.reduce((min, number) => Math.min(min, number), Infinity);
    this.maxValue = numbers.reduce((max, number) => Math.max(max, number), -Infinity);
    this.cellsByError = Map.groupBy(
      cells.filter(({ error }) => error),
      ({ error }) => error,
    );
    const [statisticName, threshold] = statistic.split(":");
    if (bands.length) this.title = "Chance of each band";
    else if (threshold) this.title = `${STATISTIC_LABELS[statisticName]} ${threshold}`;
    else this.title = isProbability ? "Chance of success" : STATISTIC_LABELS[statisticName];
  }

  #getKey(seriesIndex, parameters) {
    return String([seriesIndex, ...this.sweptNames.map((name) => parameters[name])]);
  }

  /** A run that failed before naming its outputs has one cell, with a null series, for all of them. */
  getCell(seriesIndex, parameters) {
    return (
      this.#cellByKey.get(this.#getKey(seriesIndex, parameters)) ??
      this.#cellByKey.get(this.#getKey(null, parameters))
    );
  }

  /** Return the value of `cell` as a float, or null if it has no single finite value. */
  getNumber(cell) {
    return this.bandNames.length || cell?.value == null ? null : convertToFloat(cell.value);
  }

  /** Return the position of `cell` between the lowest and the highest value, from 0 to 1. */
  getIntensity(cell) {
    return (this.getNumber(cell) - this.minValue) / (this.maxValue - this.minValue) || 0;
  }

  formatCell(cell, decimalPlaces = 2) {
    if (cell.error) return "error";
    if (cell.value === null) return "unbounded";
    if (this.isProbability) return formatPercent(cell.value, cell.value === 1, decimalPlaces);
    const isInteger = INTEGER_STATISTICS.includes(this.statistic) && Number.isInteger(cell.value);
    return isInteger ? String(cell.value) : formatDecimal(cell.value);
  }

  /**
   * Return the grids, each {title, corner, rowLabels, columnLabels, getCell(row, column)}.
   * One swept parameter gives one grid with a column for each output. Otherwise the last two parameters are
   * the rows and columns, and there is a grid for each output and each combination of the other parameters.
   */
  listGrids() {
    const [rowName, columnName] = this.sweptNames.slice(-2);
    const [rowLabels, columnLabels] = [rowName, columnName].map((name) => this.valuesByName[name]);
    if (!columnName) {
      const getCell = (row, column) => this.getCell(column, { [rowName]: rowLabels[row] });
      return [
        { title: this.title, corner: rowName, rowName, rowLabels, columnLabels: this.seriesNames, getCell },
      ];
    }
    const combinations = this.sweptNames
      .slice(0, -2)
      .reduce(
        (partials, name) =>
          partials.flatMap((partial) =>
            this.valuesByName[name].map((value) => ({ ...partial, [name]: value })),
          ),
        [{}],
      );
    return this.seriesNames.flatMap((seriesName, seriesIndex) =>
      combinations.map((fixed) => ({
        title: `${this.title}: ${[seriesName, formatParameters(fixed)].filter(Boolean).join(", ")}`,
        corner: `${rowName} ↓ ${columnName} →`,
        rowName,
        columnName,
        rowLabels,
        columnLabels,
        getCell: (row, column) =>
          this.getCell(seriesIndex, {
            ...fixed,
            [rowName]: rowLabels[row],
            [columnName]: columnLabels[column],
          }),
      })),
    );
  }

  /** Return the plot for `createLineChart` of a sweep of one parameter. */
  createPlot() {
    const [name] = this.sweptNames;
    const values = this.valuesByName[name].toSorted((first, second) => first - second);
    const getCellAt = (seriesIndex, value) => this.getCell(seriesIndex, { [name]: value });
    return {
      series: this.seriesNames.map((seriesName, seriesIndex) => ({
        name: seriesName,
        points: values.map((value) => [Number(value), this.getNumber(getCellAt(seriesIndex, value))]),
      })),
      minX: Number(values[0]),
      maxX: Number(values.at(-1)),
      xName: name,
      isInteger: true,
      isProbability: this.isProbability,
      snapX: (x) =>
        values.reduce((nearest, value) => (Math.abs(value - x) < Math.abs(nearest - x) ? value : nearest)),
      getCell: (seriesIndex, x) => {
        const cell = getCellAt(seriesIndex, x);
        return cell && { value: this.getNumber(cell) ?? Infinity, texts: [this.formatCell(cell)] };
      },
      getTitle: (x) => `${name} = ${x}`,
    };
  }

  listFailures() {
    return [...this.cellsByError].slice(0, 20).map(([message, [cell, ...otherCells]]) => {
      const others = otherCells.length ? ` and ${otherCells.length} more` : "";
      return `No answer for ${formatParameters(cell.parameters)}${others}: ${message}`;
    });
  }
}
