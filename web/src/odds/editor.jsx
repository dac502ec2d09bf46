// The CodeMirror editor.

import {
  acceptCompletion,
  autocompletion,
  closeBrackets,
  closeBracketsKeymap,
  completionKeymap,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyField, historyKeymap } from "@codemirror/commands";
import { HighlightStyle, bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { Compartment, EditorState, Prec } from "@codemirror/state";
import {
  EditorView,
  closeHoverTooltips,
  hasHoverTooltips,
  keymap,
  lineNumbers,
  placeholder,
} from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { useLayoutEffect, useRef } from "preact/hooks";
import { findCompletions } from "./completion.js";
import { LANGUAGES } from "./languages.js";

const highlightStyle = HighlightStyle.define(
  ["comment", "string", "number", "keyword", "typeName", "variableName", "labelName"].map((name) => ({
    tag: tags[name],
    class: `code-${name}`,
  })),
);
const languageCompartment = new Compartment();
const SERIALIZED_FIELDS = { history: historyField };

/** The {documentId, json} of the last editor that was unmounted, which restores its selection and undo history. */
let suspendedEditor;

/** Return the document range of an error. The handler counts code points, and CodeMirror UTF-16 units. */
function getErrorRange({ line, column, length }, doc) {
  const { from, to, text } = doc.line(Math.min(line, doc.lines));
  const getOffset = (codePointCount) => from + [...text].slice(0, codePointCount).join("").length;
  // An error at the end of a line is marked on the last character.
  return {
    from: Math.max(from, Math.min(getOffset(column - 1), to - 1)),
    to: getOffset(column - 1 + length),
  };
}

function closeErrorTooltip(view) {
  if (!hasHoverTooltips(view.state)) return false;
  view.dispatch({ effects: closeHoverTooltips });
  return true;
}

function createExtensions(callbacksRef) {
  return [
    languageCompartment.of([]),
    lineNumbers(),
    history(),
    bracketMatching(),
    closeBrackets(),
    autocompletion({ override: [findCompletions], icons: false, defaultKeymap: false }),
    syntaxHighlighting(highlightStyle),
    placeholder("output 3d6, or 4d6kh3"),
    EditorView.lineWrapping,
    EditorView.contentAttributes.of({ "aria-label": "Program or table notation" }),
    // Enter always starts a new line. Tab accepts a completion, also inside the field of a snippet.
    Prec.highest(
      keymap.of([
        { key: "Tab", run: acceptCompletion },
        ...completionKeymap.filter(({ key }) => key !== "Enter"),
      ]),
    ),
    keymap.of([
      { key: "Mod-Enter", run: () => Boolean(callbacksRef.current.onRun()) },
      { key: "Escape", run: closeErrorTooltip },
      ...closeBracketsKeymap,
      ...defaultKeymap,
      ...historyKeymap,
    ]),
    EditorView.updateListener.of(({ docChanged, state }) => {
      if (docChanged) callbacksRef.current.onChange(state.doc.toString());
    }),
  ];
}

/**
 * The editor owns its text, which starts as `text`. Mounted again with the same `documentId`, it keeps its undo
 * history. `commandsRef.current` receives `focus` and `selectError`.
 */
export function Editor({ documentId, text, language, error, onChange, onRun, commandsRef }) {
  const containerRef = useRef();
  const viewRef = useRef();
  const callbacksRef = useRef();
  callbacksRef.current = { onChange, onRun };

  useLayoutEffect(() => {
    const extensions = createExtensions(callbacksRef);
    const state =
      suspendedEditor?.documentId === documentId
        ? EditorState.fromJSON(suspendedEditor.json, { extensions }, SERIALIZED_FIELDS)
        : EditorState.create({ doc: text, extensions });
    const scrollTo = EditorView.scrollIntoView(state.selection.main);
    const view = (viewRef.current = new EditorView({ parent: containerRef.current, state, scrollTo }));
    return () => {
      suspendedEditor = { documentId, json: view.state.toJSON(SERIALIZED_FIELDS) };
      view.destroy();
    };
  }, []);

  useLayoutEffect(
    () => viewRef.current.dispatch({ effects: languageCompartment.reconfigure(LANGUAGES[language]) }),
    [language],
  );

  useLayoutEffect(() => {
    const view = viewRef.current;
    const range = error?.line && getErrorRange(error, view.state.doc);
    const message = range && [error.message, error.hint ?? ""].join(" ");
    view.dispatch(setDiagnostics(view.state, range ? [{ ...range, severity: "error", message }] : []));
    commandsRef.current = {
      focus: () => view.focus(),
      selectError() {
        view.dispatch({ selection: { anchor: range.from, head: range.to }, scrollIntoView: true });
        view.focus();
      },
    };
  }, [error]);

  return <div class="editor" ref={containerRef} />;
}
