"""From a target distribution to dice: formulas for a range or a curve, relabelled dice and random tables."""
