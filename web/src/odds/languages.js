// Detection and syntax highlighting of the two languages.

import { StreamLanguage } from "@codemirror/language";

/** A line that only an AnyDice program could hold, outside a [label] or a # comment of table notation. */
const ANYDICE_PATTERN = /^(?:[^#[\n]*(?:\\|output|function\s*:|loop|set\s*"|legacy)|[ \t]*[A-Z_]+\s*:)/m;

export const detectLanguage = (text) => (ANYDICE_PATTERN.test(text) ? "anydice" : "notation");

const KEYWORD_PATTERN = /^(output|named|loop|over|if|else|function|result|set|to)(?![a-z])/;

const anydice = StreamLanguage.define({
  startState: () => ({ inComment: false, bracketDepth: 0, inFunctionHeader: false }),
  token(stream, state) {
    if (state.inComment || stream.eat("\\")) {
      state.inComment = !stream.match(/^[^\\]*\\/);
      if (state.inComment) stream.skipToEnd();
      return "comment";
    }
    if (stream.match(/^"[^"]*"?/)) return "string";
    if (stream.match(/^\d+/)) return "number";
    if (stream.match(/^[A-Z_]+/)) return "variableName";
    if (state.inFunctionHeader && stream.match(/^:\s*[nsd?]/)) return "typeName";
    if (stream.match(/^d(?![a-z])/)) return "typeName";
    if (!state.bracketDepth && !state.inFunctionHeader && stream.match(KEYWORD_PATTERN)) {
      state.inFunctionHeader = stream.current() === "function" && !!stream.match(/^\s*:/);
      return "keyword";
    }
    if (stream.match(/^[a-z]+/)) return "labelName";
    const character = stream.next();
    state.bracketDepth = Math.max(0, state.bracketDepth + (character === "[") - (character === "]"));
    if (character === "{") state.inFunctionHeader = false;
    return null;
  },
  indent: () => null,
  languageData: {
    commentTokens: { block: { open: "\\", close: "\\" } },
    closeBrackets: { brackets: ["(", "[", "{", '"'] },
  },
});

const notation = StreamLanguage.define({
  token(stream) {
    if (stream.match(/^(?:#.*|\/\*.*?(?:\*\/|$))/)) return "comment";
    if (stream.match(/^\[[^\]]*\]?/)) return "string";
    if (stream.match(/^\d+/)) return "number";
    if (stream.match(/^(?:d(?:[f%]|F(?![A-Z_])|(?![a-z]))|D(?=[\d%{(]|F\b))/)) return "typeName";
    if (
      stream.match(
        /^(?:repeat|count|sum|digits|min|max|abs|floor|ceil|round|trunc|pow|sign|half\w+)(?=\s*\()/i,
      )
    ) {
      return "labelName";
    }
    // Capitals are a parameter, except in a modifier such as KH3 or -L.
    if (stream.match(/^(?:[a-z]+|!+|[A-Z]+(?=\d)|-[LH](?![A-Z_d]))/)) return "keyword";
    if (stream.match(/^[A-Z_]+/)) return "variableName";
    stream.next();
    return null;
  },
  languageData: { commentTokens: { line: "#" }, closeBrackets: { brackets: ["(", "[", "{"] } },
});

export const LANGUAGES = { anydice, notation };
