// The Odds tab: a program or table notation and its parameters, beside the distribution or the sweep.

import { useMemo, useRef, useState } from "preact/hooks";
import { useAction, useQuery } from "../backend/request.js";
import { Results, Status } from "../backend/status.jsx";
import { downloadChartImage } from "../chart/image_export.js";
import { Checkbox, Icon, Notes, RadioGroup, Select, createFieldBinder, downloadCsv } from "../controls.jsx";
import { toggleItem } from "../format.js";
import {
  Distribution,
  VIEW_LABELS,
  getSeriesKey,
  listDistributionNotes,
  useDistributionModel,
} from "../odds/distribution.jsx";
import { Editor } from "../odds/editor.jsx";
import { detectLanguage } from "../odds/languages.js";
import { BandsAndTarget, ParameterList, omitKeys } from "../odds/parameters.jsx";
import { sendOddsInput } from "../odds/query.js";
import { selectOddsInput } from "../odds/requests.js";
import { formatParameters } from "../sweep/model.js";
import { StatisticInput, Sweep, useSweepLayout } from "../sweep/sweep.jsx";
import { Tuning } from "../sweep/tuning.jsx";

const DIALECT_LABELS = {
  "": "No dialect",
  roll20: "Roll20",
  foundry: "Foundry",
  avrae: "Avrae",
  "rpg-dice-roller": "RPG Dice Roller",
};

const stringifyValues = (object) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, String(value)]));

/** Return the query for `input`, and the declarations of its parameters. */
function useOddsQuery(input, editFields) {
  const [declarations, setDeclarations] = useState([]);
  function updateDeclarations(newDeclarations) {
    // Editing `N: 5` in a program must take effect, so it replaces the value that the slider set.
    const editedNames = newDeclarations
      .filter(({ name, default: value }) =>
        declarations.some((old) => old.name === name && value !== null && old.default !== value),
      )
      .map(({ name }) => name);
    if (editedNames.some((name) => Object.hasOwn(input.parameters, name))) {
      editFields({ parameters: omitKeys(input.parameters, editedNames) });
    }
    setDeclarations(newDeclarations);
  }
  const query = useQuery(input, {
    send: (request, signal) => sendOddsInput(request, signal, updateDeclarations),
    debounceKey: input && JSON.stringify([input.text, input.ranges, input.bands, input.statistic]),
    keepResultOnError: true,
  });
  return [query, input ? declarations : []];
}

export function OddsTab({ fields, editFields, setView, previewOdds, documentId }) {
  const input = fields.text.trim() ? selectOddsInput(fields) : null;
  const [query, declarations] = useOddsQuery(input, editFields);
  const { result } = query;
  const isSweepResult = result?.request.tool === "sweep";
  const distribution = useDistributionModel(isSweepResult ? null : result, fields.transposed, fields.hidden);
  const sweep = useSweepLayout(isSweepResult ? result : null, fields.hidden);
  const chart = (distribution ?? sweep)?.chart;
  const isSweeping = declarations.some(({ name }) => fields.swept.includes(name));
  const isReady = Boolean(distribution ?? sweep) && !query.isStale;
  const exportAction = useAction(JSON.stringify(input), sendOddsInput);
  const bindView = createFieldBinder(fields, setView);

  const exportCsv = () =>
    exportAction.start({ ...input, csv: true }, ({ csv }) => downloadCsv("odds.csv", csv));
  function toggleSeries(index) {
    const keys = chart.names.map(getSeriesKey);
    setView({ hidden: toggleItem(fields.hidden, keys[index]).filter((key) => keys.includes(key)) });
  }
  function openCell(parameters) {
    const { text, dialect, bands } = result.request;
    previewOdds(
      { text, dialect, bands, parameters: stringifyValues(parameters) },
      formatParameters(parameters),
    );
  }
  const applyCandidate = ({ parameters, bands }) =>
    editFields({
      parameters: { ...fields.parameters, ...stringifyValues(parameters) },
      swept: [],
      bands: fields.bands || (bands ?? ""),
    });

  const notes = [
    ...(result?.notes ?? []),
    ...(distribution ? listDistributionNotes(distribution) : (sweep?.model.listFailures() ?? [])),
  ];
  return (
    <>
      <InputPane
        {...{ fields, editFields, documentId, input, query, declarations, notes }}
        canRoll={isReady && !isSweeping}
      />
      <Results query={query} class="odds">
        <div class="toolbar never-stale">
          {!isSweeping && (
            <>
              <RadioGroup label="View" options={VIEW_LABELS} {...bindView("view")} />
              <Checkbox label="Transposed" disabled={fields.view === "summary"} {...bindView("transposed")} />
              <Checkbox label="Fractions" {...bindView("exact")} />
              <Checkbox label="Chart" {...bindView("chart")} />
            </>
          )}
          {isSweeping && !fields.bands.trim() && (
            <StatisticInput {...createFieldBinder(fields, editFields)("statistic")} />
          )}
          {isSweeping && <span class="muted">Click a cell for its odds.</span>}
          <div class="exports" role="group" aria-label="Export">
            <Icon name="download" />
            <button class="borderless" disabled={!isReady} onClick={exportCsv}>
              CSV
            </button>
            {["png", "svg"].map((format) => (
              <button
                class="borderless"
                disabled={!isReady || !chart}
                onClick={() => downloadChartImage(format, chart)}
              >
                {format.toUpperCase()}
              </button>
            ))}
          </div>
        </div>
        {exportAction.isStale && <Status query={exportAction} activity="Writing the CSV" />}
        {result && (query.error || query.isCancelled) && (
          <p class="stale-label never-stale">This is the result of an earlier input.</p>
        )}
        {input && fields.target.trim() && !query.error && (
          <Tuning input={{ ...input, target: fields.target }} onApply={applyCandidate} />
        )}
        {distribution && (
          <Distribution model={distribution} showChart={fields.chart} onToggleSeries={toggleSeries} />
        )}
        {sweep && <Sweep layout={sweep} onToggleSeries={toggleSeries} onOpenCell={openCell} />}
        {!distribution && !sweep && !query.isStale && <Placeholder />}
      </Results>
    </>
  );
}

function InputPane({ fields, editFields, documentId, input, query, declarations, notes, canRoll }) {
  const language = useMemo(() => detectLanguage(fields.text), [fields.text]);
  const inputKey = JSON.stringify(input);
  const rollAction = useAction(inputKey, sendOddsInput);
  const [lastRoll, setLastRoll] = useState();
  const editorRef = useRef();
  const rollDice = () =>
    rollAction.start({ ...input, roll: true }, ({ rolls }) => setLastRoll({ inputKey, rolls }));
  return (
    <section
      class="inputs program"
      aria-label="Input"
      data-focus-scope
      onClick={(event) => event.target === event.currentTarget && editorRef.current.focus()}
    >
      <div class="toolbar">
        <span class="language">
          Read as <strong>{language === "anydice" ? "an AnyDice program" : "table notation"}</strong>
        </span>
        {language === "notation" && (
          <div class="buttons">
            <Select
              label="Dialect"
              options={DIALECT_LABELS}
              {...createFieldBinder(fields, editFields)("dialect")}
            />
            <button disabled={!canRoll} onClick={rollDice}>
              Roll
            </button>
          </div>
        )}
      </div>
      <Editor
        documentId={documentId}
        text={fields.text}
        language={language}
        error={query.error}
        onChange={(text) => editFields({ text })}
        onRun={query.rerun}
        commandsRef={editorRef}
      />
      {declarations.length > 0 && <ParameterList {...{ declarations, language, fields, editFields }} />}
      <Status query={query} onLocateError={() => editorRef.current.selectError()} />
      {rollAction.isStale && <Status query={rollAction} activity="Rolling" />}
      {lastRoll?.inputKey === inputKey && <Rolls rolls={lastRoll.rolls} />}
      <BandsAndTarget fields={fields} editFields={editFields} />
      {!query.error && !query.isCancelled && <Notes notes={notes} />}
    </section>
  );
}

function Rolls({ rolls }) {
  return (
    <ul class="notes rolls" aria-label="Rolls" aria-live="polite" tabindex="0">
      {rolls.map(({ name, working, total }) => (
        <li>
          {name}: {working} = <strong>{total}</strong>
        </li>
      ))}
    </ul>
  );
}

function Placeholder() {
  return (
    <p class="placeholder">
      Type table notation such as <code>4d6kh3</code>, one expression a line, or an AnyDice program such as{" "}
      <code>output 3d6</code>. A name in capitals, as in <code>Nd6+BONUS</code>, gets a slider.
    </p>
  );
}
