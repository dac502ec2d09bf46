"""Exact solutions of the balance equations of a Markov chain, by a dense or a sparse method."""

from typing import Any

from flint import fmpz, fmpz_mat, fmpz_poly

from .. import limits
from .budget import TIME_LIMIT_HINT, get_current_budget
from .errors import LimitError

type SparseRow = dict[int, Any]  # the nonzero coefficients of an equation, by column

STATE_COUNT_HINT = (
    "Leave out of the state whatever does not affect the result, or limit the steps with `most`."
)
_DENSE_RATE = 2e10  # states cubed times bits, per second; flint is a little slower, and cannot be interrupted
_SECONDS_PER_UPDATE = 1e-6  # of one coefficient in sparse elimination, apart from its arithmetic
_SECONDS_PER_LIMB_PRODUCT = 4e-9
_MIN_UPDATES_PER_ROW = 10
_MAX_SPARSE_UPDATES = 5_000_000


def solve_balance(rows: list[SparseRow], constants: list[int]) -> tuple[list[int], int]:
    """Return the numerators and the common denominator of the solution. `rows` may be modified.

    Every principal minor must be positive, as it is for states that can all reach an exit.
    """
    size, budget = len(rows), get_current_budget()
    row_bits = max(row[index] for index, row in enumerate(rows)).bit_length()
    dense_seconds = size**3 * (row_bits + 8) / _DENSE_RATE
    max_seconds = max(1, budget.get_remaining_seconds())
    is_dense_allowed = size <= limits.MAX_DENSE_COMPONENT_SIZE
    # The coefficients are minors, which grow to `size * row_bits` bits.
    update_seconds = _SECONDS_PER_UPDATE + _SECONDS_PER_LIMB_PRODUCT * (size * row_bits / 128) ** 1.6
    sparse_seconds = min(dense_seconds, max_seconds) if is_dense_allowed else max_seconds
    if columns := _plan_elimination(rows, min(sparse_seconds / update_seconds, _MAX_SPARSE_UPDATES)):
        budget.check_allocation(sum(map(len, columns)) + 2 * size, size * row_bits // 2)
        return _eliminate_sparse(rows, constants, columns)
    if not is_dense_allowed:
        raise LimitError(
            f"{size:,} states can all lead to one another, and the limit is {limits.MAX_DENSE_COMPONENT_SIZE:,} "
            "unless each leads only to a few nearby ones.",
            STATE_COUNT_HINT,
        )
    if dense_seconds > max_seconds:
        raise LimitError(f"A loop of {size:,} states cannot be solved in the time left.", TIME_LIMIT_HINT)
    matrix = fmpz_mat(size, size)
    for index, row in enumerate(rows):
        for column, coefficient in row.items():
            matrix[index, column] = coefficient
    solution: Any = matrix.solve(fmpz_mat(size, 1, constants))
    numerators, denominator = solution.numer_denom()
    return list(map(int, numerators.entries())), int(denominator)


def _plan_elimination(rows: list[SparseRow], max_update_count: float) -> list[list[int]] | None:
    """Return the later rows that each pivot changes, or None if they need over `max_update_count` updates."""
    if max_update_count < _MIN_UPDATES_PER_ROW * len(rows):
        return None
    patterns = [set(row) for row in rows]
    columns: list[list[int]] = [[] for _ in rows]  # a row waits under its first column
    for index, pattern in enumerate(patterns):
        columns[min(pattern)].append(index)
    for pivot, column in enumerate(columns):
        column.remove(pivot)
        max_update_count -= 2 * len(patterns[pivot])
        for index in column:
            patterns[index] |= patterns[pivot]
            patterns[index].remove(pivot)
            columns[min(patterns[index])].append(index)
            max_update_count -= len(patterns[index]) + 1
        if max_update_count < 0:
            return None
    return columns


def _eliminate_sparse(
    rows: list[SparseRow], constants: list[int], columns: list[list[int]]
) -> tuple[list[int], int]:
    """Solve by fraction-free elimination (Bareiss), in which a row is rescaled only when it is next used."""
    size, budget = len(rows), get_current_budget()
    for row, constant in zip(rows, constants):
        row[size] = constant
    determinant = fmpz(1)
    divisors = [determinant] * size  # the determinant when each row was last changed
    for pivot, column in enumerate(columns):
        pivot_row = {key: value * determinant // divisors[pivot] for key, value in rows[pivot].items()}
        determinant = pivot_row.pop(pivot)
        for index in column:
            row, factor = rows[index], rows[index].pop(pivot)
            rows[index] = {
                key: (row.get(key, 0) * determinant - pivot_row.get(key, 0) * factor) // divisors[index]
                for key in row.keys() | pivot_row.keys()
            }
            divisors[index] = determinant
        budget.check()
    # The last entry is the denominator, negated so that it also moves each constant to the other side.
    numerators = [*[fmpz(0)] * size, -determinant]
    for pivot in reversed(range(size)):
        diagonal = rows[pivot].pop(pivot)
        numerators[pivot] = -sum([value * numerators[key] for key, value in rows.pop().items()]) // diagonal
        budget.check()
    divisor = fmpz_poly(numerators).content()
    return [int(numerator // divisor) for numerator in numerators[:-1]], int(determinant // divisor)
