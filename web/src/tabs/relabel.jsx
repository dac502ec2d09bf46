// The Relabel tab: other face values that give the same distribution of totals.

import { useQuery } from "../backend/request.js";
import { Results, Status } from "../backend/status.jsx";
import { Checkbox, Form, TextField, createFieldBinder } from "../controls.jsx";
import { formatCount } from "../format.js";

const MAX_RENDERED_FACE_COUNT = 5000; // over all sets

export function RelabelTab({ fields, editFields, previewOdds }) {
  const query = useQuery({ ...fields, tool: "relabel" });
  const bindField = createFieldBinder(fields, editFields);
  return (
    <>
      <Form
        title="Relabel dice"
        description="Other ways to number the faces, with the same odds for every total."
      >
        <TextField label="Dice" help="`2d6`, `3d8`, or `d4+d12`" {...bindField("dice")} />
        <Checkbox label="Also dice of other sizes" {...bindField("anySizes")} />
        <Status query={query} />
      </Form>
      <Results query={query}>
        {query.result && <DiceSets sets={query.result.sets} onPreview={previewOdds} />}
      </Results>
    </>
  );
}

function DiceSets({ sets, onPreview }) {
  const renderedSets = sets.slice(0, Math.ceil(MAX_RENDERED_FACE_COUNT / sets[0].flat().length));
  return (
    <>
      <h2>
        {sets.length > 1
          ? `${formatCount(sets.length)} sets give these totals.`
          : "No other set gives these totals."}
        {renderedSets.length < sets.length && ` This lists ${renderedSets.length}.`}
      </h2>
      {renderedSets.map((dice) => (
        <div class="dice-set">
          <div>
            {dice.map((faces) => (
              <p>{faces.map((face) => [<span>{face}</span>, " "])}</p>
            ))}
          </div>
          <button
            aria-haspopup="dialog"
            onClick={() => onPreview({ text: dice.map((faces) => `d{${faces}}`).join(" + ") })}
          >
            Show odds
          </button>
        </div>
      ))}
    </>
  );
}
