// An esbuild plugin that imports a page of the manual as HTML for the Reference panel.
// The manual also covers the command line and Python. Here an option becomes the control that replaces it,
// and what has no counterpart on the page is removed.

import { readFileSync } from "node:fs";
import { Marked } from "marked";

const CONTROL_NAMES = [
  [/`--dialect[^`]*`( or `dialect=`)?/g, "the Dialect menu"],
  [/`--exact`/g, "“Fractions”"],
  [/`--bands[^`]*`/g, "“Bands”"],
  [/`dicewright roll`/g, "The Roll button"],
  [/, and the exit status is 2/g, ""],
];
const OTHER_INTERFACE_PATTERN =
  /`[^`]*--[a-z]|`dicewright[ `]|`(dw|die)\.|`[a-z]+=|DiceError|`\{"|\b(Python|JSON|shell|command line|exit status|standard input)\b/;

function adaptProse(text) {
  const translated = CONTROL_NAMES.reduce((result, [pattern, name]) => result.replace(pattern, name), text);
  const sentences = translated.split(/(?<=[.?])\s+(?=[A-Z`[“])/);
  return sentences.filter((sentence) => !OTHER_INTERFACE_PATTERN.test(sentence)).join(" ");
}

/** Return what a user would type into the editor to reproduce a console or Python example, if anything. */
function extractEditorText({ lang, text }) {
  if (lang === "pycon")
    return text.match(/dw\.run\("""\n([^]*?)\n\.\.\. """\)/)?.[1].replace(/^\.\.\. ?/gm, "");
  if (lang !== "console") return text;
  const commandArguments = text.match(
    /^\$ dicewright (?:roll |odds )?(?![a-z]{3,} )(.*?)(?: -[-a-z].*)?$/m,
  )?.[1];
  return commandArguments
    ?.match(/'[^']*'|"[^"]*"|\S+/g)
    .filter((argument) => !/^[A-Z_]+=-?\d+$/.test(argument))
    .map((argument) => argument.replace(/^['"]|['"]$/g, ""))
    .join("\n");
}

function adaptBlock(token) {
  if (token.type === "code") {
    const text = extractEditorText(token);
    return text ? `\`\`\`\n${text}\n\`\`\`` : "";
  }
  if (token.type === "paragraph") return adaptProse(token.raw);
  if (token.type === "list") {
    const items = token.items.map(({ text }) => adaptProse(text)).filter(Boolean);
    return items.map((text) => `${token.ordered ? "1." : "-"} ${text}`).join("\n");
  }
  if (token.type !== "table") return token.raw;
  return token.raw
    .split("\n")
    .filter((row) => !OTHER_INTERFACE_PATTERN.test(row))
    .join("\n");
}

const markdown = new Marked({
  renderer: {
    // The manual's other pages are not bundled, so links to them become plain text.
    link({ href, tokens }) {
      const text = this.parser.parseInline(tokens);
      return href.startsWith("https:") ? `<a href="${href}" target="_blank">${text}</a>` : text;
    },
  },
});

export const referencePlugin = {
  name: "reference",
  setup(builder) {
    builder.onLoad({ filter: /\.md$/ }, ({ path }) => {
      const blocks = markdown.lexer(readFileSync(path, "utf8")).map(adaptBlock);
      return { contents: markdown.parse(blocks.join("\n\n")), loader: "text" };
    });
  },
};
