"""Entries for opposed pools."""

from itertools import product

from sympy import Min, Piecewise, Sum, binomial

from ..entry import Entry, Quantity, Signature, define_probability
from ..symbols import AtLeast, Expr, MatchingCount, MoreSuccesses, f, k, m, s, x, y
from .counts import DIE, compute_tail_probability

_POOLS = Signature({x: "your dice", y: "their dice", s: "sides"}, (x >= 1, y >= 1, s >= 1))
_POOLS_WITH_TWO_SIDES = _POOLS.replace_domain(x >= 1, y >= 1, s >= 2)


def _define_contest(win: Expr, tie: Expr, lose: Expr, degree: Expr = None) -> list[Quantity]:
    expressions = {"win": win, "tie": tie, "lose": lose}
    return [
        define_probability(expression, name=name, degree=degree) for name, expression in expressions.items()
    ]


# Win, tie and lose, times 20 s^5, by the ranks of the two dice. The other pairings follow by symmetry.
_LOW, _MID, _HIGH = range(3)
_RANK_NAMES = "low", "mid", "high"
_PAIRINGS = {
    (_LOW, _LOW): (10 * s**5 - 18 * s**4 + 10 * s**2 - 2, 36 * s**4 - 20 * s**2 + 4),
    (_MID, _MID): (10 * s**5 - 12 * s**4 + 10 * s**2 - 8, 24 * s**4 - 20 * s**2 + 16),
    (_LOW, _MID): (4 * s**5 - 9 * s**4 + 10 * s**3 - 5 * s**2 - 4 * s + 4, 18 * s**4 + 10 * s**2 - 8),
    (_LOW, _HIGH): (s**5 - 3 * s**4 + 5 * s**3 - 5 * s**2 + 4 * s - 2, 6 * s**4 + 10 * s**2 + 4),
}


def _define_pairing(first_rank: int, second_rank: int) -> Entry:
    lower, higher = sorted((first_rank, second_rank))
    win, tie = _PAIRINGS.get((lower, higher)) or _PAIRINGS[_HIGH - higher, _HIGH - lower]
    lose = 20 * s**5 - win - tie
    if first_rank > second_rank:
        win, lose = lose, win
    rank_words = "lowest", "middle", "highest"
    return DIE.define_entry(
        f"{_RANK_NAMES[first_rank]}-vs-{_RANK_NAMES[second_rank]}",
        f"The {rank_words[first_rank]} of three dice against the {rank_words[second_rank]} of three",
        *_define_contest(*(_divide_primitive(weight, 20 * s**5) for weight in (win, tie, lose))),
        example=(6,),
        explanation=f"""This is kth-vs-kth with x = y = 3, k = {3 - first_rank} and m = {3 - second_rank}, summed
        over the faces. Reading every face f as s + 1 - f swaps high with low and winning with losing, so
        {_RANK_NAMES[_HIGH - second_rank]}-vs-{_RANK_NAMES[_HIGH - first_rank]} has the same three chances."""
        if first_rank + second_rank != _HIGH
        else f"""This is kth-vs-kth with x = y = 3, k = {3 - first_rank} and m = {3 - second_rank}, summed over the
        faces. Each term is a polynomial in the face, so the sum is a polynomial in s.""",
    )


def _divide_primitive(numerator: Expr, denominator: Expr) -> Expr:
    content, primitive_part = numerator.primitive()
    return content * (primitive_part / denominator)


def _compute_rank_equals(rank: Expr, dice_count: Expr) -> Expr:
    return AtLeast(rank, dice_count, compute_tail_probability(f)) - AtLeast(
        rank, dice_count, compute_tail_probability(f + 1)
    )


def _compute_rank_below(rank: Expr, dice_count: Expr) -> Expr:
    return AtLeast(dice_count - rank + 1, dice_count, (f - 1) / s)


RANK_CONTEST_ENTRIES = [
    _POOLS.add_variable(k, "place of your die: 1 is the highest", k >= 1, k <= x)
    .add_variable(m, "place of their die", m >= 1, m <= y)
    .define_entry(
        "kth-vs-kth",
        "The k-th highest of x dice against the m-th highest of y",
        *_define_contest(
            Sum(_compute_rank_equals(k, x) * _compute_rank_below(m, y), (f, 1, s)),
            Sum(_compute_rank_equals(k, x) * _compute_rank_equals(m, y), (f, 1, s)),
            Sum(_compute_rank_equals(m, y) * _compute_rank_below(k, x), (f, 1, s)),
            degree=x + y,
        ),
        example=(5, 3, 10, 3, 2),
        explanation="""Go through the faces f. Your die is exactly f if at least k of your dice reach f but fewer reach
        f + 1. Theirs is lower if at least y - m + 1 of their dice are below f. The pools are independent,
        so these chances multiply.""",
    ),
    *(_define_pairing(first_rank, second_rank) for first_rank, second_rank in product(range(3), repeat=2)),
]


def _compute_highest_equals(dice_count: Expr) -> Expr:
    return (f / s) ** dice_count - ((f - 1) / s) ** dice_count


_win = Sum(_compute_highest_equals(x) * ((f - 1) / s) ** y, (f, 1, s))
_tie = Sum(_compute_highest_equals(x) * _compute_highest_equals(y), (f, 1, s))
_lose = Sum(_compute_highest_equals(y) * ((f - 1) / s) ** x, (f, 1, s))
_win_or_tie = Sum(_compute_highest_equals(x) * (f / s) ** y, (f, 1, s))
_rule_of_thumb = x / (x + y)


def _compare_with_rule_of_thumb(win: Expr, degree: Expr = None) -> list[Quantity]:
    """Return three quantities: `win`, the rule of thumb x/(x + y), and the rule's error."""
    error = Quantity("error", _rule_of_thumb - win, degree=degree, is_chance=False, short_form="thumb - win")
    return [
        define_probability(win, name="win", degree=degree),
        define_probability(_rule_of_thumb, name="thumb"),
        error,
    ]


# Each pool has m dice above the face f, the same in both, and the rest on f or below.
_tied_above_face = (
    binomial(x, m) * binomial(y, m) * MatchingCount(m, s - f) * f ** (x + y - 2 * m) / s ** (x + y)
)
_more_on_face = MoreSuccesses(x - m, y - m, 1 / f)
_smaller_pool_size = Min(x, y, evaluate=False)
_next_highest = Sum(_tied_above_face * _more_on_face, (m, 0, _smaller_pool_size), (f, 1, s))
_pool_exhausted = Sum(
    _tied_above_face
    * AtLeast(_smaller_pool_size - m, x - m, 1 / f)
    * AtLeast(_smaller_pool_size - m, y - m, 1 / f),
    (m, 0, _smaller_pool_size - 1),
    (f, 1, s),
)

HIGHEST_CONTEST_ENTRIES = [
    _POOLS.define_entry(
        "highest-vs-highest",
        "The highest of x dice against the highest of y",
        *_define_contest(_win, _tie, _lose, degree=x + y),
        example=(2, 1, 6),
        explanation="""Your highest die is exactly f when all your dice are at most f, but not all are below f. You then
        win if all their dice are below f, and tie if their highest is f too. The entries whose names
        begin with ties settle the tie in the usual ways.""",
    ),
    _POOLS.define_entry(
        "rule-of-thumb",
        "Highest die wins, and only the dice tied for top roll again",
        define_probability(_rule_of_thumb, name="win"),
        example=(2, 1, 6),
        explanation="""If the tie rule treats every die alike, each of the x + y dice is as likely as any other to come
        out on top, and x of them are yours. So the rule of thumb is exact when the tied dice roll off, or one
        of them is drawn by lot. Rules that treat the two pools alike miss it when the pools differ in size,
        by less as the dice get more sides.""",
    ),
    _POOLS_WITH_TWO_SIDES.define_entry(
        "ties-ignored",
        "Highest die wins, counting only rolls that do not tie",
        *_compare_with_rule_of_thumb(_win / (1 - _tie)),
        example=(2, 1, 6),
        explanation="""Divide the chance to win by the chance that there is no tie. The rule of thumb is not exact
        here, because a tie within one pool still counts while a tie between the pools does not.""",
    ),
    _POOLS_WITH_TWO_SIDES.define_entry(
        "ties-reroll",
        "Highest die wins, and on a tie both pools roll again",
        *_compare_with_rule_of_thumb(_win / (1 - _tie)),
        example=(5, 3, 10),
        explanation="""You win at once, or after one tie, or after two. That geometric series adds up to the chance to
        win divided by the chance of no tie, the same as ignoring ties.""",
    ),
    _POOLS.define_entry(
        "ties-coin",
        "Highest die wins, and a coin settles a tie",
        *_compare_with_rule_of_thumb(_win + _tie / 2, x + y),
        example=(2, 1, 6),
        explanation="""You get half of the ties. The larger pool tends to hold more of the tied dice, and the coin takes
        no account of that.""",
    ),
    _POOLS.define_entry(
        "ties-defender",
        "Highest die wins, and the defender (y dice) wins a tie",
        *_compare_with_rule_of_thumb(_win, x + y),
        example=(2, 1, 6),
        explanation="You attack, so only an outright win counts. The defender's chance is all the rest.",
    ),
    _POOLS.define_entry(
        "ties-larger-pool",
        "Highest die wins, and the larger pool wins a tie",
        *_compare_with_rule_of_thumb(Piecewise((_win_or_tie, x > y), (_win, True)), x + y),
        example=(2, 1, 6),
        explanation="""With more dice than they have, you need only that none of theirs is above your highest.
        Otherwise all of theirs must be below it. Between pools of one size a tie stands, and is no win.""",
    ),
    _POOLS_WITH_TWO_SIDES.define_entry(
        "ties-next-highest",
        "Highest die wins, and on a tie the next highest decides",
        *_compare_with_rule_of_thumb(_next_highest, x + y),
        define_probability(_pool_exhausted, name="run-out", degree=x + y),
        example=(2, 1, 6),
        explanation="""Go down the faces: the first face f that the pools hold in unequal numbers decides. Above it each
        pool has m dice, the same in both; on it they have i dice and you have more. The derivative counts
        the ways for two sets of m dice to match on the s - f higher faces, as the function in it is the sum
        of z^i/(i!)^2 over all i. Run-out is the chance that the smaller pool is matched to its last die.
        The larger pool then wins; between pools of one size the tie stands, and is no win.""",
    ),
]
