"""Standard functions written in the supported subset. A call with a symbolic argument is lowered from these."""

from typing import Any


def _compute_mean(data: Any) -> Any:
    values = list(data)
    total, count = sum(values), len(values)
    assert type(total) is not float  # `statistics` adds floats exactly
    # The mean of integers is an int if it is whole, and otherwise a float.
    return total // count if type(total) is int and not total % count else total / count


def _compute_median(data: Any) -> Any:
    values = sorted(data)
    middle = len(values) // 2
    return values[middle] if len(values) % 2 else (values[middle - 1] + values[middle]) / 2


def _compute_product(iterable: Any, /, *, start: Any = 1) -> Any:
    product = start
    for factor in iterable:
        product = product * factor
    return product


def _reduce_items(function: Any, iterable: Any, /, *initial: Any) -> Any:
    state = initial
    for item in iterable:
        state = (function(state[0], item) if state else item,)
    return state[0]


def add_to_list(counts: list[int], indices: list[int]) -> list[int]:
    return [count + indices.count(index) for index, count in enumerate(counts)]


# By module and name, since importing `statistics` is slow.
EQUIVALENT_FUNCTIONS: dict[tuple[object, object], Any] = {
    ("statistics", "mean"): _compute_mean,
    ("statistics", "median"): _compute_median,
    ("math", "prod"): _compute_product,
    ("_functools", "reduce"): _reduce_items,
}
