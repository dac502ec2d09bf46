"""Symbolic execution of Python rules gives what calling them once for each roll gives.

RULE_SEEDS=0:50000 runs more random rules.
"""

import os
import subprocess
import sys
import textwrap
from collections import Counter
from math import inf

import pytest
from random_rules import define_rule, generate_rule

import dicewright as dw
from dicewright import limits
from dicewright.api import rule_evaluation
from dicewright.api.rules import driver

FIRST_SEED, END_SEED = map(int, os.environ.get("RULE_SEEDS", "0:200").split(":"))
SEEDS_PER_TEST = 100


def evaluate_with_threshold(threshold, rule, arguments):
    """Return the probabilities of `rule`, or DiceError, if it is symbolic above `threshold` rolls."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(rule_evaluation, "SYMBOLIC_THRESHOLD", threshold)
        monkeypatch.setattr(rule_evaluation, "MIN_WORK_LIMIT", 600_000)
        try:
            return dict(dw.apply(rule, *arguments))
        except dw.DiceError:
            return dw.DiceError


@pytest.mark.parametrize("first_seed", range(FIRST_SEED, END_SEED, SEEDS_PER_TEST))
def test_random_rules_match_enumeration(first_seed, monkeypatch):
    strategies, execute_rule, counts = driver.STRATEGIES, driver.execute_rule, Counter()

    def execute_counted_rule(*arguments):
        result = execute_rule(*arguments)
        counts["symbolic"] += 1
        return result

    monkeypatch.setattr(driver, "execute_rule", execute_counted_rule)
    for seed in range(first_seed, first_seed + SEEDS_PER_TEST):
        source, rule, arguments = generate_rule(seed)
        # The later strategies are seldom reached, so some seeds start with them.
        monkeypatch.setattr(driver, "STRATEGIES", strategies[max(0, seed % 5 - 1) :])
        expected = evaluate_with_threshold(inf, rule, arguments)
        assert evaluate_with_threshold(0, rule, arguments) == expected, f"seed {seed}, {arguments}:\n{source}"
    assert counts["symbolic"] >= 0.7 * SEEDS_PER_TEST


PRELUDE = """
import dataclasses, enum, functools, itertools, math, operator, random, typing
from collections import Counter, defaultdict
from fractions import Fraction
Grade = enum.Enum("Grade", "MISS HIT")
LOG, TABLE, SHARED = [], {1: 5, 2: 0}, iter(range(10**6))
class Pair(typing.NamedTuple):
    hits: int
    ones: int
@dataclasses.dataclass(frozen=True)
class Weapon:
    target: int
    @property
    def critical(self):
        return self.target + 1
    def count_hits(self, roll):
        return sum(face >= self.target for face in roll)
class Spy:
    def __gt__(self, other):
        LOG.append(other)
        return len(LOG) % 2
SWORD, SPY = Weapon(3), Spy()
count_sword_hits = functools.partial(Weapon.count_hits, SWORD)
SPIES = [SPY]
@functools.cache
def fibonacci(number):
    return number if number < 2 else fibonacci(number - 1) + fibonacci(number - 2)
def append_one(items):
    items.append(1)
def return_same(items):
    return items
"""
SUPPORTED_BODIES = [
    "return Pair(sum(face > 2 for face in roll), roll.count(1))",
    "return Grade.HIT if SWORD.count_hits(roll) > 1 and SWORD.critical in roll else Grade.MISS",
    "return count_sword_hits(roll) + fibonacci(max(roll))",
    "return roll.count(4) @ dw.d(3) + dw.d(2).map(lambda face: face * 2)",
    "return sum(Fraction(1, face) for face in roll), sum(face / 2 for face in roll)",
    "return f'{roll[0] > 2} {roll.count(1):02} {roll[0] // 2 == 1 or 1}'",
    "total = 0\nfor face in roll:\n    total += face / 2\nreturn total",
    "return sum(TABLE[face] for face in roll) if max(roll) < 3 else -1",
    "return any(face > 3 or 1 // (face - 1) > 5 for face in roll) if roll[0] > 3 else 0",
    "pairs = zip(roll, roll[1:])\nreturn sum(first == second for first, second in pairs)",
    "def is_hit(face, target=3):\n    return face >= target\nreturn len(list(filter(is_hit, roll)))",
    "dice = list(roll)\nif 4 in dice:\n    dice.remove(4)\ndice.sort()\nreturn dice.pop() + sum(dice)",
    "from collections import Counter as Bag\nreturn Bag(roll).most_common(1)[0]",
    "for face in set(roll):\n    if roll.count(face) > 2:\n        return True\nreturn False",
    "match roll:\n    case (4, 4, *rest):\n        return sum(rest)\n"
    "    case (top, *_) if top < 3:\n        return 0\nreturn 1",
    "counts = Counter(roll)\ncounts -= Counter([4, 4, 1])\nreturn counts.total()",
    "assert len(roll) == 5\nreturn sum(roll) + 2 * roll.count(4) - len(set(roll))",
    "return tuple(first + second for first in roll[:2] for second in (0, 10))",
]
UNSUPPORTED_BODIES = [
    ("LOG.append(roll)\nreturn len(LOG) > 0", "LOG.append(roll)", "calls append"),
    ("return sum(roll) + random.randint(0, 0)", "random.randint", "side effects"),
    ("return max(roll, key=lambda face: print(end='') or face)", "print", "calls print"),
    ("return int(next(SHARED) < 0)", "SHARED", "side effects"),
    ("return (SPY > roll[0]) * 0", "SPY", "type Spy"),
    ("if not roll:\n    return SPIES\nreturn (SPIES[0] > 1) * 0", "SPIES[0]", "type Spy"),
    (
        "items = []\ndef count(seen=items):\n    return len(seen)\nitems.append(1)\nreturn count()",
        "append",
        "another",
    ),
    ("return len(str(roll))", "str(roll)", "whole roll"),
    ("return f'{ {face * 8 for face in roll[:2]} }'", "face * 8", "order of a set"),
    (
        "pairs = zip((1, 2) * roll[0], (3, 4))\nreturn len(list(pairs) + list(pairs))",
        "pairs = ",
        "more than once",
    ),
    ("global COUNT\nCOUNT = 1\nreturn COUNT", "global COUNT", "outside the function"),
    ("first = []\nsecond = first\nfirst.append(roll[0])\nreturn len(second)", "first.append", "another name"),
    ("items = []\nappend_one(items)\nreturn len(items)", "items.append(1)", "another name"),
    ("items = []\nsame = return_same(items)\nitems += [1]\nreturn len(same)", "items += [1]", "another name"),
    (
        "items = [1]\nfor item in items:\n    if item < 3:\n        items.append(item + 1)\nreturn len(items)",
        "append",
        "another name",
    ),
    ("faces = (face for face in roll)\nreturn sum(faces) + sum(faces)", "faces = ", "more than once"),
    (
        "limit = 1\ntest = lambda face: face > limit\nlimit = 3\nreturn sum(map(test, roll))",
        "lambda",
        "changes later",
    ),
    ("return list({face * 8 for face in roll[:2]})[0]", "list(", "order of a set"),
    ("try:\n    return roll.index(4)\nexcept ValueError:\n    return -1", "try:", "`try`"),
    ("counts = defaultdict(int)\nreturn counts[roll[0]] + len(counts)", "counts[roll[0]]", "defaultdict"),
]


def define_body(body):
    return define_rule(f"{PRELUDE}def rule(roll):\n{textwrap.indent(body, '    ')}\n")


@pytest.mark.parametrize("body", SUPPORTED_BODIES)
def test_supported_rule_is_symbolic_and_matches_enumeration(body, monkeypatch):
    rule, pools = define_body(body), [dw.d(4).pool(5)]
    assert (
        evaluate_with_threshold(0, rule, pools) == evaluate_with_threshold(inf, rule, pools) != dw.DiceError
    )
    monkeypatch.setattr(rule_evaluation, "SYMBOLIC_THRESHOLD", 0)
    monkeypatch.setattr(rule_evaluation, "MIN_WORK_LIMIT", 600_000)
    assert dw.explain_rule(rule, *pools).startswith("Symbolic")


@pytest.mark.parametrize(("body", "line_text", "reason"), UNSUPPORTED_BODIES)
def test_unsupported_rule_falls_back_and_names_its_line(body, line_text, reason):
    rule, small_pools, large_pool = define_body(body), [dw.d(4).pool(3)], dw.d(10).pool(60)
    assert (
        evaluate_with_threshold(0, rule, small_pools)
        == evaluate_with_threshold(inf, rule, small_pools)
        != dw.DiceError
    )
    with pytest.raises(dw.LimitError) as refusal:
        large_pool.map(rule)
    for text in str(refusal.value), dw.explain_rule(rule, large_pool):
        assert line_text in text and reason in text and "too many" in text


def test_side_effect_happens_once_for_each_roll():
    calls = []
    dw.d(6).pool(10).map(lambda roll: calls.append(roll) or 0)
    assert len(calls) == len(set(calls)) == 3003


@pytest.mark.parametrize(
    "body",
    [
        "return 1 // (40 - roll.count(10))",
        "unused = [1 // (face - 7) for face in roll]\nreturn 0",
        "return [1 // (face - 1) for face in roll][0]",
        "for face in roll:\n    if face == 1:\n        return 1 // 0\nreturn 1",
    ],
)
def test_exception_on_a_rare_roll_is_raised(body):
    with pytest.raises(dw.DiceError, match="ZeroDivisionError") as error:
        dw.d(10).pool(40).map(define_body(body))
    assert isinstance(error.value.__cause__, ZeroDivisionError)


def test_variables_are_read_at_each_call():
    def rule(roll):
        return sum(face >= target for face in roll)

    means = []
    for target in 8, 6:  # noqa: B007
        means.append(dw.d(10).pool(40).map(rule).mean)
    assert means == [12, 20]


def test_rule_may_roll_a_second_large_pool():
    def rule(roll):
        bonus = roll.count(6) // 10
        return dw.d(6).pool(20 + bonus).map(lambda damage: sum(face > 3 for face in damage) + bonus)

    expected = dw.d(6).pool(30).count(6).map(lambda sixes: (20 + sixes // 10) @ (dw.d(6) > 3) + sixes // 10)
    assert dw.d(6).pool(30).map(rule).same_odds(expected)
    assert dw.explain_rule(rule, dw.d(6).pool(30)).startswith("Symbolic")


def test_each_lambda_on_a_line_has_its_own_source():
    rules = [
        lambda roll: roll.count(1),
        lambda roll: len(roll),
        (lambda shift: lambda roll: sum(roll) + shift)(1),
    ]
    assert [dw.d(10).pool(40).map(rule).mean for rule in rules] == [4, 40, 221]


def test_map_unpacks_a_roll_over_several_parameters():
    die = dw.d(100).pool(5).map(lambda first, second, *others: second > 50 and others[-1] > 10)
    assert die.same_odds(
        dw.d(100).pool(5).count(range(51, 101), range(11)).map(lambda high, low: high > 1 and not low)
    )


def test_edited_or_missing_source_is_not_used(tmp_path):
    path, namespace = tmp_path / "rules.py", {}
    path.write_text("def rule(roll):\n    return roll.count(2)\n")
    exec(compile("def rule(roll):\n    return roll.count(1)\n", str(path), "exec"), namespace)
    pool = dw.Die([1, 2, 2, 3, 4, 5, 6]).pool(14)
    assert pool.map(namespace["rule"]).mean == 2
    assert "has changed in its file" in dw.explain_rule(namespace["rule"], pool)
    assert "has no source text" in dw.explain_rule(eval("lambda roll: roll[0]"), pool)


@pytest.mark.parametrize("option", ["-c", "-i"])
def test_rule_typed_at_the_prompt_is_symbolic(option):
    script = "import dicewright as dw, math\ndef rule(roll):\n    return math.isqrt(roll.count(1))\n\n"
    script += "print(dw.explain_rule(rule, dw.d(10).pool(60)))\n"
    command = [sys.executable, option, *[script] * (option == "-c")]
    assert subprocess.run(command, input=script, capture_output=True, text=True).stdout.startswith("Symbolic")


def test_explain_rule_says_when_enumeration_is_quicker():
    assert dw.explain_rule(lambda roll: sum(roll), dw.d(6).pool(3)).startswith(
        "Enumerated: one call for each of 56 rolls"
    )


COMPARISON_BODIES = [
    "return sum(a > b for a, b in zip(ours, theirs))",
    "return sum((a > b) - 2 * (b > a) for a, b in zip(ours[:4], theirs))",
    "return sum(a >= b for a, b in zip(ours[::-1], sorted(theirs)))",
    "return sum(a < b for a, b in zip(ours, theirs)), sum(sorted(ours)[:2]), min(theirs)",
    "return tuple(a != b for a, b in zip(ours, theirs)), next(iter(sorted(set(ours))))",
    "return len([0 for a, b in zip(ours, theirs) if a == b])",
    "return sum(1 // (a != b) for a, b in zip(ours, theirs))",
    "return sum(a > b for a, b in zip(ours, ours))",
    "won = lost = 0\nfor a, b in zip(ours, theirs):\n    won += a > b\n    lost += a <= b\nreturn won, lost",
    "for index, (a, b) in enumerate(zip(ours, theirs), 1):\n    if a != b:\n        return index * (a > b)\nreturn -1",
    # In these, the faces matter beyond their order.
    "return sum(a > b and a > 2 for a, b in zip(ours, theirs))",
    "return sum(a > b for a, b in zip([face % 3 for face in ours], theirs))",
    "return sum(a > b for a, b in zip(ours[1:], theirs))",
    "return sum(a > b for a, b in zip(ours, sorted(theirs)))",
    "for a, b in zip(ours, theirs):\n    if a > b:\n        break\nreturn a",
    "won = 0\nfor a, b in zip(ours, theirs):\n    a = 2\n    won += a > b\nreturn won",
    "return sum((lambda a: a > b)(2) for a, b in zip(ours, theirs))",
]
MERGED_FACE_BODIES = [
    "return max(Counter(face % 2 for face in ours).values()), sum(face % 2 for face in ours + theirs)",
    "return tuple(sorted(Counter(face % 2 for face in ours + theirs).values()))",
    "return max(face % 2 for face in theirs), tuple(face % 2 for face in ours)[:2]",
]
CLOSED_FORM_BODIES = [
    "return sum(ours) + 1 + sum(theirs) > 14, 2 * sum(ours) - ours.count(1)",
    "return max(Counter(ours).values()), max(Counter(face for face in theirs if face > 1).values(), default=0)",
    "return sum(face * face for face in ours if face > 1), sum(sorted(theirs)[1:3])",
    "return sum(60 * count if face > 2 else 4 * count**2 + (face == 1) for face, count in Counter(ours).items())",
]


@pytest.mark.parametrize("body", COMPARISON_BODIES + MERGED_FACE_BODIES + CLOSED_FORM_BODIES)
def test_rule_of_two_rolls_matches_enumeration(body):
    rule = define_rule(f"{PRELUDE}def rule(ours, theirs):\n{textwrap.indent(body, '    ')}\n")
    for pools in (
        [dw.d(3).pool(5), dw.d(4).pool(3)],
        [dw.Pool({dw.d(2): 2, dw.d(4): 2}), dw.Die([1, 3, 3]).pool(6).keep_lowest(5)],
        dw.Deck({1: 3, 2: 2, 3: 4, 4: 1}).deal(4, 5),
        [dw.d(3).pool(5).drop_faces(2), dw.d(3).pool(3)],
    ):
        assert evaluate_with_threshold(0, rule, pools) == evaluate_with_threshold(inf, rule, pools)


def test_sum_over_a_slice_of_plain_strings_is_symbolic():
    pool = dw.Die(list("abcdefghij")).pool(60)
    die = pool.map(lambda roll: sum(face == "j" for face in roll[:3]))
    assert die.same_odds(pool.count("j").clamp(high=3))


def test_compared_pairs_of_large_pools_are_symbolic():
    def count_leading_ties(ours, theirs):
        for index, (a, b) in enumerate(zip(ours, theirs)):
            if a != b:
                return index
        return len(ours)

    pool = dw.d(6).pool(25)
    assert dw.apply(count_leading_ties, pool, pool)[25] == pool.contest(pool)[0]


def test_rule_that_is_forecast_to_pass_the_work_limit_is_refused_before_it(monkeypatch):
    counters, create_counter = [], driver.WorkCounter
    monkeypatch.setattr(
        driver, "WorkCounter", lambda *limits: counters.append(create_counter(*limits)) or counters[-1]
    )
    with pytest.raises(dw.LimitError, match="too many rolls"):
        dw.apply(lambda a, b: (Counter(a) - Counter(b)).total(), dw.d(20).pool(120), dw.d(20).pool(80))
    assert sum(counter.spent for counter in counters) < limits.MAX_RULE_WORK / 10
