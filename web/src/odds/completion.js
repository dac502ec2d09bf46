// The editor's completion source.

import { snippetCompletion } from "@codemirror/autocomplete";
import { detectLanguage } from "./languages.js";
import library from "./library.json";

const createSnippets = (templates) =>
  Object.entries(templates).map(([label, template]) => snippetCompletion(template, { label }));

const STATEMENT_COMPLETIONS = createSnippets({
  output: "output ${}",
  named: 'named "${name}"',
  loop: "loop ${N} over {1..6} {\n\t${}\n}",
  function: "function: ${name} ${ROLL}:s {\n\tresult: ${}\n}",
  result: "result: ${}",
  'set "explode depth"': 'set "explode depth" to ${}',
  'set "maximum function depth"': 'set "maximum function depth" to ${}',
  'set "position order"': 'set "position order" to "${lowest} first"',
});
const NOTATION_COMPLETIONS = createSnippets({
  count: "count(${5d10>=8})",
  repeat: "repeat(${6},${4d6kh3})",
  sum: "sum(${3d6})",
  digits: "digits(${d6},${d6})",
});

const createCallCompletion = (label, info) =>
  snippetCompletion(label.replace(/[A-Z_]+/g, "${$&}"), { label, info });
const LIBRARY_COMPLETIONS = Object.entries(library).map(([label, info]) => createCallCompletion(label, info));

/** Return whether the end of `prefix` is inside a comment, a string or a label. */
function isInFreeText(prefix, isAnyDice) {
  if (isAnyDice) return /[\\"]/.test(prefix.replace(/\\[^\\]*\\|"[^"]*"/g, " "));
  return /#|\[[^\]]*$|\/\*(?!.*\*\/)/.test(prefix.slice(prefix.lastIndexOf("\n") + 1));
}

/** After "[", offer built-in and user-defined functions. Elsewhere, offer statements and variables. */
export function findCompletions(context) {
  const text = context.state.doc.toString();
  const isAnyDice = detectLanguage(text) === "anydice";
  if (isInFreeText(text.slice(0, context.pos), isAnyDice)) return null;
  const callPrefix = isAnyDice && context.matchBefore(/\[[a-z ]*/);
  if (callPrefix) {
    const userFunctions = [...text.matchAll(/function\s*:([^{}\n]+)\{/g)].map(([, header]) =>
      createCallCompletion(header.replace(/:\s*[nsd?]/g, "").trim(), "Defined in this program."),
    );
    return { from: callPrefix.from + 1, options: [...userFunctions, ...LIBRARY_COMPLETIONS] };
  }
  const word = context.matchBefore(/\b(?:[a-z]{2,}|[A-Z_]{2,})/);
  if (!word && !context.explicit) return null;
  const prefix = word?.text ?? "";
  const variables = [...new Set(text.match(/[A-Z_]{3,}(?=\s*(?::|over))/g))].map((label) => ({ label }));
  const options = [...STATEMENT_COMPLETIONS, ...(isAnyDice ? variables : NOTATION_COMPLETIONS)];
  return {
    from: context.pos - prefix.length,
    options: options.filter(({ label }) => label.startsWith(prefix) && label !== prefix),
  };
}
