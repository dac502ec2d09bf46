"""An expression as a spreadsheet formula."""

import re
from collections.abc import Iterable, Mapping

from sympy import (
    Abs,
    Dummy,
    Mod,
    Piecewise,
    Sum,
    Symbol,
    binomial,
    cos,
    exp,
    false,
    log,
    nan,
    pi,
    sin,
    together,
    true,
)

from .entry import EdgeCase
from .printers import TextPrinter
from .symbols import AtLeast, Expr, Numeral, SumAtMost, SumEquals, f, i, j

# The alternating sum for a total loses about a digit to every six dice, in a spreadsheet's 15.
_MAX_ALTERNATING_DICE = 30
_MIN_FOURIER_PROBABILITY = (
    "0.000000001"  # a Fourier sum is right to about 14 decimal places, however small it is
)
_MAX_FORMULA_LENGTH = 8192
_MAX_NESTED_CASES = 56  # Excel nests 64 functions, and a case contains some
_MAX_KEPT_DICE = 12  # the alternating sum for kept dice has no stable alternative
_ANGLE, _IS_IN_RANGE = Dummy(), Symbol("is_in_range")


def format_spreadsheet(
    expression: Expr, edge_cases: Iterable[EdgeCase], cells: Mapping[Expr, str]
) -> str | None:
    """Return a formula for Excel, LibreOffice and Google Sheets that reads each variable from `cells`.

    Return None if it would pass Excel's limits on length, nesting or the size of a number.
    """
    if isinstance(expression, Piecewise) and len(expression.args) > _MAX_NESTED_CASES:
        return None
    formula = (
        _SpreadsheetPrinter(cells)
        .format_cases([*edge_cases, (true, expression)])
        .replace("**", "^")
        .replace(" ", "")
    )
    # A spreadsheet reads -x^2 as (-x)^2.
    formula = "=" + re.sub(r"(?<![\w)])-(?!\d+(?![\d^]))", "-1*", formula)
    return None if len(formula) > _MAX_FORMULA_LENGTH or re.search(r"\d{300}", formula) else formula


class _SpreadsheetPrinter(TextPrinter):
    """Only functions that every spreadsheet has had for decades, and none that needs array entry."""

    _FUNCTION_NAMES = {"binomial": "COMBIN", "factorial": "FACT", "floor": "INT", "log": "LN", "Mod": "MOD"}  # noqa: RUF012

    def __init__(self, cells: Mapping[Expr, str]) -> None:
        super().__init__({"order": "none"})
        self.cells = cells

    def format_call(self, name: str, *arguments: Expr) -> str:
        return f"{name}({self.stringify(arguments, ',')})"

    def format_cases(self, cases: list[EdgeCase]) -> str:
        (condition, value), *rest = (case for case in cases if case[0] is not false)
        return (
            self.format_call("IF", condition, value, self.format_cases(rest))
            if rest and condition is not true
            else str(self._print(value))
        )

    def _print_Symbol(self, symbol: Expr) -> str:
        return self.cells.get(symbol, str(symbol.name))  # a Numeral has no cell

    def _print_Pi(self, _: Expr) -> str:
        return "PI()"

    def _print_NaN(self, _: Expr) -> str:
        return "NA()"

    def _print_Function(self, call: Expr) -> str:
        name = call.func.__name__
        return self.format_call(self._FUNCTION_NAMES.get(name, name.upper()), *call.args)

    _print_And = _print_Or = _print_Min = _print_Function

    def _print_Relational(self, relation: Expr) -> str:
        return str(self.stringify(relation.args, relation.rel_op.replace("==", "=").replace("!=", "<>")))

    def _print_Piecewise(self, expression: Expr) -> str:
        return self.format_cases([(condition, value) for value, condition in expression.args])

    def _print_Sum(self, expression: Expr) -> str:
        ((index, first, last),) = expression.limits
        rows = f'ROW(INDIRECT("1:"&({self._print(last - first + 1)})))'
        counter = rows if first == 1 else f"({rows}+{self._print(first - 1)})".replace("+-", "-")
        return _SpreadsheetPrinter({**self.cells, index: counter}).format_call(
            "SUMPRODUCT", expression.function
        )

    def _print_Lookup(self, lookup: Expr) -> str:
        index, *values = lookup.args
        # An array constant takes no fractions.
        decimals = ";".join(f"{float(value):.15G}" for value in values)
        return f"INDEX({{{decimals}}},{self._print(index)})"

    def _print_Exactly(self, block: Expr) -> str:
        return self.format_call("BINOMDIST", *block.args, "FALSE")

    def _print_AtLeast(self, block: Expr) -> str:
        count, trial_count, probability = block.args
        return self.format_call(
            "BINOMDIST", trial_count - count, trial_count, together(1 - probability), "TRUE"
        )

    def _print_SumEquals(self, block: Expr) -> str:
        total, dice_count, sides = block.args
        mirrored = SumEquals(dice_count * (sides + 1) - total, dice_count, sides).expand_definition()
        return self._format_total_probability(
            block, mirrored, 1, cos((2 * total - dice_count * (sides + 1)) * _ANGLE)
        )

    def _print_SumAtMost(self, block: Expr) -> str:
        total, dice_count, sides = block.args
        above = SumAtMost(dice_count * (sides + 1) - total - 1, dice_count, sides).expand_definition()
        total_count, distance_to_maximum = (
            (total - dice_count + 1).expand(),
            (dice_count * sides - total).expand(),
        )
        return self._format_total_probability(
            block,
            1 - above,
            total_count,
            sin(total_count * _ANGLE) * cos(distance_to_maximum * _ANGLE) / sin(_ANGLE),
        )

    def _format_total_probability(self, block: Expr, mirrored: Expr, total_count: Expr, kernel: Expr) -> str:
        """Return the probability of `total_count` consecutive totals: for few dice, the alternating sum.

        Past the middle total its terms are huge and cancel, so the `mirrored` one is summed instead. For many
        dice it is the inverse Fourier transform, in which those totals contribute `kernel`. Only the angles before
        a die's first zero count: past it, a die's transform is at most 1/3, and its power is lost in rounding.
        """
        total, dice_count, sides = block.args
        # A spreadsheet takes a power that is too small for an error, but EXP gives 0.
        exponent = Numeral(str(dice_count)) if dice_count.is_Integer else dice_count
        power = exp(exponent * log(sin(sides * _ANGLE) / (sides * sin(_ANGLE))), evaluate=False)
        terms = (power * kernel).xreplace({_ANGLE: pi * j / (dice_count * sides)})
        fourier = self._print((total_count + 2 * Sum(terms, (j, 1, dice_count - 1))) / (dice_count * sides))
        return self.format_cases(
            [
                (
                    (dice_count > _MAX_ALTERNATING_DICE) & (sides > 1),
                    f"IF({fourier}<{_MIN_FOURIER_PROBABILITY},NA(),{fourier})",
                ),
                (2 * total >= dice_count * (sides + 1), mirrored),
                (true, block.expand_definition()),
            ]
        )

    def _print_KeptAtMost(self, block: Expr) -> str:
        """Flatten the sums over f, j and i into one SUMPRODUCT, with a factor of 0 for terms out of range."""
        total, dice_count, sides, kept_count = block.args
        row = f'(ROW(INDIRECT("1:"&({self._print(sides * kept_count**2)})))-1)'
        base = f"({self._print(kept_count)})"
        indices = {
            f: f"(INT({row}/{base}^2)+1)",
            j: f"MOD(INT({row}/{base}),{base})",
            i: f"MOD({row},{base})",
        }
        printer = _SpreadsheetPrinter({**self.cells, **indices})
        slack = total - kept_count * f - i * (sides - f) - j
        printer.cells = {
            **printer.cells,
            _IS_IN_RANGE: f"({printer._print(i <= j)})*({printer._print(slack >= 0)})",
        }
        above = (-1) ** i * binomial(j, Mod(i, j + 1)) * binomial(Abs(slack) + j, j) / sides**j
        others = (f / sides) ** (dice_count - j) * AtLeast(kept_count - j, dice_count - j, 1 / f)
        terms = printer.format_call("SUMPRODUCT", _IS_IN_RANGE * binomial(dice_count, j) * others * above)
        return self.format_cases([(kept_count > _MAX_KEPT_DICE, nan), (true, terms)])
