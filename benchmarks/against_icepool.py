"""Time dicewright beside icepool, and check that their answers agree. Prints a Markdown table.

    python benchmarks/against_icepool.py [WORD ...]      only the cases whose names contain one of the words

Both libraries are imported again before every run, so that neither has anything cached.
"""

import gc
import sys
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from math import inf, isclose
from pkgutil import walk_packages
from statistics import geometric_mean
from time import process_time

MAX_RUN_COUNT = 5
MAX_SECONDS_PER_LIBRARY = 0.5  # on one case; no further run starts after this
LARGE_CASE_SECONDS = 0.010  # that icepool takes


def reload_cases():
    for module in list(sys.modules):
        if module.partition(".")[0] in ("dicewright", "icepool", "cases", "jobs_in_icepool"):
            del sys.modules[module]
    gc.collect()
    gc.freeze()  # the garbage of earlier imports must not slow the collector in later runs
    for package in (
        "dicewright.core",
        "dicewright.api",
        "dicewright.notation",
    ):  # otherwise imported on first use
        for module in walk_packages(import_module(package).__path__, f"{package}."):
            import_module(module.name)
    return import_module("cases").CASES


def measure_case(name):
    """Return the least processor time of several runs, for dicewright and for icepool."""
    min_seconds, total_seconds, answers = [inf, inf], [0, 0], [None, None]
    for _ in range(MAX_RUN_COUNT):
        *functions, arguments = reload_cases()[name]
        for index, function in enumerate(functions):
            if total_seconds[index] < MAX_SECONDS_PER_LIBRARY:
                gc.collect()
                start_time = process_time()
                answers[index] = function(*arguments)
                seconds = process_time() - start_time
                min_seconds[index] = min(min_seconds[index], seconds)
                total_seconds[index] += seconds
        del functions, function
    if not isclose(*answers, rel_tol=1e-12):
        sys.exit(f"{name}: dicewright gives {float(answers[0])}, and icepool {float(answers[1])}.")
    return min_seconds


def measure_in_new_process(name):
    """Classes from earlier imports would slow every `isinstance` with an abstract class."""
    with ProcessPoolExecutor(1) as executor:
        return executor.submit(measure_case, name).result()


def main(words):
    large_ratios, small_ratios = [], []
    print("| Case | dicewright, ms | icepool, ms | Ratio |\n|---|--:|--:|--:|")
    for name in list(reload_cases()):
        if not words or any(word in name for word in words):
            our_seconds, peer_seconds = measure_in_new_process(name)
            ratio = peer_seconds / our_seconds
            (large_ratios if peer_seconds > LARGE_CASE_SECONDS else small_ratios).append((ratio, name))
            print(
                f"| {name} | {our_seconds * 1000:,.2f} | {peer_seconds * 1000:,.2f} | {ratio:,.1f} |",
                flush=True,
            )
    for title, ratios in (f"over {LARGE_CASE_SECONDS * 1000:g} ms", large_ratios), ("less", small_ratios):
        if ratios:
            mean, (min_ratio, name) = geometric_mean(ratio for ratio, _ in ratios), min(ratios)
            print(
                f"\n{len(ratios)} cases take icepool {title}: geometric mean {mean:.1f}, "
                f"least {min_ratio:.1f} ({name})."
            )


if __name__ == "__main__":
    main(sys.argv[1:])
