"""Rewrites errors and notes for the page, which has a control where the command line has an option."""

import re

_CONTROL_BY_PHRASE = {
    "in `dicewright odds`": "by itself, with no “output”",
    "use `dicewright run`": "begin a line with “output”",
    "use `dicewright formula derive`": "select “Derive a formula from table notation”",
    "`dicewright formula`": "the Formulas tab",
    "`dicewright formula sum-equals`": "the Formulas tab",
    "`dicewright make`": "the “Make a die” tab",
    "`dicewright match`": "the Match tab",
    "`dicewright odds`": "the Odds tab",
    "`dicewright range`": "the Range tab",
    "`dicewright roll -n 6`": "“Roll”",
    "`dicewright table`": "the “Random table” tab",
    "dicewright match --mean 12 --sd 3": "a bell curve with “Mean” 12 and “Deviation” 3",
    "dicewright match ": "",
    "--count": "“Results at once”",
    "--exact": "“Fractions”",
    "--keep": "“Also keep highest and keep lowest”",
    "--keep-order": "“Keep this order”",
    "--max-dice": "“Most dice”",
    "--on": "“Roll”",
    "--output": "“Which output”",
    "--rolls": "“Rolls so far”",
    "--same-range": "“Same lowest and highest outcome”",
    "--sd": "“Deviation”",
    "--tails any": "“any” for “Tails”",
    "--time-limit": "time limit",
    "--view at-least": "“At least”",
    "--view at-most": "“At most”",
    "--view summary": "“Summary”",
    "--with": "“I have”",
}
_PHRASE_PATTERN = "|".join(
    re.escape(phrase) + (r"(?![\w-])" if phrase[-1].isalpha() else "")
    for phrase in sorted(_CONTROL_BY_PHRASE, key=len, reverse=True)
)
# Text in double quotes is the user's own. Any other option has a control of the same name.
_PATTERN = re.compile(
    rf'"[^"]*"|(?<![\w-])(?:(?P<phrase>{_PHRASE_PATTERN})|--(?P<option>[a-z][a-z-]+)\b(?!\())'
)


def translate_hint(text: str) -> str:
    """Return `text` with each command and option replaced by the name of the page's tab or control."""

    def replace_match(match: re.Match[str]) -> str:
        if match["option"]:
            return f"“{match['option'].replace('-', ' ').capitalize()}”"
        if not match["phrase"]:
            return match[0]
        control = _CONTROL_BY_PHRASE[match["phrase"]]
        starts_sentence = text[: match.start()].rstrip()[-1:] in ("", ".")
        return control[:1].upper() + control[1:] if starts_sentence else control

    return _PATTERN.sub(replace_match, text)
