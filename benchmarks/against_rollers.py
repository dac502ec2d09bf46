"""Compare the odds under a named dialect with samples from the real roller, on generated expressions.

    python benchmarks/against_rollers.py rpg-dice-roller DIRECTORY    # after `npm install --prefix DIRECTORY
                                                                      #        @dice-roller/rpg-dice-roller`
    python benchmarks/against_rollers.py avrae PYTHON                 # a Python 3.12 with `pip install d20`

An expression counts if the roller accepts it. dicewright may refuse it, but may not give other odds. The exit status
is 1 if a sampled total is impossible in dicewright, or if the samples fail a test of goodness of fit.
"""

import argparse
import json
import random
import subprocess
import sys
from collections import Counter
from itertools import accumulate
from math import erfc, exp, sqrt
from pathlib import Path

from roller_grammars import GRAMMARS

import dicewright as dw

# A cheap first sample selects the expressions that get a large, independent second one.
FIRST_SAMPLE_SIZE, FIRST_SIGNIFICANCE = 500, 0.03
SECOND_SAMPLE_SIZE, SECOND_SIGNIFICANCE = 10_000, 1e-6
MIN_EXPECTED_COUNT = 10  # in one bin of the chi-squared test
TIME_LIMIT_SECONDS = 10
SAMPLER_DIRECTORY = Path(__file__).parent / "roller_samplers"


class Roller:
    """A subprocess that reads `[text, sample_size]` and writes the totals, or null for an error, as JSON lines."""

    def __init__(self, dialect, location):
        if dialect == "avrae":
            command = [location, SAMPLER_DIRECTORY / "avrae.py"]
        else:
            command = ["node", SAMPLER_DIRECTORY / "rpg_dice_roller.mjs", Path(location).resolve()]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def sample_totals(self, text, sample_size):
        print(json.dumps([text, sample_size]), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())


def compute_p_value(probabilities, totals):
    """Return the smaller p-value of the Kolmogorov-Smirnov and chi-squared tests of `totals`."""
    counts, sample_size = Counter(round(total, 6) for total in totals), len(totals)
    differences = accumulate(counts[outcome] / sample_size - p for outcome, p in probabilities.items())
    distance_p_value = 2 * exp(-2 * sample_size * max(map(abs, differences)) ** 2)
    bins = [[0.0, 0]]
    for outcome, probability in probabilities.items():
        if bins[-1][0] >= MIN_EXPECTED_COUNT:
            bins.append([0.0, 0])
        bins[-1][0] += probability * sample_size
        bins[-1][1] += counts[outcome]
    if len(bins) > 1 and bins[-1][0] < MIN_EXPECTED_COUNT:
        bins[-2:] = [[sum(column) for column in zip(*bins[-2:])]]
    if not (degrees := len(bins) - 1):
        return distance_p_value
    statistic = sum((actual - expected) ** 2 / expected for expected, actual in bins)
    variance = 2 / (9 * degrees)  # the Wilson-Hilferty approximation
    z_score = ((statistic / degrees) ** (1 / 3) - 1 + variance) / sqrt(variance)
    return min(distance_p_value, erfc(z_score / sqrt(2)) / 2)


def compare_expression(roller, text, dialect):
    """Return the verdict on `text` and its reason, or None if the roller rejects it."""
    if roller.sample_totals(text, 5) is None:
        return None
    try:
        die = dw.odds(text, dialect, time_limit=TIME_LIMIT_SECONDS)
    except dw.DiceError as error:
        return "refused", error.message
    probabilities = Counter()
    for outcome, probability in die.floats().items():
        probabilities[round(float(outcome), 6)] += probability
    stages = (FIRST_SAMPLE_SIZE, FIRST_SIGNIFICANCE), (SECOND_SAMPLE_SIZE, SECOND_SIGNIFICANCE)
    for sample_size, significance in stages:
        if (totals := roller.sample_totals(text, sample_size)) is None:
            return "disagreed", "the roller raises an error on some rolls"
        if impossible_totals := {round(total, 6) for total in totals} - probabilities.keys():
            return "disagreed", f"the roller gave {min(impossible_totals)}, which dicewright calls impossible"
        if compute_p_value(probabilities, totals) >= significance:
            return "agreed", ""
    return "disagreed", f"mean {float(die.mean):.4f}; sampled mean {sum(totals) / len(totals):.4f}"


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("dialect", choices=GRAMMARS)
    parser.add_argument("location", help="the npm prefix directory, or the Python executable")
    parser.add_argument(
        "--count", type=int, default=2000, help="distinct expressions that the roller accepts"
    )
    parser.add_argument("--seed", type=int, default=0, help="of the expressions; the rollers are not seeded")
    args = parser.parse_args()
    roller, generator = Roller(args.dialect, args.location), random.Random(args.seed)
    verdicts, refusals, seen_texts = Counter(), {}, set()
    with roller.process:
        while verdicts.total() < args.count:
            text = GRAMMARS[args.dialect](generator)
            if text in seen_texts or not (result := compare_expression(roller, text, args.dialect)):
                continue
            seen_texts.add(text)
            verdict, reason = result
            verdicts[verdict] += 1
            if verdict == "disagreed":
                print(f"DISAGREED {text}: {reason}", flush=True)
            elif verdict == "refused":
                refusals.setdefault(reason, []).append(text)
    for reason, texts in sorted(refusals.items(), key=lambda item: -len(item[1])):
        print(f"{len(texts):5} refused, such as {min(texts, key=len)}: {reason}")
    print(", ".join(f"{verdicts[verdict]} {verdict}" for verdict in ("agreed", "refused", "disagreed")))
    return 1 if verdicts["disagreed"] else 0


if __name__ == "__main__":
    sys.exit(main())
