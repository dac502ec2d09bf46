// The state in links and drafts: {tab, odds: {...}, make: {...}, ...}, with an entry for each opened tab.
// No field may be renamed or change its meaning without a new STATE_VERSION and a step in `migrateState`.

export const STATE_VERSION = 2;

export const TAB_TITLES = {
  odds: "Odds",
  make: "Make a die",
  table: "Random table",
  range: "Range",
  match: "Match",
  relabel: "Relabel",
  formulas: "Formulas",
};

// A Set enumerates the valid values of a field, default first. Arrays and objects hold strings.
const DEFAULTS = {
  odds: {
    text: "",
    dialect: "",
    view: new Set(["normal", "at-least", "at-most", "summary"]),
    transposed: false,
    exact: false,
    chart: true,
    hidden: [],
    parameters: {},
    ranges: {},
    swept: [],
    statistic: "",
    bands: "",
    target: "",
  },
  make: {
    target: "",
    dice: "d6",
    method: new Set(["table", "factor", "fewest"]),
    factors: "",
    count: "",
    rolls: "",
  },
  table: { entries: "", roll: "", keepOrder: false, columns: "" },
  range: { low: "", high: "", dice: "", keep: false, mean: "", sd: "" },
  match: {
    aim: new Set(["curve", "bell"]),
    target: "",
    output: "",
    columns: "",
    mean: "",
    sd: "",
    dice: "",
    most: "",
    terms: new Set(["2", "1"]),
    sameRange: false,
    tails: "",
    toggled: [],
  },
  relabel: { dice: "", anySizes: false },
  formulas: { name: "", expression: "", values: {}, typedValues: {} },
};

// These fields select how a result is displayed, and hold none of the user's input.
const VIEW_FIELDS = new Set(["view", "transposed", "exact", "chart", "hidden", "toggled"]);

const INITIAL_FIELDS = {
  odds: {
    text: [
      "\\ Three ways to roll an ability score \\",
      "",
      'output 3d6 named "3d6"',
      'output [highest 3 of 4d6] named "4d6, best 3"',
      'output 2d6 + 6 named "2d6 + 6"',
      "",
    ].join("\n"),
  },
  make: { target: "d33" },
  table: { entries: "goblins: 30\nwolves: 25\nbandits: 20\nmerchants: 12\ntroll: 8\ndragon: 5\n" },
  range: { low: "1", high: "100" },
  match: { target: "4d6rr1kh3", mean: "12", sd: "3" },
  relabel: { dice: "2d6" },
  formulas: {
    name: "at-least-k-successes",
    expression: "4dNkh3",
    values: { n: "1..8", s: "6", t: "5", k: "2" },
  },
};

const isPlainObject = (value) =>
  value !== null && typeof value === "object" && Object.getPrototypeOf(value) === Object.prototype;

/** Return `value` if it has the type of `defaultValue`, and otherwise the default. */
function validateField(value, defaultValue) {
  if (defaultValue instanceof Set) return defaultValue.has(value) ? value : [...defaultValue][0];
  if (typeof defaultValue !== "object") return typeof value === typeof defaultValue ? value : defaultValue;
  const isCollection = Array.isArray(defaultValue) ? Array.isArray(value) : isPlainObject(value);
  return isCollection && Object.values(value).every((item) => typeof item === "string")
    ? value
    : defaultValue;
}

/** Return the fields of `tab`, with defaults for missing or malformed ones. Unknown fields are preserved. */
function normalizeFields(tab, fields = INITIAL_FIELDS[tab]) {
  const validated = Object.entries(DEFAULTS[tab]).map(([name, defaultValue]) => [
    name,
    validateField(fields[name], defaultValue),
  ]);
  return { ...fields, ...Object.fromEntries(validated) };
}

/** Return a state that is safe to render, given any JSON value. */
export function normalizeState(value) {
  const state = isPlainObject(value) ? { ...value } : {};
  if (!Object.keys(TAB_TITLES).includes(state.tab)) state.tab = "odds";
  for (const tab of Object.keys(TAB_TITLES)) {
    if (isPlainObject(state[tab])) state[tab] = normalizeFields(tab, state[tab]);
    else if (tab === state.tab) state[tab] = normalizeFields(tab);
    else delete state[tab];
  }
  return state;
}

/** Convert a stored state of format `version` to the current format. */
export function migrateState(storedState, version) {
  const state = normalizeState(storedState);
  // Version 1 did not record which formula values came from an example, so all count as typed.
  if (version === 1 && state.formulas) state.formulas.typedValues = state.formulas.values;
  return state;
}

export const selectCurrentTab = (state) => ({ tab: state.tab, [state.tab]: state[state.tab] });

function serializeInput(tab, fields) {
  const entries = Object.entries(normalizeFields(tab, fields)).filter(([name]) => !VIEW_FIELDS.has(name));
  return JSON.stringify(entries.toSorted(([first], [second]) => first.localeCompare(second)));
}

/** Return the tabs in which the user's input differs between two states. */
export const listChangedTabs = (state, otherState) =>
  Object.keys(TAB_TITLES).filter(
    (tab) => serializeInput(tab, state[tab]) !== serializeInput(tab, otherState[tab]),
  );

/** Return a short description of the input of `tab`, as the title of an unnamed draft. */
export function describeTab(state, tab) {
  const { text, target, dice, entries, low, high, aim, mean, sd, name, expression } = normalizeFields(
    tab,
    state[tab],
  );
  return {
    odds: text,
    make: `${target} from ${dice}`,
    table: entries,
    range: `${low} to ${high}`,
    match: aim === "bell" ? `mean ${mean}, sd ${sd}` : target,
    relabel: dice,
    formulas: name === "derive" ? expression : name,
  }[tab].trim();
}
