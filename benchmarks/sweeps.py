"""Time three sweeps beside the same loop in icepool, and a loop over `dicewright.odds`.

Each time is the best of several fresh processes, without imports, so that neither library has a warm cache.
"""

import multiprocessing
import time
from importlib import import_module
from itertools import product

REPEAT_COUNT = 5

# name: notation, parameter values, and the same die in icepool
SWEEPS = {
    "success count": (
        "count(Nd10>=T)>=K",
        {"N": range(1, 21), "T": range(5, 11), "K": range(1, 11)},
        lambda icepool, n, t, k: n @ (icepool.d10 >= t) >= k,
    ),
    "keep": (
        "sum(Nd10khK)>=T",
        {"N": range(3, 11), "K": range(2, 6), "T": range(11, 31)},
        lambda icepool, n, k, t: icepool.d10.highest(n, k) >= t,
    ),
    "opposed roll": (
        "Ad6+M>Bd6",
        {"A": range(1, 11), "B": range(1, 11), "M": range(-2, 4)},
        lambda icepool, a, b, m: a @ icepool.d6 + m > b @ icepool.d6,
    ),
}


def run_icepool_loop(name):
    import icepool

    _, parameters, create_die = SWEEPS[name]
    start = time.process_time()
    values = [create_die(icepool, *values).probability(True) for values in product(*parameters.values())]
    return time.process_time() - start, values


def import_package():
    """Import the modules that dicewright would load on first use."""
    for module in "pool_evaluator", "odds":
        import_module(f"dicewright.notation.{module}")


def run_odds_loop(name):
    from dicewright import odds

    import_package()
    text, parameters, _ = SWEEPS[name]
    start = time.process_time()
    combinations = product(*parameters.values())
    values = [odds(text, parameters=dict(zip(parameters, values))).mean for values in combinations]
    return time.process_time() - start, values


def run_sweep(name):
    from dicewright import sweep_parameters

    import_package()
    text, parameters, _ = SWEEPS[name]
    start = time.process_time()
    values = [cell.value for cell in sweep_parameters(text, parameters).cells]
    return time.process_time() - start, values


def main():
    print("| Sweep | Cells | Sweep, ms | icepool loop, ms | `odds` loop, ms | Ratio to icepool |")
    print("|---|--:|--:|--:|--:|--:|")
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for name, (text, _, _) in SWEEPS.items():
            runs = [
                [pool.apply(run, [name]) for run in (run_sweep, run_icepool_loop, run_odds_loop)]
                for _ in range(REPEAT_COUNT)
            ]
            (_, values), (_, icepool_values), (_, odds_values) = runs[0]
            assert values == icepool_values == odds_values
            sweep_ms, icepool_ms, odds_ms = (
                1000 * min(seconds for seconds, _ in column) for column in zip(*runs)
            )
            times = f"{sweep_ms:.1f} | {icepool_ms:.0f} | {odds_ms:.0f} | {icepool_ms / sweep_ms:.1f}"
            print(f"| `{text}` | {len(values):,} | {times} |")


if __name__ == "__main__":
    main()
