// Drafts in localStorage, one key each, and as a file.
// A stored record is {version, saved, name, titleTab, writer, state}; version 1 has only `saved` and `state`.
// Users keep drafts, so every earlier version must still open, and only the user deletes one.

import { STATE_VERSION, TAB_TITLES, listChangedTabs, migrateState } from "./state.js";

const KEY_PREFIX = "dicewright.draft.";
const FILE_FORMAT = "dicewright-drafts";
const FILE_VERSION = 1;

export const createId = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

/** Return the fields of a draft, or null if this release cannot read `record`. */
function parseRecord(record) {
  if (![1, STATE_VERSION].includes(record?.version) || !record.state) return null;
  const state = migrateState(record.state, record.version);
  return {
    saved: new Date(Number(record.saved)).getTime() || 0,
    name: typeof record.name === "string" ? record.name : "",
    titleTab: Object.keys(TAB_TITLES).includes(record.titleTab) ? record.titleTab : state.tab,
    writer: record.writer,
    state,
  };
}

/** Return the draft with this `id`, or undefined if there is none. An unreadable draft has no `state`. */
export function readDraft(id) {
  const json = localStorage.getItem(KEY_PREFIX + id);
  if (json === null) return undefined;
  try {
    return { id, saved: 0, ...parseRecord(JSON.parse(json)) };
  } catch {
    return { id, saved: 0 };
  }
}

/** Return every draft, most recently saved first. */
export function listDrafts() {
  try {
    return Object.keys(localStorage)
      .filter((key) => key.startsWith(KEY_PREFIX))
      .flatMap((key) => readDraft(key.slice(KEY_PREFIX.length)) ?? [])
      .sort((first, second) => second.saved - first.saved);
  } catch {
    return []; // storage is disabled, which the first save reports
  }
}

/** Store `draft`, under a new id if it has none, and return it with its id. */
export function writeDraft({ id = createId(), ...fields }) {
  localStorage.setItem(KEY_PREFIX + id, JSON.stringify({ version: STATE_VERSION, ...fields }));
  return { id, ...fields };
}

export function deleteDraft({ id }) {
  localStorage.removeItem(KEY_PREFIX + id);
}

/** Return the text of a file that holds `drafts`. */
export function exportDrafts(drafts) {
  const records = drafts.map(({ id, writer, ...fields }) => ({ version: STATE_VERSION, ...fields }));
  return JSON.stringify({ format: FILE_FORMAT, version: FILE_VERSION, drafts: records }, null, 2);
}

function parseDraftFile(text) {
  let file;
  try {
    file = JSON.parse(text);
  } catch {
    // Reported below, like JSON of another format.
  }
  if (file?.format !== FILE_FORMAT) throw new Error("It is damaged, or is not a file of dicewright drafts.");
  const drafts = file.version === FILE_VERSION && Array.isArray(file.drafts) && file.drafts.map(parseRecord);
  if (!drafts || drafts.includes(null)) {
    throw new Error("It is damaged, or was exported by a later release of dicewright.");
  }
  return drafts;
}

/** Add the drafts in the file `text` that are not stored already. No stored draft is overwritten. */
export function importDrafts(text) {
  const drafts = parseDraftFile(text);
  const storedByName = Map.groupBy(listDrafts(), ({ name }) => name);
  const newDrafts = drafts.filter(
    ({ name, state }) =>
      !storedByName.get(name)?.some((draft) => !listChangedTabs(draft.state, state).length),
  );
  newDrafts.forEach(writeDraft);
  return { importedCount: newDrafts.length, duplicateCount: drafts.length - newDrafts.length };
}
