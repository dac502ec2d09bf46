// The candidates that come closest to the tuning target.

import { useQuery } from "../backend/request.js";
import { Status } from "../backend/status.jsx";
import { formatCount, formatDecimal, formatDistance } from "../format.js";
import { sendOddsInput } from "../odds/query.js";
import { formatProbability } from "./bands.jsx";
import { formatParameters } from "./model.js";

/** `input` has the `target`. `onApply(candidate)` is called by a candidate's button. */
export function Tuning({ input, onApply }) {
  const query = useQuery({ ...input, view: "", exact: false }, { send: sendOddsInput });
  return (
    <section class="tuning" aria-label="Closest to the target" aria-busy={Boolean(query.isBusy)}>
      {query.isStale && <Status query={query} activity="Searching" />}
      {query.result && <CandidateTable result={query.result} onApply={onApply} />}
    </section>
  );
}

function CandidateTable({ result, onApply }) {
  const { candidates, searched: searchedCount, is_probability: isProbability, request } = result;
  const valueNames = Object.keys(candidates[0].probabilities);
  const labelColumns = [
    ["Parameters", ({ parameters }) => formatParameters(parameters)],
    new Set(candidates.map(({ output }) => output)).size > 1 && ["Output", ({ output }) => output],
    !request.bands.trim() && ["Bands", ({ bands }) => bands],
  ].filter((column) => column && candidates.some(column[1]));
  return (
    <>
      <h3>Closest to the target, of {formatCount(searchedCount)}</h3>
      <div class="list">
        <table>
          <thead>
            <tr>
              {labelColumns.map(([header]) => (
                <th>{header}</th>
              ))}
              {valueNames.map((name) => (
                <th class="number">{name}</th>
              ))}
              <th class="number">Distance</th>
              <td />
            </tr>
          </thead>
          <tbody>
            {candidates.map((candidate) => (
              <tr>
                {labelColumns.map(([, getLabel]) => (
                  <td>{getLabel(candidate)}</td>
                ))}
                {valueNames.map((name) => (
                  <td class="number">
                    {(isProbability ? formatProbability : formatDecimal)(candidate.probabilities[name])}
                  </td>
                ))}
                <td class="number">{(isProbability ? formatDistance : formatDecimal)(candidate.distance)}</td>
                <td class="narrow">
                  <button class="link formula" onClick={() => onApply(candidate)}>
                    Use
                  </button>
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </>
  );
}
