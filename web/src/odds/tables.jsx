// The probability and summary tables of the Odds tab.

import { useContext } from "preact/hooks";
import { Swatch } from "../chart/chart.jsx";
import { getSeriesStyle } from "../chart/series_styles.js";
import { formatDecimal, formatOneIn, formatPercent, truncateText } from "../format.js";
import { ThemeContext } from "../theme.js";
import { VirtualTable, measureColumn } from "./virtual_table.jsx";

const MAX_CELL_LENGTH = 300;
const SUMMARY_HEADERS = ["Mean", "Deviation", "Lowest", "Highest"];

const isNarrowScreen = () => innerWidth < 600;

/** A name, after the swatch of its series if `seriesCount` is given. */
export function SeriesName({ name, index, seriesCount }) {
  return (
    <span title={name}>
      {seriesCount && <Swatch index={index} seriesCount={seriesCount} />}{" "}
      {truncateText(name, MAX_CELL_LENGTH)}
    </span>
  );
}

function ProbabilityCell({ cell: { probability, isCertain, fraction }, table, colour }) {
  if (!probability) return <td class="muted">{probability === 0 ? "" : "…"}</td>;
  return (
    <td class="probability" title={fraction ?? formatOneIn(probability)}>
      <div>
        <span class="percent" style={{ width: `${table.decimalPlaces + 5.2}ch` }}>
          {formatPercent(probability, isCertain, table.decimalPlaces)}
        </span>
        <span class="bar" style={{ "--colour": colour, "--fraction": probability / table.maxProbability }}>
          {fraction && <span class="fraction">{truncateText(fraction, MAX_CELL_LENGTH)}</span>}
        </span>
      </div>
    </td>
  );
}

/** Display an OutcomeTable with a column for each output or, if `isTransposed`, for each outcome. */
export function ProbabilityTable({ table, isTransposed }) {
  const theme = useContext(ThemeContext);
  const names = table.outputs.map(({ name }) => name);
  const outcomes = isTransposed ? table.getTransposedOutcomes() : table.outcomes;
  const seriesNames = isTransposed ? outcomes.map((outcome) => table.formatOutcome(outcome)) : names;
  const sampleFractions = table.outputs.map(({ odds }) => odds[odds.length >> 1]?.[2]);
  const commonProps = {
    columnHeaders: seriesNames.map((name, index) => (
      <SeriesName name={name} index={index} seriesCount={seriesNames.length} />
    )),
    columnWidth: (isNarrowScreen() ? 4 : 10) + table.decimalPlaces + measureColumn(sampleFractions, 0, 36),
    renderCell: (row, column) => (
      <ProbabilityCell
        cell={isTransposed ? table.getCell(row, outcomes[column]) : table.getCell(column, outcomes[row])}
        table={table}
        colour={getSeriesStyle(column, seriesNames.length, theme).colour}
      />
    ),
  };
  if (isTransposed) {
    return (
      <VirtualTable
        {...commonProps}
        corner="Output"
        rowCount={names.length}
        renderRowHeader={(row) => (
          <th scope="row">
            <SeriesName name={names[row]} />
          </th>
        )}
        headerWidth={measureColumn(names, 6, isNarrowScreen() ? 16 : 32)}
      />
    );
  }
  const sampleLabels = [0, outcomes.length >> 1, -1].map((index) => table.formatOutcome(outcomes.at(index)));
  return (
    <VirtualTable
      {...commonProps}
      corner="Outcome"
      rowCount={outcomes.length}
      renderRowHeader={(row) => (
        <th scope="row" class="number" title={String(outcomes[row])}>
          {truncateText(table.formatOutcome(outcomes[row]), MAX_CELL_LENGTH)}
        </th>
      )}
      headerWidth={measureColumn(sampleLabels, isNarrowScreen() ? 5 : 7, 28)}
      initialRow={outcomes.indexOf(table.getSignificantOutcomes(1 / 20)[0])}
    />
  );
}

export function SummaryTable({ outputs }) {
  const names = outputs.map(({ name }) => name);
  const rows = outputs.map(({ mean, sd, min, max }) => [
    formatDecimal(mean) + (String(mean).includes("/") ? ` = ${mean}` : ""),
    formatDecimal(sd),
    ...[min, max].map((bound) => String(bound ?? (mean === null ? "" : "unbounded"))),
  ]);
  const padding = isNarrowScreen() ? -3 : 0;
  return (
    <VirtualTable
      corner="Output"
      columnHeaders={SUMMARY_HEADERS.map((header) => (
        <div class="number">{header}</div>
      ))}
      rowCount={outputs.length}
      renderRowHeader={(row) => (
        <th scope="row">
          <SeriesName name={names[row]} index={row} seriesCount={outputs.length} />
        </th>
      )}
      renderCell={(row, column) => (
        <td class="number" title={rows[row][column]}>
          {truncateText(rows[row][column], MAX_CELL_LENGTH)}
        </td>
      )}
      headerWidth={4 + padding + measureColumn(names, 6, isNarrowScreen() ? 14 : 36)}
      columnWidths={SUMMARY_HEADERS.map((header, column) =>
        measureColumn(
          rows.map((row) => row[column]),
          header.length + padding,
          30,
        ),
      )}
    />
  );
}
