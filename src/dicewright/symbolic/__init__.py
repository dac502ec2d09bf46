"""Weighted symbolic execution with state merging, for AnyDice functions and Python rules alike."""
