// The Random table tab: a range of one roll for each entry, as close to its weight as possible.

import { useQuery } from "../backend/request.js";
import { Results, TextAreaStatus } from "../backend/status.jsx";
import {
  Checkbox,
  CopyButton,
  Form,
  Icon,
  Notes,
  Reading,
  TextField,
  createFieldBinder,
  downloadCsv,
} from "../controls.jsx";
import { formatDistance, formatPercent } from "../format.js";
import { Card } from "./card.jsx";
import { ColumnsField, isTableText } from "./columns.jsx";

const ENTRIES_INPUT_ID = "table-entries";

export function TableTab({ fields, editFields }) {
  const columns = isTableText(fields.entries) ? fields.columns : "";
  const query = useQuery(fields.entries.trim() ? { ...fields, columns, tool: "table" } : null);
  const bindField = createFieldBinder(fields, editFields);
  return (
    <>
      <Form
        title="Random table"
        description="One roll, no rerolls, and each entry as close to its weight as can be."
      >
        <TextField
          id={ENTRIES_INPUT_ID}
          label="Entries"
          rows={8}
          help="`goblin:30, wolf:25, dragon:5`, or names and weights pasted from a spreadsheet"
          {...bindField("entries")}
        />
        <TextAreaStatus query={query} inputId={ENTRIES_INPUT_ID} text={fields.entries} />
        {isTableText(fields.entries) && <ColumnsField query={query} {...bindField("columns")} />}
        <TextField
          label="Roll"
          placeholder="the simplest that is close"
          help="`2d6` `d100` `d66` `d8+d12`"
          {...bindField("roll")}
        />
        <Checkbox label="Keep this order" {...bindField("keepOrder")} />
      </Form>
      <Results query={query}>
        {query.result && <RandomTable table={query.result} onSelectRoll={(roll) => editFields({ roll })} />}
      </Results>
    </>
  );
}

function RandomTable({ table, onSelectRoll }) {
  const { roll, entries, summary, comparison, reading, notes, card, csv, markdown } = table;
  const maxProbability = entries.reduce((max, entry) => Math.max(max, entry.probability_float), 0);
  return (
    <>
      <div>
        <h2>Roll {roll}</h2>
        <p>{summary}</p>
      </div>
      <Reading sentences={reading} />
      <Notes notes={notes} />
      <div class="list">
        <table>
          <thead>
            <tr>
              <th class="number narrow">{roll}</th>
              <th>Entry</th>
              <th class="number">Target</th>
              <th class="number">Actual</th>
            </tr>
          </thead>
          <tbody>
            {entries.map(({ name, range, probability, probability_float: actual, target_float: target }) => (
              <tr>
                <th scope="row" class="number">
                  {range}
                </th>
                <td class="user-text">{name}</td>
                <td class="number">{formatPercent(target, target === 1)}</td>
                <td class="number" title={probability}>
                  <span class="meter" style={{ "--fraction": actual / maxProbability }} />
                  <span class="percent">{formatPercent(actual, actual === 1)}</span>
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {comparison.length > 0 && (
        <>
          <h3>Distance with each usual roll</h3>
          <div class="buttons" role="group" aria-label="Other rolls">
            {comparison.map((option) => (
              <button aria-current={option.roll === roll} onClick={() => onSelectRoll(option.roll)}>
                <strong>{option.roll}</strong> {formatDistance(option.distance)}
              </button>
            ))}
          </div>
        </>
      )}
      <Card html={card}>
        <CopyButton label="Markdown" getText={() => markdown} />
        <button onClick={() => downloadCsv("table.csv", csv)}>
          <Icon name="download" />
          CSV
        </button>
      </Card>
    </>
  );
}
