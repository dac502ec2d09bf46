"""A brute-force oracle for each catalogue entry, which returns the entry's results in order."""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations, product
from math import ceil, floor


@cache
def enumerate_rolls(n, s):
    """Return each sorted roll, highest die first, with its multiplicity."""
    return Counter(tuple(sorted(roll, reverse=True)) for roll in product(range(1, s + 1), repeat=n))


def compute_mean(function, n, s):
    return (
        Fraction(sum(function(roll) * multiplicity for roll, multiplicity in enumerate_rolls(n, s).items()))
        / s**n
    )


def compute_variance(function, n, s):
    return compute_mean(lambda roll: function(roll) ** 2, n, s) - compute_mean(function, n, s) ** 2


def compute_opposed_mean(function, x, y, s):
    return compute_mean(lambda first: compute_mean(lambda second: function(first, second), y, s), x, s)


def compute_contest(x, y, s, k=1, m=1):
    signs = 1, 0, -1
    return [
        compute_opposed_mean(
            lambda a, b, sign=sign: (a[k - 1] > b[m - 1]) - (a[k - 1] < b[m - 1]) == sign, x, y, s
        )
        for sign in signs
    ]


def add_rule_of_thumb(win, x, y):
    return [win, Fraction(x, x + y), Fraction(x, x + y) - win]


def create_tie_oracle(share):
    """Return an oracle in which the first pool wins `share(x, y)` of the ties."""

    def oracle(x, y, s):
        win, tie, _ = compute_contest(x, y, s)
        return add_rule_of_thumb(win + share(x, y) * tie, x, y)

    return oracle


def compute_without_ties(x, y, s):
    win, _, lose = compute_contest(x, y, s)
    return add_rule_of_thumb(win / (win + lose), x, y)


def compute_next_highest(x, y, s):
    # Tuples compare by their first difference, and then by length.
    run_out = compute_opposed_mean(lambda a, b: all(p == q for p, q in zip(a, b)), x, y, s)
    return [*add_rule_of_thumb(compute_opposed_mean(lambda a, b: a > b, x, y, s), x, y), run_out]


def compute_random_tiebreak(x, y, s):
    return compute_opposed_mean(
        lambda a, b: Fraction(a.count(max(a + b)), (a + b).count(max(a + b))), x, y, s
    )


def compute_success_tail(probability, n, k):
    """The chance that at least k of n dice succeed."""
    return sum(
        probability ** sum(hits) * (1 - probability) ** (n - sum(hits))
        for hits in product((0, 1), repeat=n)
        if sum(hits) >= k
    )


def compute_exploding_tail(s, t):
    if t <= 1:
        return Fraction(1)
    return (sum(face >= t for face in range(1, s)) + compute_exploding_tail(s, t - s)) / s


def compute_exploding_moments(s):
    """Solve M = E[face + top * M] and Q = E[(face + top * X)^2] for one die X."""
    first = Fraction(sum(range(1, s + 1)), s - 1)
    second = (sum(face**2 for face in range(1, s + 1)) + 2 * s * first) / (s - 1)
    return first, second - first**2


def compute_reroll_mean(function, should_reroll, s):
    """Return the mean of `function` on one die that is rerolled once if `should_reroll`."""
    pairs = product(range(1, s + 1), repeat=2)
    return Fraction(
        sum(function(second if should_reroll(first) else first) for first, second in pairs), s * s
    )


def compute_hand_mean(function, d, g, n):
    counts = [sum(card < g for card in hand) for hand in combinations(range(d), n)]
    return Fraction(sum(map(function, counts)), len(counts))


def compute_cards_until(d, g, k):
    orders = list(combinations(range(1, d + 1), g))
    return Fraction(sum(positions[k - 1] for positions in orders), len(orders))


def create_average_oracle(rounding):
    return lambda n, s, t: compute_mean(lambda r: rounding(Fraction(sum(r), n)) >= t, n, s)


RANKS = {"high": 1, "mid": 2, "low": 3}
ORACLES = {
    "one-face": lambda s: compute_mean(lambda r: r[0] == 1, 1, s),
    "not-one-face": lambda s: compute_mean(lambda r: r[0] != 1, 1, s),
    "at-most": lambda s, t: compute_mean(lambda r: r[0] <= t, 1, s),
    "at-least": lambda s, t: compute_mean(lambda r: r[0] >= t, 1, s),
    "rolls-until": lambda s, t: 1 / (1 - compute_mean(lambda r: r[0] < t, 1, s)),
    "all": lambda n, s: compute_mean(lambda r: set(r) == {s}, n, s),
    "none": lambda n, s: compute_mean(lambda r: s not in r, n, s),
    "at-least-one": lambda n, s: compute_mean(lambda r: s in r, n, s),
    "all-alike": lambda n, s: compute_mean(lambda r: len(set(r)) == 1, n, s),
    "some-pair": lambda n, s: compute_mean(lambda r: len(set(r)) < n, n, s),
    "exactly-k-of-a-face": lambda n, s, k: compute_mean(lambda r: r.count(1) == k, n, s),
    "exactly-k-successes": lambda n, s, t, k: compute_mean(lambda r: sum(f >= t for f in r) == k, n, s),
    "exactly-k-at-most": lambda n, s, t, k: compute_mean(lambda r: sum(f <= t for f in r) == k, n, s),
    "at-least-k-successes": lambda n, s, t, k: compute_mean(lambda r: sum(f >= t for f in r) >= k, n, s),
    "at-most-k-successes": lambda n, s, t, k: compute_mean(lambda r: sum(f >= t for f in r) <= k, n, s),
    "successes-mean": lambda n, s, t: compute_mean(lambda r: sum(f >= t for f in r), n, s),
    "highest-at-least": lambda n, s, t: compute_mean(lambda r: max(r) >= t, n, s),
    "lowest-at-least": lambda n, s, t: compute_mean(lambda r: min(r) >= t, n, s),
    "middle-at-least": lambda n, s, t: compute_mean(lambda r: r[n // 2] >= t, n, s),
    "kth-highest-at-least": lambda n, s, t, k: compute_mean(lambda r: r[k - 1] >= t, n, s),
    "kth-highest-equals": lambda n, s, t, k: compute_mean(lambda r: r[k - 1] == t, n, s),
    "highest-mean": lambda n, s: compute_mean(max, n, s),
    "lowest-mean": lambda n, s: compute_mean(min, n, s),
    "kth-highest-mean": lambda n, s, k: compute_mean(lambda r: r[k - 1], n, s),
    "kth-highest-variance": lambda n, s, k: compute_variance(lambda r: r[k - 1], n, s),
    "drop-lowest-mean": lambda n, s: compute_mean(lambda r: sum(r[:-1]), n, s),
    "drop-lowest-variance": lambda n, s: compute_variance(lambda r: sum(r[:-1]), n, s),
    "keep-highest-mean": lambda n, s, k: compute_mean(lambda r: sum(r[:k]), n, s),
    "keep-highest-equals": lambda n, s, k, t: compute_mean(lambda r: sum(r[:k]) == t, n, s),
    "keep-highest-at-least": lambda n, s, k, t: compute_mean(lambda r: sum(r[:k]) >= t, n, s),
    "sum-equals": lambda n, s, t: compute_mean(lambda r: sum(r) == t, n, s),
    "sum-at-most": lambda n, s, t: compute_mean(lambda r: sum(r) <= t, n, s),
    "sum-at-least": lambda n, s, t: compute_mean(lambda r: sum(r) >= t, n, s),
    "sum-mean": lambda n, s: compute_mean(sum, n, s),
    "sum-variance": lambda n, s: compute_variance(sum, n, s),
    "average-at-least": create_average_oracle(floor),
    "average-rounded-at-least": create_average_oracle(lambda exact: floor(exact + Fraction(1, 2))),
    "average-rounded-up-at-least": create_average_oracle(ceil),
    "kth-vs-kth": compute_contest,
    **{
        f"{first}-vs-{second}": lambda s, k=k, m=m: compute_contest(3, 3, s, k, m)
        for (first, k), (second, m) in product(RANKS.items(), repeat=2)
    },
    "highest-vs-highest": compute_contest,
    "rule-of-thumb": compute_random_tiebreak,
    "ties-ignored": compute_without_ties,
    "ties-reroll": compute_without_ties,
    "ties-coin": create_tie_oracle(lambda x, y: Fraction(1, 2)),
    "ties-defender": create_tie_oracle(lambda x, y: 0),
    "ties-larger-pool": create_tie_oracle(lambda x, y: x > y),
    "ties-next-highest": compute_next_highest,
    "exploding-mean": lambda n, s: n * compute_exploding_moments(s)[0],
    "exploding-variance": lambda n, s: n * compute_exploding_moments(s)[1],
    "exploding-at-least": compute_exploding_tail,
    "exploding-k-successes": lambda n, s, t, k: compute_success_tail(compute_exploding_tail(s, t), n, k),
    "exploding-successes-mean": lambda n, s, t: (
        n * compute_mean(lambda r: r[0] >= t, 1, s) / (1 - Fraction(1, s))
    ),
    "reroll-once-mean": lambda n, s, t: n * compute_reroll_mean(int, lambda f: f <= t, s),
    "reroll-always-mean": lambda n, s, t: (
        n * compute_mean(lambda r: r[0] * (r[0] > t), 1, s) / compute_mean(lambda r: r[0] > t, 1, s)
    ),
    "reroll-failures": lambda n, s, t, k: compute_success_tail(
        compute_reroll_mean(lambda f: f >= t, lambda f: f < t, s), n, k
    ),
    "reroll-ones": lambda n, s, t, k: compute_success_tail(
        compute_reroll_mean(lambda f: f >= t, lambda f: f == 1, s), n, k
    ),
    "cards-exactly-k": lambda d, g, n, k: compute_hand_mean(lambda good: good == k, d, g, n),
    "cards-at-least-k": lambda d, g, n, k: compute_hand_mean(lambda good: good >= k, d, g, n),
    "cards-mean": lambda d, g, n: compute_hand_mean(int, d, g, n),
    "cards-until": compute_cards_until,
}

_GRID = {
    "n": range(5),
    "s": (0, 1, 2, 3, 6),
    "t": (*range(-1, 9), 12, 13, 19, 24, 25),
    "k": range(-1, 6),
    "x": range(5),
    "y": range(4),
    "m": range(4),
    "d": (0, 1, 2, 5),
    "g": range(-1, 7),
}


def create_value_grid(entry):
    """Return values for the variables of `entry` that cover every edge case."""
    return {variable.name: _GRID[variable.name] for variable in entry.variables}


def evaluate_oracle(name, values):
    results = ORACLES[name](**values)
    return results if isinstance(results, list) else [results]
