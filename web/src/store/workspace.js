// The displayed state, synchronized with the address bar, the history entry and a draft.

import { useEffect, useReducer, useState } from "preact/hooks";
import { createId, deleteDraft, listDrafts, readDraft, writeDraft } from "./drafts.js";
import { decodeFragment, encodeFragment } from "./link.js";
import { listChangedTabs, normalizeState, selectCurrentTab } from "./state.js";

const HISTORY_DEBOUNCE_MS = 350; // Safari allows 100 calls of replaceState in 30 s
const WINDOW_ID = createId();

const STORAGE_NOTICE = "The browser's storage is full or disabled, so no draft is saved. Keep the link.";
const DELETED_NOTICE = "This draft was deleted in another window. Editing here starts a new draft.";
const FORKED_NOTICE =
  "This draft was edited in another window. The work in this window is now a separate draft.";

class Workspace {
  /** Incremented whenever another link, example or draft replaces the state. */
  generation = 0;

  constructor(rerender) {
    this.rerender = rerender;
    this.load();
  }

  /**
   * Load the state of the history entry, or else of the URL fragment, or else of the latest draft.
   * Only a history entry continues its draft. Otherwise the first edit starts a new one, so that typing over
   * yesterday's work does not erase it.
   */
  load() {
    clearTimeout(this.historyTimer);
    const drafts = listDrafts().filter((draft) => draft.state);
    const entry = history.state;
    const draft = drafts.find(({ id, writer }) => id === entry?.draft && writer === entry.writer);
    let state = draft?.state ?? entry?.state;
    let notice;
    try {
      if (!state && location.hash.length > 1) state = decodeFragment(location.hash);
    } catch (error) {
      notice = error.message;
    }
    this.#replaceState(state ?? drafts[0]?.state, draft, notice);
  }

  /** Change input fields of the current tab. */
  editFields = (fields) => this.#updateState(this.#mergeFields(fields), true);

  /** Change view fields of the current tab. This updates an existing draft but does not start one. */
  setView = (fields) => this.#updateState(this.#mergeFields(fields), false);

  selectTab = (tab) => this.#updateState({ ...this.state, tab }, false);

  /** Display an example or a draft in a new history entry. The previous state stays in its own draft. */
  openState(state, draft) {
    this.writeHistory();
    this.#replaceState(state, draft);
    history.pushState(null, "");
    this.writeHistory();
    this.rerender();
  }

  saveAsDraft = () => this.#updateState(this.state, true);

  renameDraft({ id }, name) {
    const draft = readDraft(id);
    try {
      if (draft) writeDraft({ ...draft, name });
    } catch {
      this.notice = STORAGE_NOTICE;
    }
    this.rerender();
  }

  /** Delete `draft`. If it is displayed, clear the page too, or the next edit would store its text again. */
  removeDraft(draft) {
    deleteDraft(draft);
    if (draft.id === this.draft?.id) {
      this.#replaceState({ tab: this.state.tab });
      this.writeHistory();
    }
    this.rerender();
  }

  /** The address bar is a link too, so it gets the current tab only. The history entry keeps the rest. */
  writeHistory() {
    clearTimeout(this.historyTimer);
    const entry = { draft: this.draft?.id, writer: this.draft?.writer, state: this.state };
    history.replaceState(entry, "", encodeFragment(selectCurrentTab(this.state)));
  }

  setNotice(notice) {
    this.notice = notice;
    this.rerender();
  }

  /** If another window replaced the input in this window's draft, store that input again as a copy. */
  handleStorageChange() {
    const { draft } = this;
    const storedDraft = this.#reconcileDraft();
    if (draft && storedDraft && !this.draft) {
      this.notice = FORKED_NOTICE;
      this.#saveDraft({ titleTab: draft.titleTab, name: draft.name && `${draft.name} (copy)` });
    }
    if (draft && !storedDraft) this.notice = DELETED_NOTICE;
    if (draft) this.#scheduleHistoryWrite();
    this.rerender();
  }

  /** Adopt the stored version of the draft if it has the same input, and otherwise detach from it. */
  #reconcileDraft() {
    if (!this.draft) return undefined;
    const storedDraft = readDraft(this.draft.id);
    const isUnchanged = storedDraft?.state && !listChangedTabs(storedDraft.state, this.draft.state).length;
    this.draft = isUnchanged ? storedDraft : undefined;
    return storedDraft;
  }

  #replaceState(state, draft, notice) {
    Object.assign(this, { state: normalizeState(state), draft, notice, generation: this.generation + 1 });
  }

  #mergeFields(fields) {
    const { tab } = this.state;
    return { ...this.state, [tab]: { ...this.state[tab], ...fields } };
  }

  #updateState(state, isEdit) {
    this.state = normalizeState(state);
    if (isEdit) this.notice = undefined;
    this.#reconcileDraft();
    if (isEdit || this.draft) this.#saveDraft(this.draft ?? { titleTab: this.state.tab, name: "" });
    this.#scheduleHistoryWrite();
    this.rerender();
  }

  #saveDraft(draft) {
    try {
      this.draft = writeDraft({ ...draft, saved: Date.now(), writer: WINDOW_ID, state: this.state });
    } catch {
      this.draft = undefined;
      this.notice = STORAGE_NOTICE;
    }
  }

  #scheduleHistoryWrite() {
    // A reload must find the draft at once; the link can follow.
    const { draft: id, writer } = history.state ?? {};
    if (id !== this.draft?.id || writer !== this.draft?.writer) this.writeHistory();
    clearTimeout(this.historyTimer);
    this.historyTimer = setTimeout(() => this.writeHistory(), HISTORY_DEBOUNCE_MS);
  }
}

export function useWorkspace() {
  const [, rerender] = useReducer((renderCount) => renderCount + 1, 0);
  const [workspace] = useState(() => new Workspace(rerender));
  useEffect(() => {
    addEventListener("popstate", () => {
      workspace.load();
      rerender();
    });
    addEventListener("storage", () => workspace.handleStorageChange());
  }, []);
  return workspace;
}
