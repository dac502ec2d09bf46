"""The three value types: a number is an int, a sequence is a tuple of ints, and a pool of dice is `Dice`."""

from collections import Counter, deque
from functools import lru_cache
from itertools import chain

from flint import fmpz

from ... import limits
from ...core.distribution.weights import EMPTY_DISTRIBUTION, Distribution
from ...core.errors import DiceError, LimitError
from ...core.ops import convolution
from ..syntax.lexer import create_digit_limit_error
from .deferred_sums import DeferredSum


class Dice:
    """A pool of `count` unrolled copies of `die`. Equality is identity, which makes cache lookups cheap.

    `die` and `sum_distribution` are computed on first access where they are not given.
    """

    __slots__ = ("count", "deferred_sum", "die", "sides", "sum_distribution")
    die: Distribution
    sum_distribution: Distribution

    def __init__(self, die: Distribution | DeferredSum, count: int = 1, sides: int = 0) -> None:
        self.count = count
        self.sides = sides  # of a standard die, for output names; 0 for any other die
        self.deferred_sum: DeferredSum | None = None
        if isinstance(die, DeferredSum):
            self.deferred_sum = die
        elif count <= 1:
            self.die = self.sum_distribution = die
        else:
            self.die = die

    def __getattr__(self, name: str) -> Distribution:
        """Fill an empty slot. Unlike a property, this costs nothing once the slot is filled."""
        if name not in ("die", "sum_distribution"):
            raise AttributeError(name)
        if deferred_sum := self.deferred_sum:
            self.die = self.sum_distribution = deferred_sum.compute_distribution()
            self.deferred_sum = None
        else:
            self.sum_distribution = convolution.compute_convolution_power(self.die, self.count)
        return self.sum_distribution


type Sequence = tuple[int, ...]
type Value = int | Sequence | Dice
type FreeValues = tuple[Value | None, ...]  # of the callers' variables that a function reads; None if unset

EMPTY_DIE = Dice(EMPTY_DISTRIBUTION, 0)
MAGNITUDE_LIMIT: int = 10**limits.MAX_ANYDICE_DIGITS
MAX_SHARED_POOL_SIZE = 600  # count times sides; such a pool is small, and exact under any budget
MIN_DEQUE_LENGTH = 200  # below it, copying a tuple is cheaper than `extend_sequence`
_COUNTING_BLOCK_LENGTH = 4096
_ROLL_HINT = (
    "Pass the die to a function as a number, which then runs once for each roll: "
    "function: check ROLL:n { ... } output [check d20]"
)


@lru_cache(maxsize=256)
def get_shared_pool(count: int, sides: int) -> Dice:
    """Return a small standard pool such as 3d6. Nearly every program has some, so programs share them."""
    return Dice(Distribution.uniform(1, sides) if count == 1 else get_shared_pool(1, sides).die, count, sides)


@lru_cache(maxsize=256)
def get_constant_die(number: int) -> Dice:
    """Return the die that always shows `number`: one object, so that operations on it are cached."""
    return Dice(Distribution.constant(number))


def wrap_distribution(distribution: Distribution) -> Dice:
    return Dice(distribution) if distribution.total else EMPTY_DIE


def coerce_sum_distribution(value: Value) -> Distribution:
    """Return `value` as an arithmetic operand: the sum of a sequence or of a pool."""
    if isinstance(value, Dice):
        return value.sum_distribution
    return get_constant_die(value if isinstance(value, int) else sum(value)).die


def coerce_face_distribution(value: Value) -> Distribution:
    """Return `value` as the operand of `output` or the right operand of `d`: a sequence lists a die's faces."""
    if isinstance(value, Dice):
        return value.sum_distribution
    if isinstance(value, int):
        return Distribution({value: 1}, 1)
    counts: Counter[int] = Counter()
    for start in range(0, len(value), _COUNTING_BLOCK_LENGTH):
        block = value[start : start + _COUNTING_BLOCK_LENGTH]
        if block[0] == block[-1] and block.count(block[0]) == len(block):  # as from `{6:100000}`
            counts[block[0]] += len(block)
        else:
            counts.update(block)
    return Distribution.from_weights(counts) if value else EMPTY_DISTRIBUTION


def _coerce_number(value: Value, description: str) -> int:
    if isinstance(value, Dice):
        raise DiceError(f"{description} must be a number, but this is a die.", _ROLL_HINT)
    return value if isinstance(value, int) else sum(value)


def coerce_condition(value: Value) -> int:
    if isinstance(value, Dice):
        raise DiceError("An `if` needs a number, but this is a die that has not been rolled.", _ROLL_HINT)
    if isinstance(value, tuple):
        raise DiceError(
            "An `if` needs a number, but this is a sequence.", "Compare it, as in `if #LIST > 0`."
        )
    return value


def coerce_loop_sequence(value: Value) -> Sequence:
    if isinstance(value, tuple):
        return value
    if isinstance(value, Dice):
        raise DiceError(
            "A loop needs a sequence, but this is a die that has not been rolled.",
            "Pass it to a function as a sequence (ROLL:s) to loop over each roll's dice, "
            "or put it in braces to loop over its totals.",
        )
    raise DiceError(
        "A loop needs a sequence, but this is a number.", "To count up to N, write `over {1..N}`."
    )


def expand_sequence_item(
    value: Value, range_end: Value | None = None, repeat_count: Value | None = None
) -> Sequence:
    """Return the numbers of the sequence item `value..range_end:repeat_count`."""
    numbers: Sequence
    if range_end is not None:
        start = _coerce_number(value, "The start of a range")
        numbers = tuple(create_range(start, _coerce_number(range_end, "The end of a range")))
    elif isinstance(value, Dice):
        numbers = tuple(value.sum_distribution.get_complete_weights())
    else:
        numbers = value if isinstance(value, tuple) else (value,)
    if repeat_count is None or not numbers:
        return numbers
    repeat_count = max(0, _coerce_number(repeat_count, "The repeat count"))
    check_sequence_length(len(numbers) * repeat_count)
    return numbers * repeat_count


def create_range(start: int, end: int) -> range:
    check_sequence_length(end - start + 1)
    if abs(start) >= MAGNITUDE_LIMIT:
        raise create_digit_limit_error()
    return range(start, end + 1)


def extend_sequence(prefix: Sequence, sequence: Sequence | deque[int], suffix: Sequence) -> deque[int]:
    """Return the new value of `S` after `S: {prefix, S, suffix}`, in amortized time independent of its length.

    The deque is modified in place by the next extension, so it must stay private to that variable: every read
    except `#S` and `N@S` first converts the variable back to a tuple.
    """
    check_sequence_length(len(prefix) + len(sequence) + len(suffix))
    numbers = sequence if isinstance(sequence, deque) else deque(sequence)
    numbers.extendleft(reversed(prefix))
    numbers.extend(suffix)
    return numbers


def concatenate_sequences(*sequences: Sequence) -> Sequence:
    check_sequence_length(sum(map(len, sequences)))
    return tuple(chain.from_iterable(sequences))


def check_sequence_length(length: int) -> None:
    if length > limits.MAX_SEQUENCE_LENGTH:
        raise LimitError(
            f"This sequence would be longer than the limit of {limits.MAX_SEQUENCE_LENGTH:,} numbers."
        )


def format_integer(number: int) -> str:
    # str() raises ValueError above a few thousand digits.
    return str(number if number.bit_length() < 1000 else fmpz(number))


def format_value(value: Value) -> str:
    """Return `value` as it appears in an output's name."""
    if isinstance(value, int):
        return format_integer(value)
    if isinstance(value, tuple):
        return "{" + ", ".join([*map(format_integer, value[:20]), *["..."] * (len(value) > 20)]) + "}"
    return f"{format_integer(value.count) if value.count > 1 else ''}d{value.sides or '{?}'}"
