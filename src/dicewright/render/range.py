"""The formulas for a range, as text, CSV and JSON."""

from ..design.formula import DiceFormula
from ..design.ranges import FormulaList
from ..design.sparkline import compute_sparkline
from .distribution.text import align_columns
from .escaping import format_csv
from .tables import TextTable, format_text_table

UNICODE_LEVELS = "▁▂▃▄▅▆▇█"
ASCII_LEVELS = "_.-:=+*#"


def summarize_range(formulas: FormulaList) -> str:
    """Return a sentence that gives the number of formulas."""
    subject = f"the range {formulas.low} to {formulas.high}"
    if not formulas.total:
        return f"No sum of these dice has {subject}."
    summary = (
        f"1 formula has {subject}." if formulas.total == 1 else f"{formulas.total:,} formulas have {subject}."
    )
    return summary if len(formulas) == formulas.total else f"{summary} This lists {len(formulas):,}."


def format_range_text(formulas: FormulaList, levels: str = UNICODE_LEVELS) -> str:
    """Return `formulas` as a table, with sparklines drawn in the characters of `levels`."""
    summary = summarize_range(formulas)
    if formulas.nearest:
        ranges = align_columns([(f"{formula.min} to {formula.max}",) for formula in formulas.nearest])
        lines = [f"  {range_text}  {formula.text}" for range_text, formula in zip(ranges, formulas.nearest)]
        return "\n".join([f"{summary} The nearest ranges that work:", *lines])
    if not formulas:
        return summary
    rows = [
        (formula.text, str(formula.dice), f"{formula.mean:z.2f}", _format_sd(formula.sd))
        for formula in formulas
    ]
    lines = format_text_table(TextTable("", ("formula", "dice", "mean", "sd"), rows, 1)).splitlines()
    sparklines = [
        "".join([levels[round(height * (len(levels) - 1))] for height in compute_sparkline(formula)])
        for formula in formulas
    ]
    return "\n".join([summary, "", *map("  ".join, zip(lines, ["shape", *sparklines]))])


def _format_sd(sd: float) -> str:
    return f"{sd:.2f}" if sd < 1e12 else f"{sd:.6e}"


def serialize_dice_formula(formula: DiceFormula) -> dict[str, object]:
    mean = formula.mean
    return {
        "text": formula.text,
        "dice": formula.dice,
        "min": formula.min,
        "max": formula.max,
        "mean": float(mean),
        "sd": formula.sd,
        "exact_mean": str(mean),
    }


def serialize_range(formulas: FormulaList, include_sparklines: bool = False) -> dict[str, object]:
    """Return the JSON of `formulas`. With `include_sparklines`, each has a "shape" of heights from 0 to 1."""

    def serialize_entry(formula: DiceFormula) -> dict[str, object]:
        return serialize_dice_formula(formula) | (
            {"shape": compute_sparkline(formula)} if include_sparklines else {}
        )

    return {
        "min": formulas.low,
        "max": formulas.high,
        "count": formulas.total,
        "summary": summarize_range(formulas),
        "formulas": list(map(serialize_entry, formulas)),
        "nearest": list(map(serialize_entry, formulas.nearest)),
        "notes": formulas.notes,
    }


def format_range_csv(formulas: FormulaList) -> str:
    rows = ((formula.text, formula.dice, float(formula.mean), formula.sd) for formula in formulas)
    return format_csv([("formula", "dice", "mean", "sd"), *rows])
