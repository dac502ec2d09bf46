"""Sample Avrae's d20 package for against_rollers.py. It runs in the Python that has d20."""

import json
import sys

import d20

ADVANTAGE_TYPES = {"adv": d20.AdvType.ADV, "dis": d20.AdvType.DIS}

for line in sys.stdin:
    text, sample_size = json.loads(line)
    # The chat bot, not the package, reads the word for advantage.
    words = text.split(" ")
    advantage = next((ADVANTAGE_TYPES[word] for word in words if word in ADVANTAGE_TYPES), d20.AdvType.NONE)
    text = " ".join(word for word in words if word not in ADVANTAGE_TYPES)
    try:
        tree = d20.parse(text, allow_comments=True)
        totals = [d20.roll(tree, advantage=advantage).total for _ in range(sample_size)]
    except d20.RollError:
        totals = None
    print(json.dumps(totals), flush=True)
