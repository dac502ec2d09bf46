"""Misuse of the Python API gets a plain message, and a question that is too large a quick raised."""

import re

import pytest

import dicewright as dw

d6, d20 = dw.d(6), dw.d(20)
string_die = dw.Die(["hit", "miss", "miss"])

INVALID_CALLS = [
    (lambda: 1 if d6 > 3 else 0, "neither true nor false"),
    (lambda: bool(d6 == 6), "neither true nor false"),
    (lambda: max(d6, d20), "neither true nor false"),
    (lambda: (d6 > 1) & (d6 < 5), "roll each side separately"),
    (lambda: d6.pool(3) == 6, "not one outcome"),
    (lambda: d6 + d6.pool(3), "not one outcome"),
    (lambda: d6.reroll(d6 < 3), "cannot pick out faces"),
    (lambda: d6.given(7), "No outcome meets"),
    (lambda: d6.map(lambda n: None), "return a value"),
    (lambda: d6.map(lambda n: [n]), "Use a tuple"),
    (lambda: d6.pool(3).fold(lambda state, face, count: state, []), "Use a tuple"),
    (lambda: d6 / (d6 - 1), "divide by 0"),
    (lambda: d6**10**9, "100,000 digits"),
    (lambda: -1 @ d6, "not negative"),
    (lambda: d6.pool(d6), "To roll for it"),
    (lambda: d6.pool(4).middle(), "no middle 1 of 4"),
    (lambda: dw.d(100).pool(20).rolls(), "the limit is"),
    (lambda: d6.chance(), "chance of what"),
    (lambda: d6.quantile(90), "from 0 to 1"),
    (lambda: d6.clamp(5, 2), "above the high end"),
    (lambda: string_die + 1, "'hit' and 1"),
    (lambda: string_die.explode(depth=1), "numbers or symbols"),
    (lambda: dw.d(0), "at least 1"),
    (lambda: dw.Die(6), "dw.d(6)"),
    (lambda: dw.Die({1: -1}), "0 or more"),
    (lambda: dw.Deck([1, 2]).deal(3), "deck of 2"),
    (lambda: dw.symbols("hit crit").die("hti"), "no symbol 'hti'"),
    (lambda: dw.symbols("hit crit")(hti=1), "each of hit, crit"),
    (lambda: dw.best_play(d20.pool(10), sum), "ways to hold"),
    (lambda: d6.reroll(None), "picks out no faces"),
    (lambda: d6[{}], "Use a tuple"),
    (lambda: d6 in d6, "needs one outcome"),
    (lambda: 2 * dw.Die([(1, 3)]), "`*` does not work"),
    (lambda: dw.Die({1: "2"}), "must be a number"),
    (lambda: dw.Die([dw.Deck([1])]), "A deck is not one outcome"),
    (lambda: dw.Deck(2 @ d6), "not a list of faces"),
    (lambda: dw.Pool("3d6"), "is not a die"),
    (lambda: 2 * d6.pool(2), "not one outcome"),
    (lambda: dw.Deck([2, 3, "ace"]).deal(2).highest(), "Neither of 3 and 'ace'"),
    (lambda: d6.pool(2).versus(string_die), "Neither of 6 and 'hit'"),
    (lambda: d6.pool(2).fold(lambda *_: dw.Done([]), 0), "Use a tuple"),
    (lambda: dw.repeat(lambda n: dw.Done(n), 0, until=1), "only ends a fold"),
    (lambda: dw.repeat(abs, 0), "for ever"),
    (lambda: dw.repeat(lambda n: n + d6, 0, until=">=10"), "cannot match"),
    (lambda: len(d6), "len(die.keys())"),
    (lambda: dw.Die(1, 2, 3), "`Die(faces)`: too many"),
    (lambda: dw.d(3, 6), "`d(sides)`"),
    (lambda: d6.pool(3).rank(), "missing a required argument: 'index'"),
    (lambda: d6.explode(limit=2), "unexpected keyword argument 'limit'"),
    (lambda: d6.pool(3).mean, "pool.sum().mean"),
    (lambda: d6.pool(3) / 2, "not one outcome"),
    (lambda: d6.pool(3)[0], "rank(0)"),
    (lambda: d6[">=5"], "cannot match"),
    (lambda: d6[5, 6], "cannot match"),
    (lambda: d6[lambda face: face > 3], "cannot match"),
    (lambda: d6.pool(2).count(6, 1)[0], "get_marginal"),
    (lambda: d6.map({"1-3": 0, 4: 1}), "'1-3' cannot match"),
]
OVERSIZED_CALLS = [
    lambda: dw.Die(range(10**30)),
    lambda: dw.d(10_000) * dw.d(10_000),
    lambda: dw.d(3000) / dw.d(3000),
    lambda: dw.Pool(range(10**12)),
    lambda: 10**12 @ dw.Die(["a"]),
    lambda: dw.d(2).pool(20_000).rolls(),
    lambda: d6.pool(10**9 + 1).middle(),
    lambda: d6.pool(300).versus(d6.pool(300)),
    lambda: d6.pool(5000).contest(d6.pool(5000)),
    lambda: dw.repeat(abs, 0, most=10**12),
    lambda: dw.repeat(lambda n: n * n, 2, until=1),
    lambda: dw.repeat(lambda _: dw.Die({0: 10**12, 1: 1}), 0, until=1).steps,
    lambda: dw.best_play(dw.d(2).pool(900), sum),
    lambda: dw.best_play(d6, sum, rerolls=10**9),
]
FUNCTION_CONSUMERS = [
    d6.map,
    d6.chance,
    d6.given,
    d6.reroll,
    d6.explode,
    lambda rule: d6.explode(score=rule),
    lambda rule: dw.apply(rule, d6, d6),
    d6.pool(2).count,
    lambda rule: d6.pool(2).fold(rule, 0),
    dw.Deck([1, 2]).map,
    lambda rule: dw.apply(rule, *dw.Deck([1, 2]).deal(1, 1)),
    lambda rule: dw.repeat(rule, 0, until=1),
    lambda rule: dw.repeat(abs, 0, until=rule),
    lambda rule: dw.best_play(d6, rule),
]


@pytest.mark.parametrize(("call", "message"), INVALID_CALLS)
def test_an_invalid_call_names_its_cause(call, message):
    with pytest.raises(dw.DiceError, match=re.escape(message)):
        call()


def test_usage_errors_keep_pythons_protocols():
    assert list(d6) == list(dict(d6)) == [1, 2, 3, 4, 5, 6]
    assert not hasattr(d6.pool(2), "mean")
    assert d6["fumble"] == string_die[0] == 0
    with pytest.raises(TypeError):
        d6.pool()


def test_a_bound_method_receives_a_tuple_whole():
    pairs = dw.Die([(1, 2), (3, 4)])
    assert pairs.map(pairs.at_least).mean == 0.75


def test_an_integral_float_is_an_integer_argument():
    assert dw.d(6.0).pool(4 / 2).sum().same_odds(dw.odds("Nd6", parameters={"N": 2.0}))


@pytest.mark.parametrize("call", OVERSIZED_CALLS)
def test_an_oversized_call_is_refused_before_the_timeout(call):
    with dw.Budget(20), pytest.raises(dw.LimitError) as raised:
        call()
    assert "time limit" not in raised.value.message


@pytest.mark.parametrize("consume_function", FUNCTION_CONSUMERS)
def test_an_exception_in_a_function_shows_its_arguments(consume_function):
    def raise_key_error(*_):
        raise KeyError("sword")

    with pytest.raises(dw.DiceError, match=r"^raise_key_error\(.+\) raised KeyError: 'sword'") as raised:
        consume_function(raise_key_error)
    assert isinstance(raised.value.__cause__, KeyError)
