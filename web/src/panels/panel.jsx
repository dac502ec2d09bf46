// The side panel: examples, the language references, or drafts.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import anydiceHtml from "../../../docs/reference/anydice.md";
import notationHtml from "../../../docs/reference/notation.md";
import { IconButton, RadioGroup } from "../controls.jsx";
import { detectLanguage } from "../odds/languages.js";
import { DraftList } from "./drafts.jsx";
import examples from "./examples.json";

export const PANEL_TITLES = { examples: "Examples", reference: "Reference", drafts: "Drafts" };
const PANEL_COMPONENTS = { examples: ExampleList, reference: Reference, drafts: DraftList };

export function Panel({ name, workspace, onClose }) {
  const panelRef = useRef();
  useLayoutEffect(() => panelRef.current.focus(), []);
  function closePanel() {
    onClose();
    document.getElementById(`open-${name}`).focus();
  }
  function openState(state, draft) {
    workspace.openState(state, draft);
    const coversTab = getComputedStyle(panelRef.current).position === "absolute";
    if (coversTab) closePanel();
  }
  function handleKey(event) {
    if (event.key !== "Escape" || event.defaultPrevented) return;
    event.preventDefault(); // so that no run is cancelled
    closePanel();
  }
  const Content = PANEL_COMPONENTS[name];
  return (
    <aside
      aria-label={PANEL_TITLES[name]}
      ref={panelRef}
      tabindex="-1"
      onKeyDown={handleKey}
      data-focus-scope
    >
      <div class="toolbar">
        <h2>{PANEL_TITLES[name]}</h2>
        <IconButton icon="close" label="Close" onClick={closePanel} />
      </div>
      <Content workspace={workspace} openState={openState} />
    </aside>
  );
}

function ExampleList({ workspace: { state }, openState }) {
  // The order is fixed while the panel is open, so that the clicked example does not move.
  const [groups] = useState(() =>
    examples.toSorted((first, second) => (second.tab === state.tab) - (first.tab === state.tab)),
  );
  return groups.map(({ group, tab, items }) => (
    <section class="gallery" key={group}>
      <h3>{group}</h3>
      {items.map(({ title, description, fields }) => (
        <button class="item" onClick={() => openState({ ...state, tab, [tab]: fields })}>
          <strong>{title}</strong>
          <span>{description}</span>
        </button>
      ))}
    </section>
  ));
}

function Reference({ workspace: { state } }) {
  const [language, setLanguage] = useState(() =>
    state.tab === "odds" ? detectLanguage(state.odds.text) : "notation",
  );
  const options = { anydice: "AnyDice programs", notation: "Table notation" };
  return (
    <>
      <RadioGroup label="Language" options={options} value={language} onChange={setLanguage} />
      {/* The project's own manual, converted to HTML by reference_plugin.js. */}
      <article
        class="manual"
        dangerouslySetInnerHTML={{ __html: language === "anydice" ? anydiceHtml : notationHtml }}
      />
    </>
  );
}
