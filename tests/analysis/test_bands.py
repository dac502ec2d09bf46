import json
import random
from collections import Counter
from fractions import Fraction

import pytest

import dicewright as dw

BANDS = "miss:..6, weak:7..9, strong:10.."
TWO_D6 = 2 @ dw.d(6)


@pytest.mark.parametrize(
    "bands",
    [
        BANDS,
        "miss: 6-; weak: 7-9; strong: 10+",
        "miss:<=6\r\nweak:7 to 9\r\nstrong:>=10\r\n",
        "miss:6 or less, weak:7–9, strong:10 or more,",
        "miss:−5..6.5, weak:7, weak:8..9, strong:19/2..",
        {"miss": "..6", "weak": range(7, 10), "strong": "10.."},
    ],
)
def test_spellings_of_bands_agree(bands):
    expected = [("miss", Fraction(5, 12)), ("weak", Fraction(5, 12)), ("strong", Fraction(1, 6))]
    assert TWO_D6.label_bands(bands).items() == expected


def test_labels_rank_in_declared_order():
    die = TWO_D6.label_bands("worst:10.., fair:7..9, best:..6")
    assert (die.min, die.max, die.at_least("fair")) == ("worst", "best", Fraction(5, 6))


@pytest.mark.parametrize("seed", range(60))
def test_labels_agree_with_enumeration(seed):
    generator = random.Random(seed)
    faces = [Fraction(generator.randint(-6, 6), generator.choice([1, 1, 2])) for _ in range(4)]
    cuts = sorted(generator.sample(range(-7, 8), 2))
    ranges = {"a": (-9, cuts[0]), "b": (cuts[0] + 1, cuts[1]), "c": (cuts[1] + generator.randint(0, 2), 9)}
    bands = {name: f"{low}..{high}" for name, (low, high) in ranges.items()}
    names_by_face = [[name for name, (low, high) in ranges.items() if low <= face <= high] for face in faces]
    if all(len(names) == 1 for names in names_by_face):
        counts = Counter(name for [name] in names_by_face)
        assert dict(dw.Die(faces).label_bands(bands)) == {name: Fraction(counts[name], 4) for name in counts}
    else:
        with pytest.raises(dw.DiceError, match=r"in no band|in both"):
            dw.Die(faces).label_bands(bands)


def test_only_a_possible_outcome_makes_a_gap():
    assert dw.odds("d6!").label_bands("low:..5, high:7..")["high"] == pytest.approx(1 / 6)
    with pytest.raises(dw.DiceError, match=r"outcome \d{4} is possible, but is in no band"):
        dw.odds("d6!").label_bands("low:..5, high:7..5000")
    with pytest.raises(dw.DiceError, match="outcome 20000 is possible"):
        dw.odds("1000d20").label_bands("all:..19999")


def test_a_rare_band_is_accurate():
    die = dw.odds("1000d20").label_bands("usual:..12999, rare:13000..")
    expected = dw.odds("1000d20", exact=True).at_least(13000)
    assert die["rare"] / expected == pytest.approx(1, rel=1e-12)


@pytest.mark.parametrize(
    ("bands", "message", "column"),
    [
        ("miss:..6, hit:8..", "outcome 7 is possible", None),
        ("miss:..7, hit:7..", 'outcome 7 is in both of the bands "miss" and "hit"', None),
        ("miss:..6, 7..9", "needs a name, a colon and a value", 11),
        ("miss:..6, hit:seven", "needs a range of outcomes", 11),
        ("miss:6..2", "starts at 6, above its end at 2", 1),
        (" ", "is empty", None),
        ({"miss": (1, 2)}, "must map each name", None),
        (",".join(f"n{index}:{index}" for index in range(101)), "the limit is 100", None),
    ],
)
def test_invalid_bands_are_explained(bands, message, column):
    with pytest.raises(dw.DiceError, match=message) as caught:
        TWO_D6.label_bands(bands)
    assert caught.value.column == column


@pytest.mark.parametrize(
    ("view", "expected"),
    [("normal", ["5/6", "1/6", "0"]), ("at-least", ["1", "1/6", "0"]), ("at-most", ["5/6", "1", "1"])],
)
def test_json_lists_every_band_in_each_view(cli, view, expected):
    arguments = "--bands", BANDS, "--view", view, "--exact", "--format", "json"
    [output] = json.loads(cli("run", "-e", "output d6 + 1", *arguments)[1])["outputs"]
    assert output["odds"] == list(map(list, zip(["miss", "weak", "strong"], expected)))
    assert output["mean"] == "9/2"


def test_band_names_stay_text(cli):
    bands = "=SUM(A1):..6, \x1b[2J:7.."
    assert cli("2d6", "--bands", bands, "--format", "csv")[1].startswith("output,'=SUM(A1),?[2J\n")
    assert "\x1b" not in cli("2d6", "--bands", bands)[1]


@pytest.mark.parametrize(
    "bands",
    [
        "miss:<7, weak hit:7-9, strong:>9",
        "miss:..6 weak hit:7..9 strong:10..",
        "miss=..6, weak hit=7..9, strong=10..",
        "miss 6-, weak hit 7-9, strong 10+",
        "miss: 6 or less; weak hit: 7 to 9; strong: 10 or more",
        {"miss": "..3, 4..6", "weak hit": {7, 8, 9}, "strong": [10, 11, 12]},
    ],
)
def test_band_spellings_are_equivalent(bands):
    probabilities = dict((2 @ dw.d(6)).label_bands(bands))
    assert probabilities == {"miss": Fraction(5, 12), "weak hit": Fraction(5, 12), "strong": Fraction(1, 6)}
