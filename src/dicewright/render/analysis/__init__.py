"""Sweeps, bands, tuning results and comparisons as tables, CSV, JSON and charts."""
