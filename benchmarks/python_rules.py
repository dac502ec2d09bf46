"""CPU time of the rules in `game_rules.py` on 20 dice, or on a multiple of that: `python_rules.py [FACTOR]`."""

import sys
from time import process_time

from game_rules import RULES

import dicewright as dw

TIME_LIMIT_SECONDS = 20

factor = float(sys.argv[1]) if len(sys.argv) > 1 else 1
for rule, side_count, sizes in RULES:
    pools = [dw.d(side_count).pool(round(size * factor)) for size in sizes]
    start_time = process_time()
    with dw.Budget(time_limit=TIME_LIMIT_SECONDS):
        try:
            dw.apply(rule, *pools)
            seconds = process_time() - start_time
            explanation = dw.explain_rule(rule, *pools)
        except dw.LimitError as error:
            seconds, explanation = process_time() - start_time, f"Refused: {error}"
    print(f"{seconds:6.3f} s  {rule.__name__}  {explanation}", flush=True)
