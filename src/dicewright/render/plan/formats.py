"""A plan, and the state of its execution, as text, CSV and JSON."""

import re
import textwrap
from fractions import Fraction

from ...plans.execution import ExecutionState
from ...plans.face_expansion import expand_faces
from ...plans.make import VerifiedPlan
from ..distribution.text import align_columns
from ..escaping import escape_for_terminal, format_csv
from ..outcomes import serialize_outcome
from .document import build_document, format_title
from .grids import Rows
from .instructions import Instruction
from .phrases import format_result
from .worked_example import describe_state, explain_execution

_DEFAULT_WIDTH = 80
_MAX_LISTED_OUTCOMES = 100_000
_MAX_JSON_DENOMINATOR = 10**200  # a longer fraction is serialized as a float


def format_plan_text(verified: VerifiedPlan, width: int = _DEFAULT_WIDTH) -> str:
    document = build_document(verified)
    instructions, notes = document.procedure
    numbered_instructions = (
        _format_instruction(number, instruction, width) for number, instruction in enumerate(instructions, 1)
    )
    paragraphs = [
        "\n".join(
            [
                f"{document.title} ({verified.method} method)",
                *(_wrap_text(escape_for_terminal(sentence), width) for sentence in verified.reading),
            ]
        ),
        "\n".join(numbered_instructions),
        *(_wrap_text(note, width) for note in notes),
        _wrap_text(f"Example: {document.example}", width),
        _wrap_text(document.fairness, width) + _indent_lines(_format_lookup(document.probabilities)),
        _wrap_text(document.cost, width) + _indent_lines(align_columns(list(zip(*document.comparison)))),
        _wrap_text(document.sum_warning, width),
    ]
    return "\n\n".join(paragraphs)


def _format_instruction(number: int, instruction: Instruction, width: int) -> str:
    text, grid, lookup = instruction
    lines = align_columns(grid) if grid else _format_lookup(lookup or [])
    if grid and len(lines[0]) > width:
        column_widths = [max(map(len, column)) for column in zip(*grid)]
        lines = [" ".join(map(str.rjust, row, column_widths)) for row in grid]
    return _wrap_text(f"{number}. {text}", width, "   ") + _indent_lines(lines)


def _format_lookup(rows: Rows) -> list[str]:
    key_width = max((len(key) for key, _ in rows), default=0)
    return [f"{key:>{key_width}}: {meaning}" for key, meaning in rows]


def _indent_lines(lines: list[str]) -> str:
    """Return `lines` indented, each after a line break."""
    return "".join(f"\n     {line.rstrip()}" for line in lines)


def _wrap_text(text: str, width: int, indent: str = "") -> str:
    """Return `text` wrapped to `width`. A line may break between the terms of a sum, but not inside one."""
    protected_text = re.sub(r" [-x/] ", lambda operator: operator[0].replace(" ", "\0"), text)
    wrapped_text = textwrap.fill(
        protected_text, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
    return wrapped_text.replace("\0", " ")


def format_plan_csv(verified: VerifiedPlan) -> str:
    """Return each outcome's probability. A very large uniform die has one row for all of its outcomes."""
    target = verified.target
    if (faces := target.face_range) and target.outcome_count > _MAX_LISTED_OUTCOMES:
        probabilities = [(f"each of {faces[0]} to {faces[-1]}", Fraction(1, target.outcome_count))]
    else:
        probabilities = target.list_probabilities()
    rows = (
        (serialize_outcome(outcome), float(probability), str(probability))
        for outcome, probability in probabilities
    )
    return format_csv([("outcome", "chance", "exact"), *rows])


def serialize_plan(verified: VerifiedPlan) -> dict[str, object]:
    target, batch_target = verified.target, verified.batch_target

    def serialize_rolls(rolls: Fraction | None) -> str | float | None:
        # A truncated cycle leaves a fraction that is exact for the plan but is not the optimum.
        return (
            None
            if rolls is None
            else float(rolls)
            if verified.is_nearly_optimal
            else _serialize_fraction(rolls)
        )

    return {
        "title": format_title(verified),
        "target": target.name,
        "dice": list(verified.dice),
        "reading": list(verified.reading),
        "count": verified.count,
        "method": verified.method,
        "model": verified.model,
        "expected_rolls": serialize_rolls(verified.expected_rolls),
        "one_throw": _serialize_fraction(verified.one_throw),
        "lower_bound": serialize_rolls(verified.lower_bound),
        "optimal": verified.optimal,
        "comparison": {method: float(rolls) for method, rolls in verified.comparison.items()},
        "each_chance": str(Fraction(1, target.outcome_count)) if target.is_uniform else None,
        "odds": [
            [serialize_outcome(outcome), str(probability)]
            for outcome, probability in target.list_probabilities()
        ]
        if target.outcome_count <= _MAX_LISTED_OUTCOMES
        else None,
        "notes": list(target.notes),
        "plan": [
            {
                "carries": carries,
                "dice": list(dice),
                "labels": list(labels),
                "branches": [branch._asdict() for branch in branches],
            }
            for carries, dice, branches, labels in verified.plan
        ],
        "steps": expand_faces(
            verified.plan,
            batch_target.outcome_count,
            lambda index: serialize_outcome(batch_target.get_outcome(index)),
        ),
    }


def _serialize_fraction(number: Fraction) -> str | float:
    return str(number) if number.denominator < _MAX_JSON_DENOMINATOR else float(number)


def format_state_text(verified: VerifiedPlan, state: ExecutionState) -> str:
    explanation = _wrap_text(explain_execution(verified, state), _DEFAULT_WIDTH)
    return f"{explanation}\n{describe_state(verified, state)}".lstrip()


def format_state_csv(state: ExecutionState) -> str:
    return format_csv(
        [("result", "next"), ("", str(state.next)) if state.next else (format_result(state.result), "")]
    )


def serialize_state(verified: VerifiedPlan, state: ExecutionState) -> dict[str, object]:
    die = state.next
    return {
        "result": None if die else serialize_outcome(state.result),
        "next": die and {"die": die.sides, "label": die.label, "name": str(die)},
        "rolls": list(state.rolls),
        "unused": state.unused_count,
        "working": explain_execution(verified, state),
        "text": describe_state(verified, state),
        "reading": list(verified.reading),
    }
