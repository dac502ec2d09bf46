// The probabilities of bands, as stacked bars.

import { useContext } from "preact/hooks";
import { getSeriesStyle } from "../chart/series_styles.js";
import { formatPercent, truncateText } from "../format.js";
import { ThemeContext } from "../theme.js";

function useBandColours(bandCount) {
  const theme = useContext(ThemeContext);
  return Array.from({ length: bandCount }, (_, index) => getSeriesStyle(index, bandCount, theme).colour);
}

export const formatProbability = (probability, decimalPlaces) =>
  formatPercent(probability, probability === 1, decimalPlaces);

export function StackedBar({ probabilities }) {
  const colours = useBandColours(probabilities.length);
  return (
    <span class="stacked-bar" aria-hidden="true">
      {probabilities.map((probability, index) => (
        <span style={{ width: `${100 * probability}%`, background: colours[index] }} />
      ))}
    </span>
  );
}

/** The name of each band after its colour, and before its probability if `probabilities` are given. */
export function BandLegend({ names, probabilities }) {
  const colours = useBandColours(names.length);
  return (
    <span class="band-legend">
      {names.map((name, index) => (
        <span style={{ "--colour": colours[index] }}>
          {name} {probabilities && <strong>{formatProbability(probabilities[index])}</strong>}
        </span>
      ))}
    </span>
  );
}

/** Each band's probability after its colour, for a cell under a BandLegend. */
export function BandValues({ names, probabilities, decimalPlaces }) {
  const colours = useBandColours(names.length);
  return (
    <span class="band-values">
      {probabilities.map((probability, index) => (
        <span title={names[index]} style={{ borderColor: colours[index] }}>
          {formatProbability(probability, decimalPlaces)}{" "}
        </span>
      ))}
    </span>
  );
}

/** `bands` has a list of [band, probability] for each of `outputs`. */
export function OutputBands({ outputs, bands }) {
  return (
    <ul class="output-bands" aria-label="Chance of each band" tabindex="0">
      {bands.map((pairs, index) => {
        const probabilities = pairs.map(([, probability]) => probability);
        return (
          <li>
            {bands.length > 1 && <strong>{truncateText(outputs[index].name, 300)}</strong>}
            <BandLegend names={pairs.map(([name]) => name)} probabilities={probabilities} />
            <StackedBar probabilities={probabilities} />
          </li>
        );
      })}
    </ul>
  );
}
