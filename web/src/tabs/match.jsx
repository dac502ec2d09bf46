// The Match tab: the formulas closest to a target distribution, drawn over it.

import { useMemo, useState } from "preact/hooks";
import { useQuery } from "../backend/request.js";
import { Results, TextAreaStatus } from "../backend/status.jsx";
import { Chart, Swatch, createHighlightHandlers } from "../chart/chart.jsx";
import { createLineChart } from "../chart/line_option.js";
import { Checkbox, Form, Notes, RadioGroup, Reading, TextField, createFieldBinder } from "../controls.jsx";
import { formatDecimal, formatDistance, toggleItem } from "../format.js";
import { detectLanguage } from "../odds/languages.js";
import { OutcomeTable } from "../odds/outcome_table.js";
import { FormulaButton } from "../odds/preview.jsx";
import { ColumnsField, isTableText } from "./columns.jsx";

const TARGET_INPUT_ID = "match-target";

export function MatchTab({ fields: { toggled, ...fields }, editFields, setView, previewOdds }) {
  const isBell = fields.aim === "bell";
  const isProgram = !isBell && detectLanguage(fields.target) === "anydice";
  const isTable = !isBell && !isProgram && isTableText(fields.target);
  const hasFixedRange = fields.sameRange && !isBell;
  const request = {
    ...fields,
    ...(isBell ? { target: "", sameRange: false } : { mean: "", sd: "" }),
    tool: "match",
    tails: hasFixedRange ? "" : fields.tails,
    output: isProgram || isTable ? fields.output : "",
    columns: isTable ? fields.columns : "",
  };
  const query = useQuery((isBell ? fields.mean + fields.sd : fields.target).trim() ? request : null);
  const bindField = createFieldBinder(fields, (changes) => editFields({ ...changes, toggled: [] }));
  return (
    <>
      <Form title="Dice for a curve" description="The formulas whose odds come closest to the ones you want.">
        <RadioGroup
          label="Aim at"
          options={{ curve: "A roll or table", bell: "A bell curve" }}
          {...bindField("aim")}
        />
        {isBell ? (
          <div class="field-pair">
            <TextField label="Mean" {...bindField("mean")} />
            <TextField label="Deviation" {...bindField("sd")} />
          </div>
        ) : (
          <TextField
            id={TARGET_INPUT_ID}
            label="Target"
            rows={4}
            help="Table notation, an AnyDice program, or outcomes and weights pasted from a spreadsheet"
            {...bindField("target")}
          />
        )}
        {(isProgram || isTable) && (
          <TextField label="Which output" placeholder="the first" {...bindField("output")} />
        )}
        <TextAreaStatus query={query} inputId={TARGET_INPUT_ID} text={request.target} />
        {isTable && <ColumnsField query={query} {...bindField("columns")} />}
        <TextField label="Dice" placeholder="d4 to d20" {...bindField("dice")} />
        <div class="field-pair">
          <TextField label="Most dice" placeholder="10" inputmode="numeric" {...bindField("most")} />
          <TextField
            label="Tails"
            placeholder="short"
            title="How far a range may extend beyond the target's: a number, or “any”"
            disabled={hasFixedRange}
            {...bindField("tails")}
          />
        </div>
        <RadioGroup label="Terms" options={{ 1: "One term", 2: "Up to two terms" }} {...bindField("terms")} />
        {!isBell && <Checkbox label="Same lowest and highest outcome" {...bindField("sameRange")} />}
      </Form>
      <Results query={query}>
        {query.result && (
          <Matches
            result={query.result}
            toggledNames={toggled}
            onToggle={(name) => setView({ toggled: toggleItem(toggled, name) })}
            onPreview={previewOdds}
          />
        )}
      </Results>
    </>
  );
}

/** Return the rows of the table: the target, the recommended formula, the rest of the trade-off, other matches. */
function listRows({ target, recommended, tradeoff, matches }) {
  const sections = [
    ["Recommended", recommended ? [recommended] : []],
    ["Effort against distance", tradeoff],
    ["Other close formulas", matches],
  ];
  const formulaRows = sections.flatMap(([section, formulas]) =>
    formulas.map((formula) => ({ ...formula, name: formula.text, section })),
  );
  return [
    target,
    ...formulaRows.filter(({ name }, index) => formulaRows.findIndex((row) => row.name === name) === index),
  ];
}

/** The target, the recommended formula and the closest one are drawn, and `toggledNames` inverts that. */
function Matches({ result, toggledNames, onToggle, onPreview }) {
  const { recommended, matches, summary, reading, notes } = result;
  const [highlightedIndex, setHighlightedIndex] = useState();
  const rows = useMemo(() => listRows(result), [result]);
  const getToggleKey = (index) => (index ? rows[index].name : "target");
  const defaultKeys = ["target", recommended?.text, matches[0]?.text];
  const isDrawn = (index) =>
    defaultKeys.includes(getToggleKey(index)) !== toggledNames.includes(getToggleKey(index));
  const chart = useMemo(() => {
    const hiddenIndices = new Set(rows.keys().filter((index) => !isDrawn(index)));
    const plot = new OutcomeTable(rows.with(0, { ...rows[0], name: "target" }), "normal").createPlot(true);
    return createLineChart({ ...plot, isUnordered: true }, hiddenIndices);
  }, [rows, toggledNames]);
  return (
    <>
      {recommended && <h2 class="recommendation">{summary}</h2>}
      <Reading sentences={reading} />
      <Chart
        chart={chart}
        label="The target and the selected formulas. The table below has the figures."
        highlightedIndex={rows[highlightedIndex] && isDrawn(highlightedIndex) ? highlightedIndex : undefined}
        onHighlight={setHighlightedIndex}
      />
      <Notes notes={notes} />
      <div class="list">
        <table>
          <thead>
            <tr>
              <th>Draw</th>
              <th>Formula</th>
              {["Effort", "Distance", "Range", "Mean", "Deviation"].map((header) => (
                <th class="number">{header}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map(({ name, section, effort, distance, min, max, mean, sd }, index) => (
              <>
                {section !== rows[index - 1]?.section && (
                  <tr class="section">
                    <th colspan="7">
                      <h3>{section}</h3>
                    </th>
                  </tr>
                )}
                <tr {...createHighlightHandlers(index, setHighlightedIndex)}>
                  <td class="narrow">
                    <Checkbox
                      aria-label={`Draw ${name}`}
                      label={<Swatch index={index} seriesCount={null} />}
                      value={isDrawn(index)}
                      onChange={() => onToggle(getToggleKey(index))}
                    />
                  </td>
                  <th scope="row">{index ? <FormulaButton text={name} onPreview={onPreview} /> : name}</th>
                  <td class="number">{effort}</td>
                  <td class="number">{index ? formatDistance(distance) : "target"}</td>
                  <td class="number">{`${min ?? "−∞"} to ${max ?? "∞"}`}</td>
                  <td class="number">{formatDecimal(mean)}</td>
                  <td class="number">{formatDecimal(sd)}</td>
                </tr>
              </>
            ))}
          </tbody>
        </table>
      </div>
      <p class="muted">
        The distance is the most by which a formula and the target disagree on any chance. The effort counts 1
        for each die and each addition, and 2 for each dropped die and for a second term.
      </p>
    </>
  );
}
