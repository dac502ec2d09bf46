"""The values, operators and built-in functions that every backend shares."""
