"""The AST of table notation. It holds nothing that depends on the dialect of the text.

`span` is the range of a node in `Source.code`. The numbers in a modifier have the type `T`: an `Operand` in the
AST, and an `int` once `traversal.bind_operands` has replaced the nodes with their values.
"""

from fractions import Fraction
from typing import NamedTuple

type Span = tuple[int, int]
type Value = int | Fraction
type Operand = int | Node


class FaceTest[T = int](NamedTuple):
    """A comparison with `threshold`, or one of "even", "odd", "highest" and "lowest", which ignore it."""

    operator: str
    threshold: T


type Condition[T = int] = tuple[FaceTest[T], ...]  # a face meets it by passing any of the tests


class Reroll[T = int](NamedTuple):
    """Reroll each die that meets `condition`, once or until it does not."""

    condition: Condition[T]
    once: bool


class RerollByRank[T = int](NamedTuple):
    """Reroll the `dice_count` highest or lowest dice once."""

    is_highest: bool
    dice_count: T


class RerollDuplicates(NamedTuple):
    """Reroll each die that equals an earlier die, once or until it does not."""

    once: bool


class Explode[T = int](NamedTuple):
    """Roll an extra die for each die that meets `condition`."""

    condition: Condition[T]
    compound: bool = False  # the extra die is added into the die that exploded
    penetrate: bool = False  # each extra die is worth 1 less
    once: bool = False  # extra dice do not explode
    max_extra_dice: T | None = None  # for the whole pool
    inherits_modifiers: bool = False  # earlier Reroll and Clamp modifiers apply to the extra dice


class Clamp[T = int](NamedTuple):
    """A minimum or a maximum for each die."""

    is_minimum: bool
    bound: T


class KeepByRank[T = int](NamedTuple):
    """Keep or drop the `dice_count` highest or lowest dice."""

    is_keep: bool
    is_highest: bool
    dice_count: T


class KeepByFace[T = int](NamedTuple):
    """Keep or drop the dice that meet `condition`."""

    is_keep: bool
    condition: Condition[T]


class JointSelection[T = int](NamedTuple):
    """Keep ("k"), drop ("p") or reroll once ("ro") the union of the dice that each of `selectors` would keep.

    Among equal dice every selector takes the first ones, so the highest and the lowest can be the same die.
    """

    operation: str
    selectors: tuple[KeepByRank[T] | KeepByFace[T], ...]


type Modifier[T = int] = (
    Reroll[T]
    | RerollByRank[T]
    | RerollDuplicates
    | Explode[T]
    | Clamp[T]
    | KeepByRank[T]
    | KeepByFace[T]
    | JointSelection[T]
)


class Scoring[T = int](NamedTuple):
    """The score of a kept die: 1 for each test of `success` that it passes, minus 1 if it meets `failure`.

    If `success` is empty, a die that does not fail scores its face. With `negates_failures`, a die that fails
    scores minus its face.
    """

    success: Condition[T] = ()
    failure: Condition[T] = ()
    negates_failures: bool = False


class SetCount[T = int](NamedTuple):
    """The score of a pool is the number of faces that at least `min_size` of its kept dice show."""

    min_size: T


type PoolScoring[T = int] = Scoring[T] | SetCount[T] | None


class Number(NamedTuple):
    value: Value


class Parameter(NamedTuple):
    """An integer whose value is given at evaluation."""

    name: str
    span: Span


class FaceRange(NamedTuple):
    """One face for each integer from `first` to `last`, which depend on parameters but roll no dice."""

    first: Node
    last: Node


class FaceList(NamedTuple):
    """A die with the sorted faces `constants` and the faces `expressions`, each rolled when it comes up.

    `name` is the spelling after the `d` of a die that has only constants. The die of `repeat(n, x)` and of
    `sum(x)` has the single face `x`.
    """

    constants: tuple[int, ...]
    name: str = ""
    expressions: tuple[Node | FaceRange, ...] = ()


class Dice(NamedTuple):
    """`dice_count` dice, changed by each of `modifiers` in turn, then summed or scored."""

    dice_count: Node
    sides: Node | FaceList
    modifiers: tuple[Modifier[Operand], ...]
    scoring: PoolScoring[Operand]
    span: Span


class Group(NamedTuple):
    """A pool of the totals of `members`. If `is_merged`, the members are Dice and the pool is their dice."""

    members: tuple[Node, ...]
    is_merged: bool
    modifiers: tuple[Modifier[Operand], ...]
    scoring: PoolScoring[Operand]
    span: Span


class Sum(NamedTuple):
    terms: tuple[Node, ...]
    signs: tuple[int, ...]  # 1 or -1 for each term
    span: Span


class Product(NamedTuple):
    factors: tuple[Node, ...]
    operators: tuple[str, ...]  # keys of PRODUCT_OPERATORS, one between each two factors
    span: Span


class Power(NamedTuple):
    base: Node
    exponent: Node
    span: Span


class Comparison(NamedTuple):
    """1 if the comparison of two totals holds, otherwise 0."""

    left: Node
    operator: str
    right: Node
    span: Span


class FunctionCall(NamedTuple):
    name: str  # a key of FUNCTIONS
    argument: Node
    span: Span


type Node = Number | Parameter | Dice | Group | Sum | Product | Power | Comparison | FunctionCall
