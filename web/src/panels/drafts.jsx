// The Drafts panel: opening, naming, deleting, exporting and importing drafts.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { CopyButton, IconButton, downloadFile } from "../controls.jsx";
import { truncateText } from "../format.js";
import { exportDrafts, importDrafts, listDrafts } from "../store/drafts.js";
import { createLink } from "../store/link.js";
import { TAB_TITLES, describeTab } from "../store/state.js";

const dateFormat = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

const formatDraftCount = (count) => `${count} ${count === 1 ? "draft" : "drafts"}`;
const getDraftTitle = ({ name, state, titleTab }) =>
  name || truncateText(describeTab(state, titleTab), 90) || "Empty";
const downloadDrafts = (fileName, drafts) =>
  downloadFile(`${fileName}.json`, "application/json", exportDrafts(drafts));

export function DraftList({ workspace, openState }) {
  const drafts = listDrafts();
  const readableDrafts = drafts.filter(({ state }) => state);
  const fileInputRef = useRef();
  const [importStatus, setImportStatus] = useState();

  async function importFile({ target: input }) {
    const [file] = input.files;
    try {
      const { importedCount, duplicateCount } = importDrafts(await file.text());
      const duplicates = duplicateCount
        ? ` Skipped ${formatDraftCount(duplicateCount)} that you already have.`
        : "";
      setImportStatus({ text: `Imported ${formatDraftCount(importedCount)}.${duplicates}` });
    } catch (error) {
      const cause =
        error instanceof DOMException ? "The browser's storage is full or disabled." : error.message;
      setImportStatus({ text: `${file.name} could not be imported. ${cause}`, isError: true });
    }
    input.value = "";
  }

  return (
    <section class="gallery" onClickCapture={() => setImportStatus()}>
      <p class="muted">
        What you type is saved in this browser as you go. Each visit, link or example starts a new draft.
      </p>
      <div class="buttons">
        <button class="primary" onClick={() => openState({ tab: "odds", odds: {} })}>
          New draft
        </button>
        {!workspace.draft && <button onClick={workspace.saveAsDraft}>Save as a draft</button>}
        <button
          disabled={!readableDrafts.length}
          onClick={() => downloadDrafts("dicewright-drafts", readableDrafts)}
        >
          Export all
        </button>
        <button onClick={() => fileInputRef.current.click()}>Import</button>
        <CopyButton icon="link" label="Link to all tabs" getText={() => createLink(workspace.state)} />
        <input type="file" accept=".json,application/json" hidden ref={fileInputRef} onChange={importFile} />
      </div>
      <p class={importStatus?.isError ? "error" : ""} aria-live="polite">
        {importStatus?.text}
      </p>
      {drafts.map((draft) => (
        <DraftRow key={draft.id} draft={draft} workspace={workspace} openState={openState} />
      ))}
    </section>
  );
}

function DraftRow({ draft, workspace, openState }) {
  const [isRenaming, setIsRenaming] = useState(false);
  const { id, state, titleTab, saved } = draft;
  const title = state ? getDraftTitle(draft) : "Saved by another release";
  function finishRenaming(name) {
    setIsRenaming(false);
    if (name.trim() !== draft.name) workspace.renameDraft(draft, name.trim());
  }
  const confirmDeletion = () =>
    confirm(`Delete “${title}”? That cannot be undone.`) && workspace.removeDraft(draft);
  return (
    <div class="draft" role="group" aria-label={title} data-focus-scope>
      {isRenaming ? (
        <NameInput initialName={draft.name} onFinish={finishRenaming} />
      ) : (
        <button
          class="item"
          disabled={!state}
          aria-current={id === workspace.draft?.id}
          onClick={() => openState(state, draft)}
          data-focus-fallback
        >
          <strong>{title}</strong>
          <span>
            {state
              ? `${TAB_TITLES[titleTab]} · ${dateFormat.format(saved)}`
              : "Update dicewright to open it."}
          </span>
        </button>
      )}
      <IconButton icon="rename" label="Rename draft" disabled={!state} onClick={() => setIsRenaming(true)} />
      <IconButton
        icon="download"
        label="Export draft"
        disabled={!state}
        onClick={() => downloadDrafts(draft.name || "dicewright-draft", [draft])}
      />
      <IconButton icon="delete" label="Delete draft" onClick={confirmDeletion} />
    </div>
  );
}

/** Enter, Escape or leaving the input calls `onFinish(name)`. Escape restores `initialName` first. */
function NameInput({ initialName, onFinish }) {
  const inputRef = useRef();
  useLayoutEffect(() => {
    inputRef.current.focus();
    inputRef.current.select();
  }, []);
  function handleKey(event) {
    if (!["Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "Escape") event.target.value = initialName; // removing the input blurs it
    onFinish(event.target.value);
  }
  return (
    <div class="field">
      <input
        ref={inputRef}
        aria-label="Draft name"
        placeholder="Name"
        maxlength="200"
        defaultValue={initialName}
        onKeyDown={handleKey}
        onBlur={(event) => onFinish(event.target.value)}
      />
    </div>
  );
}
