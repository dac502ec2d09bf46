"""Records, samples, Markdown, HTML and charts of dice, comparisons and sweeps."""

from collections import Counter
from fractions import Fraction
from xml.etree import ElementTree

import pytest
from matplotlib.figure import Figure

import dicewright as dw

HOSTILE_NAME = "<b>|*$x$*"


def test_records_have_exact_probabilities():
    assert dw.Die([1, 1, 2]).to_records() == [
        {"outcome": 1, "probability": Fraction(2, 3)},
        {"outcome": 2, "probability": Fraction(1, 3)},
    ]
    records = dw.compare_dice({"coin": dw.d(2), "endless": "d2!"}).to_records()
    assert records[0] == {"name": "coin", "outcome": 1, "probability": Fraction(1, 2)}
    assert records[3] == {"name": "endless", "outcome": 3, "probability": pytest.approx(1 / 4)}


def test_a_sweep_with_bands_has_a_record_for_each_band():
    records = dw.sweep_parameters("d4+M", {"M": 1}, bands="low:..2, high:3..").to_records()
    assert [(record["band"], record["value"]) for record in records] == [("low", 0.25), ("high", 0.75)]


def test_a_parameter_cannot_overwrite_a_field():
    with pytest.raises(dw.DiceError, match='two keys "value"'):
        dw.sweep_parameters(lambda value: dw.d(value), {"value": [4]}).to_records()


def test_samples_follow_the_weights_and_the_seed():
    die = dw.Die({"rare": 1, "usual": 9})
    samples = die.sample_outcomes(5000, seed=7)
    assert samples == die.sample_outcomes(5000, seed=7) != die.sample_outcomes(5000, seed=8)
    assert Counter(samples)["rare"] == pytest.approx(500, abs=70)
    assert 6 not in dw.odds("d6!").sample_outcomes(300)
    with pytest.raises(dw.LimitError):
        die.sample_outcomes(10**9)


@pytest.mark.parametrize(
    "report",
    [
        dw.Die([HOSTILE_NAME, "b"]),
        dw.compare_dice({HOSTILE_NAME: dw.d(4), "b": dw.d(6)}),
        dw.sweep_parameters(lambda n: {HOSTILE_NAME: dw.d(n)}, {"n": [2, 4]}),
        dw.sweep_parameters("dS", {"S": [2, 4]}, bands=f"{HOSTILE_NAME}:.."),
    ],
    ids=["die", "comparison", "lines", "bands"],
)
def test_names_stay_text(report):
    assert r"\<b>\|\*\$x\$\*" in report.to_markdown()
    assert HOSTILE_NAME in "".join(ElementTree.fromstring(f"<div>{report._repr_html_()}</div>").itertext())
    axes = report.plot(Figure().subplots())
    labels = [text.get_text() for text in (*axes.get_legend().get_texts(), *axes.get_xticklabels())]
    assert HOSTILE_NAME.replace("$", r"\$") in labels


def test_the_chart_follows_the_number_of_parameters():
    def plot_sweep(**parameters):
        sweep = dw.sweep_parameters("NdS+M", {"N": 1, "S": 4, "M": 0} | parameters)
        return sweep.plot(Figure().subplots())

    assert list(plot_sweep(S=[6, 4]).lines[0].get_ydata()) == [2.5, 3.5]
    assert plot_sweep(S=[4, 6], M=[0, 1]).images[0].get_array().tolist() == [[2.5, 3.5], [3.5, 4.5]]
    figure = plot_sweep(N=[1, 2, 3], S=[4, 6], M=[0, 1]).figure
    assert sum(len(axes.images) for axes in figure.axes) == 3


def test_commands_write_charts(cli, tmp_path):
    path = tmp_path / "chart.svg"
    for arguments in ("sweep", "NdS", "N=1,2", "S=4,6"), ("2d6", "--bands", "low:..6, high:7.."):
        assert cli(*arguments, "--plot", path)[0] == 0
        assert ElementTree.parse(path).getroot().tag.endswith("svg")
        path.unlink()
