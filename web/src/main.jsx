// The page: a header, the current tab, and a side panel.

import { render } from "preact";
import { useEffect, useErrorBoundary, useState } from "preact/hooks";
import { CopyButton, Icon, IconButton } from "./controls.jsx";
import { installFocusRecovery } from "./focus.js";
import { PreviewDialog } from "./odds/preview.jsx";
import { PANEL_TITLES, Panel } from "./panels/panel.jsx";
import { createLink } from "./store/link.js";
import { TAB_TITLES, selectCurrentTab } from "./store/state.js";
import { useWorkspace } from "./store/workspace.js";
import { FormulasTab } from "./tabs/formulas.jsx";
import { MakeTab } from "./tabs/make.jsx";
import { MatchTab } from "./tabs/match.jsx";
import { OddsTab } from "./tabs/odds.jsx";
import { RangeTab } from "./tabs/range.jsx";
import { RelabelTab } from "./tabs/relabel.jsx";
import { TableTab } from "./tabs/table.jsx";
import { ThemeContext, useTheme } from "./theme.js";
import "./styles/base.css";
import "./styles/layout.css";
import "./styles/odds.css";
import "./styles/sweep.css";
import "./styles/tabs.css";

const TAB_COMPONENTS = {
  odds: OddsTab,
  make: MakeTab,
  table: TableTab,
  range: RangeTab,
  match: MatchTab,
  relabel: RelabelTab,
  formulas: FormulasTab,
};

function App() {
  const workspace = useWorkspace();
  const [theme, selectTheme] = useTheme();
  const [openPanel, setOpenPanel] = useState(null);
  const { state, notice, generation } = workspace;
  const otherTheme = theme === "dark" ? "light" : "dark";
  document.title = `${TAB_TITLES[state.tab]} · dicewright`;

  function selectTab(tab) {
    workspace.selectTab(tab);
    if (innerWidth < 800) setOpenPanel(null); // the panel would cover the whole tab
  }

  return (
    <ThemeContext.Provider value={theme}>
      <header>
        <h1>
          <img src={document.querySelector("link[rel=icon]").href} alt="" />
          dicewright
        </h1>
        <TabList currentTab={state.tab} onSelect={selectTab} />
        <div class="actions">
          {Object.entries(PANEL_TITLES).map(([name, title]) => (
            <button
              class="borderless"
              id={`open-${name}`}
              aria-expanded={openPanel === name}
              onClick={() => setOpenPanel(openPanel === name ? null : name)}
            >
              <Icon name={name} />
              <span>{title}</span>
            </button>
          ))}
          <IconButton
            icon={otherTheme}
            label={`Use the ${otherTheme} theme`}
            onClick={() => selectTheme(otherTheme)}
          />
          <CopyButton
            class="primary copy-link"
            icon="link"
            label="Copy link"
            title="Copies this tab only. Drafts has a link to all tabs."
            getText={() => createLink(selectCurrentTab(state))}
          />
        </div>
      </header>
      {notice && (
        <p class="notice" role="alert">
          {notice}
          <IconButton icon="close" label="Dismiss" onClick={() => workspace.setNotice()} />
        </p>
      )}
      <div class="body">
        <main role="tabpanel" aria-labelledby={`tab-${state.tab}`} data-focus-scope>
          <CurrentTab key={`${state.tab} ${generation}`} workspace={workspace} />
        </main>
        {openPanel && (
          <Panel key={openPanel} name={openPanel} workspace={workspace} onClose={() => setOpenPanel(null)} />
        )}
      </div>
    </ThemeContext.Provider>
  );
}

function CurrentTab({ workspace }) {
  const { state, editFields, setView, generation } = workspace;
  const [preview, setPreview] = useState();
  const previewOdds = (fields, title) => setPreview({ fields, title });
  const [renderError, resetError] = useErrorBoundary(console.error);
  useEffect(() => void (renderError && resetError()), [state]);
  if (renderError) {
    return (
      <p class="placeholder">This is a bug in dicewright, and your work is safe: {String(renderError)}</p>
    );
  }
  const Content = TAB_COMPONENTS[state.tab];
  return (
    <>
      <Content
        fields={state[state.tab]}
        editFields={editFields}
        setView={setView}
        previewOdds={previewOdds}
        documentId={generation}
      />
      {preview && <PreviewDialog {...preview} onClose={() => setPreview()} />}
    </>
  );
}

function TabList({ currentTab, onSelect }) {
  const tabs = Object.keys(TAB_TITLES);
  function handleKey(event) {
    const index = tabs.indexOf(currentTab);
    const nextIndex = { ArrowLeft: index - 1, ArrowRight: (index + 1) % tabs.length, Home: 0, End: -1 }[
      event.key
    ];
    if (nextIndex === undefined) return;
    event.preventDefault();
    onSelect(tabs.at(nextIndex));
    document.getElementById(`tab-${tabs.at(nextIndex)}`).focus();
  }
  return (
    <nav role="tablist" onKeyDown={handleKey}>
      {tabs.map((tab) => (
        <button
          role="tab"
          id={`tab-${tab}`}
          aria-selected={tab === currentTab}
          tabindex={tab === currentTab ? 0 : -1}
          onClick={() => onSelect(tab)}
        >
          {TAB_TITLES[tab]}
        </button>
      ))}
    </nav>
  );
}

installFocusRecovery();
render(<App />, document.getElementById("app"));
