"""Each example gives its exact answer, or one within 1e-12 where the dice are unbounded."""

from fractions import Fraction
from pathlib import Path
from runpy import run_path

import pytest

EXAMPLE_DIRECTORY = Path(__file__).parents[2] / "examples"
EXPECTED_ANSWERS = {
    "attacks.compute_fireball_damage": "125/8",
    "attacks.compute_greatsword_damage": "3583/300",
    "attacks.compute_strong_hit_chance": "14/25",
    "attacks.compute_volley_kills": "7277537844732456038554704405272995/2503155504993241601315571986085849",
    "cards.compute_opening_hand_chance": "14759422/48275865",
    "cards.compute_straight_chance": "403392/8361535",
    "chains.compute_craps_win_chance": "244/495",
    "chains.compute_death_chance": "3239/8000",
    "chains.compute_duel_win_chance": (
        "57612016997873207123866622581063143511486295/106873748831891419424176394223355351252598784"
    ),
    "chains.compute_risk_win_chance": (
        "581525340321436552075532608322260573885371205/804504987336448682951814852243203355813347328"
    ),
    "chains.compute_rounds_to_kill": "9934901569842739948053519845/883389054245605390183038976",
    "choices.compute_effect_die_chance": "34801/46080",
    "choices.compute_large_straight_chance": "319695199/1224440064",
    "explosions.compute_roll_and_keep_chance": "2928098019821/10000000000000",
    "explosions.compute_ten_again_chance": "753031101/10000000000",
    "explosions.compute_wild_die_mean": "21494566/3317755",
    "explosions.compute_wild_raise_chance": "47/256",
    "pools.compute_glitch_chance": "31/8748",
    "pools.compute_opposed_win_chance": "288695369/500000000",
    "pools.compute_resistance_stress": "209/216",
    "pools.compute_small_straight_chance": "25/162",
    "pools.compute_two_sets_chance": "20461743/50000000",
    "symbols.compute_ability_array_chance": "759860176790013445/2369190669160808448",
    "symbols.compute_narrative_pool_chance": "14940661/63700992",
}


@pytest.mark.parametrize("example", EXPECTED_ANSWERS)
def test_example_has_the_expected_answer(example):
    module, name = example.split(".")
    answer = run_path(str(EXAMPLE_DIRECTORY / f"{module}.py"))[name]()
    assert isinstance(answer, Fraction)
    assert abs(answer - Fraction(EXPECTED_ANSWERS[example])) <= (1e-12 if module == "explosions" else 0)
