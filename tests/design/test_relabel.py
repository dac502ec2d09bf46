import json
from collections import Counter
from itertools import combinations_with_replacement, product

import pytest

import dicewright as dw


def count_totals(dice):
    return Counter(map(sum, product(*dice)))


def enumerate_pairs(first_sides, second_sides):
    """Brute force: try each numbering of one die, and read the other's faces off the remaining totals."""
    expected_totals = count_totals([range(1, first_sides + 1), range(1, second_sides + 1)])
    for other_faces in combinations_with_replacement(range(2, first_sides + second_sides), first_sides - 1):
        first, second, remaining_totals = [1, *other_faces], [], expected_totals.copy()
        for _ in range(second_sides):
            second.append(min(+remaining_totals) - 1)
            remaining_totals.subtract(face + second[-1] for face in first)
        if not any(remaining_totals.values()):
            yield sorted([first, second], key=lambda die: (len(die), die))


@pytest.mark.parametrize(
    ("first_sides", "second_sides"),
    [(2, 2), (2, 9), (3, 12), (4, 4), (4, 6), (4, 12), (5, 10), (6, 6), (6, 8)],
)
def test_pairs_match_brute_force(first_sides, second_sides):
    expected = {str(pair): pair for pair in enumerate_pairs(first_sides, second_sides)}
    assert dw.relabel(f"d{second_sides} + D{first_sides}") == sorted(expected.values())


@pytest.mark.parametrize(
    ("count", "sides", "same_sizes", "any_sizes"),
    [(2, 4, 2, 4), (2, 6, 2, 9), (2, 8, 4, 13), (2, 10, 2, 9), (2, 12, 8, 51), (2, 20, 8, 53), (3, 6, 2, 55)],
)
def test_set_counts(count, sides, same_sizes, any_sizes):
    assert len(dw.relabel(f"{count}d{sides}")) == same_sizes
    sets = dw.relabel(f"{count}d{sides}", any_sizes=True)
    assert len(set(map(str, sets))) == len(sets) == any_sizes
    assert all(count_totals(dice) == count_totals([range(1, sides + 1)] * count) for dice in sets)


@pytest.mark.parametrize("dice", ["d4+2d6", "2d4+d6", "2d6+2d4", "2d36"])
def test_sizes_are_kept(dice):
    all_sets = dw.relabel(dice, any_sizes=True)
    sets = dw.relabel(dice)
    sizes = list(map(len, sets[0]))
    assert sets == [dice_set for dice_set in all_sets if list(map(len, dice_set)) == sizes]


def test_output_formats(cli):
    sicherman, standard = [[1, 2, 2, 3, 3, 4], [1, 3, 4, 5, 6, 8]], [[1, 2, 3, 4, 5, 6]] * 2
    assert json.loads(cli("relabel", "2d6", "--format", "json")[1]) == {"sets": [sicherman, standard]}
    assert cli("relabel", "2d6", "--format", "csv")[1].splitlines()[2] == "1,2,1 3 4 5 6 8"
    assert cli("relabel", "d6")[1].startswith("No other numbering")


@pytest.mark.parametrize(
    ("dice", "message"),
    [
        ("4d6kh3", "Only a sum of plain dice"),
        ("2d6+1", "column 5"),
        ("0d6", "Only a sum of plain dice"),
        ("", "Only a sum of plain dice"),
        ("2d1", "at least 2 sides"),
        ("101d6", "100 dice"),
        ("2d720", "combinations of factors"),
        ("20d8", "more such sets"),
    ],
)
def test_invalid_input_is_refused(cli, dice, message):
    status, _, err = cli("relabel", dice)
    assert status == 2
    assert message in err


def test_far_too_many_sets_are_refused_by_their_number():
    with pytest.raises(dw.LimitError, match="sets"), dw.Budget(20):
        dw.relabel("6d3+40d8", any_sizes=True)
