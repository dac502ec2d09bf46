"""The whole catalogue as one Markdown page, which is docs/reference/handbook.md."""

import textwrap
from typing import Any

from ..formulas.catalogue import ENTRIES, formula
from ..formulas.entry import Entry
from ..formulas.result import Formula
from .formula import (
    NO_SPREADSHEET_MESSAGE,
    Sections,
    format_cell_references,
    format_conditions,
    format_result_lines,
    format_value,
)

_WIDTH = 110
_INTRODUCTION = """# A handbook of dice formulas

<!-- Made by `dicewright formula --format markdown > docs/reference/handbook.md`. \
Edit src/dicewright/formulas/entries/. -->

Dice are fair, are numbered from 1 and do not affect one another. Throughout, n is the number of dice, s the
number of sides, t a target and k a count. C(a, b), or `binomial(a, b)`, is the number of ways to choose b things
from a. [Formulas](../guides/formulas.md) explains how to evaluate these, use them in a spreadsheet and \
derive others."""

_TIE_RULE_INTRODUCTION = (
    "How far x/(x + y) is from the truth depends on the tie rule. The chance that the larger pool wins:"
)

# The question, the tempting answer, what is wrong with it, and the entry and values that answer it.
_MISTAKES: list[tuple[str, str, str, tuple[Any, ...]]] = [
    (
        "Two or more dice of 3d6 show 5 or 6",
        "2/9 + 1/216 = 25/216",
        "1/216 is the chance of three sixes; three successes have chance 1/27. The addition is wrong too: "
        "a total can never be less than its part 2/9.",
        ("at-least-k-successes", 3, 6, 5, 2),
    ),
    (
        "Exactly two dice of 3d6 show 2 or less",
        "192/216, from C(n, k) t^k (s - t)^(n-1) ways",
        "The last power is n - k, one for each die that is left.",
        ("exactly-k-at-most", 3, 6, 2, 2),
    ),
    (
        "3d6 shows doubles or triples",
        "(1/6)^2 = 1/36",
        "That is the chance that all three match.",
        ("some-pair", 3, 6),
    ),
    (
        "3d6 shows no six",
        "1 - 1/216",
        "That only rules out three sixes, and leaves in the rolls with one or two.",
        ("none", 3, 6),
    ),
    (
        "The highest of 2d6 beats 1d6, ignoring ties",
        "x/(x + y) = 2/3",
        "The rule is exact only if ties are settled die by die, and not pool by pool.",
        ("ties-ignored", 2, 1, 6),
    ),
    (
        "A d4 shows 3 or less",
        "3/4 %",
        "A fraction must be multiplied by 100 to make a percentage.",
        ("at-most", 4, 3),
    ),
    (
        "The middle die of 7d6 is 5 or more",
        "Too hard beyond three dice",
        "It is the chance of at least four successes.",
        ("middle-at-least", 7, 6, 5),
    ),
    (
        "The lowest of 3d6 beats the highest of 3d6",
        "One of six pairings, of which three need working out",
        "There are nine pairings, or six without regard to order, and four that symmetry does not give.",
        ("low-vs-high", 6),
    ),
]


def format_handbook(sections: Sections) -> str:
    contents = (f"- [{heading}](#{_format_anchor(heading)})" for heading in [*sections, "Common mistakes"])
    blocks = [_INTRODUCTION, "\n".join(contents)]
    for heading, entries in sections.items():
        blocks += [f"## {heading}", *map(_format_entry, entries)]
    return (
        "\n\n".join(
            [
                *blocks,
                "## Common mistakes",
                _format_mistake_table(),
                _TIE_RULE_INTRODUCTION,
                _format_tie_rule_table(),
            ]
        )
        + "\n"
    )


def _format_anchor(heading: str) -> str:
    return heading.lower().replace(",", "").replace(" ", "-")


def _format_entry(entry: Entry) -> str:
    general, example = formula(entry.name), formula(entry.name, **entry.example)
    results = general.results.values()
    meanings = "; ".join(f"{variable} = {meaning}" for variable, meaning in entry.variables.items())
    values = ", ".join(f"{result.name} {format_value(result)}" for result in example.results.values())
    return "\n\n".join(
        [
            f"### {entry.name}",
            _wrap_paragraph(f"**{entry.title}.** Here {meanings}."),
            *(
                f"```math\n\\text{{{result.name}}} = {_typeset_short_form(result.short_form) or result.latex}\n```"
                for result in results
            ),
            _wrap_paragraph(format_conditions(general)),
            _wrap_paragraph(entry.explanation),
            _wrap_paragraph(f"With {_format_given_values(example)}: {values}."),
            _format_text_block(general),
        ]
    )


def _typeset_short_form(short_form: str) -> str:
    return " ".join(f"\\text{{{word}}}" if word.isalpha() else word for word in short_form.split())


def _wrap_paragraph(text: str) -> str:
    """Wrap `text`, never before -, + or >, which would start a Markdown list or quotation."""
    protected_text = text.replace(" - ", "\0- ").replace(" + ", "\0+ ").replace(" >", "\0>")
    return textwrap.fill(protected_text, _WIDTH, break_on_hyphens=False).replace("\0", " ")


def _format_given_values(example: Formula) -> str:
    return "`" + " ".join(f"{name}={value}" for name, value in example.given.items()) + "`"


def _format_text_block(general: Formula) -> str:
    lines = [line for result in general.results.values() for line in format_result_lines(result)]
    lines += ["", f"Spreadsheet{format_cell_references(general)}:"]
    if general.spreadsheet:
        lines += [f"{result.name}: {result.spreadsheet}" for result in general.results.values()]
    return "\n".join(["```text", *lines, *([] if general.spreadsheet else [NO_SPREADSHEET_MESSAGE]), "```"])


def _format_mistake_table() -> str:
    rows = ["| Question | Tempting answer | What is wrong | Right answer |", "|---|---|---|---|"]
    for question, wrong_answer, explanation, (name, *values) in _MISTAKES:
        correct_formula = formula(name, **dict(zip(formula(name).cells, values)))
        rows.append(
            f"| {question} | {wrong_answer} | {explanation} | "
            f"{format_value(correct_formula.first)}, by [{name}](#{name}) |"
        )
    return "\n".join(rows)


def _format_tie_rule_table() -> str:
    contests = (2, 1, 6), (5, 3, 10)
    rows = [["Tie rule", *(f"{x}d{s} against {y}d{s}" for x, y, s in contests)], ["---"] * 3]
    for name in "rule-of-thumb", *(name for name in ENTRIES if name.startswith("ties-")):
        wins = (format_value(formula(name, x=x, y=y, s=s).first) for x, y, s in contests)
        rows.append([f"[{name}](#{name})", *wins])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
