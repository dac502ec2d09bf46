// Requests of the Odds tab. The static site's build also calls these, to precompute the first responses.

import { detectLanguage } from "./languages.js";

const DEFAULT_NOTATION_VALUE = 3;

/** Return the fields that the result depends on, as the argument of `useQuery`. */
export function selectOddsInput({ text, dialect, view, exact, parameters, ranges, swept, statistic, bands }) {
  return { text, dialect, view, exact, parameters, ranges, swept, statistic, bands };
}

/** Return the request for the parameters of `text`, or null if it has no capital letter to name one. */
export function createDiscoveryRequest({ text, dialect }) {
  return /[A-Z_]/.test(text) ? { tool: "parameters", language: detectLanguage(text), text, dialect } : null;
}

/** Return the value of a parameter whose box is empty. A program's undefined variable has none: it may be a typo. */
export const getDefaultValue = (declaration, language) =>
  declaration.default ?? (language === "notation" ? DEFAULT_NOTATION_VALUE : undefined);

/**
 * Return the request for `input`, given the `declarations` [{name, default}] of its parameters: a search if it
 * has a `target`, a sweep if a parameter is marked as a range, and otherwise the odds.
 */
export function createOddsRequest(input, declarations) {
  const { parameters: values, ranges, swept, statistic, target, ...otherFields } = input;
  const language = detectLanguage(input.text);
  const sweptNames = declarations.map(({ name }) => name).filter((name) => swept.includes(name));
  const assignments = declarations.flatMap((declaration) => {
    const { name } = declaration;
    if (sweptNames.includes(name)) return [[name, Object.hasOwn(ranges, name) ? ranges[name] : ""]];
    const typedValue = Object.hasOwn(values, name) && values[name].trim();
    const value =
      typedValue || (declaration.default === null ? getDefaultValue(declaration, language) : undefined);
    return value === undefined ? [] : [[name, String(value)]];
  });
  const request = { ...otherFields, tool: "odds", language, parameters: Object.fromEntries(assignments) };
  const sweepFields = sweptNames.length && {
    sweptNames,
    statistic: input.bands.trim() ? "" : statistic,
    exact: false,
  };
  if (target) return { ...request, ...sweepFields, tool: "tune", target };
  return sweepFields ? { ...request, ...sweepFields, tool: "sweep" } : request;
}
