import json
import random
from fractions import Fraction
from itertools import combinations, pairwise, product

import pytest

import dicewright as dw

BANDS = "miss:..6, weak:7..9, strong:10.."


def find_least_distance(die, target):
    """Try every way to cut the outcomes into non-empty ranges."""
    probabilities = [probability for _, probability in die.items()]
    return min(
        sum(abs(sum(probabilities[start:stop]) - share) for (start, stop), share in zip(ranges, target)) / 2
        for cuts in combinations(range(1, len(probabilities)), len(target) - 1)
        for ranges in [pairwise([0, *cuts, len(probabilities)])]
    )


@pytest.mark.parametrize("seed", range(25))
def test_cut_points_and_parameters_agree_with_brute_force(seed):
    generator = random.Random(seed)
    weights = {name: generator.randint(1, 9) for name in "abcd"[: generator.randint(2, 4)]}
    target = [Fraction(weight, sum(weights.values())) for weight in weights.values()]
    text = generator.choice(["NdS", "NdSkh1", "NdS*2", "NdS/2"])
    grid = {"N": [1, 2], "S": [4, 5, 6]}
    candidates = dw.tune_parameters(text, grid, weights)
    dice = [dw.odds(text, parameters={"N": n, "S": s}) for n, s in product(*grid.values())]
    assert [each.distance for each in candidates] == sorted(find_least_distance(die, target) for die in dice)
    for candidate in candidates:
        labeled_die = dw.odds(text, parameters=candidate.parameters).label_bands(candidate.bands)
        assert dict(labeled_die) == candidate.probabilities


@pytest.mark.parametrize("target", ["65%", " 65 % ", "0.65", 0.65, Fraction(13, 20), "13/20"])
def test_a_comparison_is_tuned_to_a_chance(target):
    [best] = dw.tune_parameters("d20>=T", {"T": range(1, 21)}, target, top=1)
    assert (best.parameters, best.distance, best.bands) == ({"T": 8}, 0, None)


def test_a_total_gets_a_threshold():
    [best] = dw.tune_parameters("d6!", {}, "10%")
    assert best.bands == "failure:..8, success:9.."
    assert best.probabilities["success"] == pytest.approx(1 / 9)


@pytest.mark.parametrize("source", ["count(Nd6>=4)>=K", "output Nd{0, 1} >= K"])
def test_ties_go_to_fewer_dice(source):
    candidates = dw.tune_parameters(source, {"K": [3, 2, 1], "N": [5, 3, 1]}, "50%", top=3)
    assert [candidate.parameters["N"] for candidate in candidates] == [1, 3, 5]


def test_bands_without_a_target_count_as_one():
    [best] = dw.tune_parameters("2d6+M", {"M": "-3..3"}, "strong:25%", BANDS, top=1)
    assert (best.parameters, best.distance) == ({"M": 1}, Fraction(1, 36))


def test_failed_combinations_are_reported(cli):
    arguments = "tune", "d6/K", "K=0..3", "--statistic", "mean", "--target", "2", "--format", "json"
    status, output, errors = cli(*arguments)
    assert (status, json.loads(output)["candidates"][0]["parameters"]) == (0, {"K": 2})
    assert "No answer for K=0: This can divide by zero." in errors


@pytest.mark.parametrize(
    ("target", "bands", "message"),
    [
        ("65", None, "write 65%"),
        ("a:30%, b:30%", None, "add up to 60%"),
        ("a:50%, a:50%", None, "twice"),
        ("a:100%", None, "two or more bands"),
        ("a:-1, b:2", None, "negative"),
        ("a:many, b:2", None, "must be a number"),
        ("crit:5%", BANDS, 'no band "crit"'),
        ("strong:25", BANDS, "add up to 2500%"),
        ("65%", BANDS, "must name a band"),
        (dict.fromkeys("abcdefghijkl", 1), None, "12 bands need as many outcomes"),
    ],
)
def test_invalid_targets_are_explained(target, bands, message):
    with pytest.raises(dw.DiceError, match=message):
        dw.tune_parameters("2d6", {}, target, bands)


@pytest.mark.parametrize(
    "target", ["a 33%, b 33%, c 33%", "a:33.3% b:33.3% c:33.3%", {"a": 1 / 3, "b": 1 / 3, "c": 1 / 3}]
)
def test_spellings_of_equal_thirds_fit_a_die_exactly(target):
    assert dw.tune_parameters(dw.d(6), {}, target)[0].distance == 0
