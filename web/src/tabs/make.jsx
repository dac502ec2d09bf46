// The Make a die tab: the printable card, and buttons for entering real rolls.

import { useQuery } from "../backend/request.js";
import { Results, Status } from "../backend/status.jsx";
import { Form, Notes, RadioGroup, Reading, TextField, createFieldBinder } from "../controls.jsx";
import { createRange } from "../format.js";
import { Card } from "./card.jsx";

const METHOD_LABELS = { table: "Table", factor: "Factor", fewest: "Fewest rolls" };
const METHOD_DESCRIPTIONS = {
  table: "One throw and one lookup: the easiest at the table.",
  factor: "One die for each factor, and only what missed is rolled again.",
  fewest: "As few rolls as possible, in more steps.",
};
const MAX_FACE_BUTTON_COUNT = 100;

export function MakeTab({ fields, editFields }) {
  const { method, rolls } = fields;
  const query = useQuery({ ...fields, tool: "make", factors: method === "factor" ? fields.factors : "" });
  const bindField = createFieldBinder(fields, (changes) => editFields({ ...changes, rolls: "" }));
  const { result } = query;
  return (
    <>
      <Form title="Make a die" description="Roll any die, exactly fairly, with the dice you own.">
        <TextField
          label="I need"
          help="`d33` `2d6` `35%` `2/7` `goblin:3, orc:2, dragon:1`"
          {...bindField("target")}
        />
        <TextField
          label="I have"
          help="`d6` `d8, d20` `coin` or `standard` for d4 to d20"
          {...bindField("dice")}
        />
        <div class="field">
          <span>Method</span>
          <RadioGroup label="Method" options={METHOD_LABELS} {...bindField("method")} />
          <small>{METHOD_DESCRIPTIONS[method]}</small>
        </div>
        <div class="field-pair">
          <TextField label="Results at once" placeholder="1" inputmode="numeric" {...bindField("count")} />
          {method === "factor" && (
            <TextField label="Factors" placeholder="cheapest" {...bindField("factors")} />
          )}
        </div>
        <Status query={query} />
        {!query.isStale && <Notes notes={result.notes} />}
      </Form>
      <Results query={query}>
        {result && <Reading sentences={result.reading} />}
        {/* An invalid roll is an error too, and can only be corrected while its input is displayed. */}
        {(result || rolls) && (
          <RollEntry progress={result} rolls={rolls} onChange={(rolls) => editFields({ rolls })} />
        )}
        {result && <Card html={result.card} />}
      </Results>
    </>
  );
}

/** `progress` is the state of the plan after `rolls`, or undefined if the input is invalid. */
function RollEntry({ progress, rolls, onChange }) {
  const rolledFaces = rolls.split(/[\s,;]+/).filter(Boolean);
  const { next: nextDie, text, working, unused: unusedCount } = progress ?? {};
  const buttonCount = nextDie && nextDie.die <= MAX_FACE_BUTTON_COUNT ? nextDie.die : 0;
  const faces = buttonCount === 2 ? ["H", "T"] : createRange(1, buttonCount + 1);
  const setRolledFaces = (newFaces) => onChange(newFaces.join(", "));
  return (
    <div class="roll-entry never-stale" data-focus-scope>
      <div aria-live="polite">
        <h2 class={progress && !nextDie ? "final" : ""}>{text}</h2>
        <p class="muted">
          {working || (nextDie && (buttonCount ? "Tap the face that it shows." : "Type what it shows."))}
          {unusedCount > 0 && ` Not needed: ${rolledFaces.slice(-unusedCount).join(", ")}.`}
        </p>
      </div>
      {buttonCount > 0 && (
        <div
          class="faces"
          role="group"
          aria-label={`Faces of the ${nextDie.name}`}
          data-colour={nextDie.label}
        >
          {faces.map((face) => (
            <button onClick={() => setRolledFaces([...rolledFaces, face])} data-focus-fallback>
              {face}
            </button>
          ))}
        </div>
      )}
      <div class="toolbar">
        <TextField label="Rolls so far" value={rolls} onChange={onChange} />
        <button disabled={!rolledFaces.length} onClick={() => setRolledFaces(rolledFaces.slice(0, -1))}>
          Undo
        </button>
        <button
          class={nextDie ? "" : "primary"}
          disabled={!rolledFaces.length}
          onClick={() => setRolledFaces([])}
          data-focus-fallback
        >
          Start again
        </button>
      </div>
    </div>
  );
}
