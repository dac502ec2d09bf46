// The Range tab: the formulas with a given lowest and highest outcome.

import { useQuery } from "../backend/request.js";
import { Results, Status } from "../backend/status.jsx";
import { Checkbox, Form, Notes, TextField, createFieldBinder } from "../controls.jsx";
import { formatDecimal } from "../format.js";
import { FormulaButton } from "../odds/preview.jsx";

const MAX_COMPARED_COUNT = 7;

export function RangeTab({ fields, editFields, previewOdds }) {
  const query = useQuery({ ...fields, tool: "range" });
  const bindField = createFieldBinder(fields, editFields);
  return (
    <>
      <Form title="Dice for a range" description="Every formula whose rolls run from one number to another.">
        <div class="field-pair">
          <TextField label="Lowest" {...bindField("low")} />
          <TextField label="Highest" {...bindField("high")} />
        </div>
        <TextField
          label="Dice"
          placeholder="any one kind"
          help="For sums of mixed dice: `d4, d6`, or `standard` for d4 to d20"
          {...bindField("dice")}
        />
        <Checkbox label="Also keep highest and keep lowest" {...bindField("keep")} />
        <div class="field-pair">
          <TextField label="Mean near" placeholder="any" {...bindField("mean")} />
          <TextField label="Deviation near" placeholder="any" {...bindField("sd")} />
        </div>
        <Status query={query} />
      </Form>
      <Results query={query}>
        {query.result && <FormulaList result={query.result} onPreview={previewOdds} />}
      </Results>
    </>
  );
}

function FormulaList({ result: { summary, formulas, nearest, notes }, onPreview }) {
  const isApproximate = nearest.length > 0;
  const rows = isApproximate ? nearest : formulas;
  const comparedTexts = rows.slice(0, MAX_COMPARED_COUNT).map(({ text }) => text);
  return (
    <>
      <div class="toolbar">
        <h2>
          {summary} {isApproximate && "These come nearest."}
        </h2>
        {comparedTexts.length > 1 && (
          <button aria-haspopup="dialog" onClick={() => onPreview({ text: comparedTexts.join("\n") })}>
            Compare {rows.length > MAX_COMPARED_COUNT ? `the first ${MAX_COMPARED_COUNT}` : "their odds"}
          </button>
        )}
      </div>
      <Notes notes={notes} />
      {rows.length > 0 && (
        <div class="list">
          <table>
            <thead>
              <tr>
                <th>Formula</th>
                {isApproximate && <th class="number">Range</th>}
                <th class="number">Dice</th>
                <th class="number">Mean</th>
                <th class="number">Deviation</th>
                <th class="sparkline-column">Shape</th>
              </tr>
            </thead>
            <tbody>
              {rows.map(({ text, dice, min, max, mean, sd, shape }) => (
                <tr>
                  <th scope="row">
                    <FormulaButton text={text} onPreview={onPreview} />
                  </th>
                  {isApproximate && <td class="number">{`${min} to ${max}`}</td>}
                  <td class="number">{dice}</td>
                  <td class="number">{formatDecimal(mean)}</td>
                  <td class="number">{formatDecimal(sd)}</td>
                  <td class="sparkline-column">
                    <Sparkline heights={shape} />
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
    </>
  );
}

function Sparkline({ heights }) {
  return (
    <svg class="sparkline" viewBox={`0 0 ${heights.length} 1`} preserveAspectRatio="none" aria-hidden="true">
      {heights.map((height, index) => (
        <rect x={index} y={1 - height} width="0.85" height={height} />
      ))}
    </svg>
  );
}
