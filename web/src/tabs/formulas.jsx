// The Formulas tab: the catalogue, and one formula typeset and evaluated.

import { useEffect, useRef } from "preact/hooks";
import { useQuery } from "../backend/request.js";
import { Results, Status } from "../backend/status.jsx";
import { CopyButton, Form, Message, Notes, TextField } from "../controls.jsx";
import "katex/dist/katex.css";

const DERIVE_ENTRY = {
  name: "derive",
  section: "Your own",
  title: "Derive a formula from table notation",
  variables: [{ name: "N", meaning: "an integer" }],
  example: { N: "" },
};

export function FormulasTab({ fields, editFields }) {
  const { name, expression, values, typedValues } = fields;
  const catalogueQuery = useQuery({ tool: "formulas" });
  const catalogue = catalogueQuery.result;
  const entries = catalogue ? [DERIVE_ENTRY, ...catalogue.formulas] : [];
  const selectedEntry = entries.find((entry) => entry.name === name);
  // Concurrent requests would make two workers import SymPy.
  const formulaQuery = useQuery(catalogue && name ? { tool: "formulas", name, expression, values } : null);
  const query = catalogue ? formulaQuery : catalogueQuery;
  const formula = formulaQuery.resultRequest?.name === name ? formulaQuery.result : null;

  /** Variables keep the values that the user typed, in any formula. The others get the example's. */
  function selectEntry(event) {
    const { name, variables, example } = entries.find((entry) => entry.name === event.target.value);
    const newValues = variables.map(({ name }) => [name, typedValues[name] ?? String(example[name] ?? "")]);
    editFields({ name, values: Object.fromEntries(newValues) });
  }
  const setValue = (variable, value) =>
    editFields({
      values: { ...values, [variable]: value },
      typedValues: { ...typedValues, [variable]: value },
    });

  return (
    <>
      <Form title="Formulas" description="The general answer, and why it holds.">
        <select
          class="catalogue"
          aria-label="Formula"
          size={innerWidth < 800 ? 1 : 10}
          onChange={selectEntry}
        >
          {[...Map.groupBy(entries, ({ section }) => section)].map(([section, sectionEntries]) => (
            <optgroup label={section}>
              {sectionEntries.map((entry) => (
                <option value={entry.name} selected={entry === selectedEntry}>
                  {entry.title}
                </option>
              ))}
            </optgroup>
          ))}
        </select>
      </Form>
      <Results query={query} class="formulas">
        <div class="formula-inputs never-stale">
          <h2>{selectedEntry?.title}</h2>
          {selectedEntry === DERIVE_ENTRY && (
            <TextField
              label="Expression"
              help="N may be the sides (`3dNkh1 > 3dNkl1`), the number of dice (`Nd6kh1`) or a bonus (`d20+N >= 15`). A comparison gives a chance, and anything else a mean."
              value={expression}
              onChange={(expression) => editFields({ expression })}
            />
          )}
          {selectedEntry && (
            <VariableInputs
              variables={(formula ?? selectedEntry).variables}
              values={values}
              onChange={setValue}
            />
          )}
          <Status query={query} />
        </div>
        {formula && <FormulaResult formula={formula} />}
      </Results>
    </>
  );
}

function VariableInputs({ variables, values, onChange }) {
  return (
    <>
      <div class="variables">
        {variables.map(({ name, meaning }) => (
          <TextField
            key={name}
            label={[<var>{name}</var>, " ", meaning]}
            placeholder="any"
            value={values[name] ?? ""}
            onChange={(value) => onChange(name, value)}
          />
        ))}
      </div>
      <small class="muted">
        <Message text="Leave a box empty to keep its letter. A range such as `1..10` or a list such as `4,6,8` gives a table." />
      </small>
    </>
  );
}

function FormulaResult({ formula }) {
  const { results, rows, domain, why, cells, notes } = formula;
  const cellReferences = Object.entries(cells).map(([name, cell]) => `${name} in ${cell}`);
  const spreadsheetLabel = cellReferences.length
    ? `Spreadsheet, with ${cellReferences.join(", ")}`
    : "Spreadsheet";
  return (
    <>
      {results.map(({ name, latex, shown, edges }) => (
        <div class="equation">
          <Typeset latex={`\\text{${name}} = ${latex}`} />
          {shown !== null && <p class="value">= {shown}</p>}
          <EdgeCases edgeCases={edges} />
        </div>
      ))}
      {domain.length > 0 && <p class="muted">Needs {formatRelations(domain.join(", "))}.</p>}
      <Notes notes={notes} />
      <p class="explanation">{why}</p>
      {rows.length > 0 && <ValueTable formula={formula} />}
      <h3>To copy</h3>
      {results.map(({ name, formula, latex, spreadsheet }) => (
        <details open={results.length === 1}>
          <summary>{name}</summary>
          {spreadsheet && <CopyableText label={spreadsheetLabel} text={spreadsheet} />}
          <CopyableText label="LaTeX" text={latex} />
          <CopyableText label="Python" text={formula} />
        </details>
      ))}
    </>
  );
}

function CopyableText({ label, text }) {
  return (
    <div class="copyable" role="group" aria-label={label}>
      <span>{label}</span>
      <code>{text}</code>
      <CopyButton getText={() => text} />
    </div>
  );
}

function ValueTable({ formula: { rows, varied: variedNames, results } }) {
  return (
    <div class="list">
      <table>
        <thead>
          <tr>
            {variedNames.map((name) => (
              <th class="number">
                <var>{name}</var>
              </th>
            ))}
            {results.map(({ name }) => (
              <th>{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(({ given, results: cells }) => (
            <tr>
              {variedNames.map((name) => (
                <th scope="row" class="number narrow">
                  {given[name]}
                </th>
              ))}
              {cells.map(({ shown, latex, edges, float }, index) => (
                <td>
                  {results[index].is_chance && shown && (
                    <span class="meter" style={{ "--fraction": float }} />
                  )}
                  {shown ?? <Typeset latex={latex} />}
                  <EdgeCases edgeCases={edges} />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

const formatRelations = (text) => text.replaceAll(">=", "≥").replaceAll("<=", "≤").replaceAll("!=", "≠");

function EdgeCases({ edgeCases = [] }) {
  return edgeCases.map((edgeCase) => (
    <p class="muted">{`It is ${edgeCase.value} if ${formatRelations(edgeCase.if)}.`}</p>
  ));
}

/** If KaTeX cannot be downloaded, the LaTeX source is displayed. */
function Typeset({ latex }) {
  const containerRef = useRef();
  useEffect(() => {
    const container = containerRef.current;
    // Unlike display mode, inline mode can break a long polynomial across lines.
    import("katex").then(
      (katex) => katex.render(`\\displaystyle ${latex}`, container, { throwOnError: false }),
      () => (container.textContent = latex),
    );
  }, [latex]);
  return <div class="typeset" ref={containerRef} />;
}
