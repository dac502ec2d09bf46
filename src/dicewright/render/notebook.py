"""The Python representations of a die: its repr, a text bar chart, and an HTML chart for notebooks."""

from html import escape
from math import ceil

from ..api.dice import Die
from ..api.output import Output
from ..core.distribution.weights import Outcome
from ..core.errors import DiceError
from .distribution.precision import refine_output
from .distribution.text import (
    MAX_ROW_COUNT,
    build_labeled_rows,
    format_bar_charts,
    format_label,
    format_summary,
)
from .distribution.views import format_percentage

_MAX_REPR_OUTCOMES = 6
_MAX_REPR_DENOMINATOR = 10**6
_MAX_BAR_COUNT = 200
_MAX_PRINTABLE_BITS = 14_000  # Python's default limit is 4,300 digits
_WIDTH, _HEIGHT, _LEFT_MARGIN, _BOTTOM_MARGIN = 560, 160, 52, 20
_BAR_WIDTH, _CHARACTER_WIDTH = 48, 7  # pixels


def format_repr(die: Die) -> str:
    distribution = die.distribution
    if (
        _has_unprintable_bounds(die)
        or not 0 < distribution.size <= _MAX_REPR_OUTCOMES
        or len(probabilities := die.floats()) > _MAX_REPR_OUTCOMES
    ):
        return f"<Die {_format_caption(die)}>"
    if distribution.support is None and distribution.total < _MAX_REPR_DENOMINATOR:
        probability_texts = [str(probability) for _, probability in die.items()]
    else:
        probability_texts = [
            format_percentage(probability, len(probabilities) == 1) for probability in probabilities.values()
        ]
    return (
        "<Die "
        + ", ".join(
            f"{_format_repr_outcome(outcome)}: {text}"
            for outcome, text in zip(probabilities, probability_texts)
        )
        + ">"
    )


def _has_unprintable_bounds(die: Die) -> bool:
    """Return whether Python may refuse to convert the outcomes to text."""
    distribution = die.distribution
    bounds = (
        [distribution.min, distribution.max, *distribution.get_stored_bounds()] if distribution.total else []
    )
    return any(type(bound) is int and bound.bit_length() > _MAX_PRINTABLE_BITS for bound in bounds)


def _format_repr_outcome(outcome: Outcome) -> str:
    return repr(outcome) if isinstance(outcome, str) else format_label(outcome)


def format_text(die: Die) -> str:
    try:
        return (
            format_repr(die)
            if _has_unprintable_bounds(die)
            else format_bar_charts([refine_output(Output("", die), MAX_ROW_COUNT)]).lstrip("\n")
        )
    except DiceError:
        return format_repr(die)


def format_html(die: Die) -> str:
    """Return an SVG bar chart without scripts, in the notebook's text colour, with a tooltip per bar."""
    if _has_unprintable_bounds(die):
        return escape(format_repr(die))
    rows = [
        (label, float(probability), is_certain)
        for label, probability, is_certain in build_labeled_rows(die.distribution, "normal", False)
    ]
    caption = _format_caption(die).removeprefix("of ")
    if not rows:
        return escape(caption)
    if len(rows) > _MAX_BAR_COUNT and not die.distribution.is_integer:
        most_probable_rows = set(sorted(rows, key=lambda row: -row[1])[:_MAX_BAR_COUNT])
        rows, caption = (
            [row for row in rows if row in most_probable_rows],
            f"{caption}; the likeliest {_MAX_BAR_COUNT}",
        )
    max_probability = max(probability for _, probability, _ in rows)
    label_width = _CHARACTER_WIDTH * (2 + max(len(label) for label, _, _ in rows[1:-1] or rows))
    bar_spacing = min(max(_BAR_WIDTH, label_width), _WIDTH / len(rows))
    label_interval = ceil(label_width / bar_spacing)
    axis_label = escape(format_percentage(max_probability, len(rows) == 1))
    elements = [f'<text x="{_LEFT_MARGIN - 4}" y="10" text-anchor="end">{axis_label}</text>']
    for index, (label, probability, is_certain) in enumerate(rows):
        x, height = _LEFT_MARGIN + index * bar_spacing, _HEIGHT * probability / max_probability
        tooltip = escape(f"{label}: {format_percentage(probability, is_certain or len(rows) == 1)}")
        elements.append(
            f'<rect x="{x:.2f}" y="{_HEIGHT - height:.2f}" width="{bar_spacing * 0.9:.2f}" height="{height:.2f}" '
            f'fill="#3b82c4"><title>{tooltip}</title></rect>'
        )
        if not index % label_interval:
            elements.append(
                f'<text x="{x + bar_spacing * 0.45:.2f}" y="{_HEIGHT + 14}" '
                f'text-anchor="middle">{escape(label)}</text>'
            )
    return (
        f'<figure style="margin:0"><svg xmlns="http://www.w3.org/2000/svg" role="img" '
        f'aria-label="{escape(caption)}" width="{_WIDTH + 2 * _LEFT_MARGIN}" height="{_HEIGHT + _BOTTOM_MARGIN}" '
        f'fill="currentColor" font-family="sans-serif" font-size="11">{"".join(elements)}</svg>'
        f"<figcaption>{escape(caption)}</figcaption></figure>"
    )


def _format_caption(die: Die) -> str:
    if not die.distribution.total:
        return "of no outcomes"
    if _has_unprintable_bounds(die):
        return f"of {die.distribution.size:,} outcomes, some thousands of digits long"
    if not die.distribution.is_numeric:
        first, last = map(_format_repr_outcome, die.distribution.get_stored_bounds())
        if die.distribution.is_unbounded:
            return f"of {die.distribution.size:,} or more outcomes, such as {first}"
        return f"of {die.distribution.size:,} outcomes, from {first} to {last}"
    try:
        summary = die.compute_statistic(lambda distribution: format_summary(distribution, False))
    except DiceError:  # also from a function that fails on the rarer outcomes
        return f"of {die.distribution.size:,} or more outcomes"
    return ", ".join(f"{key} {text}" for key, text in summary.items() if text)
