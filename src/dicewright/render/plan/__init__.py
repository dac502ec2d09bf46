"""Plans as instructions, printable cards and JSON."""
